"""Reads a timings table, as a program writes it or a spreadsheet saves it."""

import csv
import io
import logging
import math
import re
from itertools import islice
from pathlib import Path

from mlgo import _core
from mlgo._errors import Error, ParseError
from mlgo._training.readers.rows import ForeignRows

_log = logging.getLogger("mlgo")
_REQUIRED = ("m", "n", "k", "config", "time_us")
_OPTIONAL = ("ip", "dtype", "b", "launch", "count")
_MOST_TITLE_LINES = 100
_SPREADSHEET_ERROR = re.compile(r"#N/A|#\S+[!?#]")
_WHOLE = re.compile(r"([0-9]{1,18})(?:[.,]00?)?")
_DECIMAL = re.compile(r"\+?(?=[.,]?[0-9])[0-9]*([.,])?[0-9]*(?:[eE][-+]?[0-9]+)?")


def read(path: Path, text: str, ip: str | None, rows: ForeignRows) -> None:
    # The table now ends in an empty row, unless an open quote takes that in.
    lines = io.StringIO(text + "\n\n")
    header_line, separator, names = _find_header(path, lines)
    if "ip" not in names and ip is None:
        raise Error(f"{path}: the table has no column 'ip'; name the IP with --ip")
    parser = _RowParser(names, separator, ip or "", rows)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line, past_the_end = header_line + 1, text.count("\n") + 3
    try:
        for cells in reader:
            next_line = header_line + reader.line_num + 1
            takes_in_rows = next_line > line + 1 and _is_comment(cells)
            if takes_in_rows or (cells and next_line == past_the_end):
                raise Error("a quote in this row is never closed")
            parser.parse(cells)
            line = next_line
    except (Error, csv.Error) as error:
        raise ParseError(str(path), line, 1, str(error), text.split("\n")[line - 1][:200]) from None
    if parser.blank_times:
        _log.warning("%s: %d rows have no time, and count as unmeasured", path, parser.blank_times)


def _names(cells: list[str]) -> list[str]:
    return [re.sub(r"[\s-]+", "_", cell.strip().lower()) for cell in cells]


def _is_comment(cells: list[str]) -> bool:
    is_bad_cell = _SPREADSHEET_ERROR.fullmatch(cells[0]) and any(cells[1:])
    return cells[0].startswith("#") and not is_bad_cell


def _find_header(path: Path, lines: io.StringIO) -> tuple[int, str, list[str]]:
    for number, line in enumerate(islice(lines, _MOST_TITLE_LINES), 1):
        for separator in ",;\t|":
            names = _names([cell.strip().strip('"') for cell in line.split(separator)])
            if set(_REQUIRED) <= set(names):
                for name in _REQUIRED + _OPTIONAL:
                    if names.count(name) > 1:
                        raise ParseError(str(path), number, 1, f"two columns are named '{name}'")
                return number, separator, names
    raise Error(
        f"{path}: expected measurements from 'mlgo tune', a folder from Arm's GEMM tuner, or a "
        f"table with a header that has the columns {', '.join(_REQUIRED)}"
    )


class _RowParser:
    def __init__(self, names: list[str], separator: str, ip: str, rows: ForeignRows) -> None:
        self._names = names
        self._defaults = {"b": "1", "count": "1", "launch": ""}
        # A spreadsheet's merged cells leave blanks in these columns, which no default may fill.
        self._defaults["ip"] = "" if "ip" in names else ip
        self._defaults["dtype"] = "" if "dtype" in names else "f32"
        self._decimal_mark = "." if separator == "," else ""  # Else the first one met.
        self._rows = rows
        self.blank_times = 0

    def parse(self, cells: list[str]) -> None:
        cells = [cell.strip() for cell in cells]
        if not any(cells) or _is_comment(cells):
            return
        if any(cells[len(self._names) :]):
            raise Error(
                f"expected {len(self._names)} cells, saw {len(cells)}; "
                "a config needs quotes around it, and a number a decimal point"
            )
        row = self._defaults | {
            name: cell for name, cell in zip(self._names, cells, strict=False) if cell
        }
        if row.get("m", "").lower() == "m" and _names(cells) == self._names:
            return  # Tables that were joined end to end.

        shape = [_whole(row, name) for name in "mnkb"]
        dtype = row["dtype"].lower()
        if dtype not in _core.DATA_TYPES:
            raise Error(f"expected one of {', '.join(_core.DATA_TYPES)} for dtype, saw '{dtype}'")
        if not row["ip"] or _SPREADSHEET_ERROR.fullmatch(row["ip"]):
            raise Error(f"expected a name for ip, saw '{row['ip']}'")
        place = self._rows.place_of(row.get("config", ""), row["launch"])
        if "time_us" not in row:
            self.blank_times += 1
            return
        count = _whole(row, "count", largest=10**18)
        self._rows.add(row["ip"], dtype, shape, count, place, self._time(row["time_us"]))

    def _time(self, cell: str) -> float:
        match = _DECIMAL.fullmatch(cell)
        time = float(cell.replace(",", ".")) if match else math.nan
        if not match or not 0 < time < math.inf:
            raise Error(f"expected a number above 0 for time_us, saw '{cell}'")
        self._decimal_mark = self._decimal_mark or match[1] or ""
        if match[1] and match[1] != self._decimal_mark:
            raise Error(
                f"'{cell}' is ambiguous, as this table's decimal mark is '{self._decimal_mark}'; "
                "save it with no thousands separator"
            )
        return time


def _whole(row: dict[str, str], name: str, largest: int = _core.LARGEST_SIZE) -> int:
    cell = row.get(name, "")
    match = _WHOLE.fullmatch(cell)
    if not match or not 1 <= int(match[1]) <= largest:
        raise Error(
            f"expected a whole number from 1 to {largest} for {name}, with no thousands "
            f"separator, saw '{cell}'"
        )
    return int(match[1])

"""The trees that are kept for a device, where every runtime finds them."""

import logging
from dataclasses import dataclass
from pathlib import Path

from mlgo._core import Heuristics
from mlgo._errors import Error
from mlgo._training.learning.device import DeviceVerbs

_log = logging.getLogger("mlgo")


@dataclass(frozen=True)
class Installed:
    path: Path
    trees: Heuristics | None  #: Those that are there, if new ones may build on them.
    content: bytes | None  #: Of the file, when it was looked up.

    @classmethod
    def find(cls, device: str | None) -> "Installed":
        path, state, changes = _look_up(device)
        if path.exists() and not path.is_file():
            raise Error(f"{path} is not a file. Remove it, to install trees there")
        if state in ("stale", "damaged"):
            why = " and ".join(changes) or "they do not load"
            _log.warning("the installed trees will be replaced, not added to, as %s", why)
        path.parent.mkdir(parents=True, exist_ok=True)
        content = _content_of(path)
        trees = Heuristics.parse(content, str(path)) if content and state == "current" else None
        return cls(path, trees, content)

    @property
    def measurements(self) -> Path:
        return self.path.with_suffix(".jsonl")

    def replace(self, trees: Heuristics) -> None:
        if _content_of(self.path) != self.content:
            raise Error(
                f"{self.path} changed while this ran, and stays as it is now. Run the same "
                "command again"
            )
        trees.save(self.path)


def uninstall(device: str | None = None) -> list[Path]:
    """Removes the device's trees and their measurements. Returns those that were there."""
    path, *_ = _look_up(device)
    present = [each for each in (path, path.with_suffix(".jsonl")) if each.exists()]
    for each in present:
        each.unlink()
    return present


def _look_up(device: str | None) -> tuple[Path, str, list[str]]:
    entry = DeviceVerbs(device, Path()).describe()["installed"]
    if not entry["path"]:
        raise Error("installed trees need a home folder. Set XDG_DATA_HOME to an absolute path")
    return Path(entry["path"]), entry["state"], entry.get("changes", [])


def _content_of(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None

"""What each verb takes. The names are those of the Python functions' parameters."""

import os
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from pathlib import Path
from typing import Any

from mlgo._core import DATA_TYPES
from mlgo._errors import Error
from mlgo._models.dimensions import parse_dimension
from mlgo._training.options import Options

#: Adds one verb's arguments. Its docstring is the verb's description.
Declare = Callable[[ArgumentParser], None]


def parse(declare: Declare, words: list[str]) -> dict[str, Any]:
    """Holds only the options that were given. Exits with status 2 on bad usage."""
    parser = ArgumentParser(
        f"mlgo {words[0]}",
        description=declare.__doc__,
        argument_default=SUPPRESS,
        allow_abbrev=False,
    )
    declare(parser)
    if declare is learn:
        return _parse_learn(parser, words[1:])
    return vars(parser.parse_intermixed_args(words[1:]))


def _parse_learn(parser: ArgumentParser, words: list[str]) -> dict[str, Any]:
    split = words.index("--") if "--" in words else len(words)
    given = vars(parser.parse_intermixed_args(words[:split]))
    if inputs := given.pop("models", []) + given.get("shapes", []):
        given["shapes"] = inputs
    if split < len(words):
        given["program"] = words[split + 1 :] or parser.error("expected a program after --")
    if "uninstall" in given:
        if given.keys() - {"uninstall", "device", "json", "mlgo_file"}:
            parser.error("--uninstall takes only --device")
    elif not given.keys() & {"output", "install"}:
        parser.error("expected -o/--output F.mlgo, or --install")
    return given


def train(parser: ArgumentParser) -> None:
    """Trains trees on measurements."""
    _add_inputs(parser)
    _add_training(parser, "the IP or family to write the trees under (default: each device's)")


def defaults(parser: ArgumentParser) -> None:
    """Trains portable trees for unknown devices on several devices' measurements."""
    _add_inputs(parser)
    _add_training(parser, "the family to write the trees under (default: 'default')")


def evaluate(parser: ArgumentParser) -> None:
    """Scores a .mlgo file by best time / chosen time."""
    _add_scoring(parser)
    _add_json(parser)


def report(parser: ArgumentParser) -> None:
    """Draws the trees and what they gain, as one HTML page."""
    _add_scoring(parser)
    parser.add_argument("-o", "--output", required=True, metavar="F.html")
    parser.add_argument(
        "--baseline",
        metavar="F",
        help="trees to compare with, or 'shipped' (default: the best single kernel)",
    )


def shapes(parser: ArgumentParser) -> None:
    """Prints the GEMM shapes of an ONNX or GGUF model as a shapes file."""
    parser.add_argument("model", metavar="MODEL")
    _add_dims(parser)
    parser.add_argument("-o", "--output", metavar="S.csv", help="default: standard output")
    _add_json(parser)


def learn(parser: ArgumentParser) -> None:
    """Learns a program's products, a model's or given shapes, and keeps what is faster.

    The same command again resumes.
    """
    parser.usage = "%(prog)s [options] (-o F.mlgo | --install) [MODEL ...] [-- PROGRAM ARGS ...]"
    parser.add_argument("models", nargs="*", metavar="MODEL", help="a GGUF file or an ONNX model")
    _add_dims(parser)
    parser.add_argument(
        "--install", action="store_true", help="keep the trees where every runtime finds them"
    )
    parser.add_argument(
        "--uninstall", action="store_true", help="remove the device's installed trees"
    )
    parser.add_argument(
        "--shapes", nargs="+", metavar="F", help="shapes files (default: a built-in spread)"
    )
    parser.add_argument("--device", metavar="D", help="gpu, cpu, an index, or part of a name")
    parser.add_argument("--dtype", metavar="T", help=f"{', '.join(DATA_TYPES)} (default: f32)")
    parser.add_argument("--mode", help="rapid, normal or exhaustive, as for tune")
    parser.add_argument("--budget", metavar="TIME", help="for tuning, such as 90s or 10m")
    parser.add_argument("--rhs", metavar="USE", help="constant, changing or both, as for tune")
    parser.add_argument(
        "--measurements", metavar="R.jsonl", help="where they are kept (default: beside the output)"
    )
    parser.add_argument(
        "--mlgo-file",
        metavar="F",
        default=os.environ.get("MLGO_FILE") or None,
        help="the trees to beat (default: MLGO_FILE, or the installed and shipped ones)",
    )
    _add_training(parser, None, needs_output=False)


def rebuild(parser: ArgumentParser) -> None:
    """Trains a folder's .mlgo files again from its measurements, as its manifest.json says."""
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--check", action="store_true", help="write nothing; fail unless the result scores the same"
    )


def _add_inputs(parser: ArgumentParser) -> None:
    parser.add_argument(
        "inputs",
        nargs="+",
        metavar="MEASUREMENTS",
        help="files from tune (also .xz or .gz), timings tables, or folders from Arm's GEMM tuner",
    )


def _add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def _add_only(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--only", metavar="REGEX", help="keep the candidates whose printed config and launch match"
    )


def _add_scoring(parser: ArgumentParser) -> None:
    _add_inputs(parser)
    named = os.environ.get("MLGO_FILE") or None
    parser.add_argument(
        "--mlgo-file", metavar="F", default=named, required=not named, help="default: MLGO_FILE"
    )
    parser.add_argument("--ip", help="the trees to ask (default: those that the device would use)")
    _add_only(parser)


def _add_training(parser: ArgumentParser, ip_help: str | None, needs_output: bool = True) -> None:
    parser.add_argument("-o", "--output", required=needs_output, metavar="F.mlgo")
    if ip_help:
        parser.add_argument("--ip", help=ip_help)
    _add_only(parser)
    for name, meaning in {
        "max_kernels": "the most kernels for each data type and RHS use",
        "max_leaves": "the most regions that shapes are divided into, before pins",
        "probes": "made-up shapes near each measured one; more take longer, and gain a little",
        "folds": "for cross-validation; 0 skips it",
        "seed": "the same seed gives the same file",
        "jobs": "fits that run at once",
    }.items():
        parser.add_argument(
            f"--{name.replace('_', '-')}",
            type=_checked(name),
            metavar="N",
            help=f"{meaning} (default: {'cores' if name == 'jobs' else getattr(Options, name)})",
        )
    parser.add_argument(
        "--no-pins",
        dest="pins",
        action="store_false",
        help="add no exact tests for measured shapes: a smaller file, as good on other shapes",
    )
    _add_json(parser)


def _checked(name: str) -> Callable[[str], int]:
    def integer(text: str) -> int:
        option: dict[str, Any] = {name: int(text)}
        try:
            Options(**option)
        except Error as error:
            raise ArgumentTypeError(str(error)) from error
        return int(text)

    return integer


def _add_dims(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--dim",
        action="append",
        type=_dimension,
        metavar="NAME=VALUE",
        help="a symbolic dimension's sizes, as in seq=1,128 or seq=1:512; for GGUF, tokens",
    )


def _dimension(text: str) -> tuple[str, list[int | range]]:
    try:
        return parse_dimension(text)
    except ValueError as error:
        raise ArgumentTypeError(str(error)) from error

"""The sizes that a user gives to a model's symbolic dimensions."""

import math
import os
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import product

import numpy as np

from mlgo import _core
from mlgo._errors import Error
from mlgo._models.rows import Traits

#: A range stands for a run at each of its sizes, and is thinned out.
Dims = Mapping[str, int | Sequence[int | range]]

_LONGEST_RANGE = 1_000_000
_SIZES = re.compile(r"([0-9]+)(?:(?::|-|\.\.)([0-9]+)(?::([0-9]+))?)?")


def parse_dimension(text: str) -> tuple[str, list[int | range]]:
    """Reads `seq=1,16:512`. A range holds both of its ends. Raises ValueError."""
    name, _, values = text.rpartition("=")
    sizes: list[int | range] = []
    for value in values.split(","):
        if not name or not (match := _SIZES.fullmatch(value.strip())):
            raise ValueError(
                f"expected NAME=VALUE with whole numbers or ranges such as 1:512, saw '{text}'"
            )
        first, last, step = int(match[1]), int(match[2] or match[1]), int(match[3] or 1)
        if last < first or step == 0:
            raise ValueError(f"the range '{value}' must be FIRST:LAST[:STEP], and rise")
        sizes.append(range(first, last + 1, step) if match[2] else first)
    return name, sizes


def gathered(dimensions: Iterable[tuple[str, Sequence[int | range]]]) -> Dims:
    """Joins the sizes of a name that is given twice."""
    dims: dict[str, list[int | range]] = {}
    for name, sizes in dimensions:
        dims.setdefault(name, []).extend(sizes)
    return dims


def combinations(
    model: str | os.PathLike[str], dims: Dims, known: Collection[str]
) -> Iterator[tuple[dict[str, int], int]]:
    """Each choice of one size for every dimension, and how many runs it stands for."""
    for name in dims:
        if name not in known:
            raise Error(f"{model} has no dimension '{name}'. It has: {', '.join(known) or 'none'}")
    for choice in product(*(_runs(name, sizes).items() for name, sizes in dims.items())):
        sizes = {name: size for name, (size, _) in zip(dims, choice, strict=True)}
        yield sizes, math.prod(runs for _, runs in choice)


def _runs(name: str, given: int | Sequence[int | range]) -> Counter[int]:
    runs: Counter[int] = Counter()
    for part in given if isinstance(given, list | tuple) else [given]:
        if not isinstance(part, range):
            runs.update(_checked(name, np.ravel(part).tolist()))
        elif part[_LONGEST_RANGE:]:
            raise Error(f"the range of '{name}' has more sizes than the limit of 1,000,000")
        else:
            rows = [(size, 1, 1, 1, 1, *Traits()) for size in _checked(name, list(part))]
            runs.update({row[0]: row[4] for row in _core.thin_shapes(rows)})
    if not runs:
        raise Error(f"'{name}' must have at least one size")
    return runs


def _checked(name: str, sizes: list[int]) -> list[int]:
    for size in sizes:
        if not isinstance(size, int) or not 0 <= size <= _core.LARGEST_SIZE:
            raise Error(
                f"'{name}' must be a whole number from 0 to {_core.LARGEST_SIZE}, not {size}"
            )
    return sizes

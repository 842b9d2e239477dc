"""A product of a model, in the terms of a record."""

from typing import NamedTuple

Shape = tuple[int, int, int, int]  #: (m, n, k, b)


class Traits(NamedTuple):
    """The cells that follow a row's count. An empty one leaves the choice to the reader."""

    dtype: str = ""
    rhs: str = ""
    transpose: str = "NN"
    options: str = ""


#: How often each product runs.
Counts = dict[tuple[Shape, Traits], int]

#: m, n, k, b and count, and then the traits: as `_core.read_shapes` gives them.
Row = tuple[int, int, int, int, int, str, str, str, str]

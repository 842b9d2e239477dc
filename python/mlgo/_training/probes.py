"""Invents unmeasured shapes that look like the measured ones."""

import numpy as np

from mlgo._core import LARGEST_SIZE
from mlgo._training.arrays import Floats, Ints

_SPREAD_OCTAVES = 1.1
#: Elements that a kernel reads or writes at once. Alignment beyond this changes little.
WIDEST_ACCESS = 16


def alignment(sizes: Ints) -> Ints:
    """The largest power of two, up to WIDEST_ACCESS, that divides each size."""
    return np.asarray(np.minimum(sizes & -sizes, WIDEST_ACCESS))


def draw_probes(shapes: Ints, weights: Floats, total: int, rng: np.random.Generator) -> Ints:
    """Varies each size of a measured shape in the ways that one network differs from the next."""
    parents = shapes[rng.choice(len(shapes), total, p=weights / weights.sum())]

    borrowed = shapes[rng.integers(len(shapes), size=parents.shape), np.arange(4)]
    doubled_or_halved = np.round(parents * 2.0 ** rng.choice([-1, 1], parents.shape))
    unit = alignment(parents)
    scaled = parents * 2 ** rng.normal(0, _SPREAD_OCTAVES, parents.shape)
    nudged = np.maximum(np.round(scaled / unit), 1) * unit
    nudged[:, 3] = parents[:, 3]  # Most batches are exactly 1.

    way = rng.choice(4, parents.shape, p=[0.2, 0.15, 0.15, 0.5])
    probes = np.choose(way, [parents, borrowed, doubled_or_halved, nudged])
    return np.asarray(np.clip(probes, 1, LARGEST_SIZE), np.int64)

"""Prints shapes on which a model of the measurements so far is least sure of the best kernel.

Usage: python tools/unsure_shapes.py COUNT MAX_GFLOP MEASUREMENTS... > shapes.csv

Tuning these, and training on old and new times together, mends trees where they are weakest.
"""

import sys
from pathlib import Path

import numpy as np

from mlgo._training.arrays import Ints
from mlgo._training.probes import draw_probes
from mlgo._training.readers import read_timings
from mlgo._training.teacher import estimate_regret
from mlgo._training.timings import Timings

_PROBES = 20_000
_MOST_ELEMENTS = 1 << 28
#: Picks are spread over the most doubtful part, since its very top is a few tight clusters.
_DOUBTFUL_SHARE = 0.3


def unsure_shapes(timings: Timings, count: int, max_gflop: float) -> Ints:
    rng = np.random.default_rng(0)
    # Launch costs hide the differences between short calls, so what is left there is noise.
    weights = np.minimum(timings.best / timings.best.min(), 4) ** 2
    probes = np.unique(draw_probes(timings.shapes, weights, _PROBES, rng), axis=0)
    m, n, k, b = probes.T.astype(float)
    fits = (2e-9 * m * n * k * b <= max_gflop) & (
        np.max([m * k, k * n, m * n], axis=0) * b <= _MOST_ELEMENTS
    )
    measured = set(map(tuple, timings.shapes.tolist()))
    probes = probes[fits & [tuple(shape) not in measured for shape in probes.tolist()]]
    # Where the model is sure, its favourite has no regret.
    doubt = estimate_regret(timings, probes, rng)[len(timings.shapes) :].min(axis=1)
    doubtful = np.argsort(-doubt)[: max(count, int(_DOUBTFUL_SHARE * len(probes)))]
    return np.asarray(probes[rng.permutation(doubtful)[:count]])


def main() -> None:
    count, max_gflop, *paths = sys.argv[1:]
    tables = read_timings([Path(path) for path in paths])
    picked = [unsure_shapes(table, int(count) // len(tables), float(max_gflop)) for table in tables]
    print("m,n,k,b")
    np.savetxt(sys.stdout, np.unique(np.concatenate(picked), axis=0), "%d", ",")


if __name__ == "__main__":
    main()

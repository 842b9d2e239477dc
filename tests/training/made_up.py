"""Measurements of devices that do not exist, with known winners."""

import json

import numpy as np

SMALL = "Native:{m0: 1, n0: 4, k0: 4, }"
LARGE = "Native:{m0: 8, n0: 8, k0: 4, }"
PACKED = (
    "ReshapedOnlyRHS:{m0: 4, n0: 4, k0: 4, h0: 2, interleave_rhs: 1, transpose_rhs: 0, "
    "export_cl_image: 0}"
)
RESHAPED = (
    "Reshaped:{m0: 4, n0: 4, k0: 4, v0: 2, h0: 2, interleave_lhs: 0, interleave_rhs: 1, "
    "transpose_rhs: 1, export_cl_image: 0}"
)
LAYOUT_OF = {SMALL: "plain", LARGE: "plain", PACKED: "panels", RESHAPED: "blocks"}


def shapes(count, seed=0):
    sizes = 2 ** np.random.default_rng(seed).uniform(0, 12, (count, 3))
    return [(*map(int, row), 1) for row in sizes]


def winner(shape):
    m, n, *_ = shape
    return SMALL if m <= 16 else PACKED if n <= 64 else LARGE if m <= 512 else RESHAPED


def row(shape, config, time_us, **others):
    fields = {"dtype": "f32", "rhs": "changing", "layout": LAYOUT_OF.get(config, "plain")}
    sizes = dict(zip("mnkb", shape, strict=True))
    return {**fields, **sizes, "config": config, "status": "ok", "time_us": time_us, **others}


def rows(of_shapes, **others):
    """The winner takes 10 µs, and the three others 20."""
    return [
        row(shape, config, 10 if config == winner(shape) else 20, **others)
        for shape in of_shapes
        for config in LAYOUT_OF
    ]


def write(path, measured, **run):
    first = {"format": "mlgo-measurements", "version": 1, "device": "Toy", "ip": "toy"}
    first |= {"family": "toys", "type": "gpu", "driver": "1.0", **run}
    path.write_text("".join(json.dumps(line) + "\n" for line in [first, *measured]))
    return path


def ask(trees, shape, ip="toy", rhs="changing", **others):
    return trees.query(ip=ip, rhs=rhs, **dict(zip("mnkb", shape, strict=True)), **others)

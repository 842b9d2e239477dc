import numpy as np
from common import native_trees

_rng = np.random.default_rng(7)


def whole(*shape):
    """Small whole numbers, so that a product is exact in any order of summation."""
    return _rng.integers(-4, 5, shape).astype(np.float32)


def assert_same(actual, expected):
    np.testing.assert_array_equal(np.asarray(actual), expected.astype(np.float32), strict=True)


def native_file(folder, ip, leaf):
    """A plain file in which every shape gets one Native config."""
    path = folder / "native.mlgo"
    path.write_text(native_trees(f"l, 0, gemm-config-native, {leaf}", ip))
    return path

"""The runtime: multiplies arrays with the kernels that its trees choose."""

import math
import os
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from mlgo import _core
from mlgo._runtime import epilogue, operands, pyopencl_arrays, quantization
from mlgo._runtime.arrays import DeviceArray, PackedRhs
from mlgo._runtime.epilogue import Activation
from mlgo._runtime.errors import ArgumentTypeError, ArgumentValueError
from mlgo._runtime.geometry import as_sizes
from mlgo._runtime.operands import Array
from mlgo._runtime.quantization import Requantize

Path = str | os.PathLike[str]
Lhs = TypeVar("Lhs", bound=Array)
Out = TypeVar("Out", bound=Array)


class Runtime:
    """Multiplies matrices on one OpenCL device. Thread-safe; it releases the GIL while it works.

    Args:
        device: "gpu", "cpu", an index or part of a name. By default MLGO_DEVICE, else the best
            GPU, else the CPU.
        mlgo_file: Trees to ask before the shipped ones. By default MLGO_FILE.
        queue: A `pyopencl.CommandQueue` to work on, in place of `device`.
        cache_dir: Where compiled kernels are kept; "" for nowhere. By default MLGO_CACHE_DIR,
            else the XDG cache folder.
        wait_for_builds: If false, a slower kernel that is ready runs while the chosen one builds.
    """

    def __init__(
        self,
        device: str | int | None = None,
        mlgo_file: Path | None = None,
        *,
        queue: Any = None,
        cache_dir: Path | None = None,
        wait_for_builds: bool = True,
    ) -> None:
        if queue is not None and device is not None:
            raise ArgumentValueError("a queue has its own device: pass device or queue, not both")
        self._queue = queue
        self._stream = _core.Stream(
            device="" if device is None else str(device),
            mlgo_file=b"" if mlgo_file is None else os.fsencode(mlgo_file),
            queue=0 if queue is None else pyopencl_arrays.queue_handle(queue),
            cache_dir=None if cache_dir is None else os.fsencode(cache_dir),
            wait_for_builds=wait_for_builds,
        )
        self._stager = operands.Stager(self._stream, queue)

    @property
    def device(self) -> _core.Device:
        return self._stream.device

    def gemm(
        self,
        a: Lhs,
        b: Array | PackedRhs,
        c: Array | None = None,
        *,
        alpha: float = 1.0,
        beta: float = 0.0,
        bias: Array | None = None,
        activation: Activation | None = None,
        clamp: tuple[float, float] | None = None,
        out: Out | None = None,
        a_zero: int = 0,
        b_zero: int = 0,
        requantize: Requantize | None = None,
    ) -> Lhs | Out:
        """Returns activation(alpha·a·b + beta·c + bias).

        Axes before the last two are a batch, and broadcast as in `numpy.matmul`. `bias` has one
        value for each column. `clamp` gives the bounds of the activation "clamp".

        float32 and float16 give their own type, from float32 sums. uint8 gives the int32 sums
        (a - a_zero)·(b - b_zero) + bias, or bytes with `requantize`.

        The result is `out`, or else a new array of the same kind as `a`; no other argument is
        written. If the result is on the device, the call returns without waiting for it.
        """
        operands.check_matrix(a, "a")
        if not isinstance(b, PackedRhs):
            operands.check_matrix(b, "b")
        data_type, sum_dtype = operands.data_type(a.dtype, "a")
        operands.check_dtype(b, "b", a.dtype)
        shape = operands.product_shape(a.shape, b.shape)
        batch, (m, n) = shape[:-2], shape[-2:]
        ending = epilogue.checked(alpha, beta, activation, clamp)
        integers, columns = quantization.checked(a, a_zero, b_zero, requantize)
        if bias is not None:
            columns["bias"] = bias
        for name, column in columns.items():
            operands.check_optional(column, name, (n,), sum_dtype)
        result_dtype = sum_dtype if requantize is None else a.dtype
        operands.check_optional(c, "c", shape, result_dtype)
        operands.check_optional(out, "out", shape, result_dtype)
        if beta != 0 and c is None:
            raise ArgumentValueError("beta scales c, and there is none: pass c, or leave beta at 0")

        inputs = {"a": self._stager.input(a, "a", batch)}
        rhs: _core.Matrix | _core.Weights
        if isinstance(b, PackedRhs):
            rhs = self._weights(b, batch)
        else:
            inputs["b"] = self._stager.input(b, "b", batch)
            rhs = operands.matrix(inputs["b"], "b")
        inputs |= {name: self._stager.row(column, name) for name, column in columns.items()}

        result = self._result(shape, result_dtype, c if beta != 0 else None, out)
        for name, array in inputs.items():
            if result._may_overlap(array):
                raise ArgumentValueError(f"out may overlap {name}: write to another array")
        self._stream.gemm(
            (m, n, a.shape[-1], math.prod(batch)),
            data_type,
            operands.matrix(inputs["a"], "a"),
            rhs,
            operands.matrix(result, "c" if out is None else "out"),
            {name: operands.matrix(inputs[name], name) for name in columns},
            ending,
            integers,
        )
        delivered: Lhs | Out = self._deliver(result, a, out)
        return delivered

    def pack(self, b: Array) -> PackedRhs:
        """Packs weights once, for `gemm`'s `b`. The original is no longer needed."""
        operands.check_matrix(b, "b")
        data_type, _ = operands.data_type(b.dtype, "b")
        batch, (k, n) = b.shape[:-2], b.shape[-2:]
        weights = self._stream.pack(
            (1, n, k, math.prod(batch)),
            data_type,
            operands.matrix(self._stager.input(b, "b", batch), "b"),
        )
        return PackedRhs(self._stream, weights, b.dtype, b.shape)

    def to_device(self, array: Array) -> DeviceArray:
        """Copies a NumPy array to the device. An array that is there already is shared."""
        operands.check_array(array, "array")
        return self._stager.array(array, "array")

    def empty(self, shape: tuple[int, ...], dtype: DTypeLike = np.float32) -> DeviceArray:
        """An array on the device whose values are not set."""
        if np.dtype(dtype).kind not in "fiu":
            raise ArgumentTypeError(f"the device holds integers and floats, not {np.dtype(dtype)}")
        shape = as_sizes(shape)
        if any(size < 0 for size in shape):
            raise ArgumentValueError(f"the shape {shape} has a negative size")
        return self._stager.empty(shape, np.dtype(dtype))

    def finish(self) -> None:
        """Waits for all the work that was enqueued."""
        self._stream.finish()

    def load(self, trees: Path | _core.Heuristics) -> None:
        """Replaces the user's trees. If that fails, those that were in use stay in use."""
        if isinstance(trees, _core.Heuristics):
            self._stream.load_trees(trees, "the trees given to Runtime.load")
        else:
            self._stream.load_file(os.fsencode(trees))

    def explain(
        self,
        m: int,
        n: int,
        k: int,
        b: int = 1,
        *,
        dtype: str = "f32",
        rhs: Literal["changing", "constant"] = "changing",
    ) -> _core.Explanation:
        """What the trees choose for a shape, and why. Packed weights are a constant `rhs`."""
        if not all(0 <= size < 2**32 for size in (m, n, k, b)):
            raise ArgumentValueError(f"sizes go from 0 to {2**32 - 1}, and these are {m, n, k, b}")
        return self._stream.explain((m, n, k, b), dtype, rhs)

    def precompile(self, dtype: str = "f32", *, requantize: bool = False) -> int:
        """Builds the kernels that the trees can choose for untransposed arrays, and counts them."""
        return self._stream.precompile(dtype, requantize)

    def __repr__(self) -> str:
        return f"Runtime(device={self.device.name!r})"

    def _weights(self, b: PackedRhs, batch: tuple[int, ...]) -> _core.Weights:
        self._stager.check_owner(b, "b")
        if math.prod(b.shape[:-2]) not in (1, math.prod(batch)):
            raise ArgumentValueError(
                f"b was packed with shape {b.shape}: pack one matrix, or the whole batch of {batch}"
            )
        return b._weights

    def _result(
        self, shape: tuple[int, ...], dtype: np.dtype[Any], c: Array | None, out: Array | None
    ) -> DeviceArray:
        """Where the kernel writes. It holds the values of `c`, if there is one."""
        if isinstance(out, np.ndarray):
            if not out.flags.writeable:
                raise ArgumentValueError("out is read-only: pass an array that can be written")
        elif out is not None:
            if c is not None and c is not out:
                raise ArgumentValueError("with out on the device, c must be the same object as out")
            return self._stager.array(out, "out")
        if c is None:
            return self._stager.empty(shape, dtype)
        staged = self._stager.array(c, "c")
        if isinstance(c, np.ndarray):
            return staged
        operands.matrix(staged, "c")  # Refuses strides that the copy would misread.
        return staged._copy()

    def _deliver(self, result: DeviceArray, a: Array, out: Array | None) -> Any:
        if out is None:
            if isinstance(a, np.ndarray):
                return result.numpy()
            if isinstance(a, DeviceArray):
                return result
            return pyopencl_arrays.lend(self._queue, result)
        if isinstance(out, np.ndarray):
            out[...] = result.numpy()
        elif not isinstance(out, DeviceArray):
            pyopencl_arrays.mark_written(self._queue, out)
        return out

"""The runtime: multiplies arrays with the kernels that its trees choose."""

import math
import os
import warnings
from collections.abc import Sequence
from enum import Enum
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike, NDArray

from mlgo import _core
from mlgo._errors import Error
from mlgo._runtime import (
    blocks,
    dtypes,
    launches,
    operands,
    pyopencl_arrays,
    quantization,
    settings,
)
from mlgo._runtime.arrays import DeviceArray
from mlgo._runtime.errors import ArgumentTypeError, ArgumentValueError
from mlgo._runtime.geometry import as_sizes
from mlgo._runtime.operands import Array, KnownArray, Shapes
from mlgo._runtime.packed import OnDevice, PackedRhs, restored
from mlgo._runtime.quantization import Requantize, ZeroPoints
from mlgo._runtime.settings import Activation, Precision
from mlgo._runtime.staging import Stager

Path = str | os.PathLike[str]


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
        self._stager = Stager(self._stream, queue)

    @property
    def device(self) -> _core.Device:
        return self._stream.device

    def gemm(
        self,
        a: Array,
        b: Array | PackedRhs,
        c: Array | None = None,
        *,
        alpha: float = 1.0,
        beta: float = 0.0,
        bias: Array | None = None,
        activation: Activation | None = None,
        clamp: tuple[float, float] | None = None,
        out: Array | None = None,
        a_zero: int = 0,
        b_zero: ZeroPoints = 0,
        requantize: Requantize | None = None,
        out_dtype: DTypeLike | None = None,
        precision: Precision = "default",
        gated: Array | None = None,
        residual: Array | None = None,
        indices: Array | Sequence[int] | None = None,
    ) -> Any:
        """Returns activation(alpha·a·b + beta·c + bias) · gated + residual.

        Vectors and batches are treated as in `numpy.matmul`. `bias` has one value for each column.
        `clamp` gives the bounds of the activation "clamp". With `indices`, `b` is a stack of
        matrices, and the product is that of `a` and `b[indices]`.

        Floats give the type of `a`, from float32 sums, unless `out_dtype` or `out` is float32.
        Kernels may round the operands of block-quantised weights, unless `precision` is "full".
        With "emulated", tensor cores may multiply float32 in bfloat16 parts.

        uint8 and int8 give the int32 sums (a - a_zero)·(b - b_zero) + bias, or bytes with
        `requantize`. `b_zero` may have one value for each column.

        The result is `out`, or else a new array: of the kind of `a` if that is on the device, and
        otherwise NumPy's. No other argument is written. If the result is on the device, the call
        returns without waiting for it.
        """
        lhs = operands.known(a, "a")
        rhs = b if isinstance(b, PackedRhs) else operands.known(b, "b")
        weights = rhs if isinstance(rhs, PackedRhs) else None
        pair = dtypes.pair(lhs.dtype, rhs.dtype, weights.format if weights else None)
        picks = None if indices is None else operands.checked_indices(indices, rhs.shape)
        shapes = operands.product_shapes(
            lhs.shape, rhs.shape, None if picks is None else picks.shape
        )
        dtype = _result_dtype(lhs, out, out_dtype, requantize is not None)
        types = (*pair, dtypes.element(dtype), settings.precision_number(precision))
        epilogue = settings.checked(alpha, beta, activation, clamp)
        integers, columns = quantization.checked(
            (lhs.dtype, rhs.dtype, dtype), shapes.n, a_zero, b_zero, requantize
        )
        if bias is not None:
            bias_dtype = dtypes.INT32 if dtypes.is_byte(lhs.dtype) else dtype
            columns["bias"] = operands.checked(bias, "bias", (shapes.n,), bias_dtype)
        like_result = {
            name: operands.checked(array, name, shapes.result, dtype)
            for name, array in (("c", c), ("out", out), ("gated", gated), ("residual", residual))
            if array is not None
        }
        target = like_result.pop("out", None)
        start = self._scaled_by_beta(like_result.pop("c", None), beta, target)

        arrays = self._factors(lhs, rhs, picks, shapes)
        result = self._stager.result(shapes.result, dtype, start, target)
        arrays["out"] = result._view(result._geometry.with_axes(shapes.b_lacks + shapes.a_lacks))
        for name, array in columns.items():
            arrays[name] = self._stager.dense(array, name)
        for name, array in like_result.items():
            arrays[name] = self._stager.like(array, name, result)
        launches.gemm(self._stream, types, arrays, weights, epilogue, integers)
        if target is None:
            return self._stager.deliver(result, lhs)
        self._stager.fill(target, result)
        return out

    def pack(self, b: Array, *, a_dtype: DTypeLike | None = None) -> PackedRhs:
        """Packs weights once, for `gemm`'s `b`. The original is no longer needed.

        Their layout suits the trees for an `a` of `a_dtype`, which by default is their own type.
        """
        b = operands.known(b, "b")
        element = dtypes.weights(b.dtype)
        pair = element, element
        if a_dtype is not None:
            pair = dtypes.pair(dtypes.parse(a_dtype, "a_dtype"), b.dtype, None)
        if len(b.shape) < 2:
            raise ArgumentValueError(f"b has shape {b.shape}, and weights need two axes: (k, n)")
        staged = self._stager.input(b, "b", b.shape[:-2])
        if not launches.can_pack(staged._geometry):
            staged = self._stager.array(b, "b")
        weights = launches.pack(self._stream, pair, staged)
        return PackedRhs(OnDevice(self._stream, weights), b.dtype, b.shape)

    def pack_blocks(
        self,
        data: Array,
        format: str | Enum,
        *,
        k: int | None = None,
        scales: Array | None = None,
        zero_points: Array | None = None,
        out: Array | None = None,
    ) -> PackedRhs:
        """Packs block-quantised weights: `gemm` multiplies by the transpose of their rows.

        Args:
            data: uint8. For GGUF's formats, n rows of whole blocks, as the gguf package gives them.
                For "nbits4" and "nbits8", MatMulNBits's B: (n, groups, bytes in a group). Axes
                before those are a batch, or a stack.
            format: A name such as "q4_k", or a `gguf.GGMLQuantizationType`.
            k: The weights in a row. It is needed only where the last group is not full.
            scales, zero_points: MatMulNBits's inputs of these names.
            out: uint8 on the device. The weights take its first `nbytes`, and no other memory.
        """
        given = blocks.checked(data, format, k, scales, zero_points)
        into = None if out is None else self._room(out, given.description.packed_bytes)
        weights = self._stream.pack_blocks(given.description, given.data, into)
        return PackedRhs(OnDevice(self._stream, weights), dtypes.FLOAT32, given.shape, given.stored)

    def unpack_blocks(self, weights: PackedRhs) -> NDArray[np.uint8] | tuple[NDArray[Any], ...]:
        """The `data` that was packed. With scales, a tuple of all the arrays that were given."""
        if not isinstance(weights, PackedRhs) or weights._stored is None:
            raise ArgumentTypeError(
                f"only the result of pack_blocks can be unpacked, not {weights!r}"
            )
        self._stager.check_owner(weights, "weights")
        parts = blocks.unpack(*weights._on_device(self._stream), weights._stored)
        return parts[0] if len(parts) == 1 else tuple(parts)

    def load_packed(self, path: Path) -> PackedRhs:
        """Reads the weights that `PackedRhs.save` wrote, and packs them for this device."""
        try:
            with open(path, "rb") as file:
                weights = restored(file.read())
        except OSError as error:
            raise Error(f"cannot read '{os.fspath(path)}': {error.strerror}") from error
        except Error as error:
            raise Error(f"{os.fspath(path)}: {error}") from None
        weights._on_device(self._stream)
        return weights

    def to_device(self, array: Array) -> DeviceArray:
        """Copies a host array to the device. An array that is there already is shared."""
        array = operands.known(array, "array")
        _check_number(array.dtype)
        return self._stager.array(array, "array")

    def empty(self, shape: tuple[int, ...], dtype: DTypeLike = np.float32) -> DeviceArray:
        """An array on the device whose values are not set."""
        dtype = dtypes.parse(dtype, "dtype")
        _check_number(dtype)
        shape = as_sizes(shape)
        if any(size < 0 for size in shape):
            raise ArgumentValueError(f"the shape {shape} has a negative size")
        return self._stager.empty(shape, dtype)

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

    def precompile(
        self,
        dtype: str = "f32",
        *,
        shapes: Path | None = None,
        requantize: bool = False,
        out_dtype: DTypeLike | None = None,
        precision: Precision = "default",
    ) -> int:
        """Builds the kernels that the trees can choose for untransposed arrays, and counts them.

        With `shapes`, a record or shapes file, it builds just what those calls need, and counts the
        calls. `dtype` is then for rows that name none.
        """
        if shapes is not None:
            if requantize or out_dtype is not None or precision != "default":
                raise ArgumentValueError(
                    "the rows of shapes give requantize, out_dtype and precision: omit them"
                )
            return self._stream.precompile_shapes(os.fsencode(shapes), dtype)
        c_type = None
        if out_dtype is not None:
            wanted = dtypes.parse(out_dtype, "out_dtype")
            c_type = dtypes.element(wanted) or str(wanted)
        return self._stream.precompile(
            dtype, requantize, c_type, settings.precision_number(precision)
        )

    def __repr__(self) -> str:
        return f"Runtime(device={self.device.name!r})"

    def _factors(
        self, a: KnownArray, b: KnownArray | PackedRhs, indices: KnownArray | None, shapes: Shapes
    ) -> dict[str, DeviceArray]:
        arrays = {}
        if indices is not None:
            arrays["indices"] = self._stager.indices(indices, shapes.batch)
        if not isinstance(b, PackedRhs):
            batch = shapes.batch if indices is None else b.shape[:1]
            arrays["b"] = self._stager.input(b, "b", batch, shapes.b_lacks)
        else:
            self._stager.check_owner(b, "b")
            # A batch of packed weights must be served by one launch, which has two levels.
            has_batch = indices is None and math.prod(b.shape[:-2]) > 1
            if has_batch and len(shapes.batch) > 2 and isinstance(a, np.ndarray) and a.ndim > 2:
                a = np.ascontiguousarray(np.broadcast_to(a, shapes.batch + a.shape[-2:]))
        arrays["a"] = self._stager.input(a, "a", shapes.batch, shapes.a_lacks)
        return arrays

    def _scaled_by_beta(
        self, c: KnownArray | None, beta: float, out: KnownArray | None
    ) -> KnownArray | None:
        if beta != 0:
            if c is None:
                raise ArgumentValueError(
                    "beta scales c, and there is none: pass c, or leave beta at 0"
                )
            return c
        if c is not None and (out is None or not self._stager.are_same(c, out)):
            warnings.warn(
                "c has no effect, as beta is 0: pass beta=1 to add it, or out=c to write to it",
                stacklevel=3,
            )
        return None

    def _room(self, out: Array, size: int) -> "_core.Place":
        array = operands.known(out, "out")
        if isinstance(array, np.ndarray) or array.dtype != dtypes.UINT8:
            raise ArgumentTypeError(
                "out must be a uint8 array on the device, as from Runtime.empty"
            )
        room = self._stager.dense(array, "out")
        if room._geometry.size < size:
            raise ArgumentValueError(
                f"out has {room._geometry.size} bytes, and these weights need {size}"
            )
        return room._memory, room._geometry.offset


def _check_number(dtype: dtypes.DType) -> None:
    if not dtypes.is_number(dtype):
        raise ArgumentTypeError(f"the device holds integers and floats, not {dtype}")


def _result_dtype(
    a: KnownArray, out: Array | None, out_dtype: DTypeLike | None, requantizes: bool
) -> dtypes.DType:
    if out_dtype is not None:
        return dtypes.result(
            a.dtype, requantizes, dtypes.parse(out_dtype, "out_dtype"), "out_dtype"
        )
    wanted = None if out is None else operands.known(out, "out").dtype
    return dtypes.result(a.dtype, requantizes, wanted, "out")

from collections.abc import Iterable, Sequence
from os import PathLike
from typing import TypeAlias, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mlgo._errors import Error as Error

_Path: TypeAlias = str | PathLike[str]

__version__: str

class Choice:
    def __init__(self, config: str, launch: str = "") -> None: ...
    @property
    def family(self) -> str: ...
    @property
    def config(self) -> str: ...
    @property
    def launch(self) -> str: ...

class Heuristics:
    @staticmethod
    def load(path: _Path) -> Heuristics: ...
    @staticmethod
    def parse(text: str | bytes, name: str = "") -> Heuristics: ...
    def query(
        self,
        *,
        ip: str,
        dtype: str = "f32",
        m: int,
        n: int,
        k: int,
        b: int = 1,
        rhs: str = "constant",
    ) -> Choice: ...
    def text(self, *, acl: bool = False) -> str: ...
    def save(self, path: _Path, *, acl: bool = False) -> None: ...
    @property
    def ips(self) -> list[str]: ...
    @property
    def is_for_gpu(self) -> bool: ...
    @property
    def warnings(self) -> list[str]: ...
    @property
    def metadata(self) -> list[tuple[str, str]]: ...

# What training borrows.

# A leaf, or a branch: feature, comparison, threshold, and the places of its two children.
NodeData: TypeAlias = Choice | tuple[str, str, float, int, int]
# Heuristic type, IP, data type, RHS use, nodes.
TreeData: TypeAlias = tuple[str, str, str, str, list[NodeData]]
# Data type, RHS use, the least and most of m, n, k and b, and whether the trees answer there.
ScopeData: TypeAlias = tuple[str, str, list[list[int]], bool]

class DeviceResults(TypedDict):
    # IP, name, family, whether it is a GPU, driver, pose.
    device: tuple[str, str, str, bool, str, str]
    # Data type, RHS use, choice, layout, portable, local bytes, work-group size, source hash.
    candidates: list[tuple[str, str, Choice, str, bool, int, int, str]]
    # Columns: m, n, k, b, count, the candidate's place above, microseconds.
    rows: NDArray[np.float64]
    # Data type, choice, status, whether that rules the choice out, reason.
    failures: list[tuple[str, Choice, str, bool, str]]
    # Data type, RHS use, shape, and whether A and B were transposed; only where one was.
    transposed: list[tuple[str, str, list[int], list[bool]]]

FEATURES: list[str]
GEMM_TYPES: list[str]
DATA_TYPES: list[str]
# As a Choice names them, in the order of GEMM_TYPES.
FAMILIES: list[str]
SHAPE_CLASSES: list[str]
LARGEST_SIZE: int
MOST_LAYERS: int
LARGEST_FILE_BYTES: int
DEFAULT_IP: str
BASELINE_LOCAL_BYTES: int
BASELINE_WORK_GROUP: int

def fits_baseline_device(portable: bool, local_bytes: int, work_group: int, /) -> bool: ...
def features(shapes: ArrayLike, /) -> NDArray[np.float32]: ...
def choose_all(
    trees: Heuristics, ip: str, dtype: str, rhs: str, shapes: ArrayLike, /
) -> list[Choice | None]: ...
def assemble(
    trees: Sequence[TreeData], is_for_gpu: bool, metadata: Sequence[tuple[str, str]], /
) -> Heuristics: ...
def disassemble(trees: Heuristics, /) -> list[TreeData]: ...
def with_scope(trees: Heuristics, rows: Sequence[ScopeData], /) -> Heuristics: ...
def scope_of(trees: Heuristics, /) -> list[ScopeData] | None: ...
def in_scope(
    trees: Heuristics, ip: str, dtype: str, rhs: str, shapes: ArrayLike, /
) -> list[bool]: ...

# The newest first.
def layers_of(trees: Heuristics, /) -> list[Heuristics]: ...
def stacked(layers: Sequence[Heuristics], /) -> Heuristics: ...
def choose_shipped(
    ip: str, family: str, is_gpu: bool, dtype: str, rhs: str, shapes: ArrayLike, /
) -> list[Choice | None]: ...
def ips_to_ask(trees: Heuristics, ip: str, family: str, is_gpu: bool, /) -> list[str]: ...
def dtypes_to_ask(dtype: str, /) -> list[str]: ...
def shape_classes(shapes: ArrayLike, /) -> list[str]: ...
def acl_warnings(trees: Heuristics, /) -> list[str]: ...
def config_fields(gemm_type: str, /) -> list[str]: ...

# What is printed, as numbers: `lws=16x4` gives lws and lws_1, and a name gives a flag.
def choice_fields(choice: Choice, /) -> dict[str, int]: ...

# The local bytes and the work-items of a work-group.
def choice_needs(choice: Choice, dtype: str, /) -> tuple[int, int]: ...

# The rows and columns of C that a work-group owns.
def choice_tile(choice: Choice, dtype: str, /) -> tuple[int, int]: ...
def source_hash(choice: Choice, dtype: str, /) -> str: ...
def is_portable(choice: Choice, dtype: str, /) -> bool: ...

AMPERE_KIND: str

def runs_from_ampere_on(choice: Choice, dtype: str, /) -> bool: ...

# Files.

def is_measurements(data: bytes, /) -> bool: ...
def read_measurements(
    files: Iterable[tuple[_Path, bytes]], /
) -> tuple[list[DeviceResults], list[str]]: ...

# The choices; rows as in DeviceResults for each IP and data type; and warnings.
def read_timings_table(
    path: _Path, data: bytes, ip: str | None, /
) -> tuple[list[Choice], list[tuple[str, str, NDArray[np.float64]]], list[str]]: ...

# m, n, k, b, count, dtype, rhs, transpose and options. What a row does not say is empty.
_ShapeRow: TypeAlias = tuple[int, int, int, int, int, str, str, str, str]

def read_shapes(
    paths: Sequence[_Path], thin: bool = False
) -> tuple[list[_ShapeRow], list[str]]: ...
def thin_shapes(rows: Sequence[_ShapeRow]) -> list[_ShapeRow]: ...
def shapes_text(rows: Sequence[_ShapeRow]) -> str: ...
def check_shape_count(shapes: int, /) -> None: ...
def read_bytes(path: _Path, /) -> bytes: ...
def decode_text(path: _Path, data: bytes, /) -> str: ...

# On one line, with control characters and stray bytes as \xNN.
def printable(text: str, /) -> str: ...
def replace_file(path: _Path, content: str | bytes, /) -> None: ...
def refuse_to_overwrite(output: _Path, inputs: Sequence[_Path], /) -> None: ...

# What `mlgo.Runtime` stands on.

# The types of A and B that go together.
TYPE_PAIRS: list[tuple[str, str]]
# The weights in a block, and its bytes.
GGUF_FORMATS: dict[str, tuple[int, int]]
# The bits in a weight.
GROUP_FORMATS: dict[str, int]

# m, n, k, batch, outer batch.
ProblemSizes: TypeAlias = tuple[int, int, int, int, int]
# Those of A, B and C, and the precision.
ProblemTypes: TypeAlias = tuple[str, str, str, int]
# Transposed, leading dimension, batch stride, outer stride.
Layout: TypeAlias = tuple[bool, int, int, int]
# Memory, and an offset in elements.
Place: TypeAlias = tuple[Memory, int]
# Alpha, beta, the activation, and a clamp's bounds.
Epilogue: TypeAlias = tuple[float, float, int, tuple[float, float]]
# The zero points of A, B and C, the multiplier, the shift and the rounding.
Integers: TypeAlias = tuple[int, int, int, int, int, int]

class Device:
    @property
    def name(self) -> str: ...
    @property
    def vendor(self) -> str: ...
    @property
    def platform(self) -> str: ...
    @property
    def driver(self) -> str: ...
    @property
    def is_gpu(self) -> bool: ...
    @property
    def ip(self) -> str: ...
    @property
    def family(self) -> str: ...

def devices() -> list[Device]: ...

class Explanation:
    @property
    def choice(self) -> Choice: ...
    @property
    def origin(self) -> str: ...
    @property
    def passed_over(self) -> list[str]: ...

class Memory:
    def __init__(self, handle: int, /) -> None: ...
    @property
    def handle(self) -> int: ...

class Weights:
    @property
    def nbytes(self) -> int: ...

class BlockWeights:
    def __init__(
        self,
        format: str,
        n: int,
        k: int,
        batch: int,
        group_size: int,
        scale_type: str | None,
        has_zero_points: bool,
        /,
    ) -> None: ...
    @property
    def packed_bytes(self) -> int: ...

class Saved:
    def __init__(self, data: bytes, /) -> None: ...
    @property
    def data(self) -> bytes: ...
    # The element type, the batch's axes, k, n, the group size, the scales' type and zero points.
    @property
    def description(self) -> tuple[str, list[int], int, int, int, str, bool]: ...

class Stream:
    def __init__(
        self,
        device: str,
        mlgo_file: bytes,
        queue: int,
        cache_dir: bytes | None,
        wait_for_builds: bool,
    ) -> None: ...
    @property
    def device(self) -> Device: ...
    def allocate(self, size: int, /) -> Memory: ...
    def upload(self, flat: NDArray[np.generic], /) -> Memory: ...
    def read(self, source: Memory, offset: int, flat: NDArray[np.generic], /) -> None: ...
    def copy(self, source: Memory, offset: int, size: int, /) -> Memory: ...
    def finish(self) -> None: ...
    def gemm(
        self,
        sizes: ProblemSizes,
        types: ProblemTypes,
        # Of A, B and C.
        layouts: Sequence[Layout],
        # Its matrices, and the outer stride of the indices.
        stack: tuple[int, int],
        # By the names of the arguments of `Runtime.gemm` and `Requantize`.
        places: dict[str, Place],
        weights: Weights | None,
        epilogue: Epilogue,
        integers: Integers,
        /,
    ) -> None: ...
    def pack(
        self, sizes: ProblemSizes, a_type: str, b_type: str, layout: Layout, b: Place, /
    ) -> Weights: ...
    def pack_blocks(
        self, weights: BlockWeights, data: NDArray[np.uint8], into: Place | None, /
    ) -> Weights: ...
    def unpack_blocks(self, weights: Weights, data: NDArray[np.uint8], /) -> None: ...
    def save_packed(self, weights: Weights, batch_axes: Sequence[int], /) -> bytes: ...
    def load_packed(self, saved: Saved, /) -> Weights: ...
    def precompile_shapes(self, file: bytes, dtype: str, /) -> int: ...
    def load_file(self, path: bytes, /) -> None: ...
    def load_trees(self, trees: Heuristics, name: str, /) -> None: ...
    def explain(self, sizes: tuple[int, int, int, int], dtype: str, rhs: str, /) -> Explanation: ...
    def precompile(
        self, dtype: str, requantize: bool, c_type: str | None, precision: int, /
    ) -> int: ...

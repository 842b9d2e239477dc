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

class DeviceResults(TypedDict):
    # IP, name, family, whether it is a GPU, driver.
    device: tuple[str, str, str, bool, str]
    # Data type, RHS use, choice, layout, portable, local bytes, work-group size, source hash.
    candidates: list[tuple[str, str, Choice, str, bool, int, int, str]]
    # Columns: m, n, k, b, count, the candidate's place above, microseconds.
    rows: NDArray[np.float64]
    # Data type, choice, status, whether that rules the choice out, reason.
    failures: list[tuple[str, Choice, str, bool, str]]

FEATURES: list[str]
GEMM_TYPES: list[str]
DATA_TYPES: list[str]

def features(shapes: ArrayLike, /) -> NDArray[np.float32]: ...
def choose_all(
    trees: Heuristics, ip: str, dtype: str, rhs: str, shapes: ArrayLike, /
) -> list[Choice | None]: ...
def assemble(
    trees: Sequence[TreeData], is_for_gpu: bool, metadata: Sequence[tuple[str, str]], /
) -> Heuristics: ...
def disassemble(trees: Heuristics, /) -> list[TreeData]: ...
def config_fields(gemm_type: str, /) -> list[str]: ...
def acl_warnings(trees: Heuristics, /) -> list[str]: ...
def read_measurements(
    files: Iterable[tuple[_Path, bytes]], /
) -> tuple[list[DeviceResults], list[str]]: ...
def read_bytes(path: _Path, /) -> bytes: ...
def decode_text(data: bytes, /) -> str: ...
def replace_file(path: _Path, content: str, /) -> None: ...
def refuse_to_overwrite(output: _Path, inputs: Sequence[_Path], /) -> None: ...

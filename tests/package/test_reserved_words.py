import re
from pathlib import Path

KERNELS = Path(__file__).parents[2] / "src"
# OpenCL C reserves these. Clang takes them as names, and other compilers need not.
RESERVED = re.compile(r"\b(quad\d*|complex|imaginary|pipe|generic|bool\d+|float\d+x\d+)\b")


def test_no_kernel_uses_a_reserved_word():
    files = sorted(KERNELS.rglob("*.cl"))
    assert files
    for file in files:
        code = re.sub(r'//.*|"[^"\n]*"', "", file.read_text())
        assert not RESERVED.findall(code), file

import itertools
import os

import pytest

import mlgo

# PoCL would otherwise compile a kernel again for each size of work-group.
os.environ.setdefault("POCL_WORK_GROUP_SPECIALIZATION", "0")

DENSE_TYPES = (
    "f32 f16 bf16 f32_f16 f32_bf16 qasymm8 qasymm8_signed qasymm8_qasymm8_signed "
    "qasymm8_signed_qasymm8"
)


def one_kernel_trees(ip):
    leaves = {"gemm-type": "native", "gemm-config-native": "[1,2,1]"}
    rows, trees = [], []
    for i, (dtype, kind) in enumerate(itertools.product(DENSE_TYPES.split(), leaves)):
        rows.append(f"{i}, {ip}, 1, {dtype}, best-performance, static, {kind}, [m,n,k,b]")
        trees.append(f"<heuristic, {i}>\nl, 0, {kind}, {leaves[kind]}\n</heuristic>")
    header = "<header>\nmlgo-version, 2\ngemm-version, [1,2,1]\nip-type, cpu\n</header>"
    return "\n".join([header, "<heuristics-table>", *rows, "</heuristics-table>", *trees])


@pytest.fixture(scope="session")
def rt():
    return mlgo.Runtime()


@pytest.fixture(scope="session")
def quick_rt(rt):
    """For tests that pass many types. On a CPU, each tuned kernel takes seconds to build, so this
    runs one small kernel there. The C++ tests cover the others in every type."""
    if rt.device.is_gpu:
        return rt
    own = mlgo.Runtime()
    own.load(mlgo.Heuristics.parse(one_kernel_trees(rt.device.ip)))
    return own

"""Uses the build in MLGO_BUILD_DIR as another project would, and runs the examples."""

import os
import re
import shutil
import sys
from pathlib import Path

import common
import pytest

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"


def run(*command, **environment):
    return common.run(*command, **environment).stdout


def build(source, folder, *options):
    run("cmake", "-S", source, "-B", folder, "-G", "Ninja", *options)
    run("cmake", "--build", folder)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    if "MLGO_BUILD_DIR" not in os.environ:
        pytest.skip("MLGO_BUILD_DIR does not name a build to install")
    folder = tmp_path_factory.mktemp("installed")
    run("cmake", "--install", os.environ["MLGO_BUILD_DIR"], "--prefix", folder / "first")
    # An installation still works after it has been moved.
    return Path(shutil.move(folder / "first", folder / "moved"))


def test_the_examples_build_with_find_package(prefix, tmp_path):
    build(EXAMPLES, tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}")
    assert run(tmp_path / "layer").count("\nright\n") == 2
    assert run(tmp_path / "sgemm") == "7 -7\n16 -13\n"


def test_a_c_program_builds_with_pkg_config(prefix, tmp_path):
    folder = next(prefix.rglob("mlgo.pc")).parent
    flags = run("pkg-config", "--cflags", "--libs", "mlgo", PKG_CONFIG_PATH=str(folder)).split()
    strict = ["-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Werror"]
    run("cc", *strict, EXAMPLES / "sgemm.c", *flags, "-o", tmp_path / "sgemm")
    assert run(tmp_path / "sgemm", LD_LIBRARY_PATH=str(folder.parent)) == "7 -7\n16 -13\n"


@pytest.mark.parametrize(
    "bring_in",
    [
        "find_package(mlgo 0.1 REQUIRED COMPONENTS heuristics)",
        f'set(MLGO_BUILD_RUNTIME OFF)\nadd_subdirectory("{ROOT}" mlgo EXCLUDE_FROM_ALL)',
    ],
    ids=["find_package", "add_subdirectory"],
)
def test_the_heuristics_library_needs_no_opencl(prefix, tmp_path, bring_in):
    (tmp_path / "my.mlgo").write_text(common.split_on_m())
    (tmp_path / "CMakeLists.txt").write_text(
        f"""cmake_minimum_required(VERSION 3.22)
        project(own_kernels CXX)
        set(CMAKE_DISABLE_FIND_PACKAGE_OpenCL ON)
        set(CMAKE_DISABLE_FIND_PACKAGE_nlohmann_json ON)
        set(CMAKE_UNITY_BUILD ON)
        {bring_in}
        add_executable(choose "{EXAMPLES}/choose.cpp")
        target_link_libraries(choose PRIVATE mlgo::heuristics)"""
    )
    build(tmp_path, tmp_path / "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    assert run(tmp_path / "build/choose", tmp_path / "my.mlgo", "g76").splitlines() == [
        "m = 1: Native:{m0: 1, n0: 4, k0: 8, }",
        "m = 512: Native:{m0: 4, n0: 4, k0: 4, }",
    ]
    assert "OpenCL" not in run("ldd", tmp_path / "build/choose")


def test_the_installed_program_multiplies_without_python(prefix):
    assert "GFLOP" in run(
        prefix / "bin/mlgo", "run", "5", "9", "7", "--verify", MLGO_PYTHON="false"
    )


def symbols_of(*words):
    return run("nm", "-DC", "--format=just-symbols", *words).splitlines()


@pytest.fixture(params=["libmlgo.so", "libmlgo-heuristics.so"])
def exported(prefix, request):
    """Each symbol of a shared library, with its version."""
    path = next(prefix.rglob(request.param), None)
    if path is None:
        pytest.skip("the libraries are static")
    assert f"[{request.param}.0]" in run("readelf", "-d", path)
    symbols = [line for line in symbols_of("--defined-only", path) if not line.startswith("MLGO_")]
    assert symbols
    return {name: version for name, _, version in (line.partition("@@") for line in symbols)}


def test_only_cpp_symbols_are_tied_to_a_release(exported):
    for name, version in exported.items():
        assert re.fullmatch("MLGO_C" if name.startswith("mlgo_") else r"MLGO_CXX_[\d.]+", version)


def test_a_stored_program_calls_every_public_function(exported):
    programs = Path(os.environ["MLGO_BUILD_DIR"]).glob("tests/compatibility/compatible_*")
    called = {line.partition("@")[0] for line in symbols_of(*programs)}
    is_private = re.compile(r"^(typeinfo|vtable)|\(std::shared_ptr<")
    assert [name for name in exported.keys() - called if not is_private.search(name)] == []


def test_only_the_public_api_is_exported(exported):
    headers = "".join(header.read_text() for header in (ROOT / "include/mlgo").iterdir())
    public = "|".join(re.findall(r"class MLGO_API (\w+)", headers))
    functions = "|".join(re.findall(r"MLGO_API [^(;{]*?(\w+|operator==)\(", headers))
    allowed = re.compile(
        rf"(mlgo::)?({functions})(\W|$)|mlgo::({public})::~?\w+(\[abi:cxx11\])?\("
        rf"|(typeinfo|typeinfo name|vtable) for mlgo::({public})$"
    )
    assert [symbol for symbol in exported if not allowed.match(symbol)] == []


def test_the_python_example():
    assert "equal to NumPy's" in run(sys.executable, EXAMPLES / "mlp.py")

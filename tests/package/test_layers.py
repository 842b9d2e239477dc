"""Imports point one way: down the table of layers in docs/architecture.md."""

import ast
import re
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parents[2]
ROWS = re.findall(
    r"^\| (`(?:src|tools)/.*?) \|.*\| ?(\w*) \|$",
    (ROOT / "docs/architecture.md").read_text(),
    re.MULTILINE,
)
DEPTH = {
    ROOT / folder: depth
    for depth, (folders, _) in enumerate(ROWS)
    for folder in re.findall(r"`(.*?)`", folders)
}
PUBLIC = ROOT / "include"
SEARCHED = [PUBLIC, ROOT / "src", ROOT / "src/kernels", ROOT / "tools"]


def sources_in(folder):
    return [path for path in folder.rglob("*") if path.suffix in (".h", ".hpp", ".cpp", ".cl")]


def included_by(path):
    # Files that CMake writes end in .inc.
    names = re.findall(r'^#include "(.*(?<!\.inc))"', path.read_text(), re.MULTILINE)
    return [next(it / name for it in SEARCHED if (it / name).exists()) for name in names]


def reaches_opencl(path):
    return "#include <CL/" in path.read_text() or any(map(reaches_opencl, included_by(path)))


def test_the_table_lists_every_layer():
    assert set(DEPTH) == {ROOT / "tools", *filter(Path.is_dir, (ROOT / "src").iterdir())}


def test_a_layer_includes_only_those_below_it():
    for layer, depth in DEPTH.items():
        allowed = {PUBLIC, layer, *(other for other in DEPTH if DEPTH[other] > depth)}
        for path in sources_in(layer):
            for header in included_by(path):
                assert allowed & set(header.parents), f"{path} includes {header}"


def test_adapters_use_the_public_api_alone():
    adapters = ROOT / "src/adapters"
    for path in sources_in(adapters):
        for header in included_by(path):
            assert {PUBLIC, adapters} & set(header.parents), f"{path} includes {header}"


def test_only_its_folder_and_other_fallbacks_name_a_kernel():
    kernels = ROOT / "src/kernels"
    names = re.findall(r"^  X\((\w+)\)", (kernels / "registry.cpp").read_text(), re.MULTILINE)
    assert len(names) >= 8
    entries = {
        PUBLIC / "mlgo/launch.hpp",
        ROOT / "src/heuristics/names.hpp",
        kernels / "registry.cpp",
    }
    sources = [path for folder in SEARCHED for path in sources_in(folder)]
    texts = {path: path.read_text() for path in [*sources, *(ROOT / "python").rglob("*.py")]}
    for name in names:
        [folder] = [path.parent for path in kernels.rglob(f"{name}.cpp")]
        enumerator = name.title().replace("_", "")
        mention = re.compile(rf"Kernel::{enumerator}\b|kernel={name}\b|[\"']{name}[\"']")
        for path, text in texts.items():
            if path in entries or folder in path.parents:
                continue
            text = re.sub(r"^( *)Choice fallback_of\(.*?^\1}", "", text, flags=re.M | re.S)
            assert not mention.search(text), f"{path} names the kernel {name}"


def test_the_lowest_layers_need_no_opencl():
    for layer, depth in DEPTH.items():
        if ROWS[depth][1] == "No":
            assert list(filter(reaches_opencl, sources_in(layer))) == []


def test_only_one_layer_calls_the_operating_system():
    # The back end and the benchmarks are for Linux alone.
    exempt = {ROOT / "src/os", ROOT / "src/adapters", ROOT / "tools/benchmarks"}
    call = re.compile(
        r"#include <(?!CL/|fmt/|pybind11/|fast_float/|utf8|std).*\.h>|\b(get|set)env\("
    )
    for path in (path for layer in DEPTH for path in sources_in(layer)):
        if not exempt & set(path.parents):
            assert not call.search(path.read_text()), path


def test_public_headers_include_only_each_other():
    for path in sources_in(PUBLIC):
        assert all(PUBLIC in header.parents for header in included_by(path)), path


def test_no_python_modules_import_each_other_in_a_circle():
    package = ROOT / "python"
    files = {
        ".".join(path.relative_to(package).with_suffix("").parts).removesuffix(".__init__"): path
        for path in package.glob("mlgo/**/*.py")
    }
    files["mlgo._core"] = package / "mlgo/_core.pyi"
    imports = TopologicalSorter()
    for module, path in files.items():
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom):
                for name in (f"{node.module}.{alias.name}" for alias in node.names):
                    imports.add(module, name if name in files else node.module)
    assert "mlgo._errors" in imports.static_order()  # A circle raises an error that names it.

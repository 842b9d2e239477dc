"""A program that has chosen a locale with decimal commas gets the same files and results."""

import sys
from pathlib import Path

import pytest
from common import run, split_on_m

MEASUREMENTS = Path(__file__).parents[1] / "measurements/version1.jsonl"
USER = """
import locale, os, sys
locale.setlocale(locale.LC_ALL, sys.argv[1])
os.chdir(sys.argv[2])
print(locale.str(0.5))

import numpy as np
import mlgo

rt = mlgo.Runtime("cpu", "my.mlgo", cache_dir="kernels")
a = np.arange(1200 * 3, dtype=np.float32).reshape(1200, 3) / 8
b = np.arange(3 * 5, dtype=np.float32).reshape(3, 5) / 4 - 1
c = rt.gemm(a, b, alpha=0.5, activation="clamp", clamp=(-1.5, 100.25))
assert (c == np.clip(0.5 * a @ b, -1.5, 100.25)).all()
print(rt.explain(1200, 5, 3))

mlgo.Heuristics.load("my.mlgo").save("saved.mlgo")
print(mlgo.train([sys.argv[3], "times.csv"], "trained.mlgo", folds=0).sets)
print(mlgo.evaluate("trained.mlgo", sys.argv[3]))
"""


def outcome_in(locale, folder, **environment):
    """The lines printed, and the files left. A kernel's file is named by its source and options."""
    folder.mkdir()
    trees = split_on_m("1199.5", "[1,4,1]", "[2,4,1]", ip="cpu", ip_type="cpu")
    (folder / "my.mlgo").write_text(trees)
    (folder / "times.csv").write_text(
        'ip,m,n,k,config,time_us\ng71,1200,5,3,"Native:{m0: 1, n0: 4, k0: 4, }",1020.25\n'
    )
    command = (sys.executable, "-c", USER, locale, folder, MEASUREMENTS)
    printed = run(*command, MLGO_RECORD="seen.csv", **environment).stdout.splitlines()
    files = {path.name: path.read_text() for path in folder.glob("*.*")}
    kernels = sorted(path.name for path in (folder / "kernels").rglob("*") if path.is_file())
    assert files["saved.mlgo"] == trees
    assert files["seen.csv"].splitlines()[1:] == ["1200,5,3,1,1,f32,changing,NN,,2"]
    assert "Native:{m0: 2, n0: 4, k0: 1, }" in printed
    assert kernels
    return printed, files, kernels


@pytest.mark.skipif(
    not Path("/usr/share/i18n/locales/de_DE").exists(),
    reason="the package 'locales' is not installed",
)
def test_decimal_commas_change_no_file_kernel_or_result(tmp_path):
    run("localedef", "-i", "de_DE", "-f", "ISO-8859-1", tmp_path / "de_DE")
    # First, and with the driver's own cache off, so that the kernel is compiled in that locale.
    german = outcome_in("de_DE", tmp_path / "german", LOCPATH=str(tmp_path), POCL_KERNEL_CACHE="0")
    plain = outcome_in("C", tmp_path / "plain")
    assert (german[0].pop(0), plain[0].pop(0)) == ("0,5", "0.5")
    assert german == plain

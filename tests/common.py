"""What several folders of Python tests need."""

import os
import subprocess

PROGRAM = os.environ.get("MLGO_PROGRAM", "mlgo")


def run(*command, status=0, preexec_fn=None, **environment):
    """Checks the exit status, unless `status` is None."""
    result = subprocess.run(
        list(map(str, command)),
        env=os.environ | environment,
        preexec_fn=preexec_fn,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert status in (None, result.returncode), result.stdout + result.stderr
    return result


def native_trees(nodes, ip="g76", ip_type="gpu"):
    """A file in canonical layout with one Native tree, whose nodes start on line 9."""
    return f"""<header>
gemm-version, [1,2,1]
ip-type, {ip_type}
</header>
<heuristics-table>
0, {ip}, 8, f32, best-performance, static, gemm-config-native, [m,n,k,n]
</heuristics-table>
<heuristic, 0>
{nodes}
</heuristic>
"""


def split_on_m(threshold="16.0", few="[1,4,8]", many="[4,4,4]", **names):
    leaves = f"l, 1, gemm-config-native, {few}\nl, 2, gemm-config-native, {many}"
    return native_trees(f"b, 0, var, m, <=, num, {threshold}, 1, 2\n{leaves}", **names)

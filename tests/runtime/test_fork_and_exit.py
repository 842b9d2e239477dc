"""Forked children, and interpreters that end while threads multiply."""

import sys

import pytest
from common import run

START = """
import gc, os, signal, sys, threading
import numpy as np
import mlgo
a, b = np.ones((3, 5), "f4"), np.ones((5, 7), "f4")

def in_child(*calls):
    if os.fork() == 0:
        signal.alarm(60)
        for call in calls:
            try:
                call()
                print("accepted")
            except mlgo.Error as error:
                print(error)
        sys.exit(7)
    assert os.waitstatus_to_exitcode(os.wait()[1]) == 7
"""
REFUSAL = "forked after OpenCL had started"


def python(program, **options):
    return run(sys.executable, "-c", START + program, **options)


def test_every_call_in_a_forked_child_is_refused_and_the_parent_goes_on():
    program = """
rt = mlgo.Runtime(wait_for_builds=False)
x, packed = rt.to_device(a), rt.pack(b)
y = rt.gemm(x, packed)
in_child(lambda: rt.gemm(a, b), lambda: rt.gemm(x, packed, out=y), lambda: rt.pack(b), y.numpy,
         rt.finish, rt.precompile, lambda: rt.empty((2, 2)), mlgo.Runtime, mlgo.devices)
assert (y.numpy() == 5).all() and (rt.gemm(a, b) == 5).all()
"""
    assert [REFUSAL in line for line in python(program).stdout.splitlines()] == [True] * 9


def test_a_child_that_was_forked_before_opencl_started_multiplies():
    assert python("in_child(lambda: mlgo.Runtime().gemm(a, b))").stdout == "accepted\n"


def test_a_child_is_refused_when_another_library_started_pocl():
    pyopencl = pytest.importorskip("pyopencl")
    if not any("Portable" in platform.name for platform in pyopencl.get_platforms()):
        pytest.skip("PoCL is not installed")
    program = """
import pyopencl
[platform.get_devices() for platform in pyopencl.get_platforms()]
in_child(lambda: mlgo.Runtime().gemm(a, b))
"""
    assert REFUSAL in python(program).stdout


@pytest.mark.parametrize("call", ["rt.gemm(a, b)", "mlgo.Runtime().pack(b)", "rt.explain(1, 2, 3)"])
def test_the_exit_status_is_the_programs_own_while_daemon_threads_work(call):
    program = f"""
rt, working = mlgo.Runtime(), threading.Semaphore(0)
def work():
    while True:
        {call}
        working.release()
for _ in range(4):
    threading.Thread(target=work, daemon=True).start()
for _ in range(20):
    working.acquire()
sys.exit(7)
"""
    assert python(program, status=7).stderr == ""

"""Under `record`, Python recurses as deep as it does alone, and can manage its own trampolines."""

import itertools
import re

import pytest

from support import jitdump, need, needs_root
from support.perf import need_recording, script
from support.reports import folded, own_shares

pytestmark = pytest.mark.parametrize("python", ["python3.12", "python3.13", "python3.14"])

PRELUDE = """
import os, sys, threading
def spin():
    for _ in range(4_000_000): pass
def down(levels, last=lambda: 0):
    return 1 + down(levels - 1, last) if levels else last() or 0
def afterwards(): spin()
def in_child(): spin()
def at_depth(): spin()
"""


def record(folder, python, program, *flags):
    """What it printed, and the Python functions that have samples."""
    need_recording()
    done = jitdump("record", "-q", *flags, need(python), "-c", PRELUDE + program, cwd=folder)
    assert done.stderr == ""
    return done.stdout.split(), {frame.split(":")[2] for stack in folded(folder / "perf.jit.data")
                                 for frame in stack if frame.startswith("py::")}


def test_a_deep_recursion_ends_and_names_come_back(python, tmp_path):
    printed, names = record(tmp_path, python, """
sys.setrecursionlimit(10**6)
print(down(200_000, lambda: spin() or spin() or spin()))
afterwards()""")
    assert printed == ["200000"] and "afterwards" in names
    own = own_shares(tmp_path / "perf.jit.data")
    assert own["[unnamed Python calls]"] > own["spin"] > own["down"]


OTHER_THREAD = """
import time
sys.setrecursionlimit(10**6)
def burn(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        for _ in range(10_000): pass
def later():
    end = time.thread_time() + 0.3
    while time.thread_time() < end:
        for _ in range(10_000): pass
ready, begin, begun = [threading.Lock() for _ in range(3)]
def caller():
    ready.release()
    begin.acquire()
    burn(0.1)
    begun.release()
    burn(0.4)
    later()
for lock in (ready, begin, begun): lock.acquire()
other = threading.Thread(target=caller)
other.start()
ready.acquire()
down(20_000, lambda: begin.release() or begun.acquire() and time.sleep(0.02))
time.sleep(0.01)
other.join()
"""


@pytest.mark.alone
@pytest.mark.parametrize("recorder", [[], pytest.param(["--sampler"], marks=pytest.mark.slow)])
@pytest.mark.slow
@pytest.mark.sanitized
def test_calls_of_another_thread_do_not_count_as_their_caller(python, recorder, tmp_path):
    """Its second call outlasts the deep one, and its third has its name again."""
    record(tmp_path, python, OTHER_THREAD, *recorder)
    own = own_shares(tmp_path / "perf.jit.data")
    assert own["caller"] < 0.02 and own["[unnamed Python calls]"] > 0.45 and own["later"] > 0.25
    shown = script(tmp_path / "perf.jit.data", "-F", "ip,sym").splitlines()
    shown = [line.split(maxsplit=1)[1] for line in shown if line.strip()]
    assert any(name == "jitdump_unnamed_python_call" and caller.startswith("py::caller:")
               for name, caller in itertools.pairwise(shown))


@pytest.mark.slow
@pytest.mark.alone
@pytest.mark.parametrize("limit", ["NOFILE", "FSIZE"])
def test_nor_do_they_if_the_pause_cannot_be_logged(python, limit, tmp_path):
    need_recording()
    program = PRELUDE + OTHER_THREAD.replace("ready.acquire()", f"""ready.acquire()
import resource
resource.setrlimit(resource.RLIMIT_{limit}, (0, 0))""")
    jitdump("record", "-q", "-e", "cpu-clock", need(python), "-c", program, cwd=tmp_path)
    own = own_shares(tmp_path / "perf.jit.data")
    assert own["caller"] < 0.02 and own["[unnamed Python calls]"] + own["[unnamed JIT code]"] > 0.45
    if limit == "NOFILE":
        assert own["[unnamed Python calls]"] > 0.45 and own["later"] > 0.25


@pytest.mark.slow
def test_a_lone_thread_keeps_its_names_if_the_pause_cannot_be_logged(python, tmp_path):
    printed, names = record(tmp_path, python, """
import resource
resource.setrlimit(resource.RLIMIT_NOFILE, (0, 0))
sys.setrecursionlimit(10**6)
print(down(20_000))
afterwards()""", "-e", "cpu-clock")
    assert printed == ["20000"] and "afterwards" in names


@pytest.mark.slow
@pytest.mark.parametrize("before", ["", pytest.param("os.setuid(65534)", marks=needs_root)])
def test_a_daemon_that_closes_all_descriptors_keeps_its_names(python, before, tmp_path):
    _, names = record(tmp_path, python, f"""
{before}
os.closerange(3, 1024)
for number in range(2000): exec(compile("pass", f"made-{{number}}", "exec"))
afterwards()""")
    assert "afterwards" in names
    dumps = list(tmp_path.rglob("jit-*.dump"))
    shown = [jitdump("show", "--kind", "load", dump).stdout for dump in dumps]
    assert len(set(re.findall(r"py::<module>:made-\d+", "".join(shown)))) == 2000
    jitdump("check", *dumps)


def test_a_thread_that_starts_after_a_deep_call_has_its_names(python, tmp_path):
    record(tmp_path, python, """
import time
sys.setrecursionlimit(10**6)
down(20_000)
time.sleep(0.01)
threading.Thread(target=lambda: spin() or spin() or spin()).start()""")
    own = own_shares(tmp_path / "perf.jit.data")
    assert own["spin"] > 5 * own["[unnamed Python calls]"]


def test_the_hottest_functions_at_the_end_agree(python, tmp_path):
    need_recording()
    program = PRELUDE + "sys.setrecursionlimit(10**6); down(20_000, lambda: spin() or spin())"
    said = jitdump("record", need(python), "-c", program, cwd=tmp_path).stderr
    assert re.search(r"hottest: +[\d.]+%  \[unnamed Python calls]", said)
    assert "unhooking.c" not in jitdump("report", cwd=tmp_path).stdout


def test_a_run_too_short_for_the_sampler_to_see_its_code(python, tmp_path):
    assert jitdump("record", "-q", "--sampler", need(python), "-c", "", cwd=tmp_path).stderr == ""


def test_a_thread_with_a_small_stack(python, tmp_path):
    printed, _ = record(tmp_path, python, """
threading.stack_size(256 << 10)
threading.Thread(target=lambda: print(down(950))).start()""")
    assert printed == ["950"]


@pytest.mark.slow
def test_a_child_that_was_forked_deep_down(python, tmp_path):
    printed, names = record(tmp_path, python, """
sys.setrecursionlimit(10**6)
parent = os.getpid()
down(50_000, os.fork)
if os.getpid() == parent:
    os.wait()
else:
    print(down(50_000))
    in_child()""")
    assert printed == ["50000"] and "in_child" in names
    assert "time-order" not in jitdump("check", *tmp_path.glob("*.raw/run-*")).stdout


@pytest.mark.slow
def test_the_program_may_switch_trampolines_itself(python, tmp_path):
    printed, names = record(tmp_path, python, """
sys.setrecursionlimit(10**6)
sys.activate_stack_trampoline("perf")
print(sys.is_stack_trampoline_active(), down(50_000))
sys.deactivate_stack_trampoline()
print(sys.is_stack_trampoline_active(), down(50_000))
afterwards()""")
    assert printed == ["True", "50000", "False", "50000"] and "afterwards" not in names


@pytest.mark.slow
def test_code_that_runs_as_python_ends(python, tmp_path):
    printed, names = record(tmp_path, python, """
class Last:
    def __del__(self, write=os.write, count=lambda: b"1"): write(1, count())
sys.last = Last()
down(15, at_depth)""")
    assert printed == ["1"] and "at_depth" in names

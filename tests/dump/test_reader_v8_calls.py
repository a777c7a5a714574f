"""The inlined calls that we recover from V8's line entries."""

import collections
import gzip
import pathlib
import re
import struct

import pytest

from support import jitdump, need
from support.dump_tools import records
from support.perf import perf, perf_builds, record, script
from support.v8 import STEP, Isolate, inlined_at

STORED = pathlib.Path(__file__).parent.parent / "data" / "v8"
RUN, MIX, ADD = "run /srv/app.js:20:13", "mix /srv/app.js:1:13", "add /srv/app.js:5:13"
IN_RUN, IN_MIX, IN_ADD = [(21, 9), (22, 5), (23, 9)], [(2, 3), (2, 9), (3, 9)], [(6, 3), (6, 9)]
OUTER, MIXING, ADDING = [], [f"JS:*{MIX}"], [f"JS:*{ADD}"]


@pytest.fixture
def isolate(tmp_path):
    warm = Isolate(tmp_path, RUN, MIX, ADD)
    for function, positions in (RUN, IN_RUN), (MIX, IN_MIX), (ADD, IN_ADD):
        warm.log("^", function, positions)
    return warm


def with_loops(*loops):
    """Code in which each loop, given by its first and last entries, ends with a jump back."""
    code = bytearray(256)
    for first, last in loops:
        end = last * STEP + 6
        code[last * STEP:end] = b"\x49\x3b\x65\xa0\x77" + struct.pack("b", first * STEP - end)
    return bytes(code)


def test_each_position_gives_its_innermost_function_and_no_call_between(isolate):
    code = isolate.log("*", RUN, [(21, 9), (2, 9), (6, 9), (3, 9), (70, 1), (23, 9)])
    assert isolate.calls(code) == [OUTER, MIXING, ADDING, MIXING, OUTER, OUTER]


@pytest.mark.parametrize("own, outer, frame",
                         [("*'", "o*", "*'"), ("*", "*'", "*"), ("*'", "+'", "+")])
def test_a_frame_is_named_as_the_functions_own_code_in_that_tier(isolate, own, outer, frame):
    isolate.log(own, MIX, IN_MIX)
    code = isolate.log(outer, RUN, [(21, 9), (2, 9), (23, 9)])
    assert isolate.calls(code)[1] == [f"JS:{frame}{MIX}"]


def test_the_shared_code_after_the_last_entry_is_no_callees(isolate):
    assert isolate.calls(isolate.log("*", RUN, [(21, 9), (2, 9), (3, 9)])) == [OUTER, MIXING, OUTER]


def test_making_a_closure_is_not_running_it(tmp_path):
    inner = "inner /srv/app.js:21:15"
    isolate = Isolate(tmp_path, RUN, inner)
    code = isolate.log("*", RUN, [(20, 13), (21, 15), (23, 9), (24, 3), (20, 13)])
    assert isolate.calls(code) == [OUTER] * 5


def test_the_loop_after_a_function_without_entries_is_not_that_functions(tmp_path):
    script_itself = " /srv/app.js:1:1"
    isolate = Isolate(tmp_path, script_itself, MIX)
    isolate.log("+", MIX)
    code = isolate.log("o*", script_itself, [(1, 1), (5, 20), (2, 9), (6, 7), (1, 1), (5, 1)])
    assert isolate.calls(code) == [OUTER, OUTER, MIXING, OUTER, OUTER, OUTER]


def test_a_position_that_two_files_have_goes_with_its_neighbours(isolate):
    twin = "twin /srv/lib.js:21:1"
    isolate.log("^", twin, [(21, 5), (21, 9), (21, 14), (22, 2), (22, 5)])
    code = isolate.log("*", RUN, [(23, 9), (21, 5), (21, 9), (21, 14), (22, 2), (22, 5), (23, 9)])
    assert isolate.calls(code) == [OUTER, *[[f"JS:*{twin}"]] * 5, OUTER]


def test_the_code_in_a_functions_loop_runs_inside_that_function(isolate):
    code = isolate.log("*", RUN, [(21, 9), (6, 9), (6, 9), (70, 1), (2, 3), (6, 9), (23, 9)],
                       code=with_loops((2, 4)))
    assert isolate.calls(code) == [OUTER, ADDING, MIXING + ADDING, MIXING, MIXING, ADDING, OUTER]


def test_code_that_two_loops_share_belongs_to_the_one_that_runs_it(isolate):
    code = isolate.log("*", RUN, [(21, 9), (6, 9), (2, 3), (6, 9), (6, 3), (23, 9)],
                       code=with_loops((1, 2), (3, 4)))
    assert isolate.calls(code) == [OUTER, MIXING, MIXING, ADDING, ADDING, OUTER]


def test_a_return_address_stays_with_its_call(isolate):
    call = bytes(2 * STEP - 5) + b"\xe8" + bytes(256)
    back = isolate.log("*", RUN, [(21, 9), (2, 9), (6, 9), (23, 9)], code=call)[2]
    assert isolate.calls([back - 1, back, back + 1]) == [MIXING, MIXING, ADDING]


@pytest.mark.parametrize("release", ["node20", "node26"])
def test_in_a_real_dump_each_multiplication_is_in_its_own_function(release):
    path = STORED / f"{release}.dump.gz"
    load = records(path, "--match", r"\*'?caller", kind="load")[-1]
    end = load["offset"] + load["size"]
    code = gzip.decompress(path.read_bytes())[end - load["code_size"]:end]
    for name, multiplier in ("sixty", 0x60606061), ("thirty", 0x30303031), ("ten", 0x10101011):
        offsets = [found.start() for found in re.finditer(struct.pack("<I", multiplier), code)]
        assert offsets
        for offset in offsets:
            (call,) = inlined_at(path, int(load["address"], 16) + offset)
            assert re.fullmatch(rf"JS:\*'?{name} file:///tmp/costs/lib.mjs:\d+:\d+", call)


def assert_true_shares(names):
    counts = collections.Counter(names)
    for name, truth in ("sixty", 0.6), ("thirty", 0.3), ("ten", 0.1):
        assert counts[name] / counts.total() == pytest.approx(truth, abs=0.06), counts


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inlined")
    record(folder / "perf.data", need("node"), "--perf-prof", "--interpreted-frames-native-stack",
           STORED / "app.mjs", cwd=folder)
    return folder


def test_report_gives_inlined_functions_their_true_shares(recorded):
    folded = jitdump("report", "--folded", "-i", "perf.data", cwd=recorded).stdout
    rows = re.findall(r"\*'?caller [^;]*;JS:\*'?(\w+) [^;]* (\d+)$", folded, re.MULTILINE)
    assert_true_shares(name for name, count in rows for _ in range(int(count)))


@pytest.mark.parametrize("program", perf_builds())
def test_perf_gives_inlined_functions_their_true_shares(recorded, program):
    if int(re.search(r"\d+", perf("version", program=program).stdout)[0]) < 7:
        pytest.skip("this perf does not look for inlined calls in a call chain")
    jitdump("inject", cwd=recorded)
    # Not the start, since perf can take minutes over the DWARF of Node's own code.
    text = script(recorded / "perf.jit.data", "-F", "ip,sym", "--inline", "--max-stack", "1",
                  "--time", "30%-90%", program=program)
    assert_true_shares(re.findall(r"JS:\*'?(\w+) \S+/lib\.mjs\S+ \(inlined\)", text))

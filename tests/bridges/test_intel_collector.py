"""The collector for Intel's JIT API, given each of its events."""

import os
import sys
from pathlib import Path

import pytest

from support import BUILD, jitdump, run
from support.dump_tools import findings, names, tool

HELPERS = BUILD / "lib" / "jitdump"
METHOD = "notify(LOAD, 0, id=1, name=b'a', size=64, file=b'a.x', lines=[(8, 1), (40, 2), (64, 3)])"
CALLS = ["notify(INLINE, 8, id=2, parent=1, name=b'b', size=24, file=b'b.x', lines=[(24, 20)])",
         "notify(INLINE, 16, id=3, parent=2, name=b'c', size=8, file=b'c.x', lines=[(8, 30)])",
         "notify(INLINE, 48, id=4, parent=1, name=b'd', size=8)"]


class Reported:
    def __init__(self, folder, *statements, **variables):
        program = "\n".join(["from intel_jit import *", *statements])
        environment = {"INTEL_JIT_PROFILER64": HELPERS / "libjitdump-intel.so",
                       "JITDUMP_RUN": folder, "PYTHONPATH": Path(__file__).parent, **variables}
        done = run(sys.executable, "-B", "-c", program, cwd=folder, env=environment)
        self.start = int(done.stdout)
        self.dump = next(folder.glob("jitted-*/jit-*.dump"), None)
        assert not self.dump or findings(self.dump) == {}

    def at(self, offset):
        """The frames there at the end, from the innermost, as "name file:line"."""
        found = tool("show", "--address", hex(self.start + offset), "--time", "end", self.dump,
                     status=None)
        return [frame for code in found["code"] for frame in frames_of(code)]


def frames_of(code):
    calls = code.get("inlined", [])
    places = [code.get("source"),
              *({"file": one["call_file"], "line": one["call_line"]} for one in calls)]
    return [f"{one['name']} {place['file']}:{place['line']}" if place else one["name"]
            for one, place in zip([*calls, code], places)]


@pytest.mark.parametrize("event", ["LOAD", "LOAD_V2", "LOAD_V3"])
def test_a_line_holds_up_to_its_offset(event, tmp_path):
    reported = Reported(tmp_path, f"notify({event}, 0, id=1, name=b'f', size=16, file=b'f.x',"
                        "class_name=b'C', lines=[(4, 7), (4, 8), (12, 9)])")
    assert [reported.at(offset) for offset in (0, 3, 4, 11, 12, 16)] == [
        ["f f.x:7"], ["f f.x:7"], ["f f.x:9"], ["f f.x:9"], ["f"], []]


@pytest.mark.parametrize("events", [[METHOD, *CALLS], [METHOD, *CALLS[::-1]], [*CALLS, METHOD]])
def test_inlined_calls_in_any_order(events, tmp_path):
    reported = Reported(tmp_path, *events, "os._exit(0)")
    assert [reported.at(offset) for offset in (0, 8, 16, 24, 32, 48)] == [
        ["a a.x:1"], ["b b.x:20", "a a.x:2"], ["c c.x:30", "b b.x:20", "a a.x:2"],
        ["b b.x:20", "a a.x:2"], ["a a.x:2"], ["d", "a a.x:3"]]
    assert tool("stats", reported.dump)["loads"] == 1


@pytest.mark.parametrize("ending", ["", "notify(SHUTDOWN); os._exit(0)"])
def test_many_calls_do_not_each_log_the_method_again(ending, tmp_path):
    reported = Reported(
        tmp_path, "notify(LOAD, 0, id=1, name=b'a', size=1000)",
        "for i in range(1000): notify(INLINE, i, id=2 + i, parent=1, name=b'c%d' % i, size=1)",
        ending)
    assert reported.at(999)[0] == "c999" and len(names(reported.dump)) < 30


def test_ranges_of_one_method_are_one_function_and_go_together(tmp_path):
    reported = Reported(tmp_path, METHOD, "notify(LOAD, 100, id=1, size=8, lines=[(8, 5)])",
                        "notify(LOAD, 200, id=2, name=b'gone', size=8)",
                        "notify(LOAD, 300, id=2, name=b'gone', size=8)", "notify(UNLOAD, id=2)")
    assert [reported.at(offset) for offset in (100, 200, 300)] == [["a a.x:5"], [], []]
    assert tool("stats", reported.dump)["loads"] == 2


def test_a_method_that_is_partly_overwritten_is_gone(tmp_path):
    reported = Reported(tmp_path, METHOD, "notify(LOAD, 60, id=2, name=b'new', size=8)")
    assert [reported.at(0), reported.at(60)] == [[], ["new"]]


def test_two_libraries_may_use_one_id_and_go_on_after_a_shutdown(tmp_path):
    reported = Reported(tmp_path, METHOD, "notify(SHUTDOWN)",
                        "notify(LOAD, 100, id=1, name=b'other', size=8)")
    assert [reported.at(0), reported.at(100)] == [["a a.x:1"], ["other"]]


@pytest.mark.parametrize("update", ["notify(UPDATE, 4, id=1, size=1)",
                                    "notify(UPDATE_V2, 4, size=1)"])
def test_an_update_gives_new_bytes_and_is_no_recompilation(update, tmp_path):
    reported = Reported(tmp_path, METHOD, "memory[4] = b'\\xcc'", update)
    loads = tool("show", "--kind", "load", "--bytes", reported.dump)["records"]
    assert [load["code"][8:10] for load in loads] == ["00", "cc"]
    assert reported.at(4) == ["a a.x:1"] and tool("stats", reported.dump)["loads"] == 1


def test_senseless_events_are_refused(tmp_path):
    reported = Reported(
        tmp_path, "notify(LOAD, 0, id=1, size=8, taken=0)",
        "notify(LOAD, 0, id=1, name=b'f', taken=0)",
        "notify(LOAD, id=1, name=b'f', address=8, size=8, taken=0)",
        "notify(UNLOAD, id=9, taken=0)",
        "notify(UPDATE, 0, id=9, size=1, taken=0)", "notify(99, taken=0)", METHOD)
    assert names(reported.dump) == ["a"]


def test_a_library_that_writes_a_dump_is_left_to_itself(tmp_path):
    """ctypes makes both calls, so they come from one library."""
    opening = "ctypes.CDLL(None).open(b'jit-%d.dump' % os.getpid(), os.O_CREAT, 0o600)"
    reported = Reported(tmp_path, opening, METHOD, LD_PRELOAD=HELPERS / "libjitdump-collector.so")
    assert reported.dump is None


@pytest.mark.parametrize("given", [{}, {"INTEL_JIT_PROFILER64": "the user's"}])
def test_record_names_the_collector_unless_the_user_has_named_one(given, tmp_path):
    environment = {name: value for name, value in os.environ.items() if "INTEL_JIT" not in name}
    said = jitdump("record", "printenv", "INTEL_JIT_PROFILER64", cwd=tmp_path,
                   env=environment | given)
    assert said.stdout.endswith("the user's\n" if given else "/libjitdump-intel.so\n")

"""A stack is whole, or has [cut stack] as its root."""

import gzip
from pathlib import Path

import pytest

from support import jitdump, need, run
from support.perf import record
from support.recordings import CALLCHAIN, USER_CONTEXT, USUAL_FIELDS, Event
from support.reports import CUT, folded
from support.stories import Story


@pytest.mark.parametrize("call_graph, cut", [
    ("fp", {"deep"}), ("dwarf,1024", {"deep"}), ("dwarf,32768", set())])
def test_a_real_program(tmp_path, call_graph, cut):
    program = tmp_path / "ends"
    run(need("cc"), "-O0", "-pthread", Path(__file__).with_name("ends.c"), "-o", program)
    record(tmp_path / "perf.data", program, flags=("-k", "mono", "--call-graph", call_graph))
    # With no debug files, the C library's own functions have no names.
    found = folded(tmp_path / "perf.data", "--no-inline", "--debug-dir", tmp_path)
    spins = [stack for stack in found if stack[-1] == "spin" and len(stack) > 2]
    assert {"main", "in_thread", "deep", "compare", "at_end"} <= {stack[-2] for stack in spins}
    for stack in spins:
        if stack[-2] in ("compare", "at_end"):
            assert "main" in stack or stack[0] == CUT
        elif stack[-2] in ("main", "in_thread", "deep"):
            assert (stack[0] == CUT) == (stack[-2] in cut), stack


@pytest.mark.parametrize("code, after, is_cut", [
    ("90" * 8, [], False), ("909090 e800000000", [], True), ("9090909090 41ffd2", [], True),
    ("90" * 8, [0x1234], True),
], ids=["put there by a runtime", "after a call", "after an indirect call", "before garbage"])
def test_the_last_return_address_decides(tmp_path, code, after, is_cut):
    story = Story(tmp_path, "grouped", Event(USUAL_FIELDS | CALLCHAIN), arch="x86_64")
    process = story.start()
    process.load("leaf", 0x100)
    process.load("last", 0x200, bytes.fromhex(code) + b"\xc3")
    chain = [USER_CONTEXT, process.arena + 0x108, process.arena + 0x208, *after]
    process.sample(0x108, None, callchain=chain)
    story.inject()
    for recording in story.input, story.output:
        assert folded(recording) == {(CUT,) * is_cut + ("last", "leaf"): 1}
    jitdump("report", "-i", story.input, "--pprof", tmp_path / "pb", "--flamegraph",
            tmp_path / "html")
    assert (CUT.encode() in gzip.decompress((tmp_path / "pb").read_bytes())) == is_cut
    assert (f'"{CUT}"' in (tmp_path / "html").read_text()) == is_cut

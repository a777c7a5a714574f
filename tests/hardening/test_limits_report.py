"""The third table of docs/reference/limits.md: what `jitdump report` leaves out, and the warning that says so."""

import json

import pytest

from support import recordings as perf
from support.frames import COPIED_STACKS, STACK
from support.limits import assert_warns_past, capped, past_or_not
from support.recordings import Event
from support.reports import folded, self_counts
from support.stories import ARENA, PID, Story


def report(story):
    return json.loads(capped("report", "--json", "-i", story.write()).stdout)


@past_or_not
def test_frames_in_a_stack(tmp_path, past):
    story = Story(tmp_path, "grouped", Event(perf.USUAL_FIELDS | perf.CALLCHAIN))
    process = story.start()
    process.dump.inline_tree(ARENA, [(site, "inlined", "a", 1) for site in range(3)], [(0, 0x40, 3)],
                             time=story.now)
    process.load("four frames", 0)
    process.load("outermost", 0x100)
    process.sample(8, None, callchain=[ARENA + 8] * 4096 + [ARENA + 0x108] * past)
    assert_warns_past(past, report(story), "stack-too-deep", "limit of 16384 frames")
    (stack,) = folded(story.input)
    assert len(stack) == 16384 + past and "outermost" not in stack


MANGLED = {
    "1024 bytes": lambda past: f"_Z{1018 + past}{'n' * (1018 + past)}v",
    "64 KiB": lambda past: f"_RC{65536 + past}{'n' * (65536 + past)}",
}


@past_or_not
@pytest.mark.parametrize("limit", MANGLED)
def test_a_mangled_name(story, limit, past):
    symbol = MANGLED[limit](past)
    story.start().run(symbol, 0)
    summary = report(story)
    assert_warns_past(past, summary, "huge-mangled-name", f"limit of {limit}")
    assert (list(self_counts(summary)) == [symbol]) == past


@past_or_not
@pytest.mark.parametrize("instruction, most, last", [(b"\x0f", 32, b"\x77\x08"), (b"\x10\x10", 31, b"\x77\0")],
                         ids=["the frame's address", "the return address"])
def test_a_dwarf_expression(tmp_path, instruction, most, last, past):
    """Each operation pushes a value, and only the last one's counts: rsp + 8, or rsp."""
    story = Story(tmp_path, "grouped", Event(COPIED_STACKS))
    process, expression = story.start(), b"\x30" * (most - 1 + past) + last
    process.dump.unwind_x86_64(0x40, instruction + bytes([len(expression)]) + expression)
    process.load("callee", 0)
    process.load("caller", 0x100)
    process.sample(8, None, callchain=[], stack=story.recording.words(ARENA + 0x108, 0),
                   registers={perf.X86_SP: STACK, perf.X86_IP: ARENA + 8})
    assert_warns_past(past, report(story), "long-unwind-expression", "limit of 32 operations")
    assert list(folded(story.input)) == [("[cut stack]" if past else "caller", "callee")]


@past_or_not
def test_entries_at_one_address_of_a_perf_map(story, past):
    story.start(marker=False, stored=False).sample(8, None)
    (story.folder / f"perf-{PID}.map").write_text(f"{ARENA:x} 40 f\n" * (64 + past))
    summary = report(story)
    assert_warns_past(past, summary, "perf-map-ambiguous", "limit of 64 entries")
    assert self_counts(summary)["f"] == 1 - past

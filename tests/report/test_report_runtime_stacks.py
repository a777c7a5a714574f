"""Runtimes whose stacks are unusual: what can be recovered is, and the report names the rest."""

import struct

import pytest

from support import jitdump
from support.recordings import REGS_USER, STACK_USER, USUAL_FIELDS, Event, Recording
from support.reports import folded, summary
from support.stories import PID, Story

STACK = 0x7FF0_0000
FP, SP, PC = 6, 7, 8
OPENS_FRAME = "55 4889e5"
COPIES_CALLERS_LINK = "488b4500 50 488bec"


def test_a_loop_that_dotnet_optimised_while_it_ran_keeps_its_caller(tmp_path):
    event = Event(USUAL_FIELDS | REGS_USER | STACK_USER, registers=1 << FP | 1 << SP | 1 << PC)
    story = Story(tmp_path, "grouped", event, arch="x86_64")
    process = story.start()
    for number, name in enumerate(("optimised", "first version", "caller", "main"), 1):
        prologue = bytes.fromhex(COPIES_CALLERS_LINK if name == "optimised" else OPENS_FRAME)
        process.load(name, 0x100 * number, prologue.ljust(0x40, b"\x90"))
    callers_frame, mains_frame = STACK + 8 * 6, STACK + 8 * 8
    stack = struct.pack("<10Q", callers_frame, process.arena + 0x220,
                        7, 7, callers_frame, process.arena + 0x320,
                        mains_frame, process.arena + 0x420,
                        0, 0)
    process.sample(0x120, None, registers={PC: process.arena + 0x120, SP: STACK, FP: STACK},
                   stack=stack)
    assert folded(story.write()) == {("main", "caller", "first version", "optimised"): 1}


@pytest.mark.parametrize("after_call", [True, False])
def test_a_stub_that_was_not_logged_keeps_its_caller(tmp_path, after_call):
    event = Event(USUAL_FIELDS | REGS_USER | STACK_USER, registers=1 << FP | 1 << SP | 1 << PC)
    story = Story(tmp_path, "grouped", event, arch="x86_64")
    process = story.start()
    for number, name in enumerate(("caller", "main"), 1):
        process.load(
            name, 0x100 * number, bytes.fromhex(OPENS_FRAME + "e800000000").ljust(0x40, b"\x90")
        )
    stack = struct.pack("<5Q", process.arena + (0x109 if after_call else 0x120),
                        STACK + 8 * 3, process.arena + 0x209, 0, 0)
    process.sample(0x800, None, registers={PC: process.arena + 0x800, SP: STACK, FP: STACK + 8},
                   stack=stack)
    [names] = folded(story.write())
    assert names[:-1] == ("main", "caller")[:1 + after_call]


def recording_of(folder, samples_by_command):
    made = Recording()
    for pid, (command, count) in enumerate(samples_by_command.items(), PID):
        made.comm(pid, command, time=1, is_exec=True)
        made.mmap(pid, 0x400000, 0x1000, "/bin/true", time=2)
        for number in range(count):
            made.sample(pid, 0x400100, time=10 + number)
    return made.write(folder / "perf.data")


@pytest.mark.parametrize("command, words", [
    ("dotnet", "does not log what it inlines"), ("php-fpm8.2", "PHP functions that it calls"),
    ("beam.smp", "built-in functions"), ("bun", "interpreter"), ("ruby", "methods that it calls"),
    ("luajit", "only traces"), ("mono", "does not log what it inlines"),
])
def test_the_report_says_what_a_runtime_does_not_show(tmp_path, command, words):
    recording = recording_of(tmp_path, {"node": 50, command: 50})
    (note,) = summary(recording, "--strict")["not_shown"]
    assert words in note and f"\nNot shown: {note}\n" in jitdump("report", "-i", recording).stdout
    assert summary(recording, "--process", "node")["not_shown"] == []


def test_a_runtime_that_hardly_ran_gets_no_note(tmp_path):
    assert summary(recording_of(tmp_path, {"node": 99, "php": 1}))["not_shown"] == []

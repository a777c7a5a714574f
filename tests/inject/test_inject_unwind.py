"""inject --unwind, and the samples that inject unwinds unasked."""

import json
import os
import re

import pytest

from support import jitdump
from support import recordings as perfdata
from support.frames import COPIED_STACKS, SIZE, STACK, Function, chain, needs_x86_64, sample_stack
from support.perf import perf, perf_builds, script, stacks
from support.reports import CUT, folded, summary
from support.stories import ARENA, Story

pytestmark = needs_x86_64

FILLER = b"\x11" * 8  # what sample_stack() puts in each frame


@pytest.fixture
def story(tmp_path):
    return Story(tmp_path, "grouped", perfdata.Event(COPIED_STACKS))


def loaded_chain(process):
    functions = chain(0x100)
    for function in functions:
        function.load(process)
    return functions


def sample_with(process, place, stack, frame_pointer=0, **options):
    registers = {perfdata.X86_SP: STACK, perfdata.X86_IP: ARENA + place,
                 perfdata.X86_BP: frame_pointer}
    process.sample(place, None, registers=registers, stack=stack, **{"callchain": [], **options})


@pytest.mark.parametrize("form", ["file", "pipe", "directory"])
@pytest.mark.parametrize("compression", [None, perfdata.COMPRESSED])
def test_perf_gets_whole_chains_and_none_of_the_memory(story, reader, form, compression):
    process = story.start()
    functions = loaded_chain(process)
    for leaf in range(3):
        sample_stack(process, functions[leaf:])
    result = story.inject("--unwind", form=form, compression=compression)
    assert result["stacks"] == {"unwound": 3, "cut": 0}
    assert stacks(story.output, program=reader) == story.expected
    assert folded(story.output) == folded(story.input)
    assert "ustack" not in script(story.output, "-D", program=reader)
    written = story.output.read_bytes()
    assert FILLER not in written and story.recording.words(STACK) not in written


def test_a_copy_that_ran_out_is_cut_for_every_reader(story, reader):
    process = story.start()
    functions = loaded_chain(process)
    sample_stack(process, functions)
    leaf, caller = functions[:2]
    stack = FILLER + story.recording.words(ARENA + caller.place + 20, 0)
    sample_with(process, leaf.place + 8, stack)
    assert story.inject("--unwind")["stacks"] == {"unwound": 2, "cut": 1}
    whole = story.expected[0]
    assert stacks(story.output, program=reader) == [whole, [leaf.name, caller.name, CUT]]
    for recording in story.input, story.output:
        assert folded(recording) == {tuple(whole[::-1]): 1, (CUT, caller.name, leaf.name): 1}
        assert summary(recording)["cut_stacks"]["samples"] == 1
        assert "Cut stacks: 50.0%" in jitdump("report", "-i", recording).stdout


def test_the_newest_perf_is_among_the_judges():
    versions = [perf("version", program=program).stdout for program in perf_builds()]
    if not any(int(re.search(r"\d+", version)[0]) >= 7 for version in versions):
        pytest.skip("JITDUMP_PERF_BUILDS has no perf 7"
                    + ("" if os.geteuid() == 0 else ", which only root can install"))


def test_the_kernels_chain_stays(story):
    process = story.start()
    outermost = loaded_chain(process)[-1]
    kernel = [0xFFFF_FFFF_8100_1000, 0xFFFF_FFFF_8100_2000]
    registers = {perfdata.X86_SP: STACK, perfdata.X86_IP: ARENA + outermost.place + 8}
    story.recording.sample(process.pid, kernel[0], story.tick(), mode=perfdata.KERNEL,
                           callchain=[2**64 - 128, *kernel], registers=registers, stack=bytes(64))
    story.inject("--unwind")
    assert script(story.output, "-F", "ip").split()[:2] == [f"{word:x}" for word in kernel]
    assert [stack[2:] for stack in stacks(story.output)] == [[outermost.name]]


def test_only_overlapping_images_make_inject_unwind_unasked(story):
    process = story.start()
    functions = loaded_chain(process)
    sample_stack(process, functions)
    assert story.inject()["stacks"]["unwound"] == 0
    functions[0] = Function("later", functions[0].place, 56)
    functions[0].load(process)
    sample_stack(process, functions)
    sample_with(process, 0x8000, b"\x22" * 64)
    assert story.inject()["stacks"]["unwound"] == 2
    assert b"\x22" * 64 in story.output.read_bytes()


def test_code_inside_a_library_does_not_spoil_later_stacks(story, reader):
    process = story.start()
    process.map("/bin/true", 0x1000, 0x100)
    functions = loaded_chain(process)
    for leaf in (0, 1, 0):
        sample_stack(process, functions[leaf:])
    assert story.inject()["stacks"]["unwound"] == 3
    assert stacks(story.output, program=reader) == story.expected


@pytest.mark.parametrize("prologue, size", [
    ("50", 8), ("55 4157 53 4883ec10", 40), ("f30f1efa 4881eca8000000", 168)])
@pytest.mark.parametrize("is_sound", [True, False])
def test_code_with_no_tables_and_no_frame_pointer(story, prologue, size, is_sound):
    """The frame pointer is an outer function's, so to follow it would skip `middle`."""
    process = story.start()
    call = bytes.fromhex("e8 00000000")
    process.load("leaf", 0x100, b"\x90" * SIZE)
    process.load("middle", 0x200, bytes.fromhex(prologue).ljust(15, b"\x90") + call + b"\xc3")
    process.load("framed", 0x300, bytes.fromhex("55 4889e5").ljust(15, b"\x90") + call + b"\xc3")
    Function("first", 0x400, None).load(process)
    record = STACK + size + 16
    words = [ARENA + 0x214, *[record] * (size // 8), ARENA + (0x314 if is_sound else 0x308),
             0, ARENA + 0x414, 0]
    sample_with(process, 0x108, story.recording.words(*words), frame_pointer=record)
    story.inject()
    callers = ("first", "framed") if is_sound else (CUT,)
    for recording in story.input, story.output:
        assert folded(recording) == {(*callers, "middle", "leaf"): 1}


def test_check_counts_the_callers_in_a_copied_stack(story):
    process = story.start()
    leaf = Function("leaf", 0x100, 8)
    leaf.load(process)
    sample_stack(process, [leaf, Function("never logged", 0x200, None)])
    result = json.loads(jitdump("check", "--json", story.write(), status=None).stdout)
    assert result["unnamed_samples"] == 1


@pytest.mark.parametrize("flag", ["--itrace=i100ns", "-s", "--convert-callchain"])
def test_a_flag_of_perf_inject_is_sent_there(tmp_path, flag):
    done = jitdump("inject", flag, cwd=tmp_path, status=2)
    assert f"run 'perf inject {flag}' on the output" in done.stderr
    assert ("--unwind" in done.stderr) == (flag == "--convert-callchain")


def test_the_features_of_perf_7_stay_out_of_a_pipe_unsaid(story):
    sample_stack(process := story.start(), loaded_chain(process))
    story.recording.features.update({number: bytes(8) for number in (32, 33, 34)})
    done = jitdump("inject", "-i", story.write(), "-o", "-", cwd=story.folder, text=False)
    story.output.write_bytes(done.stdout)
    assert b"warning" not in done.stderr
    assert stacks(story.output) == story.expected

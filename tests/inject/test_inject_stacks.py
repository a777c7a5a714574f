"""Copied stacks, unwound by each build of perf through functions that keep no frame pointer."""

import itertools

import pytest

from support import recordings as perfdata
from support.frames import COPIED_STACKS, SIZE, STACK, Function, chain, needs_x86_64, sample_stack
from support.perf import perf, script, stacks, unwinder_of
from support.stories import ARENA, PID, Story, warnings_in

pytestmark = needs_x86_64


@pytest.fixture
def story(tmp_path, images):
    return Story(tmp_path, images, perfdata.Event(COPIED_STACKS))


def check(story, reader, tight=False):
    """With `tight` images, some readers may end a stack early, but never show a wrong frame."""
    summary = story.inject()
    found = stacks(story.output, program=reader)
    if tight and needs_room_between_images(reader):
        found = [whole if stack == whole[:len(stack)] else stack
                 for stack, whole in zip(found, story.expected, strict=True)]
    assert found == story.expected
    return summary


def needs_room_between_images(reader):
    """To these builds an image claims the 64 bytes before its code."""
    return unwinder_of(reader) == "libdw" or " 6.3." in perf("version", program=reader).stdout


@pytest.mark.parametrize("spacing", [SIZE, SIZE + 64, 0x1000, 0x20000])
def test_any_spacing_and_any_order_of_loads_and_calls(story, reader, spacing):
    process = story.start(memory={"size": 1 << 24})
    for number, order in enumerate(itertools.permutations(range(4))):
        functions = chain(spacing if number % 2 else -spacing, 0x80000 * (number + 1))
        for index in order:
            functions[index].load(process)
        sample_stack(process, functions)
    check(story, reader, tight=spacing == SIZE and story.images == "function")


@pytest.mark.parametrize("rule", [b"\x97\x02", b"\xd7", b"\x11\x43\x7e", b"\x10\x11\x02\x77\x00"],
                         ids=["offset", "restore", "offset_extended_sf", "expression"])
def test_a_saved_vector_register_does_not_end_the_stack(story, reader, rule):
    process = story.start()
    functions = chain(0x100)
    for function in functions:
        function.rules = rule + function.rules
        function.load(process)
    sample_stack(process, functions)
    check(story, reader)


def test_a_call_that_is_a_functions_last_instruction(story, reader):
    process = story.start()
    functions = chain(0x100)
    for function in functions:
        function.load(process)
    sample_stack(process, functions, returns_to=SIZE)
    check(story, reader)


def test_after_a_move(story, reader):
    process = story.start()
    functions = chain(0x100)
    for function in functions:
        function.load(process)
    sample_stack(process, functions)
    for index, place in ((1, 0x8000), (2, 0x200), (3, 0x1000)):
        process.move(index, functions[index - 1].place, place, SIZE)
        functions[index - 1].place = place
        sample_stack(process, functions)
    check(story, reader)


@pytest.mark.parametrize("spacing", [SIZE, 0x200])
def test_an_address_reused_for_a_different_frame(story, reader, spacing):
    process = story.start()
    functions = chain(spacing)
    for function in functions:
        function.load(process)
    for generation in range(12):
        old = functions[generation % 3]
        functions[generation % 3] = Function(f"g{generation}", old.place, (old.frame + 24) % 112)
        sample_stack(process, [old if one.place == old.place else one for one in functions])
        functions[generation % 3].load(process)
        sample_stack(process, functions)
    check(story, reader, tight=spacing == SIZE)
    assert set(script(story.output, "-G", "-F", "comm,tid").split()) == {"jit", str(PID)}


def test_through_new_announcements_of_the_memory_and_a_fork(story, reader):
    parent = story.start()
    functions = chain(0x100)
    for function in functions:
        function.load(parent)
    sample_stack(parent, functions)
    parent.map()
    sample_stack(parent, functions)
    child = parent.fork(PID + 1)
    child.open_dump()
    sample_stack(child, functions)
    for process, frame in ((child, 24), (parent, 56)):
        leaf = Function(f"leaf of {process.pid}", 0x1180, frame)
        leaf.load(process)
        sample_stack(process, [leaf, *functions])
    check(story, reader)


def test_inside_a_reserve_of_gigabytes_that_is_announced_again(story, reader):
    process = story.start()
    functions = chain(0x100)
    for _ in range(2):
        process.map(size=8 << 30, protection=0)
        process.map()
        if not story.expected:
            for function in functions:
                function.load(process)
        sample_stack(process, functions)
    assert not check(story, reader)["warnings"]


def test_one_eh_frame_for_several_functions(story, reader):
    """As LLVM's JITLink writes it: one record, and then the loads."""
    process = story.start()
    pack, functions = process.dump.pack, chain(0x100)

    def entry(body):
        body += bytes(-(4 + len(body)) % 8)
        return pack("I", len(body)) + body

    frames = entry(bytes(4) + b"\x01zR\0\x01\x78\x10\x01\x00\x0c\x07\x08\x90\x01")
    for function in functions:
        frames += entry(pack("I2QB", len(frames) + 4, ARENA + function.place, SIZE, 0) + function.rules)
    process.dump.unwind(frames + bytes(4), b"\x01\x1b\x03\x3b" + bytes(8), mapped_size=0)
    for function in functions:
        process.load(function.name, function.place, SIZE)
    sample_stack(process, functions)
    assert not check(story, reader)["warnings"]


@pytest.mark.parametrize("write", [
    lambda dump: dump.unwind(b"\xff" * 40),
    lambda dump: dump.unwind(dump.pack("I", 4000) + bytes(40)),
    lambda dump: dump.unwind_x86_64(SIZE, b"\x0b\x0b\x0b"),
    lambda dump: dump.unwind_x86_64(SIZE, b"\x3f"),
], ids=["junk", "too-long", "restores-nothing", "unknown-instruction"])
def test_invalid_data_is_dropped_and_costs_only_that_frame(story, reader, write):
    process = story.start()
    functions = chain(0x100)
    offset = write(process.dump)
    process.load(functions[0].name, functions[0].place, SIZE)
    for function in functions[1:]:
        function.load(process)
    sample_stack(process, functions)
    sample_stack(process, functions[1:])
    (case,) = warnings_in(story.inject())["bad-unwind-data"]
    assert case["offset"] == offset
    broken, sound = stacks(story.output, program=reader)
    assert (broken[0], sound) == (functions[0].name, story.expected[1])


def test_functions_without_data_are_unwound_by_their_frame_pointers(story, reader):
    process = story.start()
    for name, place in (("leaf", 0x100), ("middle", 0x200), ("outer", 0x300)):
        process.dump.unwind()
        process.load(name, place)
    stack = story.recording.words(0, 0, STACK + 48, ARENA + 0x210, 0, 0, 0, ARENA + 0x310, 0, 0)
    registers = {perfdata.X86_SP: STACK, perfdata.X86_BP: STACK + 16, perfdata.X86_IP: ARENA + 0x108}
    process.sample(0x108, None, callchain=[], registers=registers, stack=stack)
    story.inject()
    assert stacks(story.output, program=reader)[0][:2] == ["leaf", "middle"]

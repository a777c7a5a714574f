"""The second table of docs/reference/limits.md: at a limit nothing is lost, and past it a warning names it."""

import json

import pytest

from support import recordings as perf
from support.dumps import Dump
from support.frames import COPIED_STACKS
from support.limits import GIB, MIB, assert_warns_past, capped, capped_inject, past_or_not
from support.recordings import Contents, Event
from support.stories import ARENA, ARENA_SIZE, PID, Story, images_of

NOP, ADVANCE, UNDEFINED, REMEMBER = b"\0", b"\x41", b"\x07", b"\x0a"


@pytest.fixture
def unwound(tmp_path):
    """A story whose samples have copied stacks."""
    return Story(tmp_path, "grouped", Event(COPIED_STACKS))


def add_inline_tree(process, parents, name):
    """Every site has the one name, and the last has the function's first bytes."""
    dump, strings = process.dump, b"a\0" + name + b"\0"
    sites = b"".join(dump.pack("4I", parent, 2, 0, 1) for parent in parents)
    dump.extension(2, dump.pack("Q4I", ARENA, len(parents), 1, len(strings), 0) + sites
                   + dump.pack("3I", 0, 16, len(parents)) + strings, time=process.story.now)


def image_has(story, part):
    (image,) = images_of(story.output)
    return part in image.read_bytes()


@pytest.mark.parametrize("depth", [1024, 1025, 100_000])
def test_inline_depth(story, depth):
    process = story.start()
    add_inline_tree(process, range(depth), b"callee")
    process.run("f", 0)
    summary = capped_inject(story)
    assert_warns_past(depth > 1024, summary, "invalid-inline-tree", "limit of 1024 calls")
    assert summary["samples"]["named"] == 1 and image_has(story, b"callee") == (depth == 1024)


@past_or_not
def test_inline_tree_as_dwarf(story, past):
    """A site and a range take 28 bytes. Their entries take fewer than 64."""
    process = story.start()
    add_inline_tree(process, [0], b"n" * (MIB + 256 * 28 - (0 if past else 64)))
    process.run("f", 0)
    summary = capped_inject(story)
    assert_warns_past(past, summary, "huge-inline-tree", "256 times")
    assert summary["samples"]["named"] == 1 and image_has(story, b"n" * MIB) != past


def unwinding_with_cie_of(dump, size):
    cie = (bytes(4) + b"\x01zR\0\x01\x78\x10\x01\x1b\x0c\x07\x08\x90\x01").ljust(size, NOP)
    fde = dump.pack("IiIB3x", size + 8, -(0x40 + size + 12), 0x40, 0)
    dump.unwind(dump.pack("I", size) + cie + dump.pack("I", len(fde)) + fde + bytes(4), b"")


# Of its allowance, 64 bytes go on the entries' own fields, and 7 on the CIE's instructions.
UNWINDING = {
    "limit of 1024 bytes": lambda dump, past: dump.unwind_x86_64(
        0x40, NOP * (1024 + 4 * 0x40 - 64 - 7 - 2 + 4 * past)),
    "larger than 256 bytes": lambda dump, past: unwinding_with_cie_of(dump, 256 + past),
    "above 255": lambda dump, past: dump.unwind_x86_64(
        0x40, UNDEFINED + (b"\x80\x02" if past else b"\xff\x01")),
    "more than 64 states": lambda dump, past: dump.unwind_x86_64(0x40, REMEMBER * (64 + past)),
}


@past_or_not
@pytest.mark.parametrize("limit", UNWINDING)
def test_unwinding_data(unwound, limit, past):
    process = unwound.start()
    UNWINDING[limit](process.dump, past)
    process.run("f", 0)
    summary = capped_inject(unwound)
    assert_warns_past(past, summary, "bad-unwind-data", limit)
    assert summary["samples"]["named"] == 1 and image_has(unwound, b"\x0c\x07\x08\x90\x01") != past


def mappings_of_images(story):
    return sum(path.endswith(".so") for path in Contents(story.output).mapped_paths())


@past_or_not
def test_distance_to_the_tables(unwound, past):
    process = unwound.start(memory={"size": 2 * GIB - (0 if past else 2 * MIB)})
    process.dump.unwind_x86_64(0x40)
    process.run("f", 0)
    summary = capped_inject(unwound)
    assert_warns_past(past, summary, "no-room-for-tables", "within 2 GiB")
    assert summary["samples"]["named"] == 1 and mappings_of_images(unwound) == 3 - past


@past_or_not
def test_mappings_over_the_tables(unwound, past):
    """Where all else is reserved, the tables go over data, which may be mapped anew."""
    process = unwound.start()
    process.dump.unwind_x86_64(0x40)
    process.run("f", 0)
    for _ in range(1000 + past):
        process.map(place=ARENA_SIZE, size=3 * GIB, protection=perf.RW)
    summary = capped_inject(unwound)
    assert_warns_past(past, summary, "no-room-for-tables", "limit of 1000")
    assert mappings_of_images(unwound) == 3 + 1000


@past_or_not
def test_forks_in_a_row(story, past):
    process = story.start()
    process.load("f", 0)
    for number in range(256 + past):
        process = process.fork(PID + 1 + number)
    process.sample(8, "f")
    summary = capped_inject(story)
    assert_warns_past(past, summary, "long-fork-chain", "limit of 256 generations")
    assert summary["samples"]["named"] == 1 - past


@past_or_not
def test_copies_of_moved_code(unwound, past):
    """The dump and 64 MiB are a little more than 17 copies, and the one that crosses the limit is made."""
    process, size = unwound.start(memory={"size": 16 * MIB}), 4 * MIB
    process.load("f", 0, code=size)
    for number in range(18 + past):
        process.move(1, 16 * number, 16 * number + 16, size=size)
        process.sample(16 * number + 24, "f")
    summary = capped_inject(unwound)
    assert_warns_past(past, summary, "moves-limited", "limit of 64 MiB")
    assert summary["samples"]["named"] == 18 + past


@past_or_not
@pytest.mark.parametrize("number, size", [(31, 8), (perf.FEATURE_HOSTNAME, 65512)])
def test_a_feature_in_a_pipe(story, number, size, past):
    number, size = (number + 4 * past, size) if size == 8 else (number, size + past)
    story.start().run("f", 0)
    story.recording.features[number] = bytes(size)
    done = capped("inject", "-i", story.write(), "-o", "-", cwd=story.folder, text=False)
    story.output.write_bytes(done.stdout)
    assert (number in Contents(story.output).features) != past
    assert (b"limits of number 31 and 65512 bytes" in done.stderr) == past
    assert (b"[feature-left-out]" in done.stderr) == past


@past_or_not
def test_depth_of_the_search_for_dumps(story, past):
    name = f"jit-{PID}.dump"
    story.start(recorded=f"/nowhere/{name}", stored=story.folder / ("d/" * (8 + past)) / name).run("f", 0)
    summary = capped_inject(story, status=past)
    assert_warns_past(past, summary, "dump-missing", "limit of 8 levels")
    assert summary["samples"]["named"] == 1 - past


@past_or_not
def test_cases_of_one_warning(tmp_path, past):
    dump = Dump()
    for _ in range(100 + past):
        dump.record(9, b"unknown")
    (warning,) = json.loads(capped("check", "--json", dump.write(tmp_path)).stdout)["warnings"]
    assert (warning["count"], len(warning["cases"])) == (100 + past, 100)


@past_or_not
def test_rows_of_unwinding_data(tmp_path, past):
    dump = Dump()
    dump.unwind_x86_64(0x2000, ADVANCE * (4095 + past))
    dump.load("f", ARENA, 0x2000)
    shown = json.loads(capped("show", "--json", "--unwinding", dump.write(tmp_path)).stdout)
    rows = shown["records"][0]["rows"]
    assert sum("cfa" in row for row in rows) == 4096
    assert ("limit of 4096 rows" in rows[-1].get("omitted", "")) == past


@past_or_not
def test_a_name_in_markdown(tmp_path, past):
    old, new = Dump(1), Dump(2)
    old.load("f", ARENA)
    new.load("n" * (200 + past), ARENA)
    shown = capped("diff", "--markdown", old.write(tmp_path), new.write(tmp_path)).stdout
    assert f"| `{'n' * 200}`{'...' * past} " in shown

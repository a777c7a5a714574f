"""Inputs of a few megabytes that would take minutes, if any cost grew with the square of them."""

import json
import resource

import pytest

from support.dumps import SAME_FILE, Dump
from support.limits import MIB, capped
from support.recordings import FEATURE_DIRECTORY, REGS_USER, STACK_USER, USUAL_FIELDS, Event
from support.stories import ARENA, MARKER, PID, Story, warnings_in

pytestmark = pytest.mark.slow
MANY = 30_000
LONG = "x" * (MIB - 8)


def inject(story, *flags, status=0, written=False):
    """The other commands that read all of it must finish in time too."""
    if not written:
        story.write()
    for command in (("report", "--folded", "-i"), ("check",)):
        done = capped(*command, story.input, status=None)
        assert done.returncode in (0, 1) or "has no samples" in done.stderr, (command, done.stderr)
    for command in ("check", "stats"):
        for path in list(story.dumps)[:1]:
            assert capped(command, path, status=None).returncode in (0, 1), command
    done = capped("inject", "--json", "-i", story.input, "-o", story.output, *flags, status=status)
    return json.loads(done.stdout)


def named(summary):
    return summary["samples"]["named"]


def test_many_children_with_code_of_their_own(story):
    parent = story.start()
    parent.load("inherited", 0)
    for number in range(1, MANY):
        child = parent.fork(PID + number)
        child.run("own", 0x100, code=16)
        child.sample(8, "inherited")
        child.exit()
    assert named(inject(story)) == 2 * (MANY - 1)


def test_many_children_in_a_container(story):
    parent = story.start(inner_pid=1)
    parent.run("f", 0)
    for number in range(1, MANY):
        child = parent.fork(PID + number, inner_pid=1 + 2 * number)
        child.run("own", 0x100, code=16)
        child.exit()
    assert named(inject(story)) == MANY


def test_many_living_children_in_a_container(story):
    parent = story.start(inner_pid=1)
    parent.run("f", 0)
    for child in [parent.fork(PID + number, inner_pid=1 + number) for number in range(1, MANY)]:
        child.run("own", 0x100, code=16)
    assert named(inject(story)) == MANY


def test_long_chain_of_forks(story):
    process = story.start()
    process.load("f", 0)
    for number in range(1, MANY):
        process = process.fork(PID + number)
        process.map(place=0x1000 + 16 * number, size=16)
        process.mark(f"/nowhere/jit-{process.pid}.dump")
        process.run("own", 0x1000 + 16 * number, code=16)
        process.sample(8, "f")
    summary = inject(story, status=1)
    assert named(summary) >= MANY
    assert "limit of 256 generations" in warnings_in(summary)["long-fork-chain"][0]["detail"]


def test_one_pid_with_many_lives(story):
    process = story.start()
    process.run("f", 0, code=16)
    for _ in range(1, MANY):
        process.exec()
        process.mark(story.folder / f"jit-{PID}.dump")
        process.map()
        process.run("f", 0, code=16)
    assert named(inject(story)) == MANY


def test_many_markers_for_one_dump(story):
    process = story.start()
    process.run("f", 0)
    for number in range(MANY):
        process.mark(f"/nowhere/{number}/jit-{PID}.dump")
        process.map(place=0x1000 + 32 * number, size=16)
    assert named(inject(story, status=1)) == 1


def test_many_processes_claim_one_large_dump_of_another_run(story):
    first = story.start()
    for number in range(MANY):
        first.dump.load("f", ARENA * 8 + 16 * number, 16, time=story.now * 2)
    for number in range(1, MANY // 2):
        other = story.start(PID + number, inner_pid=PID, stored=False)
        other.sample(-8, None)
    assert named(inject(story, status=1)) == 0


def test_many_children_of_a_parent_with_many_mappings(story):
    parent = story.start()
    for number in range(MANY):
        parent.map(place=0x1000 + 32 * number, size=16)
    for number in range(1, 2000):
        child = parent.fork(PID + number)
        child.open_dump()
        child.run("own", 0x100)
        child.fork(PID + MANY + number)
    assert named(inject(story)) == 1999


def test_many_containers_whose_dumps_have_one_name(story):
    count = 400
    for number in range(count):
        process = story.start(PID + number, inner_pid=1, arena=ARENA * (number + 8),
                              recorded="/nowhere/jit-1.dump",
                              stored=story.folder / str(number) / "jit-1.dump")
        for place in range(0, 16 * 500, 16):
            process.load("f", place, code=1)
        process.sample(0, "f")
    assert named(inject(story)) == count


def test_markers_that_share_dumps_in_a_ring(story):
    """Each of these processes ran before the recording, and shows its neighbour's marker too."""
    path, count = story.folder / "jit-1.dump", 3
    for shift in (0, 1, 2):
        for number in range(count):
            story.recording.mmap(PID + number, MARKER + 0x1000 * ((number + shift) % count), 0x1000,
                                 path, 0, inode=5)
    for number in reversed(range(count)):
        story.recording.mmap(PID + number, MARKER + 0x1000 * (8 + number // 2), 0x1000, path, 0, inode=5)
    assert named(inject(story, status=1)) == 0


def test_nested_loads_under_nested_mappings(story):
    process = story.start()
    process.load("moved", 0x80000, code=MANY)
    for number in range(MANY):
        process.move(1, 0x80000 + number, 0x80001 + number, size=MANY)
        process.map(place=0x80000 + number, size=2 * (MANY - number))
        process.sample(0x80001 + number, "moved")
    assert named(inject(story)) == MANY


@pytest.mark.parametrize("size", [0x40, 0x20])
def test_many_moves_of_a_long_name(tmp_path, size):
    story = Story(tmp_path, "grouped", Event(clock=None))
    process = story.start()
    process.run(LONG, 0)
    process.load(LONG, 0)
    for _ in range(8 * MANY):
        process.move(2, 0, 0, size)
    assert named(inject(story)) == 1


def test_many_moves_of_large_code_with_copied_stacks(tmp_path):
    story = Story(tmp_path, "grouped", Event(USUAL_FIELDS | REGS_USER | STACK_USER))
    process = story.start(memory={"size": 16 * MIB})
    process.load("f", 0, code=MIB)
    for number in range(MANY):
        process.move(1, 16 * number, 16 * number + 16, size=MIB)
        process.sample(16 * number + 24, "f")
    summary = inject(story)
    assert named(summary) == MANY
    assert "limit of 64 MiB" in warnings_in(summary)["moves-limited"][0]["detail"]
    assert sum(one.stat().st_size for one in tmp_path.rglob("*.so")) < 100 * MIB


def test_many_lines_in_two_long_files(story):
    process = story.start()
    process.lines(0, [(2 * row + half, 1 + row, SAME_FILE if row else LONG + "ab"[half])
                      for half in (0, 1) for row in range(MANY)])
    process.run("f", 0, code=2 * MANY)
    assert named(inject(story)) == 1


def test_many_inlined_calls_from_one_long_file(story):
    process = story.start()
    dump, strings = process.dump, b"g\0" + LONG.encode() + b"\0"
    fields = dump.pack("Q4I", ARENA, 2 * MANY, 1, len(strings), 0)
    dump.extension(2, fields + dump.pack("4I", 0, 0, 2, 1) * 2 * MANY + dump.pack("3I", 0, 8, 1)
                   + strings, time=story.now)
    process.run("f", 0)
    assert named(inject(story)) == 1


def test_many_parts(story):
    process = story.start()
    for number in range(2 * MANY):
        process.run("f", 16 * (number % 1000), code=9)
        story.recording.round()
    records, parts = story.recording.records, min(resource.getrlimit(resource.RLIMIT_NOFILE)[0] - 50, 10_000)
    story.recording.records = records[:3]
    story.recording.features[FEATURE_DIRECTORY] = story.recording.words(1)
    story.write()
    data = story.input.read_bytes()
    story.input.unlink()
    story.input.mkdir()
    (story.input / "data").write_bytes(data)
    step = -(-len(records) // parts)
    for number, start in enumerate(range(3, len(records), step)):
        (story.input / f"data.{number}").write_bytes(b"".join(records[start:start + step]))
    assert named(inject(story, written=True)) == 2 * MANY


def undo_hash(hashed):
    """The word that hash_word(0, word) turns into this."""
    hashed ^= hashed >> 29 ^ hashed >> 58
    hashed = hashed * pow(0xD6E8FEB86659FD93, -1, 2**64) % 2**64
    return (hashed ^ hashed >> 32) * pow(0x9E3779B97F4A7C15, -1, 2**64) % 2**64


def test_addresses_chosen_to_collide_in_a_hash_table(tmp_path):
    dump = Dump()
    for number in range(1, 3 * MANY):
        dump.debug(undo_hash(undo_hash(number << 32)), [])
    assert "unpaired-record" in capped("check", dump.write(tmp_path)).stdout

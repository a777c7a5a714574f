"""Which code lay where and when, in hand-made runs."""

import pytest

from support.perf import script
from support.recordings import HUGETLB, PRIVATE, RW, SHARED
from support.stories import ARENA, ARENA_SIZE, MARKER, PID

MEMORIES = pytest.mark.parametrize("memory", [
    {"path": "//anon"},
    {"path": "[anon:v8 code]"},
    {"path": "[heap]"},
    {"path": "/anon_hugepage (deleted)", "inode": 9},
    {"path": "/dev/zero (deleted)", "flags": SHARED, "inode": 9},
    {"path": "/SYSV00000000 (deleted)", "flags": SHARED, "inode": 9},
    {"path": "/memfd:doublemapper (deleted)", "flags": SHARED, "inode": 9},
    {"path": "/gone/code.cache", "flags": SHARED, "inode": 9},
    {"path": "/gone/code.cache", "flags": PRIVATE, "inode": 9},
], ids=["private", "named", "heap", "huge", "shared", "sysv", "memfd", "shared-file", "private-file"])


@pytest.fixture(params=[(), ("--all",)], ids=["sampled", "all"])
def flags(request):
    return request.param


def test_a_function_covers_its_own_bytes_from_its_load_on(story, flags):
    process = story.start()
    process.sample(0x100, None)
    process.load("f", 0x100, 0x21)
    process.load("empty", 0x110, 0)
    for place, name in ((0xFF, None), (0x100, "f"), (0x110, "f"), (0x120, "f"), (0x121, None)):
        process.sample(place, name)
    story.check(*flags)


def test_partial_overlap_leaves_the_rest_of_the_older_function(story, flags):
    process = story.start()
    process.load("wide", 0x100, 0x100)
    process.load("head", 0xF0, 0x20)
    process.load("middle", 0x140, 0x20)
    process.load("tail", 0x1F0, 0x20)
    for place, name in ((0x10F, "head"), (0x110, "wide"), (0x140, "middle"), (0x160, "wide"),
                        (0x1EF, "wide"), (0x1F0, "tail")):
        process.sample(place, name)
    story.check(*flags)
    assert "wide+0x60\n" in script(story.output, "-F", "ip,sym,symoff")


def test_a_move_takes_the_name_along_and_leaves_none_behind(story, flags):
    process = story.start()
    process.run("f", 0x100)
    process.move(1, 0x100, 0x800)
    process.sample(0x800, "f")
    process.sample(0x100, None)
    process.move(1, 0x800, 0x820)
    process.sample(0x800, None)
    process.sample(0x820, "f")
    process.move(1, 0x820, 0x100)
    process.sample(0x13F, "f")
    story.check(*flags)


def test_the_gap_that_a_move_leaves_in_an_older_function_stays_unnamed(story):
    process = story.start()
    process.load("wide", 0x100, 0x200)
    process.load("moved", 0x200)
    process.move(2, 0x200, 0x800)
    process.map()
    process.sample(0x100, "wide")
    process.sample(0x200, None)
    story.check()


def test_two_functions_change_places(story, flags):
    process = story.start()
    process.run("f", 0x100)
    process.run("g", 0x200)
    process.move(1, 0x100, 0x200)
    process.move(2, 0x200, 0x100)
    process.sample(0x100, "g")
    process.sample(0x200, "f")
    story.check(*flags)


@MEMORIES
def test_code_keeps_its_name_when_its_memory_is_protected_or_grows(story, memory, flags):
    process = story.start(memory=memory)
    process.run("f", 0x1100)
    process.map(**memory, protection=RW)
    process.load("g", 0x1200)
    process.map(**memory)
    process.sample(0x1100, "f")
    process.sample(0x1200, "g")
    process.map(**memory, place=0x1000, size=0x1000, offset=0x1000)
    process.sample(0x1100, "f")
    process.map(**memory, size=2 * ARENA_SIZE)
    process.sample(0x1200, "g")
    process.run("h", ARENA_SIZE + 0x100)
    story.check(*flags)


@MEMORIES
def test_code_logged_before_its_memory_is_executable(story, memory):
    process = story.start()
    story.recording.records.pop()
    process.load("f", 0x100)
    process.map(**memory)
    process.sample(0x100, "f")
    story.check()


@pytest.mark.parametrize("flag, is_generated", [(0, False), (HUGETLB, True)])
def test_a_file_of_huge_pages_is_generated_code_as_it_is_to_perf(story, flag, is_generated):
    process = story.start(memory={"path": "/gone/pages", "flags": SHARED | flag, "inode": 9})
    process.run("f", 0x100)
    process.sample(0x800, None)
    assert story.check()["samples"]["unnamed"] == is_generated
    assert (f"perf-{PID}.map" in script(story.output, "-F", "ip,dso")) == is_generated


def test_a_function_across_two_mappings_of_which_one_is_announced_again(story):
    process = story.start()
    process.run("f", 0xFE0)
    process.map(place=0x1000, size=0x1000)
    process.sample(0xFF0, "f")
    process.sample(0x1010, "f")
    story.check()
    assert script(story.output, "-F", "ip,sym,symoff").split()[-1] == "f+0x30"


@pytest.mark.parametrize("old, new", [
    ({}, {"path": "/gone/library.so", "inode": 5}),
    ({"path": "/memfd:a (deleted)", "inode": 5}, {"path": "/memfd:a (deleted)", "inode": 6}),
    ({"path": "/memfd:a (deleted)", "inode": 5}, {}),
], ids=["library", "another-memfd", "anonymous"])
def test_other_memory_mapped_over_code_ends_its_name(story, old, new, flags):
    process = story.start(memory=old)
    process.run("f", 0x100)
    process.map(**new)
    process.sample(0x100, None)
    process.map(**old if not old else new)
    process.sample(0x100, None)
    process.run("g", 0x100)
    story.check(*flags)


@pytest.mark.parametrize("own_dump", [True, False], ids=["own-dump", "appends"])
def test_a_fork_copies_the_code_and_then_each_has_its_own(story, own_dump, flags):
    parent = story.start()
    parent.load("inherited", 0x100)
    parent.load("replaced", 0x200)
    child = parent.fork(PID + 1)
    if own_dump:
        child.open_dump()
    parent.run("parent's", 0x200)
    child.sample(0x200, "replaced")
    child.run("child's", 0x300)
    parent.sample(0x300, None)
    grandchild = child.fork(PID + 2)
    parent.exit()
    child.exit()
    grandchild.map()
    for place, name in ((0x100, "inherited"), (0x200, "replaced"), (0x300, "child's")):
        grandchild.sample(place, name)
    story.check(*flags)


def test_a_child_moves_a_function_that_it_inherited(story):
    parent = story.start()
    parent.run("f", 0x100)
    child = parent.fork(PID + 1)
    child.open_dump()
    child.move(1, 0x100, 0x200)
    child.sample(0x200, "f")
    child.sample(0x100, None)
    parent.sample(0x100, "f")
    story.check()


def test_code_in_shared_memory_is_seen_by_every_process_that_maps_it(story):
    parent = story.start(memory={"path": "/dev/zero (deleted)", "flags": SHARED, "inode": 9})
    first, second = parent.fork(PID + 1), parent.fork(PID + 2)
    first.run("by the first", 0x100)
    second.sample(0x100, "by the first")
    parent.sample(0x100, "by the first")
    second.run("by the second", 0x100)
    first.sample(0x100, "by the second")
    story.check()


def test_workers_that_were_forked_before_the_recording(story):
    parent = story.start()
    parent.load("inherited", 0x100)
    child = parent.fork(PID + 1)
    child.load("child's", 0x200)
    story.recording.records.clear()
    for pid in (PID + 1, PID):
        story.recording.comm(pid, "jit", 0)
        story.recording.mmap(pid, ARENA, ARENA_SIZE, "//anon", 0)
        story.recording.mmap(pid, MARKER, 0x1000, story.folder / f"jit-{PID}.dump", 0, inode=7)
    child.sample(0x100, "inherited")
    child.sample(0x200, "child's")
    parent.sample(0x100, "inherited")
    parent.sample(0x200, None)
    story.check()


def test_threads_share_their_process(story):
    process = story.start()
    story.recording.fork(PID, PID, story.tick(), tid=PID + 1)
    process.load("f", 0x100, tid=2492982976)
    process.sample(0x100, "f", tid=PID + 1)
    story.recording.exit(PID, story.tick(), tid=PID + 1)
    process.sample(0x100, "f")
    story.check()


def test_a_thread_that_outlives_the_main_thread(story):
    process = story.start()
    story.recording.fork(PID, PID, story.tick(), tid=PID + 1)
    process.run("early", 0x100)
    process.exit()
    process.load("late", 0x100)
    process.sample(0x100, "late", tid=PID + 1)
    story.check()


@pytest.mark.parametrize("same_dump", [True, False], ids=["same-dump", "new-dump"])
def test_an_exec_ends_all_names(story, same_dump, flags):
    process = story.start()
    process.run("before", 0x100)
    process.exec("other")
    if same_dump:
        process.mark(story.folder / f"jit-{PID}.dump")
    else:
        process.open_dump(story.folder / "second" / f"jit-{PID}.dump")
    process.map()
    process.sample(0x100, None)
    process.run("after", 0x200)
    story.check(*flags)


def test_an_exec_whose_runtime_overwrote_the_first_dump(story):
    process = story.start()
    process.load("lost", 0x100)
    process.sample(0x100, None)
    story.start().run("after", 0x100)
    assert len(story.check(status=1)["warnings"]) == 1


def test_a_reused_pid_is_another_process(story, flags):
    launcher = story.start(PID + 1)
    for name in ("first", "second"):
        process = launcher.fork(PID)
        process.open_dump(story.folder / name / f"jit-{PID}.dump", f"/gone/jit-{PID}.dump")
        process.sample(0x100, None)
        process.run(name, 0x100)
        process.exit()
    story.check(*flags)


def test_a_dump_begun_by_a_child_whose_pid_is_later_reused(story):
    parent, other = story.start(), story.start(PID + 1)
    child = parent.fork(PID + 2)
    child.run("child's", 0x100)
    child.exit()
    other.fork(PID + 2)
    parent.sample(0x100, None)
    story.check()


def test_many_children_run_thousands_of_inherited_functions_again_and_again(story):
    parent = story.start()
    places = range(0, 6000 * 0x80, 0x80)
    for place in places:
        parent.load(f"at {place:#x}", place)
    children = [parent.fork(PID + number) for number in range(1, 41)]
    for _ in range(3):
        for place in places:
            children[0].sample(place, f"at {place:#x}")
    for number, child in enumerate(children):
        child.sample(0, "at 0x0")
        child.sample(0x40, None)
        child.sample(places[number + 1], f"at {places[number + 1]:#x}")
    assert story.check()["hottest"][0] == {"name": "at 0x0", "samples": 43}


def test_two_children_with_one_pid_each_move_the_same_function(story):
    parent = story.start()
    parent.load("f", 0x100)
    for place in (0x200, 0x300):
        child = parent.fork(PID + 1)
        child.move(1, 0x100, place)
        child.sample(place, "f")
        child.sample(0x100, None)
        child.exit()
    story.check()


def test_functions_far_apart_and_at_the_ends_of_the_address_space(story, flags):
    process = story.start(arena=0, memory={"size": 2**47})
    for place in (0x10, 0x1000, 2**31 - 0x20, 2**32 - 0x20, 2**40, 2**47 - 0x40):
        process.run(f"at {place:#x}", place)
    story.check(*flags)

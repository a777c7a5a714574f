"""Which file is whose dump."""

import os

import pytest

from support.dumps import Dump
from support.perf import leaf_names
from support.recordings import RX, R
from support.stories import ARENA, PID, inject, warnings_in

NAME = f"jit-{PID}.dump"


@pytest.mark.parametrize("stored", [NAME, f"{NAME}.gz", f"a/{NAME}", f".debug/jit/x-1/{NAME}.gz"])
@pytest.mark.parametrize("recorded", [f"/gone/{NAME}", f"/gone/{NAME} (deleted)"])
def test_beside_the_recording_or_below_it(story, stored, recorded):
    story.start(stored=story.folder / stored, recorded=recorded).run("f", 0x100)
    assert not story.check()["warnings"]


@pytest.mark.parametrize("ending", ["", ".gz"])
def test_at_the_recorded_path(story, tmp_path_factory, ending):
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    story.start(stored=elsewhere / f"{NAME}{ending}", recorded=elsewhere / NAME).run("f", 0x100)
    story.check()


def test_in_any_of_several_dump_directories(story, tmp_path_factory):
    first, second = (tmp_path_factory.mktemp(name) for name in ("first", "second"))
    story.start(stored=first / NAME, recorded=f"/gone/{NAME}").run("f", 0x100)
    other = f"jit-{PID + 1}.dump"
    story.start(PID + 1, stored=second / "below" / other, recorded=f"/gone/{other}").run("g", 0x100)
    story.check("--dump-dir", first, "--dump-dir", second)


def test_a_dump_directory_comes_before_the_recorded_path(story, tmp_path_factory):
    chosen = tmp_path_factory.mktemp("chosen")
    process = story.start()
    process.load("recorded", 0x100)
    process.sample(0x100, "chosen!!")
    (chosen / NAME).write_bytes(process.dump.data.replace(b"recorded", b"chosen!!"))
    story.check("--dump-dir", chosen)


def test_several_dumps_of_one_process_share_one_timeline(story):
    process = story.start(stored=story.folder / f"jit-{PID}-1.dump")
    first = process.dump
    process.run("one", 0x100)
    process.open_dump(story.folder / f"jit-{PID}-2.dump")
    process.run("two", 0x100)
    process.open_dump(story.folder / "library" / NAME)
    process.run("three", 0x200)
    process.dump = first
    process.run("four", 0x100)
    process.sample(0x200, "three")
    story.check()


def test_dumps_of_one_name_in_one_process_after_a_move_to_another_machine(story):
    process = story.start(stored=story.folder / "a" / NAME, recorded=f"/gone/a/{NAME}")
    process.run("one", 0x100)
    process.open_dump(story.folder / "b" / NAME, f"/gone/b/{NAME}")
    process.run("two", 0x200)
    story.check()


@pytest.mark.parametrize("apart", [0, 1 << 28], ids=["same-addresses", "other-addresses"])
def test_exited_containers_whose_dumps_are_all_jit_1(story, apart):
    processes = []
    for number, folder in enumerate("cab"):
        processes.append(story.start(PID + number, inner_pid=1, arena=ARENA + number * apart,
                                     stored=story.folder / folder / "jit-1.dump",
                                     recorded="/gone/jit-1.dump"))
        processes[-1].run(f"early in {folder}", 0x100)
    for process in processes:
        process.run(f"late in {process.pid}", 0x100)
        process.exit()
    assert not story.check()["warnings"]


def test_containers_that_start_together_and_compile_in_another_order(story):
    first, second = (story.start(PID + number, inner_pid=1, stored=story.folder / name / "jit-1.dump",
                                 recorded="/gone/jit-1.dump") for number, name in enumerate("ba"))
    second.run("second's", 0x100)
    story.now += 10**8
    first.run("first's", 0x100)
    story.check()


@pytest.mark.parametrize("lost", [0, 1])
@pytest.mark.parametrize("apart", [0, 1 << 28], ids=["same-addresses", "other-addresses"])
def test_a_container_whose_dump_is_lost_does_not_get_its_neighbours(story, apart, lost):
    for number in range(2):
        process = story.start(PID + number, inner_pid=1, arena=ARENA + number * apart,
                              stored=number != lost and story.folder / "jit-1.dump",
                              recorded="/gone/jit-1.dump")
        process.load("kept", 0x100)
        process.sample(0x100, None if number == lost else "kept")
    story.check(status=1)


def test_a_child_in_a_container_appends_under_its_inner_pid(story):
    parent = story.start(inner_pid=1)
    parent.run("shared", 0x100)
    child = parent.fork(PID + 70, inner_pid=2)
    child.run("child's", 0x200)
    parent.run("parent's", 0x200)
    child.sample(0x200, "child's")
    child.sample(0x100, "shared")
    story.check()


def test_a_dump_for_a_runtime_that_mapped_no_marker(story):
    path = story.folder / "any name.bin"
    story.start(stored=path, marker=False).run("f", 0x100)
    assert not story.check("--dump", f"{PID}={path}")["warnings"]


def test_a_process_that_only_reads_a_dump_is_not_its_runtime(story):
    story.start().run("f", 0x100)
    story.start(PID + 1, marker=False, stored=False).mark("/gone/jit-7.dump", protection=R)
    assert not story.check()["warnings"]


def test_a_given_dump_stands_in_for_a_marked_one(story):
    path = story.folder / "renamed"
    story.start(inner_pid=1, stored=path, recorded="/gone/jit-1.dump").run("f", 0x100)
    story.check("--dump", f"{PID}={path}")


@pytest.mark.parametrize("pid, file, warning", [(PID + 1, NAME, "dump-refused"),
                                                (PID, "absent", "dump-missing")])
def test_a_given_dump_that_cannot_be_used(story, pid, file, warning):
    process = story.start(marker=False)
    process.load("f", 0x100)
    process.sample(0x100, None)
    summary = story.check("--dump", f"{pid}={story.folder / file}", status=1)
    assert warnings_in(summary)[warning][0]["file"].endswith(file)


def stale_dump(story, address):
    dump = Dump(PID, time=story.now)
    dump.load("stale", address, 0x1000)
    return dump


def test_a_dump_from_the_very_next_run_is_refused(story):
    process = story.start()
    process.sample(0x100, None)
    process.exit()
    story.dumps[story.folder / NAME] = stale_dump(story, 0x5000_0000)
    assert NAME in warnings_in(story.check(status=1))["dump-stale"][0]["detail"]


@pytest.mark.parametrize("shift", [-3600, 3600], ids=["earlier", "later"])
def test_a_dump_from_another_run_at_the_same_addresses_does_not_pass_silently(story, shift):
    process = story.start(clock=lambda time: time + shift * 10**9)
    process.run("stale", 0x100)
    assert story.inject("--strict", status=1)["warnings"]


def test_the_right_dump_is_found_behind_a_stale_one(story):
    story.dumps[story.folder / NAME] = stale_dump(story, 0x5000_0000)
    story.start(stored=story.folder / "saved" / NAME, recorded=story.folder / NAME).run("f", 0x100)
    story.check()


def test_the_right_dump_is_found_behind_a_later_runs_at_the_same_addresses(story):
    story.start(stored=story.folder / "saved" / NAME, recorded=story.folder / NAME).run("f", 0x100)
    story.now += 60 * 10**9
    story.dumps[story.folder / NAME] = stale_dump(story, ARENA)
    story.check()


def test_a_dump_is_used_when_the_record_of_its_memory_was_lost(story):
    process = story.start()
    story.recording.records.pop()
    process.run("f", 0x100)
    story.check()


def test_a_dump_that_turns_up_later_can_still_be_injected(story):
    story.start().run("f", 0x100)
    late = story.start(PID + 1, stored=False)
    late.load("g", 0x100)
    late.sample(0x100, None)
    story.check(status=1)
    late.dump.write(story.folder)
    inject(story.output, story.folder / "again.data", story.images)
    assert leaf_names(story.folder / "again.data") == ["f", "g"]


@pytest.mark.parametrize("make, cause", [
    (lambda path: path.write_bytes(b""), "empty"),
    (lambda path: path.write_bytes(Dump().data[:20]), "header"),
    (lambda path: path.write_text("7f00 20 a perf map, which is text and no dump at all\n"), "jitdump"),
    (lambda path: path.mkdir(), "directory"),
    (os.mkfifo, "regular"),
], ids=["empty", "cut", "text", "directory", "fifo"])
def test_an_unusable_dump_costs_only_its_own_names(story, make, cause):
    story.start(stored=False).sample(0x100, None)
    story.start(PID + 1).run("f", 0x100)
    make(story.folder / NAME)
    (case,) = warnings_in(story.check(status=1))["dump-refused"]
    assert NAME in case["detail"] and cause in case["detail"].split(NAME)[1]


def test_a_dump_without_functions_is_no_failure(story):
    story.start().sample(0x100, None)
    story.check()


def test_an_attach_finds_loads_from_long_before(story):
    process = story.start()
    story.recording.records.clear()
    process.load("replaced", 0x100)
    process.load("old", 0x100)
    story.now += 3600 * 10**9
    story.recording.comm(PID, "jit", 0)
    story.recording.mmap(PID, ARENA, 0x1000, "//anon", 0, RX)
    story.recording.mmap(PID, 0x7000_0000, 0x1000, story.folder / NAME, 0)
    process.sample(0x100, "old")
    process.run("new", 0x100)
    assert not story.check()["warnings"]

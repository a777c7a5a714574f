"""The API, on every platform. calls.c and storm.c hold the other half of each test."""

import random
import shutil
import stat
import time

import pytest

from support import SANITIZED
from writer.programs import NATIVE, SOURCES
from writer.written import Move, dump_paths, read_all, read_one

NO_INDEX = 2**64 - 1


def assert_has_everything(dump):
    plain, full, cramped = dump.functions
    assert dump.names == ["plain", "full", "cramped"] and dump.closed and dump.flags == 0
    assert dump.producer.startswith("libjitwriter ")
    assert (plain.code, plain.lines, plain.unwind, plain.tree) == (b"sixty", None, None, None)
    assert full.address == 0x10000 and full.code.startswith(b"sixty-four") and len(full.code) == 64
    assert full.lines == [(0, 10, 3, "a.src"), (8, 20, 0, "b.src"), (16, 0, 0, "b.src"),
                          (24, 11, 0, "a.src"), (64, 11, 0, "a.src")]
    assert full.tree == ([(0, "callee", "a.src", 10), (1, "leaf", "b.src", 21)],
                         [(8, 4, 1), (12, 4, 2)])
    assert full.unwind.header_size == 20 and b"\x44\x0e\x10" in full.unwind.data
    assert full.unwind.mapped_size == len(full.unwind.data)
    assert cramped.unwind == full.unwind._replace(mapped_size=0)
    assert dump.moves == [Move(full.id, 0x10000, 0x20000, 64), Move(full.id, 0x20000, 0x30000, 64)]
    assert dump.counts == [(0x10000, full.id, 2**40), (0x50000, NO_INDEX, 7)]
    assert dump.times == sorted(dump.times)


def test_writes_every_record(start, target, mode, tmp_path):
    earliest = time.monotonic_ns()
    before, after = map(int, start("calls", "everything").split())
    dump = read_one(tmp_path)
    assert_has_everything(dump)
    assert (dump.machine, dump.byte_order) == (target.elf_machine, target.byte_order)
    assert all(before <= function.time <= after for function in dump.functions)
    if target.system == "linux":
        assert earliest <= before <= after <= time.monotonic_ns()
        assert {function.tid for function in dump.functions} == {dump.pid}


def test_files_are_private(start, target, mode, tmp_path):
    start("calls", "everything", umask=0)
    path, = dump_paths(tmp_path)
    # wine turns an access list that names only the user into bits for the user's group too.
    others = 0o007 if target.system == "windows" else 0o077
    assert [stat.S_IMODE(one.stat().st_mode) & others for one in (path, path.parent)] == [0, 0]


def test_a_bad_call_costs_only_its_own_record(start, mode, tmp_path):
    start("calls", "bad-calls")
    dump = read_one(tmp_path)
    assert (dump.names, dump.moves, dump.counts) == (["before", "after"], [], [])


def test_bad_options_leave_nothing(start, tmp_path):
    start("calls", "bad-options")
    said = start("calls", "if-enabled", env={"JITWRITER_ENABLE": "1", "JITWRITER_MODE": "fast"})
    assert said == 'JITWRITER_MODE is "fast"; it may be append or mapped'
    assert list(tmp_path.iterdir()) == []


def test_structs_of_other_releases(start, tmp_path):
    start("calls", "struct-sizes")
    dump = read_one(tmp_path)
    assert dump.names == ["later", "earlier"] and dump.functions[0].time == 12345


def test_unreadable_code(start, tmp_path):
    start("calls", "unreadable")
    assert read_one(tmp_path).names == ["before", "after"]


def test_the_cap_is_kept_and_used_up(start, mode, tmp_path):
    count = int(start("calls", "capped"))
    dump = read_one(tmp_path)
    assert len(dump.functions) == count and dump.closed
    assert 300000 - 63 < dump.path.stat().st_size <= 300000


def test_moves_wait_for_the_end_of_a_pause(start, mode, tmp_path):
    start("calls", "paused")
    dump = read_one(tmp_path)
    assert dump.names == ["first", "second", "third"] and dump.counts == []
    assert dump.moves == [Move(2, 0x2000, 0x4000, 16), Move(1, 0x1000, 0x5000, 16)]


def test_no_move_is_lost_while_threads_pause_and_resume(start, mode, tmp_path):
    start("calls", "pausing-threads")
    dump = read_one(tmp_path)
    assert dump.functions and sorted(move.id
                                     for move in dump.moves) == [one.id for one in dump.functions]


@pytest.mark.parametrize("switch", [{}, {"JITWRITER_ENABLE": "0"}, {"JITWRITER_ENABLE": ""}])
def test_switched_off(start, switch, tmp_path):
    assert start("calls", "if-enabled", env=switch) == ""
    assert list(tmp_path.iterdir()) == []


def test_switched_on_with_a_directory(start, target, tmp_path):
    folder = tmp_path / "my dumps"
    folder.mkdir()
    said = start("calls", "if-enabled", env={"JITWRITER_ENABLE": "1", "JITDUMPDIR": "my dumps"})
    dump = read_one(folder)
    assert said == target.path(dump.path) and dump.names == ["f", "g", "h", "i"]


def test_writers_do_not_collide(start, mode, tmp_path):
    start("calls", "two-writers")
    assert sorted(dump.names for dump in read_all(tmp_path)) == [["one"], ["two", "three"]]


def test_large_functions(start, mode, tmp_path):
    start("calls", "large")
    dump = read_one(tmp_path)
    assert dump.names == ["large", "small"] * 21 and len(dump.functions[-2].code) > 3 << 20
    assert all(set(function.code) == {ord(function.name[0])} for function in dump.functions)


def test_counter_time(start, target, tmp_path):
    before, after = map(int, start("calls", "counter-time").split())
    if target.elf_machine not in (62, 183):
        assert read_all(tmp_path) == []
        return
    dump = read_one(tmp_path)
    assert dump.flags == 1 and before <= dump.functions[0].time <= after


def test_perf_can_ask_for_counter_time(start, target, tmp_path):
    start("calls", "paused", env={"JITDUMP_USE_ARCH_TIMESTAMP": "1"})
    assert read_one(tmp_path).flags == (target.elf_machine in (62, 183))


def test_steps_work_where_they_are_said_to(start, target, tmp_path):
    start("calls", "unwind-steps")
    assert [bool(function.unwind) for function in read_one(tmp_path).functions] == (
        [True] if target.elf_machine in (62, 183, 243) else [])


def test_each_thread_has_its_own_message(start):
    assert start("calls", "messages") == ""


def test_threads_keep_their_groups_whole(start, target, mode, tmp_path):
    start("storm", "write", 0)
    dump = read_one(tmp_path)
    assert start("storm", "verify", target.path(dump.path)).split() == ["12000", "whole"]
    assert len({(function.name[0], function.tid) for function in dump.functions}) == 4
    assert len({function.tid for function in dump.functions}) == 4


@pytest.mark.slow
def test_a_kill_loses_and_tears_nothing(start, target, mode, tmp_path):
    moments, sizes, endings = random.Random(1), [], []
    for _ in range(200 if target is NATIVE and not SANITIZED else 6):
        start("storm", "write", moments.randint(1, 6000 if target is NATIVE else 60000),
              status=9 if target.system == "windows" else -9)
        path, = dump_paths(tmp_path)
        endings.append(start("storm", "verify", target.path(path)).split()[1])
        sizes.append(path.stat().st_size)
        shutil.rmtree(path.parent)
    print(f"{endings.count('cut')} of {len(endings)} dumps end in a write that was cut short")
    # The kernel may cut an unfinished write at a page. A window shows a whole group or none of it.
    if mode == "mapped":
        assert "cut" not in endings and all(size % 4096 == 0 for size in sizes)
        assert max(sizes) > 65536, "the file never grew"


def test_hooks_are_found_in_an_imported_library(target, tmp_path):
    source = SOURCES / "hooked.c"
    alone = target.build(tmp_path / "alone", source)
    assert target.run(alone).stdout.splitlines() == ["present 0: 0 0 0 0"]

    library = target.build(tmp_path / "profiler", SOURCES / "profiler.c", shared=True)
    profiled = target.build(tmp_path / "profiled", "-DIMPORT_PROFILER", source, library)
    assert target.run(profiled).stdout.splitlines() == [
        "present 1: 1 0 1 1", "added first: the bytes of two", "entered  , 8", "resolved to 42"]

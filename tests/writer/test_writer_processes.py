"""Forks, limits and hostile surroundings, on Linux. processes.c holds the other half."""

from writer.written import Move, read_all, read_one


def by_pid(folder):
    return {dump.pid: dump for dump in read_all(folder)}


def test_children_get_dumps_that_stand_alone(start, mode, tmp_path):
    mover, movers_child, silent, silents_child = map(int, start("processes", "family").split())
    dumps = by_pid(tmp_path)
    assert silent not in dumps
    children = [dumps.pop(pid) for pid in (mover, movers_child, silents_child)]
    parent, = dumps.values()
    assert (parent.names, parent.moves, len(parent.counts)) == (["inherited", "later"], [], 1)

    move = Move(1, 0x1000, 0x2000, 4)
    assert [(child.names, child.moves) for child in children] == [
        (["inherited"], [move]), (["inherited", "own"], [move]), (["inherited", "own"], [])]
    original = parent.functions[0]
    for child in children:
        assert child.functions[0]._replace(time=original.time, tid=original.tid) == original
        assert {function.tid for function in child.functions} == {child.pid}
        assert original.time < child.times[0] and child.times == sorted(child.times)
        assert child.counts == [] and child.closed


def test_a_dump_can_be_started_at_the_fork(start, mode, tmp_path):
    child = int(start("processes", "dump-at-fork"))
    assert by_pid(tmp_path)[child].names == ["inherited"]


def test_a_large_inheritance(start, mode, tmp_path):
    child = int(start("processes", "large-inheritance"))
    dumps = by_pid(tmp_path)
    inherited = dumps.pop(child).functions[:-1]
    parent, = dumps.values()
    assert len(inherited) == 2002
    assert [one[:4] for one in inherited] == [one[:4] for one in parent.functions]


def test_fork_while_other_threads_write(start, mode, tmp_path):
    children = [int(pid) for pid in start("processes", "fork-while-writing").split()]
    dumps = by_pid(tmp_path)
    children = [dumps.pop(pid) for pid in children]
    parent, = dumps.values()
    assert len(children) == 12 and parent.names == ["inherited"]
    for child in children:
        assert child.names == ["inherited", "own"]
        assert child.moves == parent.moves[:len(child.moves)]


def test_fork_handlers_of_the_runtimes_own_do_not_deadlock(start, tmp_path):
    child = int(start("processes", "runtimes-handlers"))
    assert by_pid(tmp_path)[child].names == ["inherited", "during", "own"]


def test_a_child_may_close_every_descriptor(start, mode, tmp_path):
    child = int(start("processes", "daemonize"))
    assert by_pid(tmp_path)[child].names == ["inherited", "own"]


def test_the_host_may_close_every_descriptor_and_keeps_its_own(start, mode, tmp_path):
    _, *listed = start("processes", "descriptors-taken").splitlines()
    dump = read_one(tmp_path)
    assert dump.closed and dump.names == ["inherited", *["filling"] * 2200]
    assert [line.split()[2] for line in listed] == dump.names


def test_a_child_logs_on_without_its_parents_dump(start, tmp_path):
    child = int(start("processes", "orphan"))
    for folder in tmp_path.iterdir():
        if not any(folder.iterdir()):
            folder.rmdir()
    dump = read_one(tmp_path)
    assert (dump.pid, dump.names) == (child, ["own"])


def test_a_file_size_limit_raises_no_signal(start, mode, tmp_path):
    count = int(start("processes", "file-size-limit"))
    assert count > 5000 and read_one(tmp_path).names == ["inherited", *["filling"] * count, "own"]


def test_the_limit_may_change_during_a_write(start, mode, tmp_path):
    count = int(start("processes", "limit-changes-meanwhile"))
    assert read_one(tmp_path).names == ["inherited", *["filling"] * count]


def test_a_host_that_blocks_the_signal_sees_only_its_own(start, mode, tmp_path):
    start("processes", "size-signal-blocked")
    assert read_one(tmp_path).closed


def test_the_host_keeps_its_descriptors_for_the_writers_files(start, mode, tmp_path):
    listed = [line.split()[2] for line in start("processes", "same-files-opened").splitlines()]
    assert listed == read_one(tmp_path).names == ["inherited", "own", "own"]


def test_descriptors_are_close_on_exec_and_above_the_standard_ones(start, mode, tmp_path):
    start("processes", "descriptors")
    assert read_one(tmp_path).closed


def test_descriptors_are_high_under_a_low_limit_too(start, mode, tmp_path):
    start("processes", "few-descriptors")
    assert read_one(tmp_path).closed


def test_no_call_is_a_cancellation_point(start, mode, tmp_path):
    start("processes", "cancelled")
    assert read_one(tmp_path).names == ["inherited", "own"]


def test_perf_map(start):
    assert start("processes", "perf-map").splitlines()[1:] == [
        "2000 4 inherited", "abc0 1a two?lines", "3000 10 own",
        "parent",
        "10 1 from another library", "1000 4 inherited", "2000 4 inherited", "abc0 1a two?lines"]


def test_a_planted_perf_map_is_refused(start, tmp_path):
    start("processes", "planted-perf-map")
    assert [(path.name, path.read_text())
            for path in tmp_path.iterdir()] == [("victim", "untouched")]

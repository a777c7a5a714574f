"""libjithooks.so, preloaded into programs that link nothing of ours."""

import pytest

from support import BUILD, SANITIZED, run
from writer.programs import NATIVE, SOURCES
from writer.written import read_all, read_one

pytestmark = pytest.mark.skipif(SANITIZED, reason="a sanitizer's library must be the first loaded")

PRELOAD = {"LD_PRELOAD": BUILD / "lib" / "jitdump" / "libjithooks.so"}


def entries(dump):
    """The last total for each name; None stands for code that was never logged."""
    names = {function.id: function.name for function in dump.functions}
    return {names.get(index): count for _, index, count in dump.counts}


def test_a_preload_turns_hooks_into_a_dump(mode, tmp_path):
    program = NATIVE.build(tmp_path / "hooked", SOURCES / "hooked.c")
    said = NATIVE.run("sh", "-c", '"$0"; true', program, env=PRELOAD, cwd=tmp_path).stdout
    assert said == "present 1: 1 1 1 0\n"
    dump = read_one(tmp_path)
    (function,), (move,) = dump.functions, dump.moves
    assert (function.name, function.code) == ("first", b"the bytes of two")
    assert (move.id, move.new) == (function.id, function.address + 16)
    assert entries(dump) == {"first": 1} and dump.closed


def test_a_runtime_runs_on_when_no_dump_can_be_made(tmp_path):
    program = NATIVE.build(tmp_path / "hooked", SOURCES / "hooked.c")
    done = NATIVE.run(program, env={**PRELOAD, "JITDUMPDIR": tmp_path / "absent"})
    assert (done.stdout, done.stderr) == ("present 1: 1 1 1 0\n", "")


def test_no_entry_is_lost_among_threads(start, tmp_path):
    start("busy_hooks", "threads", env=PRELOAD)
    totals = {index: count for _, index, count in read_one(tmp_path).counts}
    assert totals.pop(1) == 4 * 3000 * 10
    assert list(totals.values()) == [2] * 4 * 3000


def test_counts_follow_moves_replacements_and_forks(start, tmp_path):
    start("busy_hooks", "lifetimes", env=PRELOAD)
    parent, child = sorted(read_all(tmp_path), key=lambda dump: dump.time)
    assert entries(parent) == {"moved": 7, None: 5, "replacement": 6} and len(parent.moves) == 1
    assert entries(child) == {"replacement": 100}


def test_code_with_no_name_does_not_keep_the_old_one(start, tmp_path):
    start("busy_hooks", "nameless", env=PRELOAD)
    assert read_one(tmp_path).names == ["old", "unnamed", "unnamed"]


def test_a_kill_loses_only_the_latest_counts(start, tmp_path):
    start("busy_hooks", "killed", env=PRELOAD, status=-9)
    assert 5000 <= entries(read_one(tmp_path))["hot"] <= 7000


def test_it_exports_only_hooks():
    names = run("nm", "-D", "-j", "--defined-only", PRELOAD["LD_PRELOAD"]).stdout.split()
    assert names == ["jithooks_add_symbol", "jithooks_function_entry", "jithooks_move_symbol"]

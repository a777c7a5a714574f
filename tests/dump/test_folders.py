"""check, stats and diff take a folder for all the dumps below it."""

import pytest

from support import jitdump
from support.dump_tools import findings, tool
from support.dumps import Dump


def write(folder, pid, *sizes, ending="", **header):
    dump = Dump(pid, **header)
    for size in sizes:
        dump.load(f"f{size}", 0x1000 * size, size)
    (folder / f"jitted-{pid}").mkdir(parents=True, exist_ok=True)
    return dump.write(folder / f"jitted-{pid}" / f"jit-{pid}.dump{ending}")


def test_the_dumps_of_several_processes_add_up(tmp_path):
    write(tmp_path, 1, 10, 20)
    write(tmp_path, 1, 10, 20, ending=".gz")
    write(tmp_path / "deeper", 2, 20, 30, ending=".gz")
    (tmp_path / "notes.txt").write_text("not a dump")
    (tmp_path / "loop").symlink_to(tmp_path)
    stats = tool("stats", tmp_path)
    assert [stats[key] for key in ("dumps", "loads", "functions", "code_bytes")] == [2, 4, 3, 80]
    assert stats["most_recompiled"] == []
    assert jitdump("check", "--strict", tmp_path).stdout.startswith("2 dumps: passed")


def test_a_fault_in_any_dump_fails_the_check(tmp_path):
    write(tmp_path, 1, 10)
    write(tmp_path, 2, 10, version=2)
    assert list(findings(tmp_path, "--strict", status=1)) == ["version-2"]


def test_growth_in_any_process_fails_the_comparison(tmp_path):
    for name, pids, extra in (("old", (1, 2), []), ("same", (8, 7), []), ("grown", (3, 4), [5])):
        write(tmp_path / name, pids[0], 10)
        write(tmp_path / name, pids[1], 20, *extra)
    baseline = tmp_path / "baseline"
    jitdump("diff", "--save-baseline", baseline, tmp_path / "old")
    for old in (baseline, tmp_path / "old"):
        jitdump("diff", "--max-growth", 0, old, tmp_path / "same")
        jitdump("diff", "--max-growth", 0, old, tmp_path / "grown", status=1)


def test_a_baseline_never_replaces_a_dump_of_the_folder(tmp_path):
    write(tmp_path, 1, 10)
    said = jitdump("diff", "--save-baseline", write(tmp_path, 2, 10), tmp_path, status=2).stderr
    assert "is the input too" in said


@pytest.mark.parametrize("command", [["check"], ["stats"], ["diff", "--save-baseline", "-"]])
def test_a_folder_without_a_dump_is_an_error(command, tmp_path):
    assert "holds no jit-PID.dump" in jitdump(*command, tmp_path, status=2).stderr

"""A profile from `record` keeps its native names when the files change, and gets no wrong ones."""

import os
import re
import shutil
from pathlib import Path

import pytest

from support import jitdump, need, run
from support.perf import leaf_counts, need_recording, script, source_lines, stacks
from support.reports import line_counts, self_counts, summary

LIBRARY = """void WORK(void) {
    for (volatile long i = 0; i < 200000; i++) {}
}
void entry(void) { WORK(); }
"""
PROGRAM = """#include <time.h>
void entry(void);
void OWN(void) {
    for (volatile long i = 0; i < 200000; i++) {}
}
int main(void) { while (clock() < CLOCKS_PER_SEC / 5) { OWN(); entry(); } }
"""
OLD, NEW = {"old_own", "old_work"}, {"new_own", "new_work"}


@pytest.fixture(params=["perf", "sampler"])
def profile(request, tmp_path):
    """Records a command, and gives the profile's path."""
    if request.param == "perf":
        need_recording()
    flags = ["--sampler"] if request.param == "sampler" else []

    def make(*command):
        jitdump("record", "--runtime", "none", *flags, "--", *command, cwd=tmp_path)
        return tmp_path / "perf.jit.data"

    return make


def build(folder, age, *flags, program=PROGRAM):
    """Both ages have the same code at the same addresses, under other names."""
    folder.mkdir(exist_ok=True)
    (folder / "library.c").write_text(LIBRARY)
    (folder / "program.c").write_text(program)
    cc = (need("cc"), "-g", "-Wl,--build-id", f"-DWORK={age}_work", f"-DOWN={age}_own", *flags)
    run(*cc, "-shared", "-fPIC", "library.c", "-o", "library.so", cwd=folder)
    run(*cc, "program.c", "library.so", "-Wl,-rpath,$ORIGIN", "-o", "program", cwd=folder)


def overwrite(folder, *flags):
    build(folder / "next", "new", *flags)
    for name in ("program", "library.so"):
        shutil.copyfile(folder / "next" / name, folder / name)


def assert_names(recording, expected):
    assert set(self_counts(summary(recording))) & (OLD | NEW) == expected
    assert set(leaf_counts(recording)) & (OLD | NEW) == expected


def assert_old_names_and_lines(recording):
    assert_names(recording, OLD)
    lines = {("old_own", "program.c", 4), ("old_work", "library.c", 2)}
    assert lines <= set(line_counts(summary(recording, "--lines-of", "old_"), "total"))
    assert {(name, f"{file}:{line}") for name, file, line in lines} <= {
        (name, Path(place).name) for name, place in source_lines(recording) if place}


@pytest.mark.parametrize("ids", ["sha1", "md5", "none"])
@pytest.mark.parametrize("in_place", [False, True], ids=["linked anew", "overwritten"])
@pytest.mark.slow
def test_names_and_lines_outlast_a_rebuild(profile, tmp_path, ids, in_place):
    flag = f"-Wl,--build-id={ids}"
    build(tmp_path, "old", flag)
    before = profile("./program").rename(tmp_path / "before.data")
    if in_place:
        overwrite(tmp_path, flag)
    else:
        build(tmp_path, "new", flag)
    assert_names(profile("./program"), NEW)
    assert_old_names_and_lines(before)
    shutil.rmtree(Path.home() / ".debug")
    assert_names(before, set())


@pytest.mark.parametrize("ids", ["sha1", "none"])
def test_a_debug_file_is_kept_with_its_program(profile, tmp_path, ids):
    build(tmp_path, "old", f"-Wl,--build-id={ids}")
    run(need("objcopy"), "--only-keep-debug", "program", "program.debug", cwd=tmp_path)
    run("objcopy", "--strip-all", "--add-gnu-debuglink=program.debug", "program", cwd=tmp_path)
    before = profile("./program")
    (tmp_path / "program.debug").unlink()
    overwrite(tmp_path)
    assert_old_names_and_lines(before)


def test_a_hard_link_that_perf_cached_is_not_relied_on(profile, tmp_path):
    build(tmp_path, "old")
    run(need("perf"), "buildid-cache", "--add", tmp_path / "program")
    assert (tmp_path / "program").stat().st_nlink == 2
    before = profile("./program")
    overwrite(tmp_path)
    assert_old_names_and_lines(before)


@pytest.mark.parametrize("replace", ["cp", "mv"])
def test_a_build_that_the_command_itself_replaces_gets_no_names(profile, tmp_path, replace):
    build(tmp_path, "old")
    build(tmp_path / "next", "new")
    # A file's time is coarser than the recording's, so something must run between the two.
    change = f"./program && next/program && {replace} next/program next/library.so ."
    recording = profile("sh", "-c", f"{change} && cp program again && ./again")
    first = str(min(row["pid"] for row in summary(recording, "-p", "program")["threads"]))
    assert not set(self_counts(summary(recording, "-p", first))) & (OLD | NEW)
    assert not set(run("perf", "script", "-i", recording, "--pid", first, "-F", "ip,sym")
                   .stdout.split()) & (OLD | NEW)
    assert NEW <= set(self_counts(summary(recording, "-p", "again")))


def cached_files():
    return {path: (path.stat().st_ino, path.stat().st_mtime_ns)
            for path in (Path.home() / ".debug").rglob("elf")}


def test_a_large_file_is_copied_once_and_only_if_sampled(profile, tmp_path):
    run(need("cc"), "-shared", "-nostdlib", "-Wl,--build-id", "-x", "c", "-", "-o", "idle.so",
        input="void idle(void) {}", cwd=tmp_path)
    build(tmp_path, "old", "-Wl,--no-as-needed", tmp_path / "idle.so")
    for name in ("idle.so", "program"):
        os.truncate(tmp_path / name, 20 << 20)
    profile("./program")
    first = cached_files()
    names = {path.parents[1].name for path in first}
    assert "program" in names and "idle.so" not in names
    profile("./program")
    assert first.items() <= cached_files().items()


def test_a_cache_that_cannot_be_written_costs_no_names_today(profile, tmp_path):
    (Path.home() / ".debug").write_text("")
    build(tmp_path, "old", "-Wl,--build-id=none")
    assert_names(profile("./program"), OLD)


def test_the_vdso_is_named(profile, tmp_path):
    build(tmp_path, "old", program="""#include <time.h>
        int main(void) { struct timespec t;
            while (clock() < CLOCKS_PER_SEC / 5)
                for (int i = 0; i < 9999; i++) time(0), clock_getres(CLOCK_MONOTONIC, &t); }""")
    recording = profile("./program")
    rows = [row for row in summary(recording)["functions"] if row["module"] == "[vdso]"]
    assert any(row["named"] for row in rows)
    exported = {"time", "clock_getres", "__vdso_time", "__vdso_clock_getres"}
    assert exported & set(leaf_counts(recording))


def test_perf_unwinds_through_a_library_that_record_itself_has_mapped(tmp_path):
    need_recording()
    build(tmp_path, "old")
    jitdump("record", "-e", "cpu-clock", "--call-graph", "dwarf", "--", "./program", cwd=tmp_path)
    recording = tmp_path / "perf.jit.data"
    events = script(recording, "--show-mmap-events", "--show-task-events")
    before_exec = events.split("COMM exec")[0]
    assert "[setup]" in before_exec and not re.search(r"MMAP2.*(libc[.-]|vdso)", before_exec)
    overwrite(tmp_path)
    assert any(stack[:3] == ["old_work", "entry", "main"] and "_start" in stack
               for stack in stacks(recording))

"""What libjitsampler writes, as stock perf reads it."""

import os
import random
import re
import signal
import subprocess
import time

import pytest
from pytest import approx

from support import BUILD, ROOT, SANITIZED, need, run
from support.perf import perf, perf_builds, stacks
from support.sampler import PLUGINS, PROGRAMS, Report, registers


def scene(name, folder, *arguments, **options):
    """Returns (samples, lost) for each sampler."""
    done = run(PROGRAMS / "scenes", name, *arguments, cwd=folder, **options)
    return [tuple(map(int, line.split())) for line in done.stdout.splitlines()]


@pytest.fixture(scope="module")
def split(tmp_path_factory):
    recording = tmp_path_factory.mktemp("split") / "perf.data"
    return recording, int(run(PROGRAMS / "split", recording, "cpu", 1500).stdout)


@pytest.mark.parametrize("reader", perf_builds())
def test_functions_and_states_divide_the_time(split, reader):
    recording, samples = split
    functions = Report(recording, program=reader)
    assert functions.samples == samples
    assert functions.shares("sixty", "thirty", "ten") == approx([60, 30, 10], abs=3)
    states = Report(recording, "cgroup", program=reader)
    assert states.shares("running", "compiling", "collecting") == approx([60, 30, 10], abs=3)
    assert sum(row.milliseconds for row in states.values()) == approx(1500, rel=0.05)


def test_each_sample_has_its_own_state_and_thread(split):
    rows = Report(split[0], "sym,cgroup,comm")
    assert {key for key in rows if key[0] in ("sixty", "ten", "asks_for_sample")} == {
        ("sixty", "running", "worker"), ("ten", "collecting", "worker"),
        ("asks_for_sample", "external", "worker")}


@pytest.mark.parametrize("reader", perf_builds())
def test_sp_and_fp_are_stored_where_they_could_be_read(tmp_path, reader):
    scene("simulate", tmp_path)
    names = {"x86_64": ("SP", "BP"), "aarch64": ("sp", "x29")}.get(os.uname().machine)
    given = dict(zip(names or pytest.skip("perf's names for this CPU are not listed"), (0x5000, 0xf000)))
    assert registers(tmp_path / "perf.data", reader) == [given, {}]
    assert registers(tmp_path / "flat.data", reader) == [given]
    assert Report(tmp_path / "perf.data", "cgroup", reader)["external"].samples == 2


@pytest.mark.parametrize("reader", perf_builds())
def test_stacks_reach_the_callers(split, reader):
    chains = stacks(split[0], program=reader)
    assert ["asks_for_sample", "divide_time", "work"] in [chain[:3] for chain in chains]
    callers = [chain[1:3] for chain in chains if chain[:1] == ["sixty"]]
    assert callers.count(["divide_time", "work"]) > 0.99 * len(callers) > 0


def test_the_header_names_the_machine_and_event(split, tmp_path):
    header = perf("report", "-i", split[0], "--header-only").stdout
    assert f"arch : {os.uname().machine}" in header and "name = cpu-clock" in header
    assert split[0].stat().st_mode & 0o777 == 0o600
    run(PROGRAMS / "split", tmp_path / "wall.data", "wall", 50)
    assert "of event 'wall-clock'" in Report(tmp_path / "wall.data").text


def test_two_samplers_keep_their_own_periods(tmp_path):
    scene("two-samplers", tmp_path)
    fast, slow = Report(tmp_path / "fast.data"), Report(tmp_path / "slow.data")
    for report in fast, slow:
        assert report["early"].milliseconds == approx(300, rel=0.25)
        assert report["late"].milliseconds == approx(400, rel=0.25)
    assert fast["early"].samples > 1.3 * fast["late"].samples
    assert fast["late"].samples <= 19 and slow["late"].samples <= 45
    assert "CALLCHAIN" not in perf("evlist", "-v", "-i", tmp_path / "slow.data").stdout
    assert "renamed" in Report(tmp_path / "fast.data", "comm")


def test_time_between_the_ticks_is_given_to_no_state(tmp_path):
    scene("collect-between-ticks", tmp_path)
    states = Report(tmp_path / "perf.data", "cgroup")
    assert states["running"].milliseconds == approx(300, rel=0.25)
    assert states["collecting"].milliseconds + states["unknown"].milliseconds == approx(300, rel=0.25)


def test_a_late_library_is_named_from_its_first_sample(tmp_path):
    scene("run-long", tmp_path, PLUGINS[0])
    report = Report(tmp_path / "perf.data")
    assert report["first_plugin"].milliseconds == approx(300, rel=0.1)
    assert not [name for name in report if name.startswith("0x") and report[name].samples > 5]
    statistics = perf("report", "-i", tmp_path / "perf.data", "--stats").stdout
    assert int(re.search(r"FINISHED_ROUND events: *(\d+)", statistics)[1]) >= 2


def test_a_library_never_gets_the_samples_of_the_next_at_its_address(tmp_path):
    scene("swap-libraries", tmp_path, *PLUGINS)
    report = Report(tmp_path / "perf.data", "sym,cgroup")
    assert {key for key in report if key[0].endswith("_plugin")} == {
        ("first_plugin", "first"), ("second_plugin", "second")}


def test_a_full_buffer_loses_samples_and_counts_them(tmp_path):
    [(samples, lost)] = scene("overflow", tmp_path)
    report = Report(tmp_path / "perf.data")
    assert samples + lost == 100000 and lost > 0
    assert (report.samples, report.lost) == (samples, lost)


def test_a_file_that_cannot_grow_stays_whole(tmp_path):
    scene("outgrow-limit", tmp_path)
    assert Report(tmp_path / "perf.data")["outgrow_limit"].samples >= 200
    assert "arch :" in perf("report", "-i", tmp_path / "perf.data", "--header-only").stdout


def test_a_killed_process_loses_only_its_last_moments(tmp_path):
    scene("die-unprepared", tmp_path, status=-signal.SIGKILL)
    report = Report(tmp_path / "perf.data")
    assert report["early"].milliseconds == approx(400, rel=0.1) and report["late"].samples


def test_kills_in_mid_write_leave_a_shared_file_readable(tmp_path):
    chance, before = random.Random(1), 0
    for _ in range(8):
        writers = [subprocess.Popen([PROGRAMS / "scenes", "run-until-killed"], cwd=tmp_path,
                                    stdout=subprocess.PIPE) for _ in range(3)]
        try:
            assert [writer.stdout.readline() for writer in writers] == [b"\n"] * 3
        finally:
            for writer in writers:
                time.sleep(chance.uniform(0, 0.005))
                writer.kill()
                writer.communicate()
        now = Report(tmp_path / "perf.data")["early"].samples
        assert now > before
        before = now


@pytest.mark.slow
def test_many_cycles_amid_threads_forks_and_libraries(tmp_path):
    cycles = 2000 if SANITIZED else 10000
    done = run(PROGRAMS / "stress", cycles, PLUGINS[0], cwd=tmp_path, timeout=900)
    assert done.stdout.startswith(f"{cycles} cycles")


def test_only_the_interface_is_exported():
    header = (ROOT / "libjitsampler" / "jitsampler.h").read_text()
    declared = set(re.findall(r"JITSAMPLER_API [\w *]+?(jitsampler_\w+)\(", header))
    shared = BUILD / "lib" / "libjitsampler.so"
    exported = run(need("nm"), "-D", "--defined-only", shared).stdout
    assert set(re.findall(r" T (\w+)@@JITSAMPLER_1\.0", exported)) == declared
    assert len(re.findall(r" [B-Z] ", exported)) == len(declared)
    dynamic = run(need("readelf"), "-d", shared).stdout
    assert "[libjitsampler.so.1]" in dynamic
    needed = set(re.findall(r"NEEDED.*\[(?:lib)?([a-z]+)", dynamic))
    assert SANITIZED or needed <= {"c", "pthread", "rt", "ld"}
    archive = run("nm", "-g", "--defined-only", BUILD / "lib" / "libjitsampler.a").stdout
    assert all(re.match(r"jitsampler_|jsmp_|__", name) for name in re.findall(r" \w (\w+)", archive))


@pytest.mark.parametrize("library", ["libjitsampler.so", "libjitwriter.so"])
def test_there_are_no_thread_local_variables(library):
    """After dlopen(), glibc allocates them at first use, and aborts if it has no memory."""
    assert " TLS " not in run(need("readelf"), "-lW", BUILD / "lib" / library).stdout


@pytest.mark.skipif(SANITIZED, reason="the library needs the sanitizers' runtime")
@pytest.mark.parametrize("compiler, language", [("cc", "c99"), ("c++", "c++11")])
def test_the_manuals_example_builds_and_runs(compiler, language, tmp_path):
    example = re.search(r"```c\n(.*?)```", (ROOT / "docs/reference/sampler.md").read_text(), re.S)[1]
    source = tmp_path / ("example.c" if compiler == "cc" else "example.cc")
    source.write_text(example)
    run(need(compiler), f"-std={language}", "-Wall", "-Wextra", "-pedantic", "-Werror", source,
        f"-I{BUILD}/include", f"-L{BUILD}/lib", f"-Wl,-rpath,{BUILD}/lib", "-ljitsampler",
        "-o", tmp_path / "example")
    run(tmp_path / "example", cwd=tmp_path)
    assert Report(tmp_path / "perf.data", "cgroup")["compiling"].samples

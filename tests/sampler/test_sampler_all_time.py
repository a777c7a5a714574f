"""Time in the C library, in the kernel, in waits and out of reach is all there, under its cause."""

import json
import os
import signal

import pytest
from pytest import approx

from support import ROOT, jitdump, need, run
from support.perf import need_recording, perf, perf_builds, stacks
from support.sampler import PRELOAD, Report

WITH_POINTERS = "-fno-omit-frame-pointer"
WITHOUT_POINTERS = "-fomit-frame-pointer"


def build(program, *flags):
    run(need("cc"), "-O1", "-D_GNU_SOURCE", f"-I{ROOT}", *flags, ROOT / "tests/sampler/callers.c",
        "-pthread", "-ldl", "-o", program)
    return program


@pytest.fixture(scope="module")
def callers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("callers")
    return {flag: build(folder / flag[2:], flag) for flag in (WITH_POINTERS, WITHOUT_POINTERS)}


def preloaded(folder, *command, mode="cpu", status=0, **more):
    settings = {"LD_PRELOAD": str(PRELOAD), "JITSAMPLER_STACKS": "copy", "JITSAMPLER_MODE": mode}
    run(*command, cwd=folder, env={**os.environ, **settings, **more}, status=status, timeout=60)
    return folder / "perf.data"


def record(folder, *words):
    return jitdump("record", "--runtime", "none", *words, cwd=folder)


def report(folder, *words):
    found = json.loads(jitdump("report", "--json", *words, cwd=folder).stdout)
    return found, {row["name"]: row for row in found["functions"]}


def milliseconds(cost):
    return cost["period"] / 1e6


@pytest.mark.parametrize("program", perf_builds())
def test_stock_perf_unwinds_a_copy_without_frame_pointers(tmp_path, callers, program):
    recording = preloaded(tmp_path, callers[WITHOUT_POINTERS], "deep")
    chains = [chain for chain in stacks(recording, program=program) if chain[:1] == ["work"]]
    assert len(chains) >= 5
    assert all(chain[1:104] == ["descend"] * 101 + ["deep", "main"] for chain in chains)


def test_a_copy_is_only_the_used_stack_and_holds_no_environment(tmp_path, callers):
    recording = preloaded(tmp_path, callers[WITHOUT_POINTERS], "system_calls", SECRET="hunter2" * 9)
    assert b"hunter2" not in recording.read_bytes()
    assert recording.stat().st_size < 20000 + 3000 * Report(recording).samples


def test_a_stack_past_the_limit_keeps_its_innermost_frames(tmp_path, callers):
    preloaded(tmp_path, callers[WITHOUT_POINTERS], "too_deep")
    lines = jitdump("report", "--folded", cwd=tmp_path).stdout.splitlines()
    depths = [line.count("descend") for line in lines if ";work " in line]
    assert depths and all(140 < depth < 165 for depth in depths)


def test_frame_pointers_are_followed_for_a_thousand_calls(tmp_path, callers):
    preloaded(tmp_path, callers[WITH_POINTERS], "too_deep", JITSAMPLER_STACKS="1")
    lines = jitdump("report", "--folded", cwd=tmp_path).stdout.splitlines()
    assert max(line.count("descend") for line in lines) >= 1000


def test_a_coroutines_stack_is_copied(tmp_path, callers):
    preloaded(tmp_path, callers[WITHOUT_POINTERS], "coroutine")
    _, functions = report(tmp_path)
    assert milliseconds(functions["on_coroutine"]["total"]) == approx(100, rel=0.3)


def test_time_that_found_no_room_has_that_as_its_cause(tmp_path, callers):
    # The recording is past the limit before that is set.
    program = callers[WITH_POINTERS]
    script = f"{program} deep; ulimit -f 400; exec {program} deep"
    assert "ran out of space" in record(tmp_path, "--sampler", "--", "sh", "-c", script).stderr
    assert "no room" in report(tmp_path)[0]["not_sampled_cause"]
    assert "hostname" in perf("report", "--header-only", "-i", tmp_path / "perf.jit.data").stdout


def test_a_system_call_is_charged_to_the_function_that_called_the_library(tmp_path, callers):
    record(tmp_path, "--sampler", "--", callers[WITH_POINTERS], "system_calls")
    found, functions = report(tmp_path)
    assert milliseconds(functions["in_system_calls"]["total"]) == approx(300, rel=0.15)
    assert found["not_sampled"]["period"] == 0


def test_perf_goes_over_to_copies_when_the_library_hides_callers(tmp_path, callers):
    need_recording()
    record(tmp_path, "--", callers[WITH_POINTERS], "system_calls")
    assert milliseconds(report(tmp_path)[1]["in_system_calls"]["total"]) > 100


@pytest.mark.parametrize("flag", [WITH_POINTERS, WITHOUT_POINTERS])
@pytest.mark.parametrize("scene", ["wrapped", "looked_up", "in_assembly", "on_a_lock"])
def test_a_wait_is_whole_and_has_its_callers(tmp_path, callers, scene, flag):
    record(tmp_path, "--wall-clock", "--", callers[flag], scene)
    _, functions = report(tmp_path)
    assert milliseconds(functions[scene]["waiting"]) > 100
    assert functions["main"]["waiting"]["period"] >= functions[scene]["waiting"]["period"]
    lines = jitdump("report", "--folded", "--state", "waiting", cwd=tmp_path).stdout.splitlines()
    assert sum(int(line.split()[-1]) for line in lines if f";main;{scene}" in line) > 100


def test_check_counts_a_wait_as_report_does(tmp_path, callers):
    record(tmp_path, "--wall-clock", "--", callers[WITH_POINTERS], "wrapped")
    found, _ = report(tmp_path)
    checked = json.loads(jitdump("check", "--json", "perf.jit.data", cwd=tmp_path).stdout)
    assert checked["unnamed_samples"] == 0 and checked["samples"] == found["total"]["samples"] > 100


def test_work_is_not_shown_as_waiting(tmp_path, callers):
    record(tmp_path, "--wall-clock", "--", callers[WITH_POINTERS], "deep")
    _, functions = report(tmp_path)
    assert milliseconds(functions["work"]["total"]) > 70
    assert functions["work"]["waiting"]["period"] == 0
    assert "Total Waiting" in jitdump("report", cwd=tmp_path).stdout


def test_sleepers_take_no_room_and_keep_their_time_when_killed(tmp_path, callers):
    recording = preloaded(tmp_path, callers[WITH_POINTERS], "sleepers", mode="wall",
                          status=-signal.SIGKILL)
    waiting = Report(recording, "cgroup")["waiting"]
    assert waiting.samples < 200
    assert waiting.milliseconds > 50 * 300


def test_time_out_of_reach_is_a_row_that_travels(tmp_path, callers):
    program = callers[WITH_POINTERS]
    done = record(tmp_path, "--sampler", "--", "sh", "-c",
                  f"env -i {program} system_calls; {program} system_calls")
    assert "was not sampled" in done.stderr
    (raw,) = tmp_path.glob("perf.jit.data.raw/*/perf.data")
    perf("inject", "-i", tmp_path / "perf.jit.data", "-o", tmp_path / "again.data")
    for recording in (raw, "perf.jit.data"):
        found, functions = report(tmp_path, "-i", recording)
        assert milliseconds(found["not_sampled"]) == approx(400, rel=0.2)
        row = functions[f"[not sampled: {found['not_sampled_cause']}]"]
        assert "cleared environment" in row["name"] and row["self"] == found["not_sampled"]
        assert Report(tmp_path / recording)["work"].milliseconds == approx(100, rel=0.3)
    assert report(tmp_path, "-p", program.name[:15])[0]["not_sampled"]["period"] == 0


@pytest.mark.parametrize("threads", [0, 1])
def test_python_warns_at_fork_only_of_its_own_threads(tmp_path, threads):
    script = f"""if True:
        import os, threading
        for _ in range({threads}):
            threading.Thread(target=threading.Event().wait, daemon=True).start()
        for _ in range(2):
            os.fork() or os._exit(0)"""
    environment = {**os.environ, "LD_PRELOAD": str(PRELOAD)}
    done = run(need("python3.13"), "-W", "always", "-c", script, cwd=tmp_path, env=environment)
    assert done.stderr.count("multi-threaded") == 2 * threads


@pytest.mark.parametrize("program", perf_builds())
def test_stock_perf_takes_no_name_from_a_program_that_was_rebuilt(tmp_path, program):
    flags = ("-Wl,--build-id", WITH_POINTERS)
    recording = preloaded(tmp_path, build(tmp_path / "host", *flags), "deep", JITSAMPLER_STACKS="1")
    assert Report(recording, program=program)["work"].samples
    build(tmp_path / "host", *flags, "-Dwork=rebuilt")
    assert not {"work", "rebuilt"} & Report(recording, program=program).keys()

"""The preload library, in programs that know nothing of it."""

import os

import pytest
from pytest import approx

from support import need, run
from support.perf import leaf_names
from support.sampler import PLUGINS, PRELOAD, PROGRAMS, Report

HOST = PROGRAMS / "host"


def preloaded(folder, *command, status=0, **settings):
    environment = {**os.environ, "LD_PRELOAD": str(PRELOAD)}
    environment.update({f"JITSAMPLER_{name}": str(value) for name, value in settings.items()})
    return run(*command, cwd=folder, env=environment, status=status, timeout=60)


def test_threads_and_children_share_one_file(tmp_path):
    (tmp_path / "perf.data").write_text("an earlier recording")
    done = preloaded(tmp_path, HOST, "family")
    assert done.stdout == done.stderr == ""
    report = Report(tmp_path / "perf.data")
    for name in ("in_main", "in_thread", "in_c11_thread", "in_forked_child", "before_exec",
                 "in_spawned_child"):
        assert report[name].milliseconds == approx(100, rel=0.3), report.text


def test_a_shell_and_its_pipeline(tmp_path):
    script = f"exec 3>own 4>&3; {HOST} executed | cat; (cd /; {HOST} executed); echo done >&4"
    preloaded(tmp_path, need("bash"), "-c", script, OUTPUT="chosen.data")
    assert (tmp_path / "own").read_text() == "done\n"
    processes = Report(tmp_path / "chosen.data", "sym,pid")
    assert len([key for key in processes if key[0] == "in_spawned_child"]) == 2


def test_wall_clock_mode_sees_a_sleeper_and_cpu_mode_does_not(tmp_path):
    preloaded(tmp_path, need("sleep"), "0.3", MODE="wall", FREQUENCY=200, OUTPUT="wall.data")
    assert Report(tmp_path / "wall.data", "comm")["sleep"].milliseconds >= 280
    preloaded(tmp_path, "sh", "-c", f"sleep 0.3; {HOST} executed")
    assert Report(tmp_path / "perf.data", "comm")["sleep"].milliseconds < 20


@pytest.mark.parametrize("settings", [{}, {"MODE": "wall"}, {"FREQUENCY": 100}])
def test_a_pending_signal_does_not_kill_the_next_program(tmp_path, settings):
    assert preloaded(tmp_path, HOST, "exec-with-signal-pending", **settings).returncode == 0


@pytest.mark.alone
@pytest.mark.parametrize("letter", "vlep", ids=["execv", "execl", "execle", "execlp"])
def test_no_exec_kills_the_next_program_or_loses_samples(tmp_path, letter):
    preloaded(tmp_path, HOST, "exec-in-turn", letter * 10, FREQUENCY=10000, MODE="wall")
    names = leaf_names(tmp_path / "perf.data")
    assert "before_exec" in names and "in_main" in names


@pytest.mark.parametrize("scene, function, milliseconds", [
    ("use-sigprof", "in_main", 300),
    ("close-everything", "in_main", 300),
    ("leave-main-early", "in_thread", 100),
])
def test_the_host_behaves_as_without_it(tmp_path, scene, function, milliseconds):
    preloaded(tmp_path, HOST, scene)
    assert Report(tmp_path / "perf.data")[function].milliseconds == approx(milliseconds, rel=0.3)


def test_only_blocking_the_signal_by_system_call_loses_samples_and_they_are_counted(tmp_path):
    preloaded(tmp_path, HOST, "block-signals", FREQUENCY=100)
    report = Report(tmp_path / "perf.data")
    assert report["in_thread"].milliseconds == approx(100, rel=0.3)
    assert report.lost == approx(10, abs=3)


def test_short_lived_libraries_are_told_apart(tmp_path):
    preloaded(tmp_path, HOST, "swap-libraries", *PLUGINS)
    report = Report(tmp_path / "perf.data")
    assert report.shares("first_plugin", "second_plugin") == approx([75, 25], abs=12)
    assert report["first_plugin"].milliseconds > 100


@pytest.mark.parametrize("scene", ["enter-user-namespace", "prove-single-threaded"])
def test_a_program_can_still_do_what_needs_a_single_thread(tmp_path, scene):
    if run(HOST, scene, status=None).returncode:
        pytest.skip("unshare() is not allowed here")
    assert preloaded(tmp_path, HOST, scene).returncode == 0


@pytest.mark.parametrize("scene", ["drop-root", "keep-capabilities", "drop-capabilities"])
def test_a_program_can_change_its_privileges_and_is_still_sampled(tmp_path, scene):
    if run(HOST, scene, status=None).returncode:
        pytest.skip("ids may not be changed here")
    preloaded(tmp_path, HOST, scene)
    assert Report(tmp_path / "perf.data")["in_spawned_child"].milliseconds == approx(100, rel=0.3)


@pytest.mark.parametrize("settings", [{"FREQUENCY": "fast"}, {"FREQUENCY": 0}, {"MODE": "x"},
                                      {"FREQUENCY": 10**6}, {"OUTPUT": "missing/perf.data"}])
def test_bad_settings_leave_the_program_and_the_last_recording_alone(tmp_path, settings):
    (tmp_path / "perf.data").write_text("earlier")
    done = preloaded(tmp_path, "sh", "-c", "echo ran; exit 3", status=3, **settings)
    assert (done.stdout, done.stderr) == ("ran\n", "")
    assert (tmp_path / "perf.data").read_text() == "earlier"

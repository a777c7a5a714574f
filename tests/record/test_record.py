"""jitdump record, with real runtimes, with perf and without."""

import collections
import os
import pty
import re
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest
from pytest import approx

from support import JITDUMP, NOBODY, ROOT, jitdump, need, run
from support.perf import need_recording, perf, script, stacks
from support.runtimes import TOYJIT, maps_left, need_python, needs_plain_jvm_agent, needs_toyjit
from support.sampler import PRELOAD, PROGRAMS, Report

SPLIT_JS = ROOT / "tests" / "sampler" / "split.js"
SPLIT_TOY = ROOT / "examples" / "split.toy"


@pytest.fixture(params=["perf", "sampler"])
def recorder(request):
    """The options that choose each way to record."""
    if request.param == "sampler":
        return ["--sampler"]
    need_recording()
    return [] if os.geteuid() == 0 else ["-e", "cpu-clock"]  # others would get the sampler


def record(folder, *arguments, **options):
    return jitdump("record", *arguments, cwd=folder, **options)


def shares(recording):
    """Of the three functions, each summed over its compilations."""
    report = Report(recording)
    times = [sum(row.milliseconds for name, row in report.items() if re.search(rf"\b{part}\b", name))
             for part in ("sixty", "thirty", "ten")]
    assert sum(times) > 0.5 * sum(row.milliseconds for row in report.values()), report.text
    return [100 * part / sum(times) for part in times]


def has_jit_frame(folder, pattern):
    return any(re.search(pattern, name) for chain in stacks(folder / "perf.jit.data") for name in chain)


def without_perf_events(*command):
    if run(PROGRAMS / "deny_perf", "true", status=None).returncode:
        pytest.skip("seccomp filters are not available")
    return [PROGRAMS / "deny_perf", *command]


@pytest.fixture
def as_user():
    """How to run a command as an ordinary user, in a home that has bin/jitdump and app.js."""
    node = need("node")
    # The build may lie where only its owner can look. The space tests preloading from such a path.
    with tempfile.TemporaryDirectory(prefix="jitdump test ", dir="/tmp") as name:
        home = Path(name)
        (home / "bin").mkdir()
        shutil.copytree(PRELOAD.parent, home / "lib" / "jitdump")
        for file, place in ((JITDUMP, "bin"), (PROGRAMS / "deny_perf", "bin"), (SPLIT_JS, "app.js")):
            shutil.copy(file, home / place)
        options = dict(cwd=home, env={**os.environ, "HOME": name})
        if os.geteuid() == 0:
            if any(not folder.stat().st_mode & 0o001 for folder in Path(node).resolve().parents):
                pytest.skip("only root can run this node")
            os.chown(home, NOBODY, NOBODY)
            options.update(user=NOBODY, group=NOBODY, extra_groups=[])
        yield options


def test_an_ordinary_user_without_perf_events_gets_javascript_names(as_user):
    without_perf_events()
    done = run("bin/deny_perf", as_user["cwd"] / "bin/jitdump", "record", "--", need("node"), "app.js",
               400, **as_user)
    assert done.stdout == "warm\n"
    assert "perf may not record here" in done.stderr and "built-in sampler" in done.stderr
    assert "NODE_OPTIONS=--perf-prof" in done.stderr and "sixty" in done.stderr
    report = perf("report", "-i", "perf.jit.data", "--stdio", "--no-children", **as_user).stdout
    for function in "sixty", "thirty", "ten":
        assert re.search(rf"(JS|LazyCompile):\*'?{function} .*app\.js", report)


def test_a_user_who_may_not_see_the_kernel_can_still_ask_for_perf(as_user):
    if perf("record", "-N", "-e", "cpu-clock:u", "-o", "p", "true", status=None, **as_user).returncode:
        pytest.skip("an ordinary user may not record here")
    done = run("bin/jitdump", "record", "-e", "cpu-clock", "--", need("node"), "app.js", 400,
               **as_user)
    assert "built-in sampler" not in done.stderr and "sixty" in done.stderr


@needs_toyjit
@pytest.mark.slow
def test_the_example_jits_split_is_measured(recorder, tmp_path):
    done = record(tmp_path, *recorder, "--", TOYJIT, SPLIT_TOY, 9000)
    assert "JITWRITER_ENABLE=1" in done.stderr and "using the built-in" not in done.stderr
    assert shares(tmp_path / "perf.jit.data") == approx([60, 30, 10], abs=3)
    assert re.search(r"sixty.*\n.*thirty.*\n.*ten", done.stderr)


@pytest.mark.slow
def test_on_node_the_sampler_agrees_with_perf(tmp_path):
    need_recording()
    # Each call spans several of the kernel's ticks, so that the sampler's chance errors are small.
    record(tmp_path, "-o", "perf", need("node"), SPLIT_JS, 100, 40000)
    record(tmp_path, "-o", "sampler", "--sampler", "node", SPLIT_JS, 100, 40000)
    assert shares(tmp_path / "sampler") == approx(shares(tmp_path / "perf"), abs=3)


def test_dumps_end_up_beside_the_recording(recorder, tmp_path):
    record(tmp_path, *recorder, "sh", "-c", f"{need('node')} '{SPLIT_JS}' 150 && true")
    assert sorted(path.name for path in tmp_path.iterdir()) == [
        "perf.jit.data", "perf.jit.data.images", "perf.jit.data.raw"]
    [raw] = (tmp_path / "perf.jit.data.raw").iterdir()
    moved = raw.rename(tmp_path / "moved")
    assert len(list(moved.glob("jit-*.dump"))) == 1
    jitdump("inject", "-i", moved / "perf.data", "-o", tmp_path / "again.data")
    assert any("sixty" in name for name in Report(tmp_path / "again.data"))


def test_a_log_that_the_user_asked_node_for_stays(tmp_path):
    record(tmp_path, "--sampler", need("node"), "--prof", SPLIT_JS, 150)
    [log] = tmp_path.glob("isolate-*.log")
    assert "\ntick," in log.read_text(errors="replace")
    assert any("sixty" in name for name in Report(tmp_path / "perf.jit.data"))


@pytest.mark.parametrize("script, status", [("exit 0", 0), ("exit 7", 7), ("kill -KILL $$", 137)])
def test_the_status_and_streams_are_the_commands(recorder, script, status, tmp_path):
    done = record(tmp_path, "-q", *recorder, "sh", "-c", f"cat; echo trouble >&2; {script}",
                  input="hello", status=status)
    assert (done.stdout, done.stderr) == ("hello", "trouble\n")
    assert (tmp_path / "perf.jit.data").exists()


def test_a_command_that_cannot_run_leaves_nothing(recorder, tmp_path):
    assert "no-such: cannot run it" in record(tmp_path, *recorder, "no-such", status=127).stderr
    assert "Permission denied" in record(tmp_path, *recorder, SPLIT_JS, status=126).stderr
    assert not list(tmp_path.iterdir())


def test_ctrl_c_still_gives_a_profile(recorder, tmp_path):
    keyboard, terminal = pty.openpty()
    script = """(function spin(x, said) { for (;;) {
        for (let i = 0; i < 1e6; i++) x = Math.imul(x, x) + i | 0;
        if (!said && process.cpuUsage().user > 400e3) said = !console.log("warm");
    } })(1)"""
    command = [need("setsid"), "--ctty", JITDUMP, "record", *recorder, need("node"), "-e", script]
    with subprocess.Popen(command, cwd=tmp_path, stdin=terminal, stdout=subprocess.PIPE,
                          preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        assert process.stdout.readline() == b"warm\n"
        os.write(keyboard, b"\x03")
        assert process.wait(60) == 128 + signal.SIGINT
    os.close(keyboard)
    os.close(terminal)
    report = Report(tmp_path / "perf.jit.data")
    assert report.samples > 20 and any(name.startswith(("JS:", "LazyCompile:")) for name in report)


def test_a_signal_for_jitdump_goes_to_the_command_which_may_handle_it(recorder, tmp_path):
    script = "trap 'sleep 0.1; exit 9' TERM; echo ready; while :; do :; done"
    with subprocess.Popen([JITDUMP, "record", *recorder, "sh", "-c", script], cwd=tmp_path,
                          stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"ready\n"
        process.terminate()
        assert process.wait(60) == 9
    assert (tmp_path / "perf.jit.data").exists()


def test_options_reach_perf(tmp_path):
    need_recording()
    done = record(tmp_path, "-v", "-e", "page-faults:u", "--perf-option=-c", "--perf-option=1",
                  "--call-graph", "none", "true")
    assert "perf record -k mono" in done.stderr
    event = perf("evlist", "-v", "-i", tmp_path / "perf.jit.data").stdout.splitlines()[0]
    assert event.startswith("page-faults:u") and "clockid: 1" in event and "CALLCHAIN" not in event


def test_options_that_perf_refuses_stop_the_run(tmp_path):
    need_recording()
    done = record(tmp_path, "-e", "no-such-event", "touch", "ran", status=125)
    assert "no-such-event" in done.stderr and "perf refused the options" in done.stderr
    assert not list(tmp_path.iterdir())


def test_a_perf_that_waits_for_ever_as_it_starts_is_ended(tmp_path):
    mock = tmp_path / "perf"
    mock.write_text("#!/bin/sh\nsleep 1000 &\nwait\n")
    mock.chmod(0o755)
    done = record(tmp_path, "--call-graph", "fp", PROGRAMS / "host", "executed",
                  env={**os.environ, "PATH": f"{tmp_path}:{os.environ['PATH']}"})
    assert "using the built-in sampler" in done.stderr
    assert Report(tmp_path / "perf.jit.data")["in_spawned_child"].samples


def test_without_perf_the_sampler_is_used_and_its_options_are_dropped_aloud(tmp_path):
    done = record(tmp_path, "-e", "cycles", PROGRAMS / "host", "executed",
                  env={**os.environ, "PATH": str(tmp_path)})
    assert "perf is not installed; using the built-in sampler" in done.stderr
    assert "options for perf are unused" in done.stderr
    assert Report(tmp_path / "perf.jit.data")["in_spawned_child"].samples


def test_wall_clock_mode_and_frequency(tmp_path):
    record(tmp_path, "--wall-clock", "-F", 100, "sleep", "0.5")
    row = Report(tmp_path / "perf.jit.data", "comm")["sleep"]
    assert row.milliseconds >= 480 and row.milliseconds / row.samples >= 10


def test_the_time_of_a_wait_does_not_stray_from_the_clock(tmp_path):
    sleeps = "for i in $(seq 40); do sleep 1 & sleep 0.01; done; wait"
    record(tmp_path, "--wall-clock", "-F", 100, "sh", "-c", sleeps)
    text = script(tmp_path / "perf.jit.data", "--comm", "sleep", "-G", "-F", "pid,period")
    times = collections.Counter()
    for pid, period in re.findall(r"(\d+) +(\d+)", text):
        times[pid] += int(period) / 1e6
    assert sum(time >= 990 for time in times.values()) == 40


@pytest.mark.parametrize("arguments, message", [
    ([], "expected a command"),
    (["-F", "0", "touch", "ran"], "--frequency takes"),
    (["--sampler", "-e", "cycles", "touch", "ran"], "the sampler cannot"),
    (["--perf-option=--output=x", "touch", "ran"], "cannot be passed on"),
    (["--runtime", "cobol", "touch", "ran"], "node, python"),
    (["-o", "-", "touch", "ran"], "is not a file"),
    (["-o", ".", "touch", "ran"], "is not a file"),
    (["-o", "missing/out", "touch", "ran"], "missing/out: cannot create"),
])
def test_mistakes_are_caught_before_the_command_runs(arguments, message, tmp_path):
    assert message in record(tmp_path, *arguments, status=125).stderr
    assert not list(tmp_path.iterdir())


def test_a_static_program_is_explained_and_the_last_profile_kept(tmp_path):
    (tmp_path / "main.c").write_text("int main(void) { return 0; }")
    if run(need("cc"), "-static", "main.c", cwd=tmp_path, status=None).returncode:
        pytest.skip("there is no static C library")
    record(tmp_path, "--sampler", "true")
    before = sorted(tmp_path.rglob("*"))
    assert "static" in record(tmp_path, "--sampler", "./a.out", status=125).stderr
    assert sorted(tmp_path.rglob("*")) == before


def test_what_is_set_is_what_is_said_and_the_users_settings_win(tmp_path):
    mine = {"NODE_OPTIONS": "--mine", "DOTNET_PerfMapEnabled": "1", "PHP_INI_SCAN_DIR": "/mine"}
    done = record(tmp_path, "--sampler", "env", env={**os.environ, **mine})
    seen = done.stdout.splitlines()
    said = re.findall(r"^    (\w+=.*)$", done.stderr, re.M)
    assert "mine" not in done.stderr and "DOTNET_PerfMapEnabled=1" in seen
    assert {re.sub(r"\$(\w+)", lambda name: mine[name[1]], line) for line in said} <= set(seen)
    assert {"NODE_OPTIONS=--perf-prof --interpreted-frames-native-stack $NODE_OPTIONS",
            "PYTHON_PERF_JIT_SUPPORT=1", "DOTNET_PerfMapStubGranularity=2", "JITDUMP_OFFER_ERLANG=1",
            "ENABLE_GDBLISTENER=1", "JITWRITER_ENABLE=1"} <= set(said)
    assert any(line.startswith("PHP_INI_SCAN_DIR=$PHP_INI_SCAN_DIR:/") for line in said)
    assert "NODE_OPTIONS" not in record(tmp_path, "--sampler", "--runtime", "none", "env").stdout


def test_processes_that_outlive_the_command_do_not_hold_it_up(recorder, tmp_path):
    os.mkfifo(tmp_path / "gate")
    gate = os.open(tmp_path / "gate", os.O_RDWR)
    try:
        record(tmp_path, *recorder, "sh", "-c",
               f"(read line) <gate >/dev/null 2>&1 & {PROGRAMS}/host executed", timeout=60)
    finally:
        os.close(gate)
    assert Report(tmp_path / "perf.jit.data")["in_spawned_child"].samples


@needs_plain_jvm_agent
def test_java(recorder, tmp_path):
    (tmp_path / "Hot.java").write_text("""public class Hot {
        static long hot(long x) { for (int i = 0; i < 100000; i++) x = x * x + i; return x; }
        public static void main(String[] words) {
            long x = 1;
            for (int i = 0; i < 3000; i++) x = hot(x);
            System.out.println(x);
        }
    }""")
    record(tmp_path, *recorder, need("java"), "-XX:CompileCommand=dontinline,Hot::hot", "Hot.java")
    assert Report(tmp_path / "perf.jit.data")["Hot.hot(long)"].samples > 10


def test_php(recorder, tmp_path):
    (tmp_path / "hot.php").write_text(
        "<?php function hot($x) { for ($i = 0; $i < 60000000; $i++) $x = ($x * 3 + $i) & 65535; "
        "return $x; } echo hot(1);")
    jit = [f"-dopcache.{setting}" for setting in
           ("enable_cli=1", "file_update_protection=0", "jit_buffer_size=16M", "jit=function")]
    if run(need("php"), *jit, "-r", "exit(opcache_get_status()['jit']['on'] ? 0 : 1);",
           status=None).returncode:
        pytest.skip("this PHP has no JIT")
    record(tmp_path, *recorder, "php", *jit, "hot.php")
    assert not maps_left(tmp_path)
    assert Report(tmp_path / "perf.jit.data")["JIT$hot"].samples > 10


def test_erlang(recorder, tmp_path):
    flavor = "io:put_chars(atom_to_list(erlang:system_info(emu_flavor))), halt()."
    if run(need("erl"), "-noshell", "-eval", flavor).stdout != "jit":
        pytest.skip("this Erlang has no JIT")
    work = "[lists:sum(lists:seq(1, 100000)) || _ <- lists:seq(1, 300)], halt()."
    record(tmp_path, *recorder, "erl", "+S", 1, "-noshell", "-eval", work)
    assert not maps_left(tmp_path)
    assert has_jit_frame(tmp_path, r"lists:(sum|seq_loop)/")


def test_python(tmp_path):
    need_recording()
    record(tmp_path, need_python(), "-c", "def hot():\n for i in range(5000000): pass\nhot()")
    assert has_jit_frame(tmp_path, "py::hot")

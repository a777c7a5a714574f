"""A sampled program behaves as it does alone, and its samples survive what happens around it."""

import os
import platform
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from pytest import approx

from support import BUILD, ROOT, jitdump, need, run
from support.perf import stacks
from support.sampler import PRELOAD, PROGRAMS, Report

HOST = PROGRAMS / "host"
WAITS = PROGRAMS / "waits"
RECORD = ("record", "--sampler", "--runtime", "none")
NOWHERE = "0000000000000000"


def preloaded(folder, *command, mode="cpu"):
    environment = {**os.environ, "LD_PRELOAD": str(PRELOAD), "JITSAMPLER_MODE": mode}
    return run(*command, cwd=folder, env=environment, timeout=60)


@pytest.mark.parametrize("mode", ["cpu", "wall"])
@pytest.mark.parametrize("way", ["sleeps", "polls", "sockets", "signals", "past-the-library"])
def test_a_wait_ends_only_for_the_programs_own_reasons(tmp_path, way, mode):
    assert preloaded(tmp_path, WAITS, way, mode=mode).stderr == ""
    assert mode == "cpu" or Report(tmp_path / "perf.data").samples


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the scene is in x86-64's assembly")
@pytest.mark.parametrize("mode", ["cpu", "wall"])
def test_code_that_borrows_the_stack_pointer_keeps_its_data(tmp_path, mode):
    preloaded(tmp_path, HOST, "work-without-a-stack", mode=mode)
    assert Report(tmp_path / "perf.data")["borrow_the_stack_pointer"].samples


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the scene is in x86-64's assembly")
def test_it_keeps_its_data_under_the_linked_library_too(tmp_path):
    run(PROGRAMS / "scenes", "work-without-a-stack", cwd=tmp_path, timeout=60)
    assert Report(tmp_path / "perf.data")["borrow_the_stack_pointer"].samples


@pytest.mark.parametrize("reset", [
    *(f"{name}(number, SIG_DFL) == SIG_DFL"
      for name in ("signal", "ssignal", "sysv_signal", "sigset")),
    "sigignore(number) == 0",
    "syscall(SYS_rt_sigaction, number, none, old, 8) == 0 && old[0] == 0",
])
def test_a_program_that_resets_every_signal_lives_and_is_sampled(tmp_path, reset):
    run(need("cc"), "-w", "-D_GNU_SOURCE", f"-I{ROOT}", "-x", "c", "-", cwd=tmp_path, input=f"""
        #include <signal.h>
        #include <sys/syscall.h>
        #include "tests/sampler/spin.h"
        SPINNER(work)
        int main(void) {{
            long none[4] = {{0}}, old[4] = {{1}};
            for (int number = 1; number < 32; number++)
                REQUIRE(({reset}) || (number != SIGSTKFLT && number != SIGPROF));
            work(MILLISECONDS(100));
        }}""")
    preloaded(tmp_path, "./a.out")
    assert Report(tmp_path / "perf.data")["work"].milliseconds > 50


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the program is in x86-64's assembly")
def test_a_program_that_bypasses_the_c_library_is_left_alone(tmp_path):
    """It gives SIGSTKFLT its default action, and then counts down."""
    run(need("cc"), "-nostdlib", "-pie", "-x", "assembler", "-", cwd=tmp_path, input="""
        .globl _start
        _start: push $0; push $0; push $0; push $0
            mov $13, %eax; mov $16, %edi; mov %rsp, %rsi; xor %edx, %edx; mov $8, %r10d; syscall
            mov $300000000, %ecx
        1:  dec %ecx; jnz 1b
            mov $231, %eax; xor %edi, %edi; syscall
        """)
    assert preloaded(tmp_path, "./a.out").returncode == 0


def test_a_thread_that_never_wakes_is_shown_with_its_name_and_caller(tmp_path):
    preloaded(tmp_path, WAITS, "leave-a-waiter", mode="wall")
    assert Report(tmp_path / "perf.data", "comm")["idler"].milliseconds > 50
    chains = stacks(tmp_path / "perf.data")
    assert any("poll" in chain[0] and chain[1:2] == ["wait_for_ever"] for chain in chains if chain)


def test_work_after_a_jump_out_of_a_wait_is_not_charged_to_the_wait(tmp_path):
    preloaded(tmp_path, WAITS, "jump", mode="wall")
    assert Report(tmp_path / "perf.data")["work"].milliseconds > 50


@pytest.mark.parametrize("compiler, sanitizer", [
    ("gcc", "thread"), ("clang", "thread"), ("clang", "memory"), ("gcc", "address"),
])
def test_a_sanitizer_build_runs_and_is_sampled(tmp_path, compiler, sanitizer):
    built = run(need(compiler), f"-fsanitize={sanitizer}", "-D_GNU_SOURCE", f"-I{ROOT}", "-O1",
                "-fno-omit-frame-pointer", ROOT / "tests/sampler/host.c", "-o", tmp_path / "host",
                status=None)
    if built.returncode or run(tmp_path / "host", "thread-and-child", status=None).returncode:
        pytest.skip(f"{compiler} -fsanitize={sanitizer} does not work here")
    done = jitdump(*RECORD, "-q", "--", "./host", "thread-and-child", cwd=tmp_path)
    assert done.stdout == done.stderr == ""
    chains = stacks(tmp_path / "perf.jit.data")
    assert any("run_thread" in chain[1:] for chain in chains)
    assert any("thread_and_child" in chain[1:] or "main" in chain[1:] for chain in chains)
    assert len(Report(tmp_path / "perf.jit.data", "pid")) >= 2


def test_many_threads_that_work_briefly_get_their_share(tmp_path):
    preloaded(tmp_path, HOST, "brief-threads")
    # Charging each thread only what it had used at its last sample would give about 30.
    # On a busy machine either side may keep clear of the ticks, so this goes by thread.
    times = [row.milliseconds for row in Report(tmp_path / "perf.data", "pid").values()]
    assert 100 * max(times) / sum(times) == approx(50, abs=8)
    assert Report(tmp_path / "perf.data")["in_thread"].samples


@pytest.mark.parametrize("way", ["one-thread", "brief-threads", "to-the-end", "in-turns"])
def test_work_that_keeps_clear_of_the_ticks_is_neither_lost_nor_given_to_another(tmp_path, way):
    dodged, steady = map(float, preloaded(tmp_path, PROGRAMS / "dodge", way).stdout.split())
    report = Report(tmp_path / "perf.data")
    assert report["steady"].milliseconds == approx(steady, rel=0.2)
    found = report["between_ticks"].milliseconds + report[NOWHERE].milliseconds
    assert found == approx(dodged, rel=0.2)
    assert not report.lost


@pytest.mark.parametrize("end", ["true", "kill -KILL $PPID"])
def test_sampling_ends_with_record(tmp_path, end):
    os.mkfifo(tmp_path / "started")
    script = f"{HOST} outlive >started 2>&4 & read line <started; {end}"
    command = [BUILD / "bin/jitdump", *RECORD, "-q", "--", "sh", "-c", f"exec 4>&1; {script}"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60,
                          check=False)
    guests, verdict = done.stdout.splitlines()
    if guests and Path(guests).exists():
        shutil.rmtree(Path(guests).parent)
    assert verdict == "left alone"


def test_samples_wait_until_there_is_room_and_record_says_so(tmp_path):
    done = jitdump(*RECORD, "--", HOST, "lack-room", cwd=tmp_path)
    assert "ran out of space" in done.stderr
    report = Report(tmp_path / "perf.jit.data")
    for name in ("in_thread", "in_main"):
        assert report[name].milliseconds == approx(100, rel=0.3)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can change user")
def test_a_command_that_changes_user_is_sampled(tmp_path):
    with tempfile.TemporaryDirectory(dir="/tmp") as public:
        os.chmod(public, 0o755)
        host = shutil.copy(HOST, public)
        drop = f"{need('setpriv')} --clear-groups --regid 65534"
        script = "; ".join(f"{drop} --reuid {user} {host} executed" for user in (65534, 65533))
        done = jitdump(*RECORD, "-q", "--", "sh", "-c", f"{script}; {host} executed", cwd=tmp_path)
        assert done.stderr == ""
        report = Report(tmp_path / "perf.jit.data")
    assert report["in_spawned_child"].milliseconds == approx(300, rel=0.2)

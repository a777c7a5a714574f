"""Sandboxes, debuggers and tight limits: the sampler makes way, and stays where it can."""

import shutil
import sys

import pytest
from pytest import approx

from support import ROOT, jitdump, need, run
from support.running import home_of_nobody
from support.sampler import Report

SOURCE = ROOT / "tests/sampler/confined.c"


@pytest.fixture(scope="module")
def confined(tmp_path_factory):
    program = tmp_path_factory.mktemp("confined") / "confined"
    run(need("cc"), "-O1", "-D_GNU_SOURCE", f"-I{ROOT}", "-Wl,-z,now", SOURCE, "-pthread", "-o",
        program)
    return program


def record(folder, *command, mode="--sampler", status=0):
    """The shell sees to it that there is a recording."""
    return jitdump("record", "-q", mode, "sh", "-c", '"$@"; exit', "sh", *command, cwd=folder,
                   timeout=60, status=status)


def complaints(done):
    """All but the one that is due when the sampler leaves under --wall-clock."""
    return [line for line in done.stderr.splitlines()
            if not ("--wall-clock" in done.args and "lacks the waits" in line)]


@pytest.mark.parametrize("mode", ["--sampler", "--wall-clock"])
@pytest.mark.parametrize("words", [["only-exit"], ["strict"], ["no-timers", "true"],
                                   ["filter-and-limit"], ["filtered-thread"],
                                   ["filtered-thread", "after-leaving"]])
def test_a_filter_does_not_kill_the_program(confined, words, mode, tmp_path):
    if run(confined, *words, status=None).returncode:
        pytest.skip("seccomp filters are not available")
    assert complaints(record(tmp_path, confined, *words, mode=mode)) == []


@pytest.mark.parametrize("start", [["env", "-i"], ["prlimit", "--nproc=500"], ["env"]])
def test_waits_outside_the_sampler_are_said_to_be_missing(start, tmp_path):
    said = record(tmp_path, *start, "sleep", "0.5", mode="--wall-clock").stderr
    assert ("lacks the waits of sleep (pid" in said) == (start != ["env"])


def test_so_are_those_of_a_program_that_may_not_be_read():
    with home_of_nobody() as (home, options):
        run(need("cc"), "-static", "-include", "unistd.h", "-x", "c", "-", "-o", home / "closed",
            input="int main(void) { return usleep(500000); }")
        (home / "closed").chmod(0o111)
        done = run("bin/jitdump", "record", "--wall-clock", "sh", "-c", "./closed; exit", cwd=home,
                   **options)
        assert "lacks the waits of closed (pid" in done.stderr


def test_a_moment_outside_the_sampler_is_not_worth_a_warning(tmp_path):
    script = "for i in $(seq 200); do env -i true; done"
    assert record(tmp_path, "sh", "-c", script, mode="--wall-clock").stderr == ""


@pytest.mark.parametrize("scene", ["no-exec", "probe", "bare-exit", "bare-unshare", "count",
                                   "small-stack", "lock-in-vain", "deep-handler", "deep-threads"])
def test_the_program_is_as_alone_and_is_sampled(confined, scene, tmp_path):
    if scene in ("no-exec", "probe") and run(confined, scene, status=None).returncode:
        pytest.skip("seccomp filters are not available")
    record(tmp_path, confined, scene)
    assert Report(tmp_path / "perf.jit.data")["work"].milliseconds == approx(100, rel=0.5)


@pytest.mark.parametrize("scene", ["limit-in-handler", "fork-while-limiting", "deep-after-leaving"])
def test_handlers_go_on_working_as_the_sampler_leaves(confined, scene, tmp_path):
    assert record(tmp_path, confined, scene).stderr == ""


def test_where_stacks_cannot_grow_the_main_threads_is_large_until_a_limit(tmp_path):
    run(need("cc"), "-DCROWDED", "-D_GNU_SOURCE", f"-I{ROOT}", SOURCE, "-pthread", cwd=tmp_path)
    script = "./a.out deep-main-handler && ./a.out limit usual"
    assert record(tmp_path, "sh", "-c", script).stderr == ""


def test_a_runaway_handler_is_stopped_without_a_limit_on_stacks(confined, tmp_path):
    command = [need("prlimit"), "--stack=unlimited", "--core=0", confined, "runaway"]
    record(tmp_path, *command, status=139)


@pytest.mark.slow
@pytest.mark.parametrize("sanitizer", ["address", "thread"])
def test_a_deep_handler_has_room_beside_a_sanitizer(sanitizer, tmp_path):
    run(need("gcc"), f"-fsanitize={sanitizer}", "-D_GNU_SOURCE", f"-I{ROOT}", SOURCE, "-pthread",
        cwd=tmp_path)
    without_its_stack = f"{sanitizer[0].upper()}SAN_OPTIONS=use_sigaltstack=0"
    command = ["env", without_its_stack, need("setarch"), "-R", "./a.out"]
    assert record(tmp_path, *command, "deep-handler").stderr == ""


def test_go_keeps_the_signal_stack_that_it_has_adopted(tmp_path):
    (tmp_path / "main.go").write_text("""package main
// #include <sys/resource.h>
// static int limit(void) { return setrlimit(RLIMIT_NPROC, &(struct rlimit){500, 500}); }
import "C"
import ("runtime"; "syscall")
func init() { runtime.LockOSThread() }
func main() { C.limit(); syscall.Tgkill(syscall.Getpid(), syscall.Gettid(), syscall.SIGURG) }
""")
    run(need("go"), "build", "main.go", cwd=tmp_path, timeout=120)
    assert record(tmp_path, "./main").stderr == ""


@pytest.mark.parametrize("variable", ["char large[20 << 20]", "_Alignas(1 << 20) char far[1]"])
def test_unusual_thread_local_variables_leave_our_threads_room(variable, tmp_path):
    run(need("cc"), "-D_GNU_SOURCE", f"-I{ROOT}", "-x", "c", "-", cwd=tmp_path, input=f"""
        #include "tests/sampler/spin.h"
        SPINNER(work)
        _Thread_local {variable};
        int main(void) {{ work(MILLISECONDS(100)); }}""")
    record(tmp_path, "./a.out")
    assert Report(tmp_path / "perf.jit.data")["work"].milliseconds > 50


def test_a_leak_checker_sees_the_argument_of_a_thread_that_has_yet_to_start(tmp_path):
    run(need("gcc"), "-fsanitize=address", "-pthread", "-x", "c", "-", cwd=tmp_path, input="""
        #include <pthread.h>
        #include <stdlib.h>
        #include <unistd.h>
        static void *keep(void *block) { for (void *volatile kept = block;;) pause(); }
        int main(void) {
            for (int i = 0; i < 8; i++) pthread_create(&(pthread_t){0}, NULL, keep, malloc(100));
        }""")
    script = f"for i in $(seq 10); do ASAN_OPTIONS= {need('setarch')} -R ./a.out || exit; done"
    assert record(tmp_path, "sh", "-c", script).stderr == ""


def test_a_debugger_runs_its_program_to_the_end(confined, tmp_path):
    done = record(tmp_path, need("gdb"), "-nx", "-batch", "-ex", "run", "--args", confined, "-")
    assert "exited normally" in done.stdout


def test_valgrind_finds_no_leak(tmp_path):
    command = [need("valgrind"), "-q", "--leak-check=full", "--error-exitcode=9", "true"]
    assert record(tmp_path, *command).stderr == ""


@pytest.mark.parametrize("limit", ["--as=100000000", "--nproc=500"])
def test_a_tight_limit_is_left_to_the_program(limit, tmp_path):
    done = record(tmp_path, need("prlimit"), limit, "grep", "Threads", "/proc/self/status")
    assert done.stdout.split() == ["Threads:", "1"]


@pytest.mark.parametrize("mode", ["--sampler", "--wall-clock"])
@pytest.mark.parametrize("way", ["usual", "bare", "data"])
def test_a_program_has_nearly_all_of_a_limit_that_it_sets_itself(confined, way, mode, tmp_path):
    assert complaints(record(tmp_path, confined, "limit", way, mode=mode)) == []


@pytest.mark.parametrize("way", [(), ("bare",)])
def test_a_small_program_can_lock_all_its_memory(confined, way):
    with home_of_nobody() as (home, options):
        program = shutil.copy(confined, home)
        command = [need("prlimit"), f"--memlock={6 << 20}", program, "lock", *way]
        if run(*command, status=None, **options).returncode:
            pytest.skip("6 MiB may not be locked here")
        run("bin/jitdump", "record", "--sampler", "--", *command, cwd=home, **options)


def test_the_sampler_stays_with_a_program_that_may_lock_any_amount(confined, tmp_path):
    command = [need("prlimit"), "--memlock=0", confined, "lock"]
    if run(*command, status=None).returncode:
        pytest.skip("only root can lock memory past the limit")
    record(tmp_path, *command)
    assert Report(tmp_path / "perf.jit.data")["work"].milliseconds > 70


@pytest.mark.parametrize("start", [
    "os.execvp('sh', words)", "subprocess.run(words)", "os.system(words[2])",
    "os.waitpid(os.posix_spawnp('sh', words, os.environ), 0)"])
def test_a_new_program_inherits_that_the_signal_is_ignored(start, tmp_path):
    done = record(tmp_path, sys.executable, "-c", f"""import os, signal, subprocess
signal.signal(16, signal.SIG_IGN)
words = ["sh", "-c", "exec env -i grep SigIgn /proc/self/status"]
{start}""")
    assert int(done.stdout.split()[1], 16) & 1 << 15


@pytest.mark.slow
def test_chromium_enters_its_sandbox():
    with home_of_nobody() as (home, options):
        (home / "page.html").write_text("<script>document.write(6 * 7)</script>")
        command = [need("chromium"), "--headless", "--disable-gpu", "--disable-quic",
                   "--no-first-run", "--disable-background-networking", "--disable-sync",
                   "--disable-component-update", f"--user-data-dir={home}/profile", "--dump-dom",
                   f"file://{home}/page.html"]
        if "42" not in run(*command, cwd=home, status=None, timeout=120, **options).stdout:
            pytest.skip("namespaces may not be made here")
        done = run("bin/jitdump", "record", "--sampler", "--", *command, cwd=home, timeout=120,
                   **options)
        assert "42" in done.stdout

"""Where record chose the sampler, what that cannot reach is in the profile too, and only once."""

import json
import os
import resource
import shutil
from pathlib import Path

import pytest
from pytest import approx

from support import ROOT, frameless, need, run
from support.perf import need_recording, perf_builds, stacks
from support.running import home_of_nobody
from support.sampler import Report

SHARE = approx(200, rel=0.25)  # milliseconds, as in unreached.c
WRAPPERS = [(), ("unshare", "--user", "--map-root-user", "--pid", "--fork")]


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unreached")
    for name, source, *flags in (("dynamic", "unreached"), ("static", "unreached", "-static"),
                                 ("slow.so", "unreached", "-DLIBRARY", "-shared", "-fPIC"),
                                 ("callers", "callers"), ("static_callers", "callers", "-static")):
        run(need("cc"), "-O1", "-D_GNU_SOURCE", "-fno-omit-frame-pointer", f"-I{ROOT}", *flags,
            ROOT / f"tests/sampler/{source}.c", "-pthread", "-ldl", "-o", folder / name)
    # The C library passes a constructor the arguments of main().
    run("cc", "-D_GNU_SOURCE", f"-I{ROOT}", "-shared", "-fPIC", "-Dmain=play", "-Wl,-init,play",
        ROOT / "tests/record/buffered_jit.c", "-o", folder / "jit.so")
    (folder / "script").write_text("#! ./static beyond\n")
    (folder / "script").chmod(0o755)
    frameless.build(folder / "frameless", "-static")
    shutil.copy(ROOT / "tests/sampler/split.js", folder)
    return folder


class User:
    """One who may sample programs but not the kernel, in a folder that has the programs."""

    def __init__(self, home, options):
        self.home = home
        self.options = options
        self.profile = home / "perf.jit.data"

    def run(self, *command, **options):
        return run(*command, cwd=self.home, **self.options, **options)

    def record(self, script, *flags, before=(), wrapper=(), **options):
        if wrapper and self.run(*wrapper, "true", status=None).returncode:
            pytest.skip("namespaces may not be made here")
        return self.run(*before, self.home / "bin/jitdump", "record", *flags, "--", *wrapper,
                        "/bin/sh", "-c", script, **options)

    def report(self, *flags):
        return self.run("bin/jitdump", "report", *flags).stdout

    def totals(self):
        """In milliseconds, by function."""
        rows = json.loads(self.report("--json"))["functions"]
        return {row["name"]: row["total"]["period"] / 1e6 for row in rows}

    def counts(self, *names):
        """Of the folded stacks that end in each."""
        rows = [line.rsplit(" ", 1) for line in self.report("--folded").splitlines()]
        return [sum(int(count) for stack, count in rows if stack.endswith(f";{name}"))
                for name in names]

    def copy_of_profile(self, folder):
        """Stock perf reads only its user's own files."""
        return shutil.copy(self.profile, folder)


def locking(kib_for_each_cpu):
    """The words that give a command such a limit on locked memory."""
    limit = (kib_for_each_cpu << 10) * os.sysconf("SC_NPROCESSORS_CONF")
    if 0 <= resource.getrlimit(resource.RLIMIT_MEMLOCK)[1] < limit:
        pytest.skip("this needs a higher limit on locked memory")
    return need("prlimit"), f"--memlock={limit}"


@pytest.fixture
def user(programs):
    need_recording()
    if Path("/proc/sys/kernel/perf_event_paranoid").read_text() != "2\n":
        pytest.skip("this needs a kernel that lets others sample only their programs")
    with home_of_nobody() as (home, options):
        shutil.copytree(programs, home, dirs_exist_ok=True)
        yield User(home, options)


def test_a_user_who_may_not_sample_the_kernel_still_sees_system_calls(user):
    user.run("bin/jitdump", "record", "--", "./callers", "system_calls")
    assert user.totals()["in_system_calls"] == approx(300, rel=0.15)


@pytest.mark.parametrize("before, cause", [((), "kernel"), (("env",), "system calls")])
def test_a_static_programs_system_calls_are_a_row(user, before, cause):
    user.run("bin/jitdump", "record", "--", *before, "./static_callers", "system_calls")
    found = json.loads(user.report("--json"))
    assert cause in found["not_sampled_cause"]
    assert found["not_sampled"]["period"] / found["total"]["period"] == approx(0.75, abs=0.15)
    assert "work" in user.totals()


@pytest.mark.alone
@pytest.mark.parametrize("wrapper", WRAPPERS)
@pytest.mark.parametrize("script", [
    "./static beyond; ./dynamic within",
    "./static grandchild; ./dynamic within",
    "./dynamic beyond & ./static within; wait",
    "env -i ./dynamic beyond; ./dynamic within",
    "./dynamic timer",
    "for run in 1 2 3 4 5; do ./dynamic killed; done; ./dynamic beyond",
    "./dynamic clone",
    "LD_PRELOAD=$LD_PRELOAD:./slow.so exec ./dynamic within",
    "bin/jitdump record -o inner.data -- ./dynamic timer",
])
@pytest.mark.slow
@pytest.mark.sanitized
def test_work_within_and_beyond_the_sampler_counts_alike(user, wrapper, script):
    user.record(script, wrapper=wrapper)
    by_perf = Report(user.profile)
    assert by_perf["within"].milliseconds == SHARE and by_perf["beyond"].milliseconds == SHARE
    within, beyond = user.counts("within", "beyond")
    assert within == approx(beyond, rel=0.3)


@pytest.mark.parametrize("program", perf_builds())
@pytest.mark.parametrize("flags", [(), ("--call-graph", "fp"),
                                   ("--call-graph", "dwarf", "-F", 200)])
def test_stock_perf_finds_the_callers(user, tmp_path, flags, program):
    """At the lower rate the copies always find room, so none is replaced by a short one."""
    user.record("env -i ./callers deep", *flags)
    chains = [chain for chain in stacks(user.copy_of_profile(tmp_path), program=program)
              if chain[:1] == ["work"]]
    assert len(chains) >= 5
    assert all(chain[1:104] == ["descend"] * 101 + ["deep", "main"] for chain in chains)


def test_a_script_whose_interpreter_is_static_has_a_profile(user):
    user.run("bin/jitdump", "record", "--", "./script")
    assert user.totals()["beyond"] == SHARE


def test_without_stacks_there_are_still_samples(user):
    user.record("./static beyond", "--call-graph", "none")
    assert user.totals()["beyond"] == SHARE


def test_the_copies_leave_no_memory_behind(user):
    user.record("env -i SECRET=$(printf hunter%s 2) ./dynamic beyond")
    for recording in (user.profile, *user.home.glob("perf.jit.data.raw/*/perf.data")):
        assert b"hunter2" not in recording.read_bytes()
    assert user.totals()["beyond"] == SHARE


@pytest.mark.parametrize("start", ["env -i {} --perf-prof", "LD_PRELOAD=$LD_PRELOAD:./slow.so {}"])
def test_generated_code_has_its_names(user, tmp_path, start):
    node = need("node")
    if user.run(node, "--version", status=None).returncode:
        pytest.skip("only root can run this node")
    done = user.record(start.format(node) + " split.js 1000")
    assert "warning" not in done.stderr and not list(user.home.glob("jit-*.dump"))
    leaves = [chain[0] for chain in stacks(user.copy_of_profile(tmp_path)) if chain]
    sixty, thirty = (sum(name in leaf for leaf in leaves) for name in ("sixty", "thirty"))
    assert sixty > thirty > 10


@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_code_that_a_constructor_generates_has_its_names(user, wrapper):
    done = user.record("LD_PRELOAD=$LD_PRELOAD:./jit.so exec /bin/true open @first @second",
                       wrapper=wrapper)
    assert "warning" not in done.stderr and "error" not in done.stderr
    by_perf = Report(user.profile)
    assert by_perf["first"].milliseconds == SHARE and by_perf["second"].milliseconds == SHARE


def test_the_sampler_alone_accepts_a_dump_that_a_constructor_wrote(user):
    done = user.record("LD_PRELOAD=$LD_PRELOAD:./jit.so exec /bin/true open @first", "--sampler")
    assert "1 of 1 found" in done.stderr and "error" not in done.stderr


@pytest.mark.parametrize("room", [256, 1024])
def test_while_record_gets_no_cpu_samples_still_have_their_callers(user, tmp_path, room):
    user.record("kill -STOP $PPID; ./static beyond; kill -CONT $PPID; exec ./static within",
                before=locking(room))
    by_perf = Report(user.profile)
    assert by_perf.lost == 0
    assert by_perf["beyond"].milliseconds == SHARE and by_perf["within"].milliseconds == SHARE
    chains = [chain for chain in stacks(user.copy_of_profile(tmp_path)) if chain[:1] == ["beyond"]]
    assert {chain[1] for chain in chains} == {"main"}


@pytest.mark.parametrize("scene, room, is_whole", [("leaf", 256, True), ("leaf", 128, False),
                                                   ("relay", 1024, False)])
def test_while_record_gets_no_cpu_no_caller_is_skipped(user, tmp_path, scene, room, is_whole):
    user.record(f"kill -STOP $PPID; ./frameless {scene} 120; kill -CONT $PPID",
                before=locking(room))
    whole, marked = frameless.count_whole_and_marked(stacks(user.copy_of_profile(tmp_path)), scene)
    assert whole + marked > 10 and (marked == 0) == is_whole


@pytest.mark.slow
@pytest.mark.alone
@pytest.mark.parametrize("room", [128, 256, 1024])
def test_many_short_waits_of_record_neither_lose_nor_double_samples(user, room):
    user.record("for run in 1 2 3 4 5; do ./static beyond; done & while kill -0 $!; do "
                "kill -STOP $PPID; sleep 0.04; kill -CONT $PPID; sleep 0.005; done",
                before=locking(room))
    assert user.totals()["beyond"] == approx(1000, rel=0.08)


def test_a_short_copy_and_its_spare_count_once(user):
    """Without random addresses, the kernel's copy ends early, at the top of the stack."""
    start = (need("setarch"), "-R")
    if user.run(*start, "true", status=None).returncode:
        pytest.skip("addresses must be random here")
    user.record("setarch -R ./static beyond", before=locking(128))
    assert user.totals()["beyond"] == SHARE


@pytest.mark.slow
@pytest.mark.alone
def test_hundreds_of_busy_threads_do_not_crowd_record_out(user):
    user.record("./static crowd", before=locking(1024))
    assert user.totals()["beyond"] == approx(600 * 5, rel=0.22)  # each ends between two samples


def record_with_a_stop_of_600_ms(user, room):
    user.record("kill -STOP $PPID; for run in 1 2 3; do ./static beyond; done; kill -CONT $PPID; "
                "exec ./static within",
                before=(*locking(room), need("taskset"), "-c", min(os.sched_getaffinity(0))))


def test_the_share_of_one_cpu_in_32_outlasts_a_stop(user):
    record_with_a_stop_of_600_ms(user, 256)
    assert Report(user.profile).lost == 0
    assert user.totals()["beyond"] == approx(600, rel=0.1)


def test_samples_that_found_no_room_are_told_of(user):
    record_with_a_stop_of_600_ms(user, 128)
    assert "buffers were full" in json.loads(user.report("--json"))["not_sampled_cause"]
    assert Report(user.profile).lost > 10


@pytest.mark.alone
@pytest.mark.parametrize("room, inner_room", [(132, 0), (400, 0), (72, 72)])
@pytest.mark.parametrize("start, takes_sampler", [(("env", "./static", "exec"), True),
                                                  (("./static", "exec"), False)])
def test_the_command_keeps_its_locked_memory(user, room, inner_room, start, takes_sampler):
    done = user.run(*locking(room), "bin/jitdump", "record", "--", *start, *locking(inner_room),
                    "perf", "record", "-N", "-e", "cpu-clock:u", "-o", "inner.data", "./static",
                    "beyond")
    assert ("built-in sampler" in done.stderr) == takes_sampler
    assert user.totals()["beyond"] == SHARE
    assert Report(user.home / "inner.data")["beyond"].milliseconds == SHARE


@pytest.mark.alone
@pytest.mark.parametrize("room", [0, 72])
def test_a_low_limit_leaves_the_allowance_to_a_command_that_the_sampler_covers(user, room):
    user.record("for i in $(seq 100); do env env true; done; "
                "ulimit -l 0; perf record -N -e cpu-clock:u -o inner.data ./dynamic beyond",
                before=locking(room))
    assert user.totals()["beyond"] == SHARE
    assert Report(user.home / "inner.data")["beyond"].milliseconds == SHARE
    assert not list(user.home.glob("perf.jit.data.raw/*/note-*"))


@pytest.mark.alone
@pytest.mark.parametrize("script", [
    "./dynamic beyond & sleep 0.1; ./static within; wait",
    "./static within & env -i ./dynamic beyond; wait",
    "./dynamic within; ./script",
    "./dynamic within; prlimit --as=1000000000 ./dynamic beyond",
    "./dynamic within; ./dynamic raw ./static beyond",
    "./dynamic within; ./dynamic system './dynamic beyond'",
    "./dynamic within & sleep 0.05; ./static grandchild; wait",
    "./dynamic within; (sh -c 'sleep 0.1; exec ./dynamic raw ./static beyond' &) | cat",
])
def test_under_a_low_limit_the_kernel_joins_in_when_it_is_needed(user, script):
    user.record(script, before=locking(32))
    by_perf = Report(user.profile)
    assert by_perf["within"].milliseconds == SHARE and by_perf["beyond"].milliseconds == SHARE


GO_PROGRAM = """package main
import ("os"; "os/exec"; _ "os/user"; "syscall")
//go:noinline
func work() {
    var used syscall.Rusage
    for used.Utime.Nano() < 2e8 {
        for i := 0; i < 1e6; i++ {}
        syscall.Getrusage(0, &used)
    }
}
func main() { exec.Command(os.Args[1], os.Args[2:]...).Run(); work() }
"""


@pytest.mark.slow
@pytest.mark.alone
@pytest.mark.parametrize("cgo", ["0", "1"])
def test_a_go_program_that_has_a_loader_lives_and_is_sampled(user, tmp_path_factory, cgo):
    (user.home / "main.go").write_text(GO_PROGRAM)
    cache = tmp_path_factory.getbasetemp() / "go"
    run(need("go"), "build", "-buildmode=pie", "-o", "go", "main.go", cwd=user.home, timeout=300,
        env={**os.environ, "CGO_ENABLED": cgo, "CC": "cc", "GOCACHE": str(cache)})
    for limit in (), locking(32):
        user.record("./go ./static beyond; exit", before=limit)
        totals = user.totals()
        assert totals["main.work"] == SHARE and totals["beyond"] == SHARE


@pytest.mark.slow
@pytest.mark.alone
def test_runs_that_start_together_leave_the_allowance_free(user):
    run_one = "bin/jitdump record -o $run.data -- ./static exec sh -c \"touch $run; sleep 2\""
    user.run(*locking(256), "sh", "-c",
             f"for run in 1 2 3 4 5 6; do {run_one} & sleep 0.02; done; "
             "for run in 1 2 3 4 5 6; do until [ -e $run ]; do sleep 0.01; done; done; "
             "ulimit -l 0; perf record -N -e cpu-clock:u -o perf.data ./static beyond; wait",
             timeout=60)
    assert Report(user.home / "perf.data")["beyond"].milliseconds == SHARE


@pytest.mark.alone
def test_a_command_that_took_the_allowance_first_keeps_it(user):
    user.record("perf record -N -e cpu-clock:u -o inner.data ./static beyond", before=locking(72))
    assert Report(user.home / "inner.data")["beyond"].milliseconds == SHARE
    assert "ulimit -l" in json.loads(user.report("--json"))["not_sampled_cause"]


@pytest.mark.alone
def test_a_lack_of_locked_memory_is_named_as_the_cause(user):
    """The outer perf takes all of the user's allowance."""
    outer = ("perf", "record", "-N", "-e", "cpu-clock:u", "-o", "outer.data", "--")
    user.record("./static beyond; ./dynamic within", before=(*locking(0), *outer))
    assert "ulimit -l" in json.loads(user.report("--json"))["not_sampled_cause"]


@pytest.mark.slow
@pytest.mark.sanitized
def test_only_the_chosen_part_of_the_run_is_sampled(user):
    user.record("./static beyond; sleep 1.5; ./static_callers deep; sleep 1.5; ./static beyond",
                "--delay", "1", "-d", "1.7")
    totals = user.totals()
    assert "beyond" not in totals and totals["work"] == approx(100, rel=0.3)


def test_ctrl_c_keeps_what_was_sampled(user):
    user.record("./static beyond; kill -INT 0", status=130, start_new_session=True)
    assert user.totals()["beyond"] == SHARE


@pytest.mark.alone
def test_it_needs_neither_perf_nor_a_limit_on_locked_memory(user):
    user.record("./static beyond; ./dynamic within",
                before=(*locking(0), "env", f"PATH={os.devnull}"))
    within, beyond = user.counts("within", "beyond")
    assert user.totals()["beyond"] == SHARE and within == approx(beyond, rel=0.3)


@pytest.mark.alone
@pytest.mark.parametrize("unheard", ["./dynamic", "env -i ./dynamic"])
def test_after_a_loss_of_the_kernels_news_everything_counts_once(user, unheard):
    (user.home / "next").write_text(f'#!/bin/sh\nexec {unheard} "$@"\n')
    (user.home / "next").chmod(0o755)
    user.record("./static storm $PPID ./next; ./static beyond")
    by_perf = Report(user.profile, "dso,sym")
    assert by_perf["dynamic", "within"].milliseconds == approx(200, rel=0.35)
    assert by_perf["static", "beyond"].milliseconds == approx(400, rel=0.25)

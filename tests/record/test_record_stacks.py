"""With no flags, record gets whole stacks, and keeps none of the process's memory."""

import os
import shutil
from pathlib import Path

import pytest

from support import ROOT, frameless, jitdump, need, run
from support.perf import need_recording, perf, perf_builds, stacks
from support.reports import CUT, folded
from support.runtimes import need_python

reads_prologues = pytest.mark.skipif(os.uname().machine != "x86_64",
                                     reason="only x86-64 prologues are read")
SECRET = "made-up-secret-0451"
DEEP_PYTHON = """
def work():
    for number in range(10_000_000): pass
def descend(levels): descend(levels - 1) if levels else work()
def entry(): descend(100)
entry()
"""


def record(folder, *command, flags=()):
    need_recording()
    done = jitdump("record", "-v", *flags, "--", *command, cwd=folder,
                   env={**os.environ, "A_TOKEN": SECRET})
    assert "lost while recording" not in done.stderr
    return done.stderr


def whole_share(folder, leaf, root):
    found = {stack: count for stack, count in folded(folder / "perf.jit.data").items()
             if any(leaf in name for name in stack)}
    whole = [count for stack, count in found.items()
             if stack[0] != CUT and any(root in name for name in stack)]
    return sum(whole) / sum(found.values())


def assert_one_event_and_no_memory(folder):
    for recording in folder / "perf.jit.data", *folder.glob("*.raw/*/perf.data"):
        (event,) = perf("evlist", "-v", "-i", recording).stdout.splitlines()[:1]
        assert "STACK_USER" not in event and "REGS_USER" not in event
        assert "copies" not in perf("evlist", "-i", recording).stdout
        assert SECRET.encode() not in recording.read_bytes()


def script(path, text):
    path.write_text(text)
    path.chmod(0o755)
    return path


@pytest.mark.parametrize("way", ["name", "script", "env", "link", "copy", "shell"])
def test_python_is_recognised(tmp_path, way):
    python = Path(shutil.which(need_python())).resolve()
    (tmp_path / "link").symlink_to(python)
    command = {
        "name": lambda: [python, "-V"],
        "script": lambda: [script(tmp_path / "tool", f"#!{python} -u\r\n")],
        "env": lambda: [script(tmp_path / "tool", f"#!/usr/bin/env -S {python} -u\n")],
        "link": lambda: ["nice", "./link", "-V"],
        "copy": lambda: [shutil.copy(python, tmp_path / "renamed"), "-V"],
        "shell": lambda: ["sh", "-c", f"cd . && {python} -V"],
    }[way]()
    need_recording()
    done = jitdump("record", "-v", "-e", "cpu-clock", "--", *command, cwd=tmp_path, status=None)
    assert "--call-graph dwarf,65528" in done.stderr


@pytest.mark.parametrize("flags", [[], ["--sampler"]], ids=["default", "sampler"])
@pytest.mark.parametrize("is_hidden", [False, True], ids=["named", "started by make"])
def test_python_is_whole_at_depth_100(tmp_path, flags, is_hidden):
    (tmp_path / "deep.py").write_text(DEEP_PYTHON)
    (tmp_path / "Makefile").write_text(f"all:\n\t{need_python()} deep.py\n")
    record(tmp_path, *([need("make")] if is_hidden else [need_python(), "deep.py"]), flags=flags)
    assert whole_share(tmp_path, "py::work", "py::entry") > 0.9
    assert_one_event_and_no_memory(tmp_path)
    in_perf = stacks(tmp_path / "perf.jit.data", "--max-stack", 2000)
    assert any(sum("py::descend" in name for name in stack) == 101 for stack in in_perf)


def test_the_switch_is_repeated_for_threads_that_began_just_then(tmp_path):
    need_recording()
    (tmp_path / "deep.py").write_text(DEEP_PYTHON)
    (tmp_path / "Makefile").write_text(f"all:\n\t{need_python()} deep.py\n")
    done = jitdump("record", "-v", need("make"), cwd=tmp_path)
    if "using the built-in sampler" in done.stderr:
        pytest.skip("perf may not see the kernel here")
    switches = [line for line in done.stderr.splitlines() if line.startswith("perf: Event c")]
    assert switches[1:] == ["perf: Event copies enabled", "perf: Event chains disabled"] * 2


def test_a_program_that_outgrows_the_kernels_chains(tmp_path):
    (tmp_path / "deep.js").write_text("""
        function work(s = 0) { for (let i = 0; i < 2e5; i++) s = (s * 31 + i) % 9973; return s; }
        function descend(levels) { return levels ? descend(levels - 1) + 1 : work(); }
        function entry() { for (let i = 0; i < 1000; i++) descend(300); }
        entry();""")
    record(tmp_path, need("node"), "deep.js")
    assert whole_share(tmp_path, "descend", "entry") > 0.7
    assert_one_event_and_no_memory(tmp_path)


def test_a_shallow_program_is_not_copied(tmp_path):
    program = tmp_path / "shallow"
    run(need("cc"), "-x", "c", "-", "-o", program,
        input="int main(void) { for (volatile int i = 0; i < 100000000; i++); }")
    said = record(tmp_path, program)
    assert "unwound" not in said or "built-in sampler" in said
    assert whole_share(tmp_path, "main", "main") == 1
    assert_one_event_and_no_memory(tmp_path)


def test_one_caller_of_the_c_library_is_enough_to_copy_stacks(tmp_path):
    """It never has a tenth of the samples."""
    run(need("cc"), "-x", "c", "-", cwd=tmp_path, input="""
        #include <string.h>
        #include <time.h>
        static char bytes[1 << 20];
        static void spin(void) { for (volatile int i = 0; i < 100000; i++); }
        static void fill(void) { memset(bytes, 1, sizeof bytes); }
        static void repeat(void (*work)(void), int ms) {
            for (clock_t end = clock() + ms * (CLOCKS_PER_SEC / 1000); clock() < end;) work();
        }
        int main(void) { repeat(spin, 1500); repeat(fill, 140); repeat(spin, 600); }""")
    said = record(tmp_path, "./a.out")
    assert "unwound" in said or "built-in sampler" in said


@pytest.mark.parametrize("program", perf_builds())
@pytest.mark.parametrize("scene, milliseconds", [("leaf", 20), ("relay", 20)])
def test_a_caller_that_frame_pointers_skip_is_unknown(tmp_path, scene, milliseconds, program):
    record(tmp_path, frameless.build(tmp_path / "a.out"), scene, milliseconds)
    chains = stacks(tmp_path / "perf.jit.data", program=program)
    assert sum(frameless.count_whole_and_marked(chains, scene)) >= 3
    in_report = [list(reversed(stack)) for stack in folded(tmp_path / "perf.jit.data")]
    assert sum(frameless.count_whole_and_marked(in_report, scene))


@reads_prologues
@pytest.mark.parametrize("debug", ["-g", "-g0"])
@pytest.mark.parametrize("recorder", [(), ("--sampler",)])
def test_without_eh_frame_no_caller_is_skipped_either(tmp_path, debug, recorder):
    program = frameless.build(tmp_path / "a.out", debug, "-fno-asynchronous-unwind-tables")
    record(tmp_path, program, "leaf", 400, flags=recorder)
    assert sum(frameless.count_whole_and_marked(stacks(tmp_path / "perf.jit.data"), "leaf")) >= 3


def test_go_has_unknown_callers_only_where_it_has_no_frame(tmp_path):
    (tmp_path / "main.go").write_text("""package main
var sum int
//go:noinline
func leaf() { for i := 0; i < 50000000; i++ { sum += i } }
//go:noinline
func middle() { leaf(); sum++ }
//go:noinline
func top() { middle(); sum++ }
func main() { top(); sum++ }
""")
    run(need("go"), "build", "main.go", cwd=tmp_path, timeout=120)
    record(tmp_path, "./main")
    assert {tuple(chain[:4]) for chain in stacks(tmp_path / "perf.jit.data")
            if chain[0] == "main.leaf"} == {("main.leaf", "[unknown]", "main.top", "main.main")}


def test_a_stray_frame_pointer_gives_no_caller(tmp_path):
    """A static C library leaves the address of a list of functions there."""
    run(need("cc"), "-static", "-x", "c", "-", cwd=tmp_path,
        input="int main(void) { for (volatile int i = 0; i < 30000000; i++); }")
    record(tmp_path, "./a.out")
    assert whole_share(tmp_path, "main", "main") > 0.8


@reads_prologues
@pytest.mark.parametrize("word", [-1, -128, -512])
def test_a_stray_word_like_a_mark_of_perfs_ends_the_chain(tmp_path, word):
    """The kernel copies whatever the frame pointer leads to, even what means "kernel" to perf."""
    run(need("cc"), "-O1", "-mno-red-zone", f"-DWORD={word}", "-x", "c", "-", cwd=tmp_path,
        input=r"""
        void innocent(void) {}
        long records[] = {(long)(records + 2), WORD, 0, (long)innocent + 1};
        __attribute__((noinline)) void spin(void) { for (volatile int i = 0; i < 9999; i++); }
        int main(void) {
            for (int i = 0; i < 2000; i++)
                __asm__ volatile("mov %0, %%rbp; call spin" :: "r"(records) : "rbp", "rax");
        }""")
    record(tmp_path, "./a.out")
    chains = [chain for chain in stacks(tmp_path / "perf.jit.data") if chain[0] == "spin"]
    assert chains and not [chain for chain in chains if "innocent" in chain]


@reads_prologues
def test_generated_code_without_a_frame_does_not_get_its_callers_caller(tmp_path):
    run(need("cc"), "-D_GNU_SOURCE", f"-I{ROOT}", ROOT / "tests/record/buffered_jit.c",
        cwd=tmp_path)
    record(tmp_path, "./a.out", "open", "@generated")
    callers = {chain[1] for chain in stacks(tmp_path / "perf.jit.data") if chain[0] == "generated"}
    assert callers and callers <= {"count_down_run", "[unknown]"}


@pytest.mark.parametrize("scene, flags", [("leaf", ()), ("leaf", ("-static",)), ("relay", ())])
def test_code_without_frames_is_enough_to_copy_stacks(tmp_path, scene, flags):
    record(tmp_path, frameless.build(tmp_path / "a.out", *flags), scene, 500)
    whole, marked = frameless.count_whole_and_marked(stacks(tmp_path / "perf.jit.data"), scene)
    assert whole > 2 * marked


def test_a_directory_of_recordings_is_unwound_too(tmp_path):
    (tmp_path / "deep.py").write_text(DEEP_PYTHON)
    record(tmp_path, need_python(), "deep.py", flags=["--perf-option=--threads"])
    assert whole_share(tmp_path, "py::work", "py::entry") > 0.9
    assert_one_event_and_no_memory(tmp_path)


@pytest.mark.parametrize("program", perf_builds())
def test_no_perf_warns_of_the_samplers_header(tmp_path, program):
    record(tmp_path, "true", flags=["--sampler", "--call-graph", "fp"])
    assert perf("script", "-i", tmp_path / "perf.jit.data", program=program).stderr == ""


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
def test_a_runtime_that_is_only_a_library_is_copied(tmp_path):
    run(need("cc"), "-O1", "-fomit-frame-pointer", "-shared", "-fPIC", "-x", "c", "-", "-o",
        tmp_path / "libcoreclr.so",
        input="void work(void) { for (volatile int i = 0; i < 500000000; i++); }")
    run("cc", "-x", "c", "-", "-x", "none", tmp_path / "libcoreclr.so", "-o", tmp_path / "service",
        input="void work(void); int main(void) { work(); }")
    record(tmp_path, tmp_path / "service")
    assert whole_share(tmp_path, "work", "main") > 0.5


def test_stacks_that_the_user_asked_for_stay(tmp_path):
    record(tmp_path, "true", flags=["--call-graph", "dwarf"])
    assert "STACK_USER" in perf("evlist", "-v", "-i", tmp_path / "perf.jit.data").stdout

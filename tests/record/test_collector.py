"""The collector: dumps are whole and in the run's folder, and the program is as it is alone."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from support import BUILD, JITDUMP, NOBODY, ROOT, jitdump, need, needs_root, run
from support.perf import need_recording, stacks
from support.runtimes import BUFFERED_JIT, TOYJIT, need_python, needs_plain_jvm_agent, needs_toyjit

SPLIT_JS = ROOT / "tests" / "sampler" / "split.js"
AS_NOBODY = ["setpriv", "--reuid", NOBODY, "--regid", NOBODY, "--clear-groups"]


@pytest.fixture(autouse=True)
def under_perf():
    need_recording()


@pytest.fixture
def open_folder():
    """One that every user may read, and only its owner write."""
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        Path(name).chmod(0o755)
        yield Path(name)


def record(folder, *arguments, **options):
    return jitdump("record", *arguments, cwd=folder, **options)


def dumps(folder):
    return list((folder / "perf.jit.data.raw").rglob("jit-*.dump"))


def logged(folder):
    """The names in each dump of the run, but for the filler."""
    listings = (jitdump("show", "--kind", "load", dump, status=None).stdout
                for dump in dumps(folder))
    return sorted(re.findall(r"\bf_\w+", listing) for listing in listings)


def names(folder):
    return "\n".join(name for chain in stacks(folder / "perf.jit.data") for name in chain)


def compiled(folder, compiler, *flags):
    (folder / "main.c").write_text("int main(void) { return 0; }")
    run(need(compiler), *flags, "main.c", "-o", "main", cwd=folder)
    return folder / "main"


@pytest.mark.parametrize("opening", ["open", "fopen"])
@pytest.mark.parametrize("steps, status, expected", [
    ("+f_a *5000 +f_b kill", 137, [["f_a", "f_b"]]),
    ("+f_a _exit", 0, [["f_a"]]),
    ("+f_a exec open +f_b", 0, [["f_a"], ["f_b"]]),
    ("+f_a close open +f_b", 0, [["f_a"], ["f_b"]]),
    ("+f_a fork +f_child +f_b", 0, [["f_a", "f_b"], ["f_child"]]),
    ("+f_a fork close *100 +f_b", 0, [["f_a", "f_b"]]),
    ("+f_a daemon *5000 +f_b", 0, [["f_a", "f_b"]]),
    ("+f_a daemon fork +f_child +f_b", 0, [["f_a", "f_b"], ["f_child"]]),
])
def test_a_dump_is_whole_however_its_process_ends(opening, steps, status, expected, tmp_path):
    record(tmp_path, BUFFERED_JIT, opening, *steps.split(), status=status)
    assert logged(tmp_path) == expected
    jitdump("check", *dumps(tmp_path), status=0)
    assert not list(tmp_path.glob("jit-*"))


def test_a_descriptor_that_the_host_took_over_is_left_alone(tmp_path):
    record(tmp_path, BUFFERED_JIT, "open", "+f_a", "reuse", "*5000", "+f_b")
    assert (tmp_path / "own").stat().st_size == 0 and logged(tmp_path) == [["f_a", "f_b"]]


def test_a_file_size_limit_ends_the_dump_and_not_the_program(tmp_path):
    record(tmp_path, BUFFERED_JIT, "limit", "open", "+f_a", "*5000", "+f_b")
    [dump] = dumps(tmp_path)
    assert logged(tmp_path) == [["f_a"]] and "cut-tail" in jitdump("check", dump, status=1).stdout


@pytest.mark.parametrize("node", ["node", "node26"])
@pytest.mark.slow
def test_node_leaves_nothing_in_its_folder_and_keeps_its_names_when_killed(node, tmp_path):
    (tmp_path / "work").mkdir()
    script = f"""process.title = 'server'; process.argv[2] = 300; require('{SPLIT_JS}');
        new (require('worker_threads').Worker)('0', {{eval: true}}).on('exit', () => {{
            require('fs').writeSync(1, require('fs').readdirSync('.').join());
            process.kill(process.pid, 'SIGKILL');
        }})"""
    done = record(tmp_path / "work", "-o", "../perf.jit.data", need(node), "-e", script, status=137)
    assert done.stdout == "warm\n"
    assert all(re.search(rf"[*+]'?{part} ", names(tmp_path)) for part in ("sixty", "thirty", "ten"))


@pytest.mark.parametrize("words, stays", [
    (["--log-deopt", "app.js"], True), (["--no-warnings", "--log_maps", "app.js"], True),
    (["app.js", "--log-requests"], False),
])
def test_v8s_log_stays_only_if_it_was_asked_for(words, stays, tmp_path):
    (tmp_path / "app.js").write_text("")
    record(tmp_path, need("node"), *words)
    assert len(list(tmp_path.glob("isolate-*.log"))) == stays


@pytest.mark.parametrize("flags, stays", [([], False), (["--log-function-events"], True)])
def test_without_the_collector_files_are_gathered_afterwards(flags, stays, tmp_path):
    record(tmp_path, "-e", "cpu-clock", "env", "-u", "LD_PRELOAD", "-u", "JITDUMP_RUN_PRELOADS",
           need("node"), *flags, SPLIT_JS, 150)
    assert "sixty" in names(tmp_path) and not list(tmp_path.glob("jit-*"))
    assert len(list(tmp_path.glob("isolate-*.log"))) == stays


def test_the_runs_folder_is_hidden_from_git(tmp_path):
    run(need("git"), "init", cwd=tmp_path)
    assert record(tmp_path, "git", "status", "--porcelain").stdout == ""


def test_a_forked_python_worker_has_names(tmp_path):
    script = """import os
def in_worker():
    for i in range(3000000): pass
if not os.fork():
    in_worker()
    os._exit(0)
os.wait()"""
    record(tmp_path, need_python(), "-c", script)
    assert "py::in_worker" in names(tmp_path)


def test_pythons_jit_stays_on(tmp_path):
    command = ["env", "PYTHON_JIT=1", need("python3.14"), "-W", "error", "-c",
               "import sys; print(sys._jit.is_enabled(), sys.is_stack_trampoline_active())"]
    if run(*command).stdout != "True False\n":
        pytest.skip("this Python has no JIT")
    done = record(tmp_path, *command)
    assert done.stdout == "True False\n" and "PYTHON_JIT=0" in done.stderr
    assert record(tmp_path, "env", "PYTHON_JIT=0", *command[2:]).stdout == "False True\n"


@needs_plain_jvm_agent
@pytest.mark.parametrize("users", [{}, {"JAVA_TOOL_OPTIONS": "-Xmx99m -Da=b"}])
def test_the_jvms_output_is_its_own(users, tmp_path):
    options = {"env": {**os.environ, **users}}
    alone = run(need("java"), "-version", **options)
    assert record(tmp_path, "-q", "java", "-version", **options).stderr == alone.stderr
    assert dumps(tmp_path)


@needs_plain_jvm_agent
@pytest.mark.parametrize("change", [
    "LD_PRELOAD=libm.so.6 JAVA_TOOL_OPTIONS=-Da=b env", "env -u LD_PRELOAD JAVA_TOOL_OPTIONS=-Da=b",
    "JAVA_TOOL_OPTIONS=-Da=b"])
def test_a_script_that_replaces_variables_keeps_the_agent_and_its_options(change, tmp_path):
    script = f"{change} {need('java')} -XshowSettings:properties -version"
    said = record(tmp_path, "-q", "sh", "-c", script).stderr
    assert " a = b" in said and "Picked up JAVA_TOOL_OPTIONS: -Da=b\n" in said
    assert len(dumps(tmp_path)) == 1


@needs_plain_jvm_agent
def test_a_jvm_below_a_static_program_that_replaces_the_preloads(tmp_path):
    run(need("cc"), "-static", "-include", "stdlib.h", "-include", "unistd.h", "-x", "c", "-",
        "-o", tmp_path / "starter", input="""int main(int c, char **w) {
            return setenv("LD_PRELOAD", "libm.so.6", 1) || execvp(w[1], w + 1); }""")
    line = f"./starter {need('java')} -version"
    said = record(tmp_path, "-e", "cpu-clock", "sh", "-c", line).stderr
    assert "java logged no code. The collector did not reach it" in said
    record(tmp_path, "sh", "-c", f'JAVA_TOOL_OPTIONS="$JITDUMP_OFFER_JAVA" {line}')
    assert len(dumps(tmp_path)) == 1


@needs_root
@needs_plain_jvm_agent
@pytest.mark.parametrize("start",
                         [[], ["env", "LD_PRELOAD=libm.so.6"], ["env", "-u", "LD_PRELOAD"]])
def test_a_jvm_starts_where_a_static_program_hides_our_files(start, tmp_path):
    if run("unshare", "--mount", "true", status=None).returncode:
        pytest.skip("namespaces may not be made here")
    run(need("cc"), "-static", "-x", "c", "-", "-o", tmp_path / "hide", input="""
        #include <sys/mount.h>
        #include <unistd.h>
        int main(int c, char **w) {
            mount("none", "/var/cache/jitdump", "tmpfs", 0, 0);
            return mount("none", w[1], "tmpfs", 0, 0) || execvp(w[2], w + 2);
        }""")
    done = record(tmp_path, "-q", *start, "unshare", "--mount", "./hide", BUILD / "lib/jitdump",
                  need("java"), "-version")
    assert "version" in done.stderr and not dumps(tmp_path)
    assert "-u" not in start or "ld.so" not in done.stderr


@pytest.mark.parametrize("start", [[], ["env"], ["sh", "-c"], ["xargs"]])
@pytest.mark.parametrize("recorder", [[], ["--sampler"]])
def test_a_program_for_another_c_library_runs_without_our_libraries(recorder, start, tmp_path):
    done = record(tmp_path, "-q", *recorder, *start, compiled(tmp_path, "musl-gcc"), status=None)
    if recorder and not start:
        assert "nothing was sampled" in done.stderr
    else:
        assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("call", [
    'fexecve(open(w[1], O_RDONLY), w + 1, all)',
    'execveat(open(w[1], O_PATH), "", w + 1, all, AT_EMPTY_PATH)',
    'execveat(open("/", O_PATH), w[1] + 1, w + 1, all, 0)',
    'execveat(-1, w[1], w + 1, all, 0)',
])
def test_so_does_one_that_is_started_by_a_descriptor(call, tmp_path):
    run(need("cc"), "-D_GNU_SOURCE", "-include", "fcntl.h", "-include", "unistd.h", "-x", "c", "-",
        "-o", tmp_path / "starter",
        input=f"int main(int c, char **w, char **all) {{ return {call}; }}")
    assert record(tmp_path, "-q", "./starter", compiled(tmp_path, "musl-gcc")).stderr == ""


@pytest.mark.parametrize("recorder", [[], ["--sampler"]])
def test_so_does_one_that_a_static_program_starts(recorder, tmp_path):
    run(need("cc"), "-static", "-include", "unistd.h", "-x", "c", "-", "-o", tmp_path / "starter",
        input="int main(int c, char **w) { return execv(w[1], w + 1); }")
    done = record(tmp_path, "-q", *recorder, "env", "./starter", compiled(tmp_path, "musl-gcc"))
    assert done.stderr == ""


@pytest.mark.parametrize("recorder", [["-e", "cpu-clock"], ["--sampler"]])
@pytest.mark.parametrize("start", ['execv("/bin/true", words)',
                                   'fexecve(dup2(open("/bin/true", 0), 105), words, environ)'])
def test_a_handler_on_a_small_stack_can_start_a_program(start, recorder, tmp_path):
    run(need("cc"), "-Wl,-z,now", f"-DSTART={start}", "-x", "c", "-", cwd=tmp_path, input="""
        #include <fcntl.h>
        #include <signal.h>
        #include <sys/mman.h>
        #include <unistd.h>
        extern char **environ;
        static void restart(int number) { char *words[] = {"true", 0}; START; }
        int main(void) {
            char *top = (char *)mmap(0, 2 << 16, 0, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + (1 << 16);
            mprotect(top, 1 << 16, PROT_READ | PROT_WRITE);
            sigaltstack(&(stack_t){.ss_sp = top, .ss_size = 8192}, 0);
            sigaction(SIGIO, &(struct sigaction){.sa_handler = restart, .sa_flags = SA_ONSTACK}, 0);
            return raise(SIGIO) + 1;
        }""")
    record(tmp_path, *recorder, "./a.out")


@pytest.mark.parametrize("recorder", [["-e", "cpu-clock"], ["--sampler"], ["--wall-clock"]])
def test_what_a_crash_handler_calls_takes_little_more_stack(recorder, tmp_path):
    run(need("cc"), "-D_GNU_SOURCE", "-Wl,-z,now", ROOT / "tests/record/stack_use.c", cwd=tmp_path)
    alone, recorded = ({name: int(size) for name, size in map(str.split, done.stdout.splitlines())}
                       for done in (run("./a.out", cwd=tmp_path),
                                    record(tmp_path, *recorder, "./a.out")))
    assert len(alone) > 10
    assert {name for name in alone if recorded[name] > alone[name] + 2560} == set()


def test_the_users_own_preloads_and_java_options_reach_such_a_program(tmp_path):
    (tmp_path / "env.c").write_text("""#include <stdio.h>
        int main(int c, char **w, char **all) { while (*all) puts(*all++); }""")
    run(need("musl-gcc"), "env.c", cwd=tmp_path)
    users = {"LD_PRELOAD": "libm.so.6", "JAVA_TOOL_OPTIONS": "-Xmx99m",
             "ASAN_OPTIONS": "verify_asan_link_order=0"}  # for a jitdump built with it
    seen = record(tmp_path, "env", "./a.out", env={**os.environ, **users}).stdout.splitlines()
    assert {"LD_PRELOAD=libm.so.6", "JAVA_TOOL_OPTIONS=-Xmx99m"} <= set(seen)


@pytest.mark.parametrize("sanitizer", ["address", "thread", "undefined"])
def test_a_sanitizer_build_with_options_of_its_own_runs(sanitizer, tmp_path):
    command = ["env", "ASAN_OPTIONS=detect_leaks=0", need("setarch"), "-R",
               compiled(tmp_path, "gcc", f"-fsanitize={sanitizer}")]
    assert record(tmp_path, "-q", *command).stderr == ""


def root_with(program, root):
    for file in (program, *map(Path, re.findall(r"/\S+", run("ldd", program).stdout))):
        (root / file.parent.relative_to("/")).mkdir(parents=True, exist_ok=True)
        shutil.copy(file, root / file.relative_to("/"))
    return root


@needs_root
@pytest.mark.parametrize("start", [[], ["env", "LD_PRELOAD="]])
def test_a_root_that_lacks_our_libraries_hears_nothing_of_them(start, tmp_path):
    program = compiled(tmp_path, "cc")
    root = root_with(program, tmp_path / "root")
    assert record(tmp_path, "-q", *start, need("chroot"), root, program).stderr == ""


@needs_root
@pytest.mark.parametrize("call", ['system("true")', 'pclose(popen("true", "r"))'])
def test_nor_does_the_shell_that_the_c_library_starts_there(call, tmp_path):
    run(need("cc"), "-include", "stdio.h", "-include", "stdlib.h", "-include", "unistd.h", "-x",
        "c", "-", "-o", tmp_path / "starter",
        input=f"int main(int c, char **w) {{ return chroot(w[1]) || chdir(\"/\") || {call}; }}")
    root = root_with(Path("/bin/sh"), tmp_path / "root")
    assert record(tmp_path, "-q", "./starter", root).stderr == ""


@needs_root
def test_a_command_that_changes_user_midway_keeps_its_dump(tmp_path):
    record(tmp_path, BUFFERED_JIT, "nobody", "open", "+f_a", "kill", status=137)
    assert logged(tmp_path) == [["f_a"]]


@needs_root
@needs_toyjit
@pytest.mark.parametrize("is_build_private", [False, True])
def test_a_command_that_changes_user_has_names(is_build_private, open_folder, tmp_path):
    for file in TOYJIT, ROOT / "examples" / "split.toy":
        shutil.copy(file, open_folder)
    build = (tmp_path if is_build_private else open_folder) / "build"
    shutil.copytree(BUILD / "lib" / "jitdump", build / "lib" / "jitdump")
    (build / "bin").mkdir()
    program = shutil.copy(JITDUMP, build / "bin")
    done = run(program, "record", "-q", "-o", tmp_path / "perf.jit.data", *AS_NOBODY, "./toyjit",
               "split.toy", 300, cwd=open_folder)
    assert done.stderr == "" and "sixty" in names(tmp_path)


@needs_root
def test_another_user_can_neither_find_nor_reach_the_commands_folder(tmp_path):
    command = [JITDUMP, "record", "-q", "sh", "-c", "echo $JITDUMP_RUN $JITDUMP_RUN_GUESTS; cat"]
    with subprocess.Popen(command, cwd=tmp_path, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          text=True) as process:
        own, guests = map(Path, process.stdout.readline().split())
        for folder in own, guests, guests.parent:
            assert run(*AS_NOBODY, "ls", folder, status=None).returncode
        for folder in own, guests.parent:
            assert run(*AS_NOBODY, "touch", folder / "jit-1.dump", status=None).returncode
        assert len(guests.name) == 32
    assert process.returncode == 0 and not guests.parent.exists()

"""A script that replaces LD_PRELOAD keeps our libraries, and its programs see only its value."""

import os
import platform
import sys

import pytest

from support import JITDUMP, jitdump, need, run
from support.perf import need_recording, stacks
from support.running import home_of_nobody
from support.runtimes import BUFFERED_JIT
from support.sampler import PRELOAD

CHANGES = {"LD_PRELOAD=libm.so.6": "libm.so.6", "LD_PRELOAD=": "", "-uLD_PRELOAD": "unset"}
SHOW = 'echo "${LD_PRELOAD-unset}"'
OURS = 'grep -o "/libjit[a-z-]*.so" /proc/self/maps | sort -u'
STARTER = """
    #include <stdio.h>
    #include <stdlib.h>
    #include <string.h>
    #include <sys/syscall.h>
    #include <unistd.h>
    void _cgo_topofstack(void) {}
    int main(int count, char **words, char **all) {
        char *before = getenv("LD_PRELOAD");
        if (!strcmp(words[1], "raw"))
            return syscall(SYS_execve, "/bin/sh", (char *[]){"sh", "-c", words[2], 0}, all);
        if (!strcmp(words[1], "exec"))
            return syscall(SYS_execve, words[2], words + 2, all);
        int status = strcmp(words[1], "popen") ? system(words[2]) : pclose(popen(words[2], "w"));
        return status || getenv("LD_PRELOAD") != before;
    }"""


@pytest.fixture(params=["perf", "sampler"])
def record(request, tmp_path):
    """Gives what the command printed. `record.libraries` are those that it should have."""
    need_recording()
    options = ["--sampler"] if request.param == "sampler" else ["-e", "cpu-clock"]

    def record(*command):
        done = jitdump("record", "-q", *options, "--", *command, cwd=tmp_path, timeout=30)
        assert done.stderr == ""
        return done.stdout.splitlines()

    record.libraries = ["/libjitdump-collector.so", f"/{PRELOAD.name}"][:1 + (len(options) == 1)]
    return record


def starter(folder, *flags):
    run(need("cc"), *flags, "-x", "c", "-", "-o", folder / "starter", input=STARTER)
    return folder / "starter"


@pytest.mark.parametrize("change, seen", CHANGES.items())
@pytest.mark.parametrize("shell", ["sh", "bash"])
def test_a_program_and_its_descendants(record, shell, change, seen):
    line = f"{SHOW}; env env sh -c '{SHOW}'; {OURS}"
    assert record("env", change, need(shell), "-c", line) == [seen, seen, *record.libraries]


@pytest.mark.parametrize("change, seen", CHANGES.items())
@pytest.mark.parametrize("way", ["system", "popen"])
def test_the_shell_that_the_c_library_starts(record, way, change, seen, tmp_path):
    command = ["env", change, starter(tmp_path), way, f"{SHOW}; {OURS}"]
    assert record(*command) == [seen, *record.libraries]


def test_shells_from_threads_of_a_program_that_unset_the_variable(record):
    line = f"{SHOW}; {OURS}; echo \"$0 it's\""
    script = f"""import ctypes, os, subprocess
from concurrent.futures import ThreadPoolExecutor
del os.environ["LD_PRELOAD"]
with ThreadPoolExecutor(4) as pool:
    statuses = pool.map(lambda n: os.system("exit 3") >> 8 if n % 2 else subprocess.call("true"),
                        range(40))
assert list(statuses) == [0, 3] * 20 and not ctypes.CDLL(None).getenv(b"LD_PRELOAD")
os.system({line!r})"""
    assert record(sys.executable, "-c", script) == ["unset", *record.libraries, "sh it's"]


def test_of_two_entries_the_last_counts(record, tmp_path):
    run(need("cc"), "-x", "c", "-", cwd=tmp_path, input="""
        #include <unistd.h>
        int main(int count, char **words, char **all) {
            char *more[1000] = {0};
            for (count = 0; all[count]; count++)
                more[count] = all[count];
            more[count] = "LD_PRELOAD=libm.so.6";
            return execve(words[1], words + 1, more);
        }""")
    for start in [], ["env", "LD_PRELOAD=libdl.so.2"]:
        maps = "".join(record(*start, "./a.out", need("cat"), "/proc/self/maps"))
        assert "/libm." in maps and all(library in maps for library in record.libraries)


@pytest.mark.parametrize("change", ["UNUSED=", "-uLD_PRELOAD"])
def test_a_sanitizer_build_with_defaults_and_options_of_its_own(record, change, tmp_path):
    run(need("gcc"), "-fsanitize=address", "-x", "c", "-", cwd=tmp_path, input="""
        const char *__asan_default_options(void) { return "detect_leaks=0"; }
        int main(void) { return 0; }""")
    command = ["env", change, "ASAN_OPTIONS=detect_leaks=0", need("setarch"), "-R", "./a.out"]
    assert record(*command) == []


@pytest.mark.parametrize("node, switch", [("node", ""), ("node24", ""), ("node26", "--perf-prof ")])
def test_node_with_a_preloaded_sanitizer_logs_only_if_it_survives_that(record, node, switch):
    runtime = run(need("gcc"), "-print-file-name=libasan.so").stdout.strip()
    assert record("env", f"LD_PRELOAD={runtime}", "ASAN_OPTIONS=detect_leaks=0", need("setarch"),
                  "-R", need(node), "-p", "process.env.NODE_OPTIONS") == [
        f"{switch}--interpreted-frames-native-stack"]


@pytest.mark.parametrize("flag", ["-static", "-rdynamic"], ids=["static", "like Go"])
def test_below_a_program_whose_starts_are_unseen(record, flag, tmp_path):
    command = [starter(tmp_path, flag), "raw", f"{SHOW}; {OURS}"]
    assert record("env", "LD_PRELOAD=libm.so.6", *command) == ["libm.so.6", *record.libraries]
    assert record("env", "-uLD_PRELOAD", *command) == ["unset"]


@pytest.fixture
def narrow(tmp_path):
    """A 32-bit program with a loader, which starts the command that it is given."""
    if platform.machine() != "x86_64":
        pytest.skip("only x86-64 has stubs for another word size")
    run(need("cc"), "-m32", "-nostdlib", "-pie", "-x", "assembler", "-", "-o", tmp_path / "narrow",
        input=""".globl _start
        _start: pop %eax; lea 4(%esp,%eax,4), %edx; lea 4(%esp), %ecx; mov (%ecx), %ebx
                mov $11, %eax; int $0x80""")
    if run("env", tmp_path / "narrow", "/bin/true", status=None).returncode:
        pytest.skip("32-bit programs do not run here")
    return tmp_path / "narrow"


@pytest.mark.parametrize("flag", ["-static", "-rdynamic"], ids=["static", "like Go"])
@pytest.mark.parametrize("start", [[], ["env"], ["env", "LD_PRELOAD=libc.so.6"]])
def test_such_a_program_starts_a_32_bit_one_without_a_warning(record, narrow, flag, start):
    command = [starter(narrow.parent, flag), "exec", narrow, "/bin/sh", "-c", OURS]
    assert record(*start, *command) == record.libraries


@pytest.mark.parametrize("flag", ["-static", "-rdynamic"], ids=["static", "like Go"])
def test_its_descendants_see_no_variable_in_the_paths(record, flag, tmp_path):
    line = f"{SHOW}; {OURS}"
    assert record(starter(tmp_path, flag), "raw", line) == record("sh", "-c", line)


@pytest.mark.parametrize("folder", ["x86_64", "haswell", "xeon_phi"])
def test_the_stub_for_each_cpu_leads_to_the_library(folder):
    if platform.machine() != "x86_64":
        pytest.skip("only x86-64 has stubs for another word size")
    stub = PRELOAD.parent / folder / "stub-libjitdump-collector.so"
    assert run("env", f"LD_PRELOAD={stub}", "sh", "-c", OURS).stdout == "/libjitdump-collector.so\n"


def test_the_environment_does_not_grow_with_each_generation(record):
    lengths = [len(record("env", "-uLD_PRELOAD", *["env"] * count)) for count in (1, 5)]
    assert lengths[0] == lengths[1]


@pytest.mark.parametrize("wanted, change", [("'libm.so.6'", "['LD_PRELOAD'] = wanted"),
                                            ("None", ".pop('LD_PRELOAD')")])
def test_a_program_that_restarts_until_it_has_its_value(record, wanted, change, tmp_path):
    (tmp_path / "app.py").write_text(f"""import os, sys
wanted = {wanted}
print("start", flush=True)
if os.environ.get("LD_PRELOAD") != wanted:
    os.environ{change}
    os.execv(sys.executable, [sys.executable, *sys.argv])""")
    assert record(sys.executable, "app.py") == ["start", "start"]


def test_a_killed_runtime_keeps_its_buffered_dump(tmp_path):
    need_recording()
    jitdump("record", "env", "LD_PRELOAD=libm.so.6", BUFFERED_JIT, "fopen", "+f_a", "kill",
            cwd=tmp_path, status=137)
    [dump] = tmp_path.glob("*.raw/*/jit-*.dump")
    assert "f_a" in jitdump("show", "--kind", "load", dump, status=None).stdout


def test_the_sampler_goes_on(tmp_path):
    run(need("cc"), "-x", "c", "-", cwd=tmp_path,
        input="int main(void) { for (volatile int i = 0; i < 1 << 28; i++); }")
    jitdump("record", "--sampler", "env", "LD_PRELOAD=libm.so.6", "./a.out", cwd=tmp_path)
    assert sum(chain[:1] == ["main"] for chain in stacks(tmp_path / "perf.jit.data")) >= 5


def test_a_sampler_without_its_settings_is_not_put_back(tmp_path):
    unset = [f"-uJITSAMPLER_{name}" for name in ("LEASE", "OUTPUT")]
    seen = jitdump("record", "--sampler", "env", "-uLD_PRELOAD", *unset, "sh", "-c", OURS,
                   cwd=tmp_path).stdout
    assert seen == "/libjitdump-collector.so\n" and not (tmp_path / "perf.data").exists()


def test_a_record_under_a_replaced_variable(tmp_path):
    need_recording()
    line = f"env LD_PRELOAD=libm.so.6 sh -c '{SHOW}; echo $JITDUMP_RUN_PRELOADS'"
    seen = jitdump("record", "-e", "cpu-clock", "-o", "outer", "env", "-uLD_PRELOAD", JITDUMP,
                   "record", "-e", "cpu-clock", "sh", "-c", line, cwd=tmp_path,
                   env={**os.environ, "ASAN_OPTIONS": "verify_asan_link_order=0"}).stdout
    assert seen.startswith("libm.so.6\n") and seen.count("collector") == 1


@pytest.mark.parametrize("cache, runtime, place", [
    ("cache", "runtime", "/cache/jitdump/"), ("a cache", "runtime", "/runtime/jitdump/"),
    ("a cache", "absent", "/fd/")])
def test_jitdump_in_a_folder_with_a_space(cache, runtime, place):
    with home_of_nobody() as (home, options):
        (home / "my tools").mkdir()
        for part in ("bin", "lib"):
            (home / part).rename(home / "my tools" / part)
        options["env"].update(XDG_CACHE_HOME=str(home / cache), XDG_RUNTIME_DIR=str(home / runtime))
        run("mkdir", "-m700", "runtime", cwd=home, **options)
        done = run("my tools/bin/jitdump", "record", "-q", "--sampler", "env",
                   "LD_LIBRARY_PATH=/none", starter(home, "-static"), "raw", f"{SHOW}; {OURS}",
                   cwd=home, **options)
        preloads, *loaded = done.stdout.splitlines()
        assert loaded == ["/libjitdump-collector.so", f"/{PRELOAD.name}"]
        assert place in preloads and done.stderr == ""

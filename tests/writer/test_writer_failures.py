"""Whatever fails under the library, the host gets an error code, and the dump stays valid."""

import itertools
import re
import shutil

import pytest

from support import BUILD, SANITIZED, need, run
from writer.programs import NATIVE, SOURCES, TO_LISTEN, TO_SERVE, program_for
from writer.written import Written, read_one

# With the arguments that the library gives them.
CANNOT_FAIL = set("""
    clock_gettime free getauxval getenv geteuid getpid pthread_getspecific pthread_mutex_lock
    pthread_mutex_unlock pthread_once pthread_setcancelstate qsort snprintf strerror strtoll syscall
    sysconf time vsnprintf memchr memcmp bcmp memcpy memmove memset strchr strcmp strlen strnlen
    strrchr pthread_sigmask sigaddset sigemptyset sigismember sigpending sigtimedwait
    sigfillset pthread_join shutdown""".split())
# If these fail, the library only waits for its lock in the ordinary way.
ONLY_DELAY = {"nanosleep", "pthread_mutex_trylock"}
MADE_TO_FAIL = set(re.findall(r"^#define ([a-z][a-z0-9_]*)\(", (SOURCES / "faults.c").read_text(), re.M))


def test_no_call_is_left_out_of_the_fault_test():
    rows = run(need("nm"), "-u", "-A", BUILD / "lib" / "libjitwriter.a").stdout.splitlines()
    names = [row.split()[-1] for row in rows]
    calls = {re.sub(r"^__(\w+?)(64)?_(chk|2)$|64$", r"\1", name) for name in names}
    calls = {name for name in calls if not re.match(r"_|jitw|[a-z]+san_|.*:$", name)}
    assert calls - CANNOT_FAIL - ONLY_DELAY == MADE_TO_FAIL | {*TO_LISTEN, *TO_SERVE}


def assert_dumps_match_results(folder, output):
    steps = [line.split(" ", 3) for line in output.splitlines() if not line.startswith("failing")]
    assert all(message for _, _, result, message in steps if result != "0")
    assert sum(result != "0" for _, _, result, _ in steps) <= 1
    done = [(int(pid), step) for pid, step, result, _ in steps if result == "0"]
    dumps = [Written(path) for path in folder.glob("jitted-*/jit-*.dump")]
    assert {dump.pid for dump in dumps} == {pid for pid, _ in done}
    for dump in dumps:
        own = [step for pid, step in done if pid == dump.pid or step not in ("next", "last")]
        assert [name.strip() for name in dump.names] == [
            step for step in own if step in ("first", "elaborate", "large", "next", "last")]
        assert len(dump.moves) == own.count("move")
        assert len(dump.counts) == done.count((dump.pid, "counts"))
        assert dump.closed or (dump.pid, "close") not in done


@pytest.mark.parametrize("error", ["EIO"] if SANITIZED else ["EIO", "EINTR"])
def test_each_call_fails_once(start, mode, error, tmp_path):
    failed = []
    for number in itertools.count(1):
        folder = tmp_path / str(number)
        folder.mkdir()
        output = start("faults", cwd=folder,
                       env={"JITDUMPDIR": folder, "FAULT": error, "FAULT_NUMBER": number})
        print(number, output)
        assert_dumps_match_results(folder, output)
        shutil.rmtree(folder)
        if "failing" not in output:
            break
        failed.append(re.search(r"failing (\w+)", output)[1])
    print(f"{len(failed)} calls failed in turn")
    only_when_mapped = {"fstatfs", "link", "madvise"}
    assert MADE_TO_FAIL - only_when_mapped <= set(failed)


def on_small_file_system(folder, options, script, *arguments, **environment):
    """Runs a script in a tmpfs at `folder`, which only that script sees."""
    folder.mkdir()
    unshare = [need("unshare"), "--map-root-user", "--mount", "sh", "-ec"]
    mount = f'mount -t tmpfs -o {options} none "$0"; cd "$0"; '
    if run(*unshare, mount, folder, status=None).returncode:
        pytest.skip("file systems cannot be mounted here")
    return run(*unshare, mount + script, folder, *arguments,
               env=NATIVE.environment(**environment)).stdout


def test_a_full_disk(mode, tmp_path):
    script = 'head -c 20000 /dev/zero >ballast; "$1" full-disk; cp -r jitted-* ..'
    said = on_small_file_system(tmp_path / "small", "size=600k", script,
                                program_for(NATIVE, "processes"), JITDUMPDIR=".")
    dump = read_one(tmp_path)
    assert dump.names == ["inherited", *["filling"] * int(said), "own"]
    assert dump.path.stat().st_size > 570 * 1024


@pytest.mark.parametrize("option, cause", [("noexec", "mounted noexec"), ("ro", "Read-only")])
def test_a_directory_that_will_not_do(option, cause, tmp_path):
    script, program = '"$1" if-enabled; ls', program_for(NATIVE, "calls")
    said = on_small_file_system(tmp_path / "asked", option, script, program, JITWRITER_ENABLE=1,
                                JITDUMPDIR=tmp_path / "asked")
    assert re.fullmatch(f"{tmp_path}/asked: cannot .*{cause}.*; set JITDUMPDIR.*", said)

    said = on_small_file_system(tmp_path / "current", option, script, program, JITWRITER_ENABLE=1,
                                TMPDIR=tmp_path)
    assert said == str(read_one(tmp_path).path)


@pytest.mark.skipif(SANITIZED, reason="a sanitizer's own instructions would take minutes")
def test_a_mapped_dump_is_valid_after_every_instruction(tmp_path):
    done = run(program_for(NATIVE, "single_step"), cwd=tmp_path, status=None)
    if done.returncode == 77:
        pytest.skip("ptrace is forbidden here")
    assert (done.returncode, done.stderr) == (0, "")
    states = [line.split() for line in done.stdout.splitlines()]
    # Each group appears at once, and no byte of it changes afterwards.
    contents = dict.fromkeys((records, digest) for records, digest, _ in states)
    assert [records
            for records, _ in contents] == ["XLL", "XLLL", "XLLLDL", "XLLLDLDL", "XLLLDLDLXDL"]
    assert int(states[-1][2]) > int(states[0][2])

"""However a run ends early, the previous output and its images stay, and nothing else does."""

import collections
import contextlib
import gzip
import itertools
import os
import pty
import re
import shutil
import signal
import subprocess

import pytest

from support import JITDUMP, ROOT, jitdump, need, run
from support.limits import MIB, capped
from support.perf import leaf_names
from support.stories import PID, Story
from support.tracing import traced, traced_environment

FILE_CALLS = "openat,mkdir,mkdirat,write,pwrite64,linkat,rename,renameat,renameat2,fchmod,flock,close,fsync"


def snapshot(folder):
    return {path: path.is_dir() or path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def story(tmp_path):
    (tmp_path / "run").mkdir()
    story = Story(tmp_path / "run", "function")
    process = story.start()
    process.run("f", 0)
    process.run("g", 0x1000, code=0x8000)
    story.write()
    return story


def command(story, output=None):
    return ["inject", "--images", "function", "-i", story.input, "-o", output or story.output]


def one_cpu():
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})


def traced_inject(story, *options):
    """On one CPU the main thread does all the writing, so that each run makes the same calls."""
    return traced(story.folder.parent / "calls", options, command(story), preexec_fn=one_cpu)


def calls_that_write(story):
    """Each call on files from the making of the output on, as (name, how many of that name so far)."""
    counts, calls, writing = collections.Counter(), [], False
    for line in traced_inject(story, "-e", f"trace=?{FILE_CALLS.replace(',', ',?')}")[1]:
        name = line.split("(")[0]
        counts[name] += 1
        writing |= "O_TMPFILE" in line or ".jitdump-" in line
        if line.startswith("write(2,"):
            break
        if writing:
            calls.append((name, counts[name]))
    assert len(calls) > 10
    return calls


def old_output(story):
    return story.output.with_name(f"{story.output.name}.old")


def is_whole(story, output=None):
    paths = set(re.findall(rb"/[ -~]*\.so", (output or story.output).read_bytes()))
    return len(paths) == 2 and all(os.path.exists(path.replace(b"/./", b"/")) for path in paths)


def remove_output(story):
    story.output.unlink(missing_ok=True)
    old_output(story).unlink(missing_ok=True)
    shutil.rmtree(f"{story.output}.images", ignore_errors=True)


@pytest.mark.parametrize("has_previous", [False, True])
@pytest.mark.parametrize("fault", ["signal=INT", "error=ENOSPC"])
def test_ctrl_c_or_a_full_disk_at_every_call(story, fault, has_previous):
    if has_previous:
        jitdump(*command(story))
    undone = 0
    for name, number in calls_that_write(story):
        remove_output(story)
        if has_previous:
            jitdump(*command(story))
        before = snapshot(story.folder)
        done, _ = traced_inject(story, "-e", f"inject={name}:{fault}:when={number}")
        if snapshot(story.folder) == before:
            undone += 1
            assert done.returncode == -signal.SIGINT or "No space left on device" in done.stderr
        else:
            assert done.returncode in (0, -signal.SIGINT), (name, number, done.stderr)
            assert is_whole(story) and not list(story.folder.glob(".*")), (name, number)
            assert story.output.read_bytes() != before.get(story.output), (name, number)
    assert undone > 8


def test_a_kill_at_every_call(story):
    """Nothing can tidy up after SIGKILL, so the next run does."""
    jitdump(*command(story))
    for name, number in calls_that_write(story):
        done, _ = traced_inject(story, "-e", f"inject={name}:signal=KILL:when={number}")
        survivor = story.output if story.output.exists() else old_output(story)
        assert done.returncode == -signal.SIGKILL and is_whole(story, survivor), (name, number)
        assert list(story.folder.glob(".jitdump-*")) or not name.startswith("rename")
        jitdump(*command(story))
        assert not list(story.folder.glob(".jitdump-*")), (name, number)
    assert leaf_names(story.output) == ["f", "g"]


@pytest.mark.parametrize("more", [0, 300])
def test_an_output_and_its_images_reach_the_disk_before_they_replace_another(story, more):
    process = story.start(PID + 1)
    for number in range(more):
        process.run(f"h{number}", 0x100 * number)
    story.write()
    watch = ("-f", "-y", "-e", "trace=fsync,syncfs,?rename,?renameat,?renameat2")
    assert not re.search(r"fsync\(|syncfs\(", "".join(traced_inject(story, *watch)[1]))
    calls = traced_inject(story, *watch)[1]
    before = "".join(itertools.takewhile(lambda line: " rename" not in line, calls))
    assert re.search(r"fsync\(\d+<[^>]*/(#\d+|\.jitdump-)", before)
    assert "syncfs(" in before if more else before.count(".so>") == 2


@pytest.mark.parametrize("limit", [100, 0x4000, 0x10000])
@pytest.mark.parametrize("compression", [None, 81])
def test_a_file_size_limit(story, limit, compression):
    story.recording.features[100] = bytes(0x10000)
    story.write(compression=compression)
    jitdump(*command(story))
    before = snapshot(story.folder)
    assert "ulimit -f" in capped(*command(story), file_size=limit, status=2).stderr
    assert snapshot(story.folder) == before


@pytest.mark.parametrize("size", ["64k", "96k"])
def test_a_disk_that_is_really_full(story, tmp_path, size):
    """The second run has no room for its images on the one disk, and for its recording on the other."""
    if run(need("unshare"), "-rm", "mount", "-t", "tmpfs", "none", tmp_path, status=None).returncode:
        pytest.skip("may not mount a file system here")
    (tmp_path / "disk").mkdir()
    story.recording.features[100] = bytes(0x3000)
    story.write()
    script = """disk=$1; mount -t tmpfs -o size=$2 none "$disk"; shift 2
        list() { find "$disk" -type d; find "$disk" -type f -exec cksum {} +; }
        "$@" -q && list && echo -- && { "$@"; echo "status $?" >&2; list; }"""
    done = run("unshare", "-rm", "sh", "-c", script, "sh", tmp_path / "disk", size, JITDUMP,
               *command(story, tmp_path / "disk" / "out"))
    before, after = done.stdout.split("--\n")
    assert "No space left on device; free some space" in done.stderr and "status 2" in done.stderr
    assert before == after and before.count(".so") == 2


def stopped_at(story, call, change):
    """Runs an injection, and makes a change to its inputs while it is stopped at its first such call."""
    calls_that_write(story)
    log, log_end = os.pipe()
    words = ["strace", "-o", f"/dev/fd/{log_end}", "-e", f"trace={call}",
             "-e", f"inject={call}:signal=STOP:when=1", JITDUMP, *command(story)]
    before = {path: data for path, data in snapshot(story.folder).items() if ".jit.data" in str(path)}
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True, env=traced_environment(),
                          preexec_fn=one_cpu, start_new_session=True,
                          pass_fds=[log_end]) as tracer, open(log) as calls:
        os.close(log_end)
        assert any("stopped by" in line for line in calls)
        try:
            change()
        finally:
            os.killpg(tracer.pid, signal.SIGCONT)
        said = tracer.communicate(timeout=60)[1]
    after = {path: data for path, data in snapshot(story.folder).items() if ".jit.data" in str(path)}
    return tracer.returncode, said, after == before


def test_a_run_spares_the_unfinished_output_of_a_living_one(story):
    def run_another():
        (unfinished,) = story.folder.glob(".jitdump-*")
        jitdump(*command(story))
        assert unfinished.exists()

    assert stopped_at(story, "linkat", run_another)[0] == 0
    assert is_whole(story) and not list(story.folder.glob(".*"))


@pytest.mark.parametrize("keep", [0, 200, -8])
@pytest.mark.parametrize("which", ["recording", "dump"])
@pytest.mark.parametrize("call", ["flock", "fchmod"], ids=["before the samples are read", "after"])
def test_an_input_that_shrinks(story, call, which, keep):
    (path,) = [story.input] if which == "recording" else story.dumps
    story.write(form="pipe")
    size = keep % path.stat().st_size
    status, said, unchanged = stopped_at(story, call, lambda: os.truncate(path, size))
    assert status == 2 and "shrank" in said and unchanged


def test_a_dump_that_the_next_run_writes_anew(story):
    (path,) = story.dumps
    later = Story(story.folder, "function")
    later.now += 10**9
    process = later.start()
    process.load("F", 0)
    process.load("G", 0x1000, code=0x8000)
    status, said, unchanged = stopped_at(story, "flock", lambda: process.dump.write(path))
    assert status == 2 and "written anew" in said and unchanged


def test_inputs_that_grow(story):
    def append():
        for path in [story.input, *story.dumps]:
            with open(path, "ab") as file:
                file.write(b"half a rec")

    story.write(form="pipe")
    assert stopped_at(story, "flock", append)[0] == 0
    assert leaf_names(story.output) == ["f", "g"]


@pytest.fixture(scope="module")
def racing_clock(tmp_path_factory):
    """An environment in which every step of a run seems to take long enough to be shown."""
    library = tmp_path_factory.mktemp("clock") / "racing_clock.so"
    run(need("cc"), "-shared", "-fPIC", ROOT / "tests/hardening/racing_clock.c", "-o", library)
    return os.environ | {"LD_PRELOAD": str(library), "ASAN_OPTIONS": "verify_asan_link_order=0"}


def watch(story, environment, messages, flags=(), until=None):
    """Returns the status and what `messages` showed. A run that awaits a signal cannot finish,
    because nothing reads its output."""
    shown = b""
    with subprocess.Popen([JITDUMP, *command(story, "-"), *flags], stderr=messages[1],
                          stdout=subprocess.PIPE if until else subprocess.DEVNULL,
                          cwd=story.folder, env=environment) as process:
        os.close(messages[1])
        with contextlib.suppress(OSError):  # a terminal with nothing left to show
            while more := os.read(messages[0], 65536):
                shown += more
                if until and b"writing the recording" in shown:
                    process.send_signal(until)
                    until = None
        process.wait(60)
    os.close(messages[0])
    return process.returncode, shown.decode()


@pytest.fixture
def long_story(story):
    for _ in range(100):
        story.recording.record(200, bytes(65000))
    story.write()
    return story


def test_a_long_run_shows_progress_on_a_terminal_and_wipes_it(long_story, racing_clock):
    status, shown = watch(long_story, racing_clock, pty.openpty())
    percents = [int(number) for number in re.findall(r"writing the recording: (\d+)% *\r", shown)]
    assert status == 0 and len(percents) > 1 and percents == sorted(percents)
    assert re.search(r"% *\r {40,}\r\S", shown)


def test_progress_covers_the_reading_of_a_dump(story, racing_clock):
    [(path, dump)] = story.dumps.items()
    dump.load("large", 1 << 32, 3 * MIB)
    dump.load("last", 2 << 32, 1)
    story.write()
    path.write_bytes(gzip.compress(path.read_bytes()))
    shown = watch(story, racing_clock, pty.openpty())[1]
    stages = re.findall(r"jitdump: ([a-z ]+): \d+%", shown)
    assert {"decompressing a dump", "reading a dump", "writing images"} <= set(stages), shown


def test_no_progress_in_a_pipe_or_when_quiet(long_story, racing_clock):
    status, shown = watch(long_story, racing_clock, os.pipe())
    assert status == 0 and "\r" not in shown
    assert watch(long_story, racing_clock, pty.openpty(), flags=["-q"]) == (0, "")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_stopping_a_long_run_leaves_nothing(long_story, racing_clock, number):
    status, shown = watch(long_story, racing_clock, pty.openpty(), until=number)
    assert status == -number and "%" in shown
    assert set(long_story.folder.iterdir()) == {long_story.input, *long_story.dumps}

"""record -p on a Node that was started with no flag for perf."""

import collections
import contextlib
import os
import platform
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from support import NOBODY, jitdump, line_marked, need
from support.live import (
    is_logging,
    kill_with_guardians,
    needs_plain_agents,
    needs_tracing,
    shared_cache,  # noqa: F401
    tell,
    wait_until,
)
from support.perf import leaf_counts, script
from support.reports import folded, line_counts, summary
from support.running import Recorder, Service, children_of, read_line, record_work
from support.scripted_jit import container

pytestmark = [needs_plain_agents, needs_tracing, pytest.mark.usefixtures("shared_cache"),
              pytest.mark.skipif(platform.machine() != "x86_64", reason="the frames are x86-64's")]
SOURCE = Path(__file__).with_name("service.js")
FLAGS = ["--inspector"]
NODES = ["node", "node22", "node24", "node26"]
RAISE_LOOPBACK = ("import fcntl, os, socket, struct, sys;"
                  "fcntl.ioctl(socket.socket(), 0x8914, struct.pack('16sH22x', b'lo', 1));"
                  "os.execvp(sys.argv[1], sys.argv[1:])")


def start(*words, node="node", flags=("--inspect-port=0",), **options):
    return Service(need(node), *flags, SOURCE, *words, **options)


def ports_of(service):
    links = set()
    for link in Path(f"/proc/{service.pid}/fd").iterdir():
        with contextlib.suppress(FileNotFoundError):
            links.add(os.readlink(link))
    rows = map(str.split, Path(f"/proc/{service.pid}/net/tcp").read_text().splitlines())
    return [row[1] for row in rows if row[3] == "0A" and f"socket:[{row[9]}]" in links]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def assert_stacks_are_right(recording):
    chains = collections.Counter()
    for stack, count in folded(recording).items():
        names = re.findall(r"JS:\W*o?\W*(respond|spin|inner|mix) \S*service\.js", " ".join(stack))
        chains[" ".join(names)] += count
    whole = chains["respond spin inner"] + chains["respond spin inner mix"]
    del chains[""]
    assert chains["respond spin inner mix"] and whole > 0.8 * chains.total(), chains


@pytest.mark.parametrize("node", NODES)
def test_existing_code_has_its_inlined_calls_and_lines_on_each_visit(tmp_path, node):
    flags = ["--inspect-port=0", "--expose-gc", "--stress-compaction"]
    with start("moves", node=node, flags=flags) as service:
        for _ in range(2 if node == "node26" else 1):
            recorder = record_work(tmp_path, service, flags=FLAGS)
            wait_until(lambda: not is_logging(service))
            assert not ports_of(service)
            assert_stacks_are_right(recorder.recording)
        assert len(set(re.findall(r"\S+/libjitdump-v8.so", service.maps()))) == 1
        assert service.end() == "" and service.process.returncode == 0
    assert any("service.js" in name for name in leaf_counts(recorder.recording) if name)
    lines = line_counts(summary(recorder.recording, "--lines-of", "mix"))
    in_mix = {(file, line) for name, file, line in lines if "mix " in name and line}
    body = line_marked(SOURCE, "Math.imul")
    assert {("service.js", body)} <= in_mix <= {("service.js", body - 1), ("service.js", body)}
    [dump] = list(tmp_path.glob("*.raw/*/*.dump"))[-1:]
    assert jitdump("show", "--kind", "move", dump).stdout.count("\n") > 1


def test_workers_that_ran_before_and_that_start_later(tmp_path):
    with start("workers") as service:
        recorder = record_work(tmp_path, service, flags=FLAGS)
        service.work()
        assert service.end() == "" and service.process.returncode == 0
    assert_stacks_are_right(recorder.recording)
    rows = script(recorder.recording, "-G", "-F", "tid,ip,sym").splitlines()
    assert len({row.split()[0] for row in rows if "service.js" in row} - {str(service.pid)}) == 2


@pytest.mark.parametrize("words, flags, ours, reason", [
    ([], ["--inspect-port=0"], [], "add --inspector"),
    (["listener"], ["--inspect-port=0"], FLAGS, "listener of its own"),
    ([], ["--inspect-port=0.0.0.0:0"], FLAGS, "other hosts"),
    ([], ["--disable-sigusr1"], FLAGS, "does not open its inspector on SIGUSR1"),
    ([], ["--inspect-port=TAKEN"], FLAGS, "another process has the port"),
])
def test_no_signal_is_sent_unless_it_is_allowed_and_safe(tmp_path, words, flags, ours, reason):
    with socket.create_server(("127.0.0.1", 0)) as other:
        flags = [flag.replace("TAKEN", str(other.getsockname()[1])) for flag in flags]
        with start(*words, node="node26", flags=flags, stderr=subprocess.STDOUT) as service:
            recorder = record_work(tmp_path, service, flags=ours)
            assert reason in recorder.messages and service.end() == ""
        other.setblocking(False)
        with pytest.raises(BlockingIOError):
            other.accept()
    assert leaf_counts(recorder.recording)


@pytest.mark.alone  # another test could take the port
@pytest.mark.slow
@pytest.mark.sanitized
def test_two_processes_that_want_the_same_port(tmp_path):
    flags = [f"--inspect-port={free_port()}"]
    with start(flags=flags) as first, start(flags=flags) as second:
        recorder = record_work(tmp_path, first, second, flags=FLAGS)
        assert not ports_of(first) + ports_of(second)
    assert re.search(r"dumps: +2 of 2", recorder.messages)


@pytest.mark.slow
@pytest.mark.sanitized
def test_no_signal_breaks_a_read(tmp_path):
    with start("reads", stderr=subprocess.STDOUT) as service:
        wait_until(lambda: "pipe" in Path(f"/proc/{service.pid}/wchan").read_text())
        done = jitdump("record", "-p", service.pid, *FLAGS, cwd=tmp_path, status=125)
        assert "none was sent" in done.stderr
        tell(service, "x")
        assert service.end() == ""


@pytest.mark.slow
@pytest.mark.sanitized
def test_the_port_of_a_blocked_process_is_closed_once_it_opens(tmp_path):
    with start("waits", stderr=subprocess.PIPE) as service:
        wait_until(lambda: children_of(service.pid))
        done = jitdump("record", "-p", service.pid, *FLAGS, cwd=tmp_path, status=None)
        assert done.returncode and "may be blocked" in done.stderr
        tell(service, "x")
        assert "Debugger listening" in read_line(service.process.stderr)
        wait_until(lambda: not ports_of(service))
        service.work()


def test_the_program_exits_as_it_would_during_a_recording(tmp_path):
    with (start("workers", node="node26") as service,
          Recorder(tmp_path, "-p", service.pid, *FLAGS) as recorder):
        tell(service, "exit", answer="")
        assert service.process.wait() == 7
        recorder.wait()
    assert "has ended" in recorder.messages


def test_an_open_port_stays_and_logging_ends_when_all_of_jitdump_is_killed(tmp_path):
    with start(flags=["--inspect=0"], env={**os.environ, "TMPDIR": str(tmp_path)}) as service:
        before = ports_of(service)
        with Recorder(tmp_path, "-p", service.pid, *FLAGS) as recorder:
            assert is_logging(service)
            kill_with_guardians(recorder)
        wait_until(lambda: not is_logging(service))
        service.work()
        assert before and ports_of(service) == before


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can make a container for another user")
def test_in_a_container_with_its_own_network_and_the_usual_port(tmp_path):
    shutil.copy(SOURCE, tmp_path)
    enter = ("mount -t tmpfs tmp /tmp && cp service.js /tmp && cd /tmp && "
             f'exec {need("setpriv")} --reuid={NOBODY} --regid={NOBODY} --clear-groups "$@"')
    with Service(*container("--mount-proc", "--net", "--kill-child"), sys.executable, "-c",
                 RAISE_LOOPBACK, "sh", "-c", enter, "sh", need("node"), "service.js",
                 is_wrapped=True, cwd=tmp_path) as service:
        recorder = record_work(tmp_path, service, flags=FLAGS)
        assert not ports_of(service)
        assert os.listdir(f"/proc/{service.pid}/root/tmp") == ["service.js"]
    assert_stacks_are_right(recorder.recording)

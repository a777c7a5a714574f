"""What the tests of `record -p` on Node and CPython share."""

import os
import re
import signal
import time
from pathlib import Path

import pytest

from support import SANITIZED
from support.running import PATIENCE, read_line

YAMA = Path("/proc/sys/kernel/yama/ptrace_scope")
needs_plain_agents = pytest.mark.skipif(SANITIZED, reason="needs an agent without a sanitizer")


def users_may_trace():
    return not YAMA.exists() or int(YAMA.read_text()) == 0


needs_tracing = pytest.mark.skipif(os.geteuid() != 0 and not users_may_trace(),
                                   reason="only root can read another process's memory here")


@pytest.fixture
def shared_cache(private_home, tmp_path_factory, monkeypatch):
    """Saves each test a copy of its runtime into perf's build-id cache."""
    home = tmp_path_factory.getbasetemp() / "home-of-attaching"
    home.mkdir(exist_ok=True)
    monkeypatch.setenv("HOME", str(home))


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def is_logging(service):
    return bool(re.search(r"\.dump\b", service.maps()))


def tell(service, line, answer="done\n"):
    service.process.stdin.write(line.encode() + b"\n")
    assert read_line(service.process.stdout) == answer


def kill_with_guardians(recorder):
    """Leaves the agent on its own."""
    pid = recorder.process.pid
    children = [int(word) for word in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]
    for child in children:
        os.kill(child, signal.SIGKILL)
    os.killpg(pid, signal.SIGKILL)
    recorder.wait()

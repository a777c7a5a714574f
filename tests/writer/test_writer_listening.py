"""jitwriter_listen(), with these tests in the place of `jitdump record -p`."""

import contextlib
import errno
import os
import socket
import subprocess
from pathlib import Path

import pytest

from support import BUILD, NOBODY, SANITIZED, need, run
from support.running import children_of
from writer.programs import TO_LISTEN, TO_SERVE
from writer.written import Written

OFF = 1  # what the runtime says when it has no writer


class Runtime:
    def __init__(self, process):
        self.process, self.pid = process, process.pid

    def do(self, letter):
        self.process.stdin.write(letter)
        self.process.stdin.flush()
        return int(self.process.stdout.readline())

    def descriptors(self):
        return sorted(map(os.readlink, Path(f"/proc/{self.pid}/fd").iterdir()))

    def address(self):
        (inode,) = (link[8:-1] for link in self.descriptors() if link.startswith("socket:"))
        return f"\0jitwriter-{inode}"

    def switch_on(self, folder, address=None):
        connection = socket.socket(socket.AF_UNIX)
        connection.connect(address or self.address())
        connection.sendall(bytes(folder) + b"\0")
        return connection, connection.recv(4096)


def switch_off(connection):
    with connection:
        connection.shutdown(socket.SHUT_WR)
        assert connection.recv(1) == b""


@pytest.fixture
def runtime():
    with subprocess.Popen([BUILD / "tests/writer/listening"], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, text=True) as process:
        started = Runtime(process)
        assert started.do("l") == 0
        yield started
        process.stdin.close()
        assert process.wait() == 0


def test_each_recording_gets_the_existing_code_and_leaves_nothing_open(runtime, tmp_path):
    before = runtime.descriptors()
    for _ in range(3):
        assert runtime.do("a") == OFF
        connection, answer = runtime.switch_on(tmp_path)
        assert (answer, runtime.do("a")) == (b"\0", 0)
        switch_off(connection)
    dumps = [Written(path) for path in tmp_path.glob("*/*.dump")]
    assert [(dump.names, dump.closed) for dump in dumps] == [(["existing", "new"], True)] * 3
    assert runtime.descriptors() == before


def with_failing(call, folder):
    """The command for a runtime in which the first such system call of each thread fails."""
    return [need("strace"), "-f", "-o", folder / "trace", "-e", f"trace={call}",
            "-e", f"inject={call}:error=ENOMEM:when=1", BUILD / "tests/writer/listening"]


@pytest.mark.skipif(SANITIZED, reason="the leak sanitizer cannot run under strace")
@pytest.mark.parametrize("call", TO_LISTEN.values())
def test_a_failure_to_listen_is_an_error_code_and_can_be_tried_again(call, tmp_path):
    failure, *rest = map(int, run(*with_failing(call, tmp_path), input="llas").stdout.split())
    assert failure in (-errno.ENOMEM, -errno.EAGAIN) and rest == [0, OFF, 0]


@pytest.mark.skipif(SANITIZED, reason="the leak sanitizer cannot run under strace")
@pytest.mark.parametrize("call", TO_SERVE.values())
def test_a_failure_in_one_recording_does_not_spoil_the_next(call, tmp_path):
    with subprocess.Popen(with_failing(call, tmp_path), stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, text=True) as tracer:
        runtime = Runtime(tracer)
        assert runtime.do("l") == 0
        (runtime.pid,) = children_of(tracer.pid)
        address = runtime.address()
        with contextlib.suppress(ConnectionError):
            runtime.switch_on(tmp_path, address)[0].close()
        connection, answer = runtime.switch_on(tmp_path, address)
        assert (answer, runtime.do("a")) == (b"\0", 0)
        switch_off(connection)
    assert tracer.returncode == 0 and "INJECTED" in (tmp_path / "trace").read_text()


def test_a_bad_folder_is_explained_and_logging_stays_off(runtime, tmp_path):
    connection, answer = runtime.switch_on(tmp_path / "absent")
    switch_off(connection)
    assert b"absent" in answer and runtime.do("a") == OFF


def test_a_child_logs_nothing(runtime, tmp_path):
    connection, _ = runtime.switch_on(tmp_path)
    assert runtime.do("f") == 0
    switch_off(connection)
    assert [Written(path).names for path in tmp_path.glob("*/*.dump")] == [["existing"]]


def test_to_stop_listening_ends_a_recording(runtime, tmp_path):
    connection, _ = runtime.switch_on(tmp_path)
    assert (runtime.do("s"), runtime.do("a"), connection.recv(1)) == (0, OFF, b"")
    connection.close()
    assert not any(link.startswith("socket:") for link in runtime.descriptors())
    assert runtime.do("n") == -errno.EINVAL


def test_a_descriptor_that_the_host_has_reused_is_left_alone(runtime):
    assert runtime.do("c") == 0


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to act as another user")
def test_another_user_is_turned_away(runtime):
    address = runtime.address()
    with socket.socket(socket.AF_UNIX) as connection:
        os.seteuid(NOBODY)
        try:
            connection.connect(address)
        finally:
            os.seteuid(0)
        connection.settimeout(60)
        assert connection.recv(1) == b""

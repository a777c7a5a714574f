"""Services that a test starts, and `jitdump record -p` on them.

A service prints a line when it is ready. For each line that it reads, it does a fixed amount of
work and prints "done". So no test waits for a time to pass.
"""

import contextlib
import os
import select
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

from support import BUILD, JITDUMP, NOBODY, need
from support.perf import need_recording
from support.scripted_jit import container

PATIENCE = 120


def read_line(stream):
    """The next line of an unbuffered pipe, or "" at its end."""
    assert select.select([stream], [], [], PATIENCE)[0], "no line came"
    return stream.readline().decode(errors="replace")


def children_of(pid):
    return [int(word) for task in Path(f"/proc/{pid}/task").iterdir()
            for word in (task / "children").read_text().split()]


class Service:
    """Use it in a `with`. With `is_wrapped`, it is the only child of the command."""

    def __init__(self, *command, is_wrapped=False, **options):
        need_recording()
        self.process = subprocess.Popen([str(word) for word in command], bufsize=0,
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options)
        self.greeting = read_line(self.process.stdout)
        assert self.greeting, f"{command} exited {self.process.wait()}"
        self.pid = children_of(self.process.pid)[0] if is_wrapped else self.process.pid

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.end()

    def work(self):
        self.process.stdin.write(b"\n")
        assert read_line(self.process.stdout) == "done\n"

    def end(self):
        """Gives what it has printed that nobody read."""
        if self.process.returncode is not None:
            return ""
        os.kill(self.pid, signal.SIGCONT)
        try:
            return self.process.communicate(timeout=PATIENCE)[0].decode()
        finally:
            self.process.kill()

    def maps(self):
        return Path(f"/proc/{self.pid}/maps").read_text()


class Recorder:
    """Use it in a `with`, inside which perf is sampling. Ctrl-C ends it."""

    def __init__(self, folder, *arguments, program=JITDUMP, **options):
        self.recording = Path(folder) / "perf.jit.data"
        self.process = subprocess.Popen([str(word) for word in (program, "record", *arguments)],
                                        cwd=folder, bufsize=0, stdin=subprocess.DEVNULL,
                                        stderr=subprocess.PIPE, start_new_session=True, **options)
        self.messages = ""

    def __enter__(self):
        while "recording until" not in self.messages:
            line = read_line(self.process.stderr)
            assert line, self.messages
            self.messages += line
        return self

    def __exit__(self, failure, *_):
        if self.process.returncode is None:
            os.killpg(self.process.pid, signal.SIGINT)
            status = self.wait()
            assert failure or status == 0, self.messages

    def wait(self):
        """Until its guardians have ended too, as they hold its standard error."""
        self.messages += self.process.communicate(timeout=PATIENCE)[1].decode(errors="replace")
        return self.process.returncode


def record_work(folder, *services, flags=(), **options):
    """Records while each of them works once, and gives the ended recorder."""
    pids = [word for service in services for word in ("-p", service.pid)]
    with Recorder(folder, *pids, *flags, **options) as recorder:
        for service in services:
            service.work()
    return recorder


@contextlib.contextmanager
def home_of_nobody():
    """A folder with bin/jitdump, which an ordinary user can reach, and the options to be one."""
    with tempfile.TemporaryDirectory(prefix="jitdump-test-", dir="/tmp") as name:
        home = Path(name)
        (home / "bin").mkdir()
        shutil.copy(JITDUMP, home / "bin")
        shutil.copytree(BUILD / "lib" / "jitdump", home / "lib" / "jitdump")
        options = {"env": {**os.environ, "HOME": name}}
        if os.geteuid() == 0:
            os.chown(home, NOBODY, NOBODY)
            options.update(user=NOBODY, group=NOBODY, extra_groups=[])
        yield home, options


def in_container(files, *command):
    """A service with its own pids, mounts, network and user, and a copy of `files` in its /tmp."""
    if os.geteuid() != 0:
        pytest.skip("only root can make a container for another user")
    enter = ('mount -t tmpfs tmp /tmp && cp -r . /tmp && chmod -R a+rX /tmp && cd /tmp && '
             f'exec {need("setpriv")} --reuid={NOBODY} --regid={NOBODY} --clear-groups "$@"')
    return Service(*container("--mount-proc", "--net", "--kill-child"), "sh", "-c", enter, "sh",
                   *command, is_wrapped=True, cwd=files)

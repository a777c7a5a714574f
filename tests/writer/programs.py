"""Fixtures for the tests that run here and, by way of tests/cross, on other platforms."""

import functools

import pytest

from support import BUILD, ROOT
from support.cross import TARGETS

SOURCES = ROOT / "tests" / "writer"
COPY_IN = BUILD / "copy-in" / "jitwriter.c"
NATIVE = TARGETS["native"]
# The calls that only the listener makes, and strace's names for their system calls.
TO_LISTEN = {"socket": "socket", "bind": "bind", "listen": "listen", "pthread_create": "/^clone"}
TO_SERVE = {"accept4": "accept4", "getsockopt": "getsockopt", "recv": "recvfrom",
            "poll": "/^p?poll$", "send": "sendto"}


@functools.cache
def program_for(target, name):
    """make builds this machine's programs. Other platforms' use the copy-in build."""
    if target is NATIVE:
        return BUILD / "tests" / "writer" / name
    folder = BUILD / "cross" / f"writer-{target}"
    folder.mkdir(parents=True, exist_ok=True)
    if name == "jitwriter.o":
        return target.build(folder / name, "-c", COPY_IN)
    host = SOURCES / ("host_windows.c" if target.system == "windows" else "host_unix.c")
    return target.build(folder / name, SOURCES / f"{name}.c", host,
                        program_for(target, "jitwriter.o"))


@pytest.fixture
def target():
    return NATIVE


@pytest.fixture(params=["append", "mapped"])
def mode(request, monkeypatch):
    monkeypatch.setenv("JITWRITER_MODE", request.param)
    return request.param


@pytest.fixture
def start(target, tmp_path):
    """Runs a test program in tmp_path, and returns its output."""
    def run_program(name, *arguments, **options):
        options.setdefault("cwd", tmp_path)
        done = target.run(program_for(target, name), *arguments, **options)
        assert done.stderr == "" or options.get("status")
        return done.stdout
    return run_program

"""What `make demo` runs after building, on machines that allow more and less."""

import os
import re

import pytest

from support import BUILD, JITDUMP, ROOT, run
from support.perf import need_recording
from support.runtimes import needs_toyjit

STORED = "uses the recording in examples/recording"
SAMPLER = "built-in sampler"


def write_program(path, body):
    path.parent.mkdir(exist_ok=True, parents=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


def demo(build, folder):
    done = run(ROOT / "scripts" / "demo", build, folder / "demo")
    report = done.stdout[done.stdout.index("$ jitdump report") :]
    assert re.search(r"toy:next_random .*demo\.toy:\d+ \(inlined\)", report)
    assert "toy:checksum" in (folder / "demo" / "flamegraph.html").read_text()
    return done.stdout + done.stderr


@needs_toyjit
def test_with_perf_the_report_has_callers(tmp_path):
    need_recording()
    said = demo(BUILD, tmp_path)
    assert "toy:step" in said and STORED not in said
    assert SAMPLER not in said or (os.geteuid() != 0 and "may not sample system calls" in said)


@needs_toyjit
def test_where_perf_is_refused_the_sampler_records(tmp_path, monkeypatch):
    write_program(tmp_path / "mocks" / "perf", "echo 'No permission to enable event' >&2; exit 255")
    monkeypatch.setenv("PATH", f"{tmp_path}/mocks:{os.environ['PATH']}")
    said = demo(BUILD, tmp_path)
    assert SAMPLER in said and STORED not in said


@pytest.mark.parametrize("has_example", [True, False])
def test_where_nothing_records_it_uses_the_stored_recording(tmp_path, has_example):
    build = tmp_path / "build"
    write_program(build / "bin" / "jitdump", f'[ "$1" != record ] || exit 125; exec {JITDUMP} "$@"')
    if has_example:
        write_program(build / "examples" / "toyjit", "")
    assert STORED in demo(build, tmp_path)

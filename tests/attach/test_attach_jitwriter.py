"""record -p on a runtime that has called jitwriter_listen()."""

import os
import platform
import shutil
import subprocess
from pathlib import Path

import pytest

from support import BUILD, ROOT
from support.live import is_logging, kill_with_guardians, wait_until
from support.perf import leaf_counts, need_recording
from support.running import Recorder, Service, in_container, record_work
from support.runtimes import TOYJIT, needs_toyjit

pytestmark = pytest.mark.skipif(platform.machine() not in ("x86_64", "aarch64"),
                                reason="the service has no code for this CPU")
SERVICE = BUILD / "tests" / "attach" / "service"


def test_logging_ends_when_all_of_jitdump_is_killed_and_can_begin_again(tmp_path):
    with Service(SERVICE, "listens", env={**os.environ, "TMPDIR": str(tmp_path)}) as service:
        with Recorder(tmp_path, "-p", service.pid) as recorder:
            assert is_logging(service)
            kill_with_guardians(recorder)
        wait_until(lambda: not is_logging(service))
        recorder = record_work(tmp_path, service)
        assert not is_logging(service)
    assert leaf_counts(recorder.recording)["hot"] > 5


def test_in_a_container(tmp_path):
    (tmp_path / "files").mkdir()
    shutil.copy(SERVICE, tmp_path / "files")
    with in_container(tmp_path / "files", "./service", "listens") as service:
        recorder = record_work(tmp_path, service)
        assert os.listdir(f"/proc/{service.pid}/root/tmp") == ["service"]
    assert leaf_counts(recorder.recording)["hot"] > 5


@needs_toyjit
def test_the_example(tmp_path):
    need_recording()
    with subprocess.Popen([TOYJIT, ROOT / "examples" / "demo.toy", str(10**12)], cwd=tmp_path,
                          env={**os.environ, "JITWRITER_ENABLE": "0"}) as toy:
        folder = Path(f"/proc/{toy.pid}")

        def ticks():
            return int((folder / "stat").read_text().split()[13])

        try:
            wait_until(lambda: len(os.listdir(folder / "task")) > 1)
            with Recorder(tmp_path, "-p", toy.pid) as recorder:
                enough = ticks() + 10
                wait_until(lambda: ticks() > enough)
                toy.kill()
                recorder.wait()
        finally:
            toy.kill()
    assert leaf_counts(recorder.recording)["toy:checksum"] > 5

"""-d and --delay with a command."""

import os
import platform
import shutil
import subprocess
import time

import pytest

from support import BUILD, JITDUMP, SANITIZED, jitdump
from support.perf import need_recording, perf_builds, script
from support.reports import self_counts, summary
from support.running import Service, read_line

pytestmark = pytest.mark.skipif(platform.machine() not in ("x86_64", "aarch64") or SANITIZED,
                                reason="needs the service, built without a sanitizer")
SERVICE = BUILD / "tests" / "attach" / "service"
# With -e, perf stays the recorder also for a user who may not sample the kernel.
RECORDERS = {"default": [], "perf": ["-e", "cpu-clock"], "sampler": ["--sampler"]}


def start(folder, *flags, **options):
    return Service(JITDUMP, "record", *flags, "--", SERVICE, "dump", cwd=folder,
                   stderr=subprocess.PIPE, **options)


def await_note(service, text):
    while text not in (line := read_line(service.process.stderr)):
        assert line


@pytest.mark.parametrize("recorder, program", [("sampler", "perf"), ("perf", "perf"),
                                               *(("default", build) for build in perf_builds())])
def test_nothing_is_sampled_before_the_delay(tmp_path, recorder, program):
    (tmp_path / "perf").symlink_to(shutil.which(program) or "absent")
    earliest = time.monotonic() + 0.4
    with start(tmp_path, *RECORDERS[recorder], "--delay", 0.4,
               env={**os.environ, "PATH": f"{tmp_path}:{os.environ['PATH']}"}) as service:
        service.work()
        await_note(service, "sampling has started")
        service.work()
    assert service.process.returncode == 0
    times = script(tmp_path / "perf.jit.data", "-G", "-F", "time", program=program).split(":")[:-1]
    assert min(map(float, times)) >= earliest
    assert self_counts(summary(tmp_path / "perf.jit.data"))["hot"] > 1


@pytest.mark.parametrize("recorder", ["default", "sampler"])
def test_the_command_runs_on_after_the_duration(tmp_path, recorder):
    with start(tmp_path, *RECORDERS[recorder], "-d", 2) as service:
        service.work()
        await_note(service, "sampling has stopped")
        stopped = time.monotonic()
        service.work()
    assert service.process.returncode == 0
    times = script(tmp_path / "perf.jit.data", "-G", "-F", "time").split(":")[:-1]
    assert max(map(float, times)) <= stopped
    assert self_counts(summary(tmp_path / "perf.jit.data"))["hot"] > 1


@pytest.mark.parametrize("recorder", ["default", "sampler"])
def test_a_command_that_ends_before_the_delay(tmp_path, recorder):
    need_recording()
    done = jitdump(
        "record", *RECORDERS[recorder], "--delay", 1000, "true", cwd=tmp_path, status=125
    )
    assert "before --delay was over" in done.stderr and not list(tmp_path.iterdir())

"""The runtimes that several tests profile, each of which may be absent."""

import os
import shutil
from pathlib import Path

import pytest

from support import BUILD, SANITIZED, run
from support.perf import script

BUFFERED_JIT = BUILD / "tests" / "record" / "buffered_jit"
TOYJIT = BUILD / "examples" / "toyjit"
JVM_AGENT = BUILD / "lib" / "jitdump" / "libjitdump-jvm.so"

needs_toyjit = pytest.mark.skipif(not TOYJIT.exists(), reason="toyjit does not support this CPU")
needs_plain_jvm_agent = pytest.mark.skipif(SANITIZED or not JVM_AGENT.exists(),
                                           reason="needs the JVM agent, built without a sanitizer")


def newest_java():
    java = Path(os.environ.get("RUNTIMES", os.devnull)) / "jdk25" / "bin" / "java"
    return java if java.exists() else pytest.skip("there is no JDK 25 in $RUNTIMES")


def need_python():
    """A CPython that can write a dump; skips the test when there is none."""
    probe = "import sysconfig; assert sysconfig.get_config_var('PY_HAVE_PERF_TRAMPOLINE')"
    for python in filter(None, (shutil.which(f"python3.{minor}") for minor in range(13, 21))):
        if run(python, "-c", probe, status=None).returncode == 0:
            return python
    pytest.skip("CPython 3.13 or later is not installed")


def maps_left(folder):
    """The perf maps in /tmp of which `record` has a copy in this folder."""
    return [copy.name for copy in folder.glob("*.raw/*/perf-*.map") if Path("/tmp", copy.name).exists()]


def remove_perf_maps(recording):
    """Some runtimes leave one in /tmp beside their dump, and perf would take names from it."""
    for pid in set(script(recording, "-G", "-F", "pid").split()):
        Path(f"/tmp/perf-{pid}.map").unlink(missing_ok=True)

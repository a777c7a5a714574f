import os
import signal

import pytest

from support.expected_skips import pytest_make_collect_report, pytest_runtest_makereport  # noqa: F401
from support.running_alone import pytest_itemcollected  # noqa: F401

# A run in the background, or under nohup, inherits these ignored, and so would the programs tested.
for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT):
    if signal.getsignal(number) == signal.SIG_IGN:
        signal.signal(number, lambda *_: None)

# The tests choose the runtimes' switches themselves, also when `jitdump record` runs them.
for name in list(os.environ):
    if name.startswith(("JITDUMP_OFFER_", "DOTNET_PerfMap", "MONO_")) or name in (
            "NODE_OPTIONS", "JAVA_TOOL_OPTIONS", "PYTHON_PERF_JIT_SUPPORT", "PHP_INI_SCAN_DIR",
            "ENABLE_JITPROFILING", "DENO_V8_FLAGS", "DNNL_JIT_PROFILE", "QEMU_JITDUMP", "JITDUMPDIR",
            "JITWRITER_ENABLE", "ENABLE_GDBLISTENER", "JITDUMP_RUN_PYTHON",
            "JITDUMP_RUN_PRELOADS"):
        del os.environ[name]


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """Keeps perf's build-id cache and settings apart from the user's and from other tests'."""
    monkeypatch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
    for name in ("JITWRITER_MODE", "DEBUGINFOD_URLS", "PERF_BUILDID_DIR", "PERF_CONFIG"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(params=["grouped", "function"])
def images(request):
    """Runs a test once for each value of --images."""
    return request.param

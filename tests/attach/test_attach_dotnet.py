"""record -p on .NET, which logs by itself once it is told to."""

import json
import os
import signal
from pathlib import Path

import pytest

from support import need, run
from support.reports import folded
from support.running import Recorder, Service, record_work


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    """Mono's compiler spares us the SDK."""
    folder = tmp_path_factory.mktemp("program")
    run(
        need("mcs"),
        "-optimize",
        f"-out:{folder}/Service.dll",
        Path(__file__).with_name("Service.cs"),
    )
    (folder / "Service.runtimeconfig.json").write_text(json.dumps({"runtimeOptions": {
        "framework": {"name": "Microsoft.NETCore.App", "version": "8.0.0"}, "rollForward": "Major",
        "configProperties": {"System.Globalization.Invariant": True}}}))
    return folder / "Service.dll"


def need_dotnet():
    dotnet = Path(os.environ.get("RUNTIMES", os.devnull)) / "dotnet" / "lib" / "dotnet" / "dotnet"
    return dotnet if dotnet.exists() else pytest.skip("there is no .NET in $RUNTIMES")


def is_logging(service):
    return ".dump\n" in service.maps() or Path(f"/tmp/jit-{service.pid}.dump").exists()


def test_old_and_new_methods_have_names_at_each_visit(program, tmp_path):
    with Service(need_dotnet(), program) as service:
        for _ in range(2):
            stacks = folded(record_work(tmp_path, service).recording)
            assert not is_logging(service)
            for method in "::Old(", "::Fresh(":
                assert sum(count for stack, count in stacks.items()
                           if method in stack[-1] and "::Main(" in "".join(stack)) > 5, stacks
        assert service.end() == "" and service.process.returncode == 0


def test_logging_ends_when_jitdump_is_killed(program, tmp_path):
    with Service(need_dotnet(), program) as service:
        with Recorder(tmp_path, "-p", service.pid) as recorder:
            assert is_logging(service)
            os.killpg(recorder.process.pid, signal.SIGKILL)
            recorder.wait()
        assert not is_logging(service)


def test_a_process_without_diagnostics_is_recorded_without_names(program, tmp_path):
    with Service(
        need_dotnet(), program, env={**os.environ, "DOTNET_EnableDiagnostics": "0"}
    ) as service, Recorder(tmp_path, "-p", service.pid) as recorder:
        assert "DOTNET_EnableDiagnostics=0" in recorder.messages and not is_logging(service)

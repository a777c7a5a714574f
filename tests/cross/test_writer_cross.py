"""libjitwriter's tests, on the other platforms. Each builds the copy-in file."""

import pytest

from support.cross import TARGETS
from writer import (
    test_writer_calls,
    test_writer_lifetimes,
    test_writer_objects,
    test_writer_processes,
)
from writer.programs import SOURCES, mode, program_for, start  # noqa: F401

LINUX = ["musl", "aarch64", "arm", "riscv64", "s390x"]


def on_targets(module, names):
    """A test class with the module's tests, run once for each of these targets."""
    tests = {
        name: staticmethod(test)
        for name, test in vars(module).items() if name.startswith("test_")
    }
    target = pytest.fixture(params=names)(lambda self, request: TARGETS[request.param])
    return type("Tests", (), {**tests, "target": target})


TestCalls = on_targets(test_writer_calls, [*LINUX, "windows"])
TestLifetimes = on_targets(test_writer_lifetimes, [*LINUX, "windows"])
TestObjects = on_targets(test_writer_objects, LINUX)
TestProcesses = on_targets(test_writer_processes, LINUX)


def test_a_runtime_in_a_dll_finds_the_profiler_that_it_imports(tmp_path):
    target = TARGETS["windows"]
    profiler = target.build(tmp_path / "profiler", SOURCES / "profiler.c", shared=True)
    runtime = target.build(tmp_path / "runtime", "-DIMPORT_PROFILER", "-Dmain=run_runtime",
                           SOURCES / "hooked.c", profiler, shared=True)
    (tmp_path /
     "main.c").write_text("int run_runtime(void);\nint main(void) { return run_runtime(); }\n")
    program = target.build(tmp_path / "program", tmp_path / "main.c", runtime)
    assert target.run(program).stdout.startswith("present 1: 1 0 1 1")


@pytest.mark.parametrize("name", ["macos-arm64", "macos-x86_64"])
def test_macos_compiles_and_links(name, tmp_path):
    target = TARGETS[name]
    for program in program_for(target, "calls"), target.build(tmp_path / "hooked",
                                                              SOURCES / "hooked.c"):
        assert program.read_bytes()[:4] == b"\xcf\xfa\xed\xfe"

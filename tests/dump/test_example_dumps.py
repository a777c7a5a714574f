"""The commands for dumps, on what libjitwriter really writes for the example JIT."""

import os

import pytest

from support import ROOT, jitdump, run
from support.dump_tools import records, tool
from support.runtimes import TOYJIT, needs_toyjit

STORED = ROOT / "tests" / "data" / "dumps"


@pytest.fixture
def compile_toy(tmp_path_factory):
    def dump_of(source, mode="append"):
        folder = tmp_path_factory.mktemp("run")
        (folder / "program.toy").write_text(source)
        run(TOYJIT, "program.toy", 1, cwd=folder, env={**os.environ, "JITWRITER_MODE": mode})
        return next(folder.glob("*/jit-*.dump"))

    return dump_of


def demo():
    return (ROOT / "examples" / "demo.toy").read_text()


@needs_toyjit
@pytest.mark.parametrize("mode", ["append", "mapped"])
def test_a_strict_check_finds_nothing(compile_toy, mode):
    dump = compile_toy(demo(), mode)
    assert {"inline-tree", "debug", "unwind", "move"} <= {one["kind"] for one in records(dump)}
    assert tool("check", "--strict", dump)["warnings"] == []


@needs_toyjit
def test_two_runs_show_no_difference(compile_toy):
    dumps = compile_toy(demo()), compile_toy(demo(), "mapped")
    assert jitdump("diff", "--max-growth", "0", *dumps).stdout.endswith("No difference.\n")
    first, second = (jitdump("show", "--normalise", "--lines", "--unwinding", "--strip", "^/.*/",
                             dump).stdout for dump in dumps)
    assert first == second and "toy:next_random" in first


@needs_toyjit
def test_growing_one_function_by_a_tenth_fails_and_names_it(compile_toy):
    def program(statements):
        body = "x = x * 3\n" * statements
        return f"fn mix(x) {{\n{body}return x\n}}\n" + demo()

    dumps = compile_toy(program(20)), compile_toy(program(22))
    (function,) = tool("diff", "--max-growth", "5", *dumps, status=1)["functions"]
    assert function["name"] == "toy:mix" and function["over_limit"]
    assert 8 < function["growth_percent"] <= 10
    jitdump("diff", "--max-growth", "15", *dumps)


def test_a_stored_dump_still_reads_the_same():
    shown = jitdump("show", "--normalise", "--lines", "--unwinding", "--strip", "^/.*/",
                    STORED / "toyjit-x86_64.dump")
    assert (shown.stdout, shown.stderr) == ((STORED / "toyjit-x86_64.golden").read_text(), "")

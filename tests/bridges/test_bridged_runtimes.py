"""Real programs that write no dump, under plain `jitdump record`, as stock perf then sees them."""

import collections
import os
import re
from pathlib import Path

import pytest

from support import jitdump, line_marked, need, run
from support.perf import leaf_counts, need_recording, perf_builds, source_stacks, stacks
from support.reports import folded, summary

HERE = Path(__file__).parent
INLINED = HERE / "inlined.c"


@pytest.fixture(autouse=True)
def under_perf():
    need_recording()


def recorded(folder, *command, **variables):
    """The profile, in which at least 99% of the samples in JIT code have a name."""
    said = jitdump("record", *command, cwd=folder, env=os.environ | variables).stderr
    named, unnamed = map(int, re.search(r"(\d+) named, (\d+) unnamed", said).groups())
    assert named > 20 and named >= 99 * unnamed
    return folder / "perf.jit.data"


def jit_counts(profile):
    """Samples by JIT function, on which stock perf and `report` agree."""
    counts = collections.Counter()
    for row in summary(profile, "--no-inline")["functions"]:
        if row["kind"] == "jit" and row["named"]:
            counts[row["name"]] += row["self"]["samples"]
    stock = leaf_counts(profile)
    assert +counts == {name: stock[name] for name in +counts}
    return counts


def built(folder, source, header, library):
    if run("cc", "-E", "-", input=f"#include <{header}>", status=None).returncode:
        pytest.skip(f"{header} is not installed")
    run("cc", HERE / source, "-o", folder / "program", library)
    return folder / "program"


@pytest.fixture
def bitcode(tmp_path):
    run(need("clang"), "-O2", "-g", "-emit-llvm", "-c", INLINED, "-o", tmp_path / "inlined.bc")
    return tmp_path / "inlined.bc"


@pytest.mark.parametrize("flags", [[], ["--jit-kind=orc-lazy"], ["--jit-kind=mcjit"]], ids=str)
def test_each_of_llis_jits_is_logged_once(flags, bitcode, tmp_path):
    counts = jit_counts(recorded(tmp_path, "--", need("lli"), *flags, bitcode))
    assert "heavy" in counts.most_common(1)[0][0]
    assert len(list(tmp_path.rglob("jit-*.dump"))) == 1


@pytest.mark.slow
def test_lli_has_lines_inlined_calls_and_whole_stacks(bitcode, tmp_path):
    profile = recorded(tmp_path, "--call-graph", "dwarf", "--", need("lli"), bitcode)
    inside = [stack for stack in folded(profile) if "heavy" in stack]
    assert inside and all(stack[:stack.index("heavy")].count("main") == 2 for stack in inside)
    for program in perf_builds():
        inside = [stack for stack in stacks(profile, program=program) if stack[:1] == ["heavy"]]
        assert all(stack[1] == "main" for stack in inside)
        assert sum("main" in stack[2:] for stack in inside) > 0.9 * len(inside)

    images = ",".join(map(str, (tmp_path / "perf.jit.data.images").rglob("*.so")))
    samples = source_stacks(profile, "--inline", "--max-stack", 3, "--dsos", images)
    leaves = collections.Counter(tuple(frame[:2] for frame in frames[:3]) for frames in samples)
    marks = {"spin": "the loop", "middle": "middle calls", "heavy": "heavy calls"}
    assert leaves.most_common(1)[0][0] == tuple(
        (name, f"inlined.c:{line_marked(INLINED, mark)}") for name, mark in marks.items())


def test_mesas_llvmpipe(tmp_path):
    program = built(tmp_path, "draw.c", "GL/osmesa.h", "-lOSMesa")
    profile = recorded(tmp_path, program, GALLIUM_DRIVER="llvmpipe", MESA_SHADER_CACHE_DISABLE="1")
    assert jit_counts(profile).most_common(1)[0][0].startswith("fs")


@pytest.mark.parametrize("flags", [[], ["--sampler"]], ids=str)
def test_onednn_through_intels_api(flags, tmp_path):
    program = built(tmp_path, "multiply.c", "oneapi/dnnl/dnnl.h", "-ldnnl")
    profile = recorded(tmp_path, *flags, "--runtime", "jitwriter", program, OMP_NUM_THREADS="1")
    assert "gemm" in jit_counts(profile).most_common(1)[0][0]

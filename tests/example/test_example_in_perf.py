"""The example JIT, recorded and injected, as stock perf shows it."""

import collections
import platform
import re

import pytest

from support import ROOT, jitdump, line_marked, need
from support.images import ADDR2LINES, assert_well_formed, source_frames, symbols
from support.perf import leaf_counts, perf, perf_builds, record, source_stacks, stacks
from support.runtimes import TOYJIT, needs_toyjit

DEMO = ROOT / "examples" / "demo.toy"
pytestmark = needs_toyjit

HOT_LINE = f"demo.toy:{line_marked(DEMO, 'sum * 31')}"
INLINED_LINE = f"demo.toy:{line_marked(DEMO, 'return state *')}"
CALL_LINE = f"demo.toy:{line_marked(DEMO, '= next_random(')}"


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    """demo.toy with copied stacks, and a time range for each of its two runs."""
    path = tmp_path_factory.mktemp("example") / "perf.data"
    done = record(path, TOYJIT, DEMO, 1500, flags=["-k", "mono", "--call-graph", "dwarf,4096"],
                  cwd=path.parent)
    mains = [int(address, 16) for address in re.findall(r"code at (\w+)", done.stdout)]
    times = {main: [] for main in mains}
    for line in perf("script", "-i", path, "-G", "--ns", "-F", "time,ip").stdout.splitlines():
        time, address = line.split(":")
        for main in mains:
            if abs(int(address, 16) - main) < 2048:
                times[main].append(time.strip())
    before, after = (f"{times[main][0]},{times[main][-1]}" for main in mains)
    return path, {"before the move": before, "after the move": after}


@pytest.fixture
def injected(recording, images, tmp_path):
    output = tmp_path / "perf.jit.data"
    jitdump("inject", "--strict", "--images", images, "-i", recording[0], "-o", output)
    return output


@pytest.fixture(params=["before the move", "after the move"])
def phase(request, recording):
    return ["--time", recording[1][request.param]]


def test_names_and_lines(injected, phase):
    leaves = [frames[0] for frames in source_stacks(injected, *phase, "--no-inline", "--max-stack", 1)]
    assert len(leaves) > 50
    assert sum(leaf.name.startswith("toy:") for leaf in leaves) > 0.97 * len(leaves)
    for name, place in ("toy:checksum", HOT_LINE), ("toy:draw", INLINED_LINE):
        places = collections.Counter(leaf.place for leaf in leaves if leaf.name == name)
        assert places.most_common(1)[0][0] == place


def test_disassembly(injected, phase):
    need("objdump")
    # perf annotate has no --time, so the phase's own image is found first.
    image = collections.Counter(perf("script", "-i", injected, *phase, "-G", "-F", "ip,dso")
                                .stdout.split()[1::2]).most_common(1)[0][0].strip("()")
    output = perf("annotate", "-i", injected, "--stdio", "--dsos", image.rsplit("/", 1)[1],
                  "toy:checksum").stdout
    multiply = {"x86_64": r"imul +%rcx, ?%rax", "aarch64": r"mul\s+x0, x1, x0"}[platform.machine()]
    hot_part = output.split("sum = (sum * 31 ^ value) * 17 + sum")[1].split("repeat 40000")[0]
    assert re.search(multiply, hot_part)
    assert sum(map(float, re.findall(r"^ +(\d+\.\d+) +:", hot_part, re.M))) > 50


@pytest.mark.parametrize("program", perf_builds())
def test_stacks_reach_main_with_no_frame_pointer(injected, phase, program):
    names = list(filter(None, stacks(injected, *phase, program=program)))
    in_loops = [stack for stack in names if stack[0] in ("toy:checksum", "toy:draw")]
    assert len(in_loops) > 0.95 * len(names) > 50
    for stack in in_loops:
        assert stack[1:3] == ["toy:step", "toy:main"] and "main" in stack[3:5]


def test_the_inlined_call_shows_under_its_caller(injected):
    inlined = [frames[:2] for frames in source_stacks(injected, "--inline", "--max-stack", 3)
               if frames[0].place == INLINED_LINE]
    assert len(inlined) > 20
    for callee, caller in inlined:
        assert callee == ("toy:next_random", INLINED_LINE, True)
        assert caller == ("toy:draw", CALL_LINE, False)
    report = perf("report", "-i", injected, "--stdio", "--inline", "--no-children", "--max-stack", 3,
                  "-g", "folded,0,callee").stdout
    assert "toy:next_random (inlined);toy:draw;toy:step" in report


def test_other_tools_accept_the_images(injected):
    files = list(injected.parent.glob("*.images/*/*.so"))
    places = set()
    for image in files:
        assert_well_formed(image)
        addresses = [at + i for at, size in symbols(image).values() for i in range(size)]
        gnu, llvm, elfutils = (source_frames(program, image, addresses) for program in ADDR2LINES)
        assert gnu == llvm == elfutils
        places.update(frames[0] for frames in gnu)
    assert ("toy:checksum", str(DEMO), line_marked(DEMO, "sum * 31")) in places
    assert all(line for _, _, line in places)


def test_the_known_split_comes_out(tmp_path, images):
    record(tmp_path / "perf.data", TOYJIT, ROOT / "examples" / "split.toy", rate=3989, cwd=tmp_path)
    jitdump("inject", "--strict", "--images", images, cwd=tmp_path)
    counts = leaf_counts(tmp_path / "perf.jit.data")
    shares = [counts[name] for name in ("toy:sixty", "toy:thirty", "toy:ten")]
    assert [100 * share / sum(shares) for share in shares] == pytest.approx([60, 30, 10], abs=7)

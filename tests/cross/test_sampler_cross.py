"""libjitsampler on other CPUs and systems, judged by this machine's perf."""

import dataclasses

import pytest
from pytest import approx

from support import BUILD, ROOT, jitdump
from support.cross import TARGETS, gnu, need_tool, zig
from support.perf import perf, stacks
from support.sampler import Report, registers

LIBRARY = ROOT / "libjitsampler"
FLAGS = (f"-I{LIBRARY}", "-fno-omit-frame-pointer", "-fno-optimize-sibling-calls")
SPLIT = ROOT / "tests" / "sampler" / "split.c"
ARM_CLANG = dataclasses.replace(TARGETS["arm"], name="arm-clang",
                                compiler=("clang", "--target=arm-linux-gnueabihf"))


def sources(*folders):
    return [source for folder in (".", *folders) for source in sorted((LIBRARY / folder).glob("*.c"))]


# A target, its name in the recording, more flags, and whether its C code keeps a chain of frames.
LINUX = [
    (TARGETS["musl"], "x86_64", (), True),
    # Its loader would find this machine's own 32-bit C library, which need not match.
    # qemu lists neighbouring segments as one, with the first one's protection.
    (gnu("x86", "i686-linux-gnu", "i386", 3), "i686", ("-static", "-Wl,-z,noseparate-code"), True),
    (TARGETS["arm"], "armv7l", (), False),
    (ARM_CLANG, "armv7l", (), True),
    (TARGETS["aarch64"], "aarch64", ("-mbranch-protection=pac-ret",), True),
    (gnu("ppc64", "powerpc64le-linux-gnu", "ppc64le", 21), "ppc64le", (), True),
    (TARGETS["s390x"], "s390x", ("-mbackchain",), True),
    # perf 6.1 takes the assembler's local "$x" symbols for functions.
    (TARGETS["riscv64"], "riscv64", ("-Wl,--discard-all",), True),
    (gnu("mips", "mips-linux-gnu", "mips", 8, "big"), "mips", (), False),
]
# perf's names for sp and fp. It knows none for riscv64.
REGISTERS = {"x86_64": ("SP", "BP"), "i686": ("SP", "BP"), "armv7l": ("sp", "fp"),
             "aarch64": ("sp", "x29"), "ppc64le": ("r1", "r31"), "s390x": ("R15", "R11"),
             "mips": ("$29", "$30")}


@pytest.mark.parametrize("target, arch, flags, has_chain", LINUX, ids=[str(row[0]) for row in LINUX])
def test_linux(target, arch, flags, has_chain, tmp_path):
    if target is ARM_CLANG:
        need_tool(TARGETS["arm"].compiler[0])
    program = target.build(tmp_path / "split", SPLIT, *sources("posix", "sigprof", "linux"), "-g",
                           *FLAGS, *flags)
    for mode in "wall", "cpu":
        recording = tmp_path / f"{mode}.data"
        samples = int(target.run(program, recording, mode, 900, timeout=60).stdout)
        functions, states = Report(recording), Report(recording, "cgroup")
        assert functions.samples == samples
        named = {key for key in Report(recording, "sym,cgroup") if key[0] in ("sixty", "thirty", "ten")}
        assert named == {("sixty", "running"), ("thirty", "compiling"), ("ten", "collecting")}
    assert functions.shares("sixty", "thirty", "ten") == approx([60, 30, 10], abs=3)
    assert states.shares("running", "compiling", "collecting") == approx([60, 30, 10], abs=3)
    assert f"arch : {arch}\n" in perf("report", "-i", recording, "--header-only").stdout

    if arch in REGISTERS:
        sp, fp = REGISTERS[arch]
        stored = registers(recording)
        assert all(each.keys() == {sp, fp} for each in stored)
        pointers = [each[sp] for each in stored]
        assert max(pointers) - min(pointers) < 65536 < min(pointers)

    chains = [chain[:3] for chain in stacks(recording)]
    callers = ["divide_time", "work"] if has_chain else []
    assert ["asks_for_sample", *callers] in chains
    assert chains.count(["sixty", *callers]) > 0.95 * functions["sixty"].samples


@pytest.fixture(scope="module")
def windows_program(tmp_path_factory):
    return TARGETS["windows"].build(
        tmp_path_factory.mktemp("windows") / "sampled", ROOT / "tests/cross/sampled_windows.c",
        *sources("windows", "untimed"), BUILD / "copy-in/jitwriter.c", f"-I{BUILD}/copy-in", *FLAGS)


@pytest.mark.parametrize("mode", ["cpu", "wall"])
def test_windows_through_to_names(windows_program, mode, tmp_path):
    TARGETS["windows"].run(windows_program, "perf.data", mode, cwd=tmp_path)
    [dump] = tmp_path.glob("jitted-*/jit-*.dump")
    jitdump("inject", "--dump-dir", dump.parent, cwd=tmp_path)
    injected = tmp_path / "perf.jit.data"
    functions = Report(injected)
    # Under wine a suspension takes so long that the shares are rough.
    assert functions.shares("sixty", "thirty", "ten") == approx([60, 30, 10], abs=8)
    states = Report(injected, "sym,cgroup")
    assert states["thirty", "compiling"] == functions["thirty"]
    assert any(len(chain) > 1 for chain in stacks(injected) if chain[:1] == ["sixty"])
    asleep = Report(injected, "comm")["sleeper"].samples
    assert asleep > 400 if mode == "wall" else asleep < 100


def test_windows_replaces_a_link_and_leaves_its_file_alone(windows_program, tmp_path):
    (tmp_path / "other").write_text("someone's work")
    (tmp_path / "perf.data").hardlink_to(tmp_path / "other")
    TARGETS["windows"].run(windows_program, "perf.data", "wall", cwd=tmp_path)
    assert (tmp_path / "other").read_bytes() == b"someone's work"
    assert Report(tmp_path / "perf.data").samples


@pytest.mark.parametrize("target, folders, own_file", [
    (TARGETS["macos-arm64"], ("posix", "macos", "untimed"), None),
    (TARGETS["macos-x86_64"], ("posix", "macos", "untimed"), None),
    *((zig(f"{system}-{cpu}", f"{cpu}-{system}", system=system), ("posix", "sigprof", "untimed"), system)
      for system in ("freebsd", "netbsd") for cpu in ("x86_64", "aarch64")),
], ids=lambda value: str(value) if hasattr(value, "compiler") else "")
def test_compiles_and_links(target, folders, own_file, tmp_path):
    bsd = [LIBRARY / "bsd" / f"{name}.c" for name in ("target", own_file)] if own_file else []
    program = target.build(tmp_path / "split", SPLIT, *sources(*folders), *bsd, "-g", *FLAGS)
    assert b"jitsampler_start" in program.read_bytes()

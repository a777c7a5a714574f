"""The injector built for other CPUs, run under qemu-user and judged by this machine's perf."""

import functools
import os
import shlex
import shutil
import sys

import pytest

from support import ROOT, run
from support.cross import CACHE, TARGETS, need_tool
from support.perf import source_lines
from support.stories import PID, Story

DEBIAN_NAMES = {"s390x": "s390x", "aarch64": "arm64"}
LIBRARIES = "-ldw -lelf -liberty -ljansson -ldl -ldeflate -lzstd -lz -llzma -lbz2 -lm"


def build(cpu, product):
    """Static, because the links in an unpacked package lead nowhere."""
    sysroot, output = CACHE / f"sysroot-{DEBIAN_NAMES[cpu]}", CACHE / f"inject-{cpu}"
    compiler = need_tool(TARGETS[cpu].compiler[0])
    if not (sysroot / "usr/include/libiberty").exists():
        need_tool("apt-get")
        shutil.rmtree(sysroot, ignore_errors=True)
        run(ROOT / "tests/cross/make-sysroot", DEBIAN_NAMES[cpu], sysroot)
    run("make", "-C", ROOT, f"-j{os.cpu_count()}", f"BUILD={output}", f"CC={compiler}", "SANITIZE=",
        f"CPPFLAGS=-isystem {sysroot}/usr/include",
        f"LDFLAGS=-static -L{sysroot}/usr/lib/{cpu}-linux-gnu", f"CORE_LIBS={LIBRARIES}",
        "CHECK_LIBS=-lcheck_pic -lsubunit -lm", output / product, timeout=900)
    return output / product


@functools.cache
def emulated_build(cpu):
    """A build directory whose jitdump runs under qemu."""
    command = TARGETS[cpu].command(build(cpu, "bin/jitdump"))
    launcher = CACHE / f"inject-{cpu}" / "emulated" / "bin" / "jitdump"
    launcher.parent.mkdir(parents=True, exist_ok=True)
    launcher.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
    launcher.chmod(0o755)
    return launcher.parents[1]


@pytest.mark.parametrize("cpu, parts, chosen", [
    ("s390x", "forms time lines damage stored", "grouped"),
    ("s390x", "stacks model", ""),
    ("s390x", "corpus", "grouped and (node20-zstd or node20-dwarf or dotnet or lli14 or fork)"),
    ("aarch64", "stacks stored", "grouped"),
])
def test_the_injectors_own_tests_pass_there(cpu, parts, chosen):
    """They hold recordings and dumps in both byte orders."""
    files = [ROOT / f"tests/inject/test_inject_{part}.py" for part in parts.split()]
    run(sys.executable, "-m", "pytest", *files, "-k", chosen, timeout=1800,
        env={**os.environ, "JITDUMP_BUILD": str(emulated_build(cpu)), "JITDUMP_PERF_BUILDS": ""})


def test_a_dump_that_s390x_really_wrote_is_injected_here(tmp_path, images):
    target = TARGETS["s390x"]
    (tmp_path / "log.c").write_text("""
        #include "libjitwriter/jitwriter.h"
        int main(void)
        {
            static const char code[64];
            const struct jitwriter_line line = {.offset = 8, .line = 42, .file = "/src/a.c"};
            const struct jitwriter_function function = {
                .struct_size = sizeof function, .name = "f", .code = (void *)0x40000100, .size = 64,
                .read_from = code, .lines = &line, .line_count = 1, .timestamp = 5000000000000};
            jitwriter *writer;
            return jitwriter_open(&writer, 0) || jitwriter_add_function(writer, &function, 0) ||
                   jitwriter_close(writer);
        }""")
    program = target.build(tmp_path / "log", tmp_path / "log.c", build("s390x", "lib/libjitwriter.a"))
    target.run(program, cwd=tmp_path)
    (dump,) = tmp_path.rglob("jit-*.dump")
    assert dump.read_bytes()[:4] == b"JiTD"
    story = Story(tmp_path, images, order=">", arch="s390x")
    story.start(marker=False, stored=False).sample(0x108, "f")
    story.check("--dump", f"{PID}={dump}")
    assert source_lines(story.output) == [("f", "/src/a.c:42")]


def test_the_neon_filter_agrees_with_the_scalar_one():
    program = build("aarch64", "tests/unit/address_filter_test")
    output = TARGETS["aarch64"].run(program, env={"CK_TIMEOUT_MULTIPLIER": 20}).stdout
    assert "Failures: 0, Errors: 0" in output and "no vector" not in output.lower()

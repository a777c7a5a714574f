"""Builds for other platforms, and runs what was built under qemu-user or wine.

    target = TARGETS["aarch64"]
    program = target.build(tmp_path / "hello", "hello.c", "-DX=1")    # hello.exe on Windows
    target.run(program, "argument", cwd=tmp_path)

A missing compiler or emulator skips the test.
"""

import atexit
import dataclasses
import functools
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from support import BUILD, ROOT, run

WARNINGS = ("-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion", "-Werror")
# Slow to fill, and the tests' HOME does not last.
CACHE = BUILD / "cross"


def need_tool(program):
    path = shutil.which(program)
    if not path:
        pytest.skip(f"{program} is not installed")
    return path


@functools.cache
def _start_wine():
    """Returns wine's environment. Its services start here, so as not to hold a test's pipes."""
    settings = {"WINEPREFIX": str(CACHE / "wine"), "WINEDEBUG": "-all", "DISPLAY": "",
                "TMPDIR": str(CACHE),  # where Debian's wineserver leaves a folder for each prefix
                "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe,winedbg.exe="}
    quietly = dict(env={**os.environ, **settings}, stdin=subprocess.DEVNULL, timeout=600,
                   stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, cwd="/")
    wine, server = need_tool("wine"), need_tool("wineserver")
    (CACHE / "wine").mkdir(parents=True, exist_ok=True)
    # This fails if the prefix has a server already, which is then not ours to end.
    if subprocess.run([server, "-p600"], **quietly).returncode == 0:
        atexit.register(subprocess.run, [server, "-k"], **quietly)
    subprocess.run([wine, "cmd", "/c", "exit"], check=True, **quietly)
    return settings


@dataclasses.dataclass(frozen=True)
class Target:
    name: str
    compiler: tuple
    system: str = "linux"
    emulator: tuple | None = ()  # (): runs natively; None: is only built
    elf_machine: int = 62
    byte_order: str = "little"

    def __str__(self):
        return self.name

    def build(self, output, *arguments, shared=False, warnings=WARNINGS):
        """Compiles and links sources, with the top of the tree on the include path."""
        suffix = {
            "windows": (".exe", ".dll"),
            "macos": ("", ".dylib")
        }.get(self.system, ("", ".so"))
        output = Path(f"{output}{'' if '-c' in arguments else suffix[shared]}")
        flags = ["-std=c11", "-O2", f"-I{ROOT}", *warnings]
        if self.system != "windows":
            flags += ["-pthread", "-fPIC"]
        if self.system == "linux":
            flags += ["-D_GNU_SOURCE", "-D_FILE_OFFSET_BITS=64"]
        caches = dict.fromkeys(("ZIG_GLOBAL_CACHE_DIR", "ZIG_LOCAL_CACHE_DIR"), str(CACHE / "zig"))
        run(need_tool(self.compiler[0]), *self.compiler[1:], *flags, *(["-shared"] * shared),
            *arguments, "-o", output, env={**os.environ, **caches}, timeout=900)
        return output

    def command(self, program, *arguments):
        """The words that run a program. Give environment() to whatever starts them."""
        assert self.emulator is not None, f"programs for {self.name} cannot be run here"
        emulator = [need_tool(self.emulator[0]), *self.emulator[1:]] if self.emulator else []
        return [str(word) for word in (*emulator, program, *arguments)]

    def environment(self, **variables):
        wine = _start_wine() if self.system == "windows" else {}
        return {**os.environ, **wine, **{name: str(value) for name, value in variables.items()}}

    def run(self, program, *arguments, env=None, **options):
        """Like support.run(), but `env` holds only additions."""
        return run(*self.command(program, *arguments), env=self.environment(**(env or {})),
                   **options)

    def path(self, path):
        """An absolute path of this machine, as the target's programs spell it."""
        return "Z:" + str(path).replace("/", "\\") if self.system == "windows" else str(path)


def gnu(name, triple, qemu, elf_machine, byte_order="little"):
    """A Linux target with one of Debian's cross compilers, and its C library in /usr/TRIPLE."""
    return Target(name, (f"{triple}-gcc",), emulator=(f"qemu-{qemu}", "-L", f"/usr/{triple}"),
                  elf_machine=elf_machine, byte_order=byte_order)


def zig(name, triple, qemu=None, **details):
    """A target that zig compiles. With musl its programs are static, and need nothing but qemu."""
    return Target(name, ("zig", "cc", "-target", triple),
                  emulator=(f"qemu-{qemu}",) if qemu else None, **details)


TARGETS = {target.name: target for target in (
    Target("native", ("cc",)),
    Target("musl", ("musl-gcc",)),
    gnu("aarch64", "aarch64-linux-gnu", "aarch64", 183),
    gnu("arm", "arm-linux-gnueabihf", "arm", 40),
    gnu("riscv64", "riscv64-linux-gnu", "riscv64", 243),
    gnu("s390x", "s390x-linux-gnu", "s390x", 22, "big"),
    Target("windows", ("x86_64-w64-mingw32-gcc",), "windows", ("wine",)),
    zig("macos-arm64", "aarch64-macos", system="macos", elf_machine=183),
    zig("macos-x86_64", "x86_64-macos", system="macos"),
)}

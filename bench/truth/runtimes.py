"""One row for each runtime. Its program is in programs/."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from . import peers
from .place import Absent, Place
from .plan import WEIGHTS

ALL = tuple(WEIGHTS)
NEVER_INLINED = ("deep", "seldom", "syscalls", "waiting")


@dataclass(frozen=True)
class Runtime:
    title: str
    candidates: tuple[str, ...]
    arguments: str
    peer: peers.Peer | None = None
    functions: tuple[str, ...] = ALL
    # Given a place and the runtime's path, compiles the program there.
    build: Callable[[Place, Path], object] = lambda place, path: None


def _javac(place: Place, java: Path) -> None:
    place.run(java.with_name("javac"), "Costs.java")


def _csc(place: Place, dotnet: Path) -> None:
    root = dotnet.resolve().parent
    if not (root / "sdk").is_dir():
        raise Absent("the .NET SDK is not installed")
    framework = max(root.glob("shared/Microsoft.NETCore.App/*"))
    references = max(root.glob("packs/Microsoft.NETCore.App.Ref/*/ref/*")).glob("*.dll")
    place.run(dotnet, max(root.glob("sdk/*/Roslyn/bincore/csc.dll")), "-optimize", "-out:Costs.dll",
              *(f"-reference:{path}" for path in references), "Costs.cs")
    options = {"framework": {"name": "Microsoft.NETCore.App", "version": framework.name},
               "configProperties": {"System.Globalization.Invariant": True}}
    (place.folder / "Costs.runtimeconfig.json").write_text(json.dumps({"runtimeOptions": options}))


def _mcs(place: Place, mono: Path) -> None:
    place.run(mono.with_name("mcs"), "-optimize", "Costs.cs")


def _erlc(place: Place, erl: Path) -> None:
    place.run(erl.with_name("erlc"), "costs.erl")


def _clang(place: Place, lli: Path) -> None:
    place.run(lli.with_name("clang"), "-O1", "-g", "-S", "-emit-llvm", "costs.c")


PHP_JIT = ("-dopcache.enable_cli=1 -dopcache.file_update_protection=0 -dopcache.jit=tracing "
           "-dopcache.jit_buffer_size=64M")

RUNTIMES = {
    "node20": Runtime("Node 20", ("node20/bin/node", "node"), "costs.mjs", peers.CPU_PROF),
    "node26": Runtime("Node 26", ("node26/bin/node",), "costs.mjs", peers.CPU_PROF),
    "python": Runtime("CPython 3.13", ("py313/bin/python3.13", "python3.13"), "costs.py",
                      peers.PY_SPY, NEVER_INLINED),
    "java": Runtime("Java 25", ("jdk25/bin/java",), "Costs", peers.JFR, build=_javac),
    "dotnet": Runtime(".NET", ("dotnet/lib/dotnet/dotnet", "dotnet"), "Costs.dll",
                      peers.EVENT_PIPE, build=_csc),
    "php": Runtime("PHP", ("php",), f"{PHP_JIT} costs.php", peers.EXCIMER),
    "erlang": Runtime("Erlang", ("erl",), "-noshell -run costs main", None, NEVER_INLINED, _erlc),
    "julia": Runtime("Julia", ("julia/bin/julia", "julia"), "costs.jl", peers.JULIA_PROFILE),
    "bun": Runtime("Bun", ("bun/bin/bun", "bun"), "costs.mjs", peers.CPU_PROF),
    "deno": Runtime("Deno", ("deno/bin/deno", "deno"), "run --allow-all costs.mjs"),
    "ruby": Runtime("Ruby", ("ruby/bin/ruby", "ruby"), "--yjit costs.rb", None, NEVER_INLINED),
    "mono": Runtime("Mono", ("mono",), "Costs.exe", build=_mcs),
    "luajit": Runtime("LuaJIT", ("luajit",), "costs.lua", peers.JIT_P, NEVER_INLINED),
    "numba": Runtime("Numba", ("numba/bin/python",), "costs_numba.py", None,
                     ("major", "minor", "deep", "seldom")),
    "lli": Runtime("lli", ("lli",), "costs.ll", build=_clang),
}

"""Runtimes that need no flag under `record`: their code has names, and nothing else changes."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest

from support import ROOT, SANITIZED, jitdump, need, run
from support.perf import need_recording, stacks
from support.runtimes import maps_left, remove_perf_maps

HOT = ROOT / "tests" / "record" / "hot"
SCRIPT = ["sh", "-c", '"$@"; exit', "sh"]
GUEST_ROOT = "/usr/aarch64-linux-gnu"
YJIT_IS_ON = "p defined?(RubyVM::YJIT) && RubyVM::YJIT.enabled?, ENV['RUBYOPT']"


@pytest.fixture(autouse=True)
def under_perf(tmp_path):
    need_recording()
    (tmp_path / "work").mkdir()
    yield
    if (tmp_path / "perf.jit.data").exists():
        remove_perf_maps(tmp_path / "perf.jit.data")


def record(folder, *command, status=None, **variables):
    return jitdump("record", "-o", folder / "perf.jit.data", *command, cwd=folder / "work",
                   status=status, env={**os.environ, **variables})


def assert_as_alone(folder, *command, **variables):
    """Runs it from a script, where every runtime is switched on. Returns its output."""
    alone = run(*SCRIPT, *command, cwd=folder / "work", status=None,
                env={**os.environ, **variables})
    done = record(folder, "-q", *SCRIPT, *command, status=alone.returncode, **variables)
    addresses = re.compile("0x[0-9a-f]+")
    assert done.stdout == alone.stdout
    assert addresses.sub("", done.stderr) == addresses.sub("", alone.stderr)
    assert not os.listdir(folder / "work")
    return done.stdout


def need_ruby():
    if run(need("ruby"), "--yjit", "-e", "exit RUBY_VERSION >= '3.3' && RubyVM::YJIT.enabled?",
           status=None).returncode:
        pytest.skip("Ruby 3.3 or later, with YJIT, is not installed")
    return "ruby"


def need_luajit():
    if SANITIZED:
        pytest.skip("LuaJIT cannot load a module that was built with a sanitizer")
    return need("luajit")


def mono(folder):
    run(need("mcs"), f"-out:{folder}/Hot.exe", HOT / "Hot.cs")
    return ["mono", folder / "Hot.exe"]


def onednn(folder):
    if run(need("cc"), HOT / "multiply.c", "-ldnnl", cwd=folder, status=None).returncode:
        pytest.skip("oneDNN is not installed")
    return ["env", "OMP_NUM_THREADS=1", folder / "a.out"]


def guest(folder):
    run(need("aarch64-linux-gnu-gcc"), "-O1", HOT / "guest.c", cwd=folder)
    return ["-L", GUEST_ROOT, folder / "a.out"]


RUNTIMES = {
    "bun": (lambda _: [need("bun"), HOT / "hot.js"], "grind"),
    "deno": (lambda _: [need("deno"), "run", "-A", HOT / "hot.js"], "grind"),
    "ruby": (lambda _: [need_ruby(), HOT / "hot.rb", "enable"], "grind@"),
    "mono": (mono, "Hot:grind"),
    "luajit": (lambda _: [need_luajit(), HOT / "hot.lua"], "hot.lua:3"),
    "onednn": (onednn, "gemm"),
    "qemu": (lambda folder: [need("qemu-execve-aarch64"), *guest(folder)], "guest-0x"),
}


@pytest.mark.parametrize("runtime", RUNTIMES)
@pytest.mark.slow
def test_code_has_names_after_an_interrupt_and_the_program_is_as_alone(runtime, tmp_path):
    command, name = RUNTIMES[runtime]
    assert assert_as_alone(tmp_path, *command(tmp_path), INTERRUPT="1")
    profile = tmp_path / "perf.jit.data"
    assert not maps_left(tmp_path)
    assert sum(any(name in frame for frame in chain[:1]) for chain in stacks(profile)) > 20
    [raw] = tmp_path.glob("*.raw/*/perf.data")
    samples = json.loads(jitdump("inject", "--json", "-i", raw, cwd=tmp_path).stdout)["samples"]
    assert samples["named"] >= 99 * samples["unnamed"]


def test_a_map_that_the_user_asked_for_stays(tmp_path):
    record(tmp_path, need_ruby(), "--yjit-perf", HOT / "hot.rb", "enable", INTERRUPT="1")
    assert len(maps_left(tmp_path)) == 1


def test_python_3_12(tmp_path):
    record(tmp_path, need("python3.12"), HOT / "hot.py", status=130, INTERRUPT="1")
    assert not maps_left(tmp_path)
    chains = [" ".join(chain) for chain in stacks(tmp_path / "perf.jit.data")]
    inner = [chain for chain in chains if "py::grind" in chain]
    assert len(inner) > 20 and sum("py::caller" in chain for chain in inner) > 0.9 * len(inner)


@pytest.mark.parametrize("start, is_logging", [([], True), (["PYTHON_PERF_JIT_SUPPORT=0"], False)])
def test_python_3_12_follows_the_switch_of_later_ones(start, is_logging, tmp_path):
    done = record(tmp_path, "env", *start, need("python3.12"), "-c",
                  "import sys; print(sys.is_stack_trampoline_active())")
    assert done.stdout == f"{is_logging}\n"


def test_buns_own_name_for_its_dump_is_known(tmp_path):
    # Bun logs from a thread of its own, and does not wait for it at the end.
    (tmp_path / "patient.js").write_text((HOT / "hot.js").read_text() + """
        const fs = require("fs");
        const logged = () => fs.readdirSync("/tmp").some(name =>
            name.startsWith("jit-") && name.split("-")[2] == process.pid &&
            fs.readFileSync("/tmp/" + name).includes(": grind#"));
        for (let i = 0; i < 1000 && !logged(); i++) Bun.sleepSync(10);""")
    record(tmp_path, "-e", "cpu-clock", "env", "-i", "BUN_JSC_useJITDump=1", need("bun"),
           tmp_path / "patient.js")
    [dump] = tmp_path.glob("*.raw/*/jit-*-*-??????")
    assert not Path("/tmp", dump.name).exists()
    assert "grind" in str(stacks(tmp_path / "perf.jit.data"))


def test_bun_is_not_asked_for_a_dump_that_would_abort_it(tmp_path):
    assert_as_alone(tmp_path, need("bun"), "-p", "1", BUN_JSC_jitDumpDirectory=".")


def test_a_bun_that_does_not_know_the_option_never_sees_it(tmp_path):
    (tmp_path / "symbols").write_text("BUN_1.1 { global: napi_module_register; };")
    (tmp_path / "old.c").write_text("""#include <stdio.h>
        void napi_module_register(void) {}
        int main(int c, char **w, char **all) { while (*all) puts(*all++); }""")
    run(need("cc"), "-rdynamic", "-Wl,--version-script=symbols", "old.c", cwd=tmp_path)
    done = record(tmp_path, "env", "BUN_JSC_useJITDump=1", tmp_path / "a.out", status=0)
    assert "PATH=" in done.stdout and "BUN_JSC_" not in done.stdout


@pytest.mark.parametrize("flags, variables", [
    (["--v8-flags=--max-lazy,--log-deopt"], {}), ([], {"DENO_V8_FLAGS": "--log-deopt"})])
def test_the_log_that_deno_was_asked_for_stays(flags, variables, tmp_path):
    record(tmp_path, need("deno"), "eval", *flags, "0", status=0, **variables)
    assert list((tmp_path / "work").glob("*v8.log"))


@pytest.mark.parametrize("flags, variables, is_on", [
    ([], {}, False),
    (["--yjit"], {}, True),
    ([], {"RUBYOPT": "--yjit"}, True),
    ([], {"RUBY_YJIT_ENABLE": "1"}, True),
    ([], {"RUBY_YJIT_ENABLE": "0"}, False),
    (["--disable-yjit"], {"RUBY_YJIT_ENABLE": "1"}, False),
    (["--disable=rubyopt"], {}, False),
])
@pytest.mark.slow
def test_yjit_is_on_only_if_the_user_said_so(flags, variables, is_on, tmp_path):
    said = assert_as_alone(tmp_path, need_ruby(), *flags, "-e", YJIT_IS_ON, **variables)
    assert said.startswith("true") == is_on


def test_a_ruby_that_does_not_know_the_option_never_sees_it(tmp_path):
    (tmp_path / "old.c").write_text("""#include <stdio.h>
        #include <stdlib.h>
        void ruby_options(void) {}
        int main(void) { puts(getenv("RUBYOPT")); }""")
    run(need("cc"), "-rdynamic", "old.c", cwd=tmp_path)
    assert assert_as_alone(tmp_path, tmp_path / "a.out", RUBYOPT="-w") == "-w\n"


@pytest.mark.parametrize("start", ["x = 7", "@start.lua", "\nerror('on line two')"])
@pytest.mark.parametrize("lua", ["luajit", "lua5.4"])
def test_the_users_lua_init_runs(lua, start, tmp_path):
    (tmp_path / "start.lua").write_text("x = 7")
    command = [need_luajit() if lua == "luajit" else need(lua), "-e",
               "for i = 1, 999 do end print(x, os.getenv('LUA_INIT'), package.loaded['jit.util'])"]
    said = assert_as_alone(tmp_path, *command, LUA_INIT=start.replace("@", f"@{tmp_path}/"))
    assert said.startswith("7") == ("error" not in start)
    assert len(list(tmp_path.rglob("jit-*.dump"))) == (lua == "luajit" and "error" not in start)


def test_luajits_jit_stays_off(tmp_path):
    said = assert_as_alone(tmp_path, need_luajit(), "-joff", "-e", "print((jit.status()))")
    assert said == "false\n"


def test_a_qemu_that_cannot_log_runs_its_guest_as_alone(tmp_path):
    assert assert_as_alone(tmp_path, need("qemu-aarch64"), *guest(tmp_path))


@pytest.mark.parametrize("name, is_switched_on", [("qemu-static", True), ("foreign", False)])
def test_a_static_qemu_is_asked_for_a_dump_but_a_foreign_program_is_not(name, is_switched_on,
                                                                        tmp_path):
    (tmp_path / "env.c").write_text("""#include <stdio.h>
        int main(int c, char **w, char **all) { while (*all) puts(*all++); }""")
    run(need("musl-gcc"), *["-static"] * is_switched_on, "env.c", "-o", name, cwd=tmp_path)
    seen = record(tmp_path, *SCRIPT, tmp_path / name, status=0).stdout
    assert "LD_PRELOAD" not in seen and ("QEMU_JITDUMP" in seen) == is_switched_on


@pytest.mark.parametrize("has_jit", [True, False])
def test_erlang_is_asked_for_a_dump_only_if_it_has_a_jit(has_jit, tmp_path):
    real = run(need("erl"), "-noshell", "-eval", 'io:put_chars(os:getenv("BINDIR")), halt().')
    emulator = tmp_path / "beam.smp"
    emulator.write_text('#!/bin/sh\necho "$@"\n' + "# /tmp/jit-%d.dump\n" * has_jit)
    emulator.chmod(0o755)
    shutil.copy(Path(real.stdout, "erlexec"), tmp_path)
    done = record(tmp_path, tmp_path / "erlexec", status=0, BINDIR=str(tmp_path), EMU="beam",
                  ROOTDIR=str(tmp_path), PROGNAME="erl")
    assert ("-JPperf true" in done.stdout) == has_jit


@pytest.mark.parametrize("name, note", [
    ("python3.11", "Python 3.11 cannot log its functions; 3.12 can."),
    ("ruby3.1", "Ruby 3.1 cannot log its functions; 3.3 can."),
    ("ruby3.3", "ruby logged no code. Ruby logs only what its JIT compiles."),
    ("node", "node logged no code. The command may have changed NODE_OPTIONS"),
    ("wasmtime", "wasmtime logged no code. Run wasmtime with --profile=jitdump."),
])
def test_the_reason_for_no_names_fits_the_runtime(name, note, tmp_path):
    (tmp_path / "main.c").write_text("int main(void) { return 0; }")
    run(need("cc"), "main.c", "-o", name, cwd=tmp_path)
    said = record(tmp_path, *SCRIPT, tmp_path / name, status=0).stderr
    assert said.count(note) == 1 and "jitdump record" not in said

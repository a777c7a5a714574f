"""Stock `perf inject --jit` takes our dumps, without a word, and gives names, lines and stacks."""

import json
import os
import platform
import re
import shutil
import signal
import subprocess
import urllib.parse
import urllib.request
from pathlib import Path

import pytest

from support import jitdump, need, run
from support.perf import leaf_counts, leaf_names, need_recording, perf, perf_builds, record, script, stacks
from support.reports import self_counts, summary
from writer.programs import NATIVE, program_for

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="spin.c holds x86-64 code")

SPIN = program_for(NATIVE, "spin")


def inject(folder, program="perf"):
    done = perf("inject", "--jit", "-i", folder / "perf.data", "-o", folder / "jit.data",
                program=program)
    assert done.stdout + done.stderr == ""
    return folder / "jit.data"


def assert_names(recording, *names):
    counts = leaf_counts(recording)
    assert all(counts[name] >= 40 for name in names), counts
    # The shell and the C library may be stripped, so only generated code must have names.
    assert not re.findall(r"\[unknown\] \((\[unknown\]|/tmp/perf-.*|.*/jit[^/]*\.so)\)",
                          script(recording, "-G", "-F", "ip,sym,dso"))


@pytest.mark.parametrize("scenario, names", [
    ("neighbours", ["inner"]),
    ("packed", ["first", "second", "third"]),
    ("moved", ["moved", "second_writers"]),
    ("forked", ["inherited", "childs_own", "run_by_silent_child"]),
    ("killed", ["inner"]),
])
def test_names(scenario, names, mode, tmp_path):
    command = ["sh", "-c", '"$0" killed; true', SPIN] if scenario == "killed" else [SPIN, scenario]
    record(tmp_path / "perf.data", *command, flags=["-k", "mono"], cwd=tmp_path)
    assert_names(inject(tmp_path), *names)

    jitdump("inject", "--strict", cwd=tmp_path)
    assert_names(tmp_path / "perf.jit.data", *names)


def test_lines(mode, tmp_path):
    record(tmp_path / "perf.data", SPIN, "stacks", flags=["-k", "mono"], cwd=tmp_path)
    output = perf("script", "-i", inject(tmp_path), "-F", "ip,sym,srcline", "-S", "inner").stdout
    assert output.count("inner.src:42") >= max(40, output.count(" inner\n") - 2)


def test_an_object_from_a_compiler(tmp_path):
    source = """__attribute__((section(".ltext"))) void count_down(long left)
                { while (--left) __asm__ volatile(""); }"""
    run(need("gcc"), "-O1", "-g", "-c", "-x", "c", "-", "-o", tmp_path / "code.o", input=source)
    record(tmp_path / "perf.data", SPIN, "object", flags=["-k", "mono"], cwd=tmp_path)
    assert_names(inject(tmp_path), "count_down")
    jitdump("inject", "--strict", cwd=tmp_path)
    assert_names(tmp_path / "perf.jit.data", "count_down")


def test_freed_code_lends_its_name_to_nothing(tmp_path):
    record(tmp_path / "perf.data", SPIN, "freed", flags=["-k", "mono"], cwd=tmp_path)
    jitdump("inject", "--all", cwd=tmp_path, status=None)
    counts = leaf_counts(tmp_path / "perf.jit.data")
    assert counts["never_run"] == 0 and counts[None] >= 40, counts
    assert "never_run" not in self_counts(summary(tmp_path / "perf.data", status=None))
    jitdump("check", "--max-unnamed", 10, tmp_path / "perf.data", status=1)


@pytest.mark.parametrize("scenario", ["resumed", "never-resumed", "paused-child", "full"])
def test_dropped_code_does_not_get_the_name_of_what_it_covers(scenario, mode, tmp_path):
    record(tmp_path / "perf.data", SPIN, scenario, flags=["-k", "mono"], cwd=tmp_path)
    jitdump("inject", "--all", cwd=tmp_path, status=None)
    counts = leaf_counts(tmp_path / "perf.jit.data")
    assert counts["never_run"] == 0 and counts[None] >= 40 and counts["kept"] >= 40, counts
    assert "never_run" not in self_counts(summary(tmp_path / "perf.data", status=None))


@pytest.mark.parametrize("program", perf_builds(), ids=os.path.basename)
def test_perf_annotate_shows_source_text(program, tmp_path):
    need("objdump")
    record(tmp_path / "perf.data", SPIN, "with-text", flags=["-k", "mono"], cwd=tmp_path)
    assert leaf_names(inject(tmp_path, program), program=program).count("query") >= 40
    jitdump("inject", "--strict", cwd=tmp_path)
    config = tmp_path / "perfconfig"
    config.write_text("[annotate]\ndisassemblers = objdump\nhide_src_code = false\n")
    # perf 6.12 has no such setting, and shows no source if it was built with Capstone.
    shown = perf("annotate", "--stdio", "--objdump", "objdump", "-i", tmp_path / "perf.jit.data",
                 "query", program=program, env={**os.environ, "PERF_CONFIG": str(config)}).stdout
    assert re.search(r"FROM planets WHERE moons > 2\n.*dec", shown), shown


@pytest.fixture
def dumps_in_tmp():
    """Where a perf that unwinds with libdw needs them. The program's pid tells which are ours."""
    pids = []
    yield pids
    for pid in pids:
        for dump in Path("/tmp").glob(f"jitted-*/jit-{pid}.dump"):
            shutil.rmtree(dump.parent)


@pytest.mark.parametrize("program", perf_builds(), ids=os.path.basename)
def test_copied_stacks_reach_main(program, mode, dumps_in_tmp, tmp_path):
    if " 6.3." in perf("--version", program=program).stdout:
        pytest.skip("perf 6.3 cannot find the unwinding tables in the images that it makes")
    done = record(tmp_path / "perf.data", "sh", "-c", 'echo $$; JITDUMPDIR=/tmp exec "$0" stacks',
                  SPIN, flags=["-k", "mono", "--call-graph", "dwarf,2048"])
    dumps_in_tmp.append(int(done.stdout))
    found = stacks(inject(tmp_path, program), program=program)
    found = [stack for stack in found if stack[:1] == ["inner"]]
    assert len(found) >= 40
    assert all(stack[1] == "outer" and "main" in stack for stack in found), found[0]

    # Such a recording has data mappings too, and each one of the dump would inject it again.
    events = perf("script", "-i", tmp_path / "jit.data", "--show-mmap-events", "-G", "-F", "pid",
                  program=program).stdout
    assert events.count(f"/jitted-{dumps_in_tmp[0]}-1.so") == 1


def test_attaching_to_a_child_that_logs_nothing(mode, tmp_path):
    need_recording()
    with subprocess.Popen([SPIN, "worker"], cwd=tmp_path, stdout=subprocess.PIPE) as parent:
        worker = int(parent.stdout.readline())
        try:
            record(tmp_path / "perf.data", "sleep", "0.5", flags=["-k", "mono", "-p", worker],
                   rate=4999)
        finally:
            os.kill(worker, signal.SIGKILL)
    assert_names(inject(tmp_path), "inherited")


def test_samply_skips_our_records_and_keeps_names_and_lines(mode, tmp_path):
    record(tmp_path / "perf.data", SPIN, "stacks", flags=["-k", "mono"], cwd=tmp_path)
    command = [
        need("samply"), "import", "--no-open", "--port", "39170+", "-o", "profile.json", "perf.data"
    ]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                          text=True) as samply:
        try:
            # It looks lines up only through the server that it starts.
            link = next(line for line in samply.stdout if "symbolServer=" in line)
            server = urllib.parse.unquote(link.split("symbolServer=")[1].strip())
            libraries = json.loads((tmp_path / "profile.json").read_text())["libs"]
            dump, = ([one["debugName"], one["breakpadId"]] for one in libraries
                     if one["name"].startswith("jit-"))
            # To samply the functions lie end to end: "outer" has 13 bytes, and the loop is at 8.
            query = json.dumps({"memoryMap": [dump], "stacks": [[[0, 13 + 8]]]}).encode()
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            assert server.startswith("http://127.0.0.1:")
            answer = json.load(direct.open(f"{server}/symbolicate/v5", query, timeout=60))
        finally:
            samply.kill()
    frame = answer["results"][0]["stacks"][0][0]
    assert (frame["function"], frame["file"], frame["line"]) == ("inner", "inner.src", 42)

"""`jitdump check RECORDING` says why frames have no names."""

import os
import shutil
from pathlib import Path

import pytest

from support import corpus, jitdump, need, perf
from support.dump_tools import tool
from support.dumps import Dump
from support.recordings import (CALLCHAIN, COMPRESSED, IP, PERIOD, RW, STACK_USER, TID, TIME, USER_CONTEXT, Event,
                                Recording)

PID = 5_000_000 + os.getpid()  # no process has it, so no /tmp/perf-PID.map is anyone else's
ARENA, LOGGED, UNLOGGED, NATIVE = 0x100000, 0x100008, 0x100808, 0x400008


class Scene:
    """Ten samples: six in logged code, three in code that no dump has, and one in native code."""

    def __init__(self, folder, command="node", marker=True, library="/bin/true", events=()):
        self.folder, self.dump, self.recording = folder, Dump(pid=PID), Recording(*events)
        self.recording.comm(PID, command, time=100, is_exec=True)
        self.recording.mmap(PID, 0x400000, 0x1000, library, time=110)
        self.recording.mmap(PID, ARENA, 0x1000, "//anon", time=120)
        if marker:
            self.recording.mmap(PID, 0x900000, 0x1000, f"{folder}/jit-{PID}.dump", time=130)
        self.dump.load("logged", ARENA, 64, time=1001)
        for number, address in enumerate([LOGGED] * 6 + [UNLOGGED] * 3 + [NATIVE]):
            self.recording.sample(PID, address, time=2000 + number)

    def write(self, **options):
        self.dump_path = self.dump.write(self.folder)
        self.recording.write(self.folder / "perf.data", **options)
        return self.folder / "perf.data"


def causes(path, *arguments, **options):
    (process,) = tool("check", *arguments, path, **options)["processes"]
    return {cause["name"]: cause["samples"] for cause in process["causes"]}


def test_a_sample_at_no_known_place_is_not_of_generated_code(tmp_path):
    scene = Scene(tmp_path)
    scene.recording.sample(PID, 0, time=3000)
    assert causes(scene.write()) == {"not-injected": 6, "never-logged": 3}


def test_before_and_after_injecting_and_after_losing_the_images(tmp_path):
    raw, injected = Scene(tmp_path).write(), tmp_path / "out.data"
    assert causes(raw) == {"not-injected": 6, "never-logged": 3}
    assert "9 of its 10 samples (90.0%)" in jitdump("check", "--strict", raw, status=1).stdout
    jitdump("inject", "-i", raw, "-o", injected)
    assert causes(injected) == {"never-logged": 3}
    jitdump("check", "--strict", "--allow", "never-logged", injected)
    jitdump("check", "--max-unnamed", "30", injected)
    jitdump("check", "--max-unnamed", "29", injected, status=1)
    shutil.rmtree(f"{injected}.images")
    assert causes(injected, status=1) == {"image-missing": 6, "never-logged": 3}


def test_samples_whose_mappings_were_overwritten(tmp_path):
    recording, dump = Recording(), Dump(pid=PID)
    dump.load("logged", ARENA, 64, time=1001)
    for number, address in enumerate([LOGGED, LOGGED, NATIVE]):
        recording.sample(PID, address, time=2000 + number)
    path = recording.write(tmp_path / "perf.data")
    assert causes(path) == {"no-mapping": 3}
    assert tool("check", path)["generated_samples"] == 0
    assert causes(path, "--dump", f"{PID}={dump.write(tmp_path)}") == {"not-injected": 2, "no-mapping": 1}


def test_a_broken_call_chain_is_not_blamed_on_the_runtime(tmp_path):
    """Julia's stack is executable, and code without frame pointers leads perf into it."""
    stack, nowhere = 0x7FFC00000000, 0x1234
    recording = Recording(Event(fields=IP | TID | TIME | CALLCHAIN))
    recording.mmap(PID, 0x400000, 0x1000, "/bin/true", time=110)
    recording.mmap(PID, stack, 0x1000, "[stack]", time=120)
    recording.sample(PID, NATIVE, time=2000, callchain=[USER_CONTEXT, NATIVE, stack + 8, nowhere])
    result = tool("check", "--strict", recording.write(tmp_path / "perf.data"))
    assert (result["generated_samples"], result["processes"]) == (0, [])
    assert "JIT" not in jitdump("report", "--folded", "-i", tmp_path / "perf.data").stdout


@pytest.mark.parametrize("command, library, flag", [
    ("node", "/usr/bin/node", "--perf-prof"),
    ("python3.13", "/bin/true", "-X perf_jit"),
    ("MyService", "/opt/dotnet/libcoreclr.so", "DOTNET_PerfMapEnabled=2"),
    ("deno", "/bin/true", "--v8-flags=--perf-prof"),
    ("chromium", "/bin/true", "--js-flags=--perf-prof"),
    ("java", "/bin/true", "-agentpath"),
    ("beam.smp", "/bin/true", "+JPperf true"),
    ("php-fpm8.2", "/bin/true", "opcache.jit_debug"),
    ("nodemon", "/bin/true", "libjitwriter"),
    ("rails", "/usr/lib/libruby.so.3.2.2", "Ruby 3.2 cannot log its functions; 3.3 can."),
    ("rails", "/usr/lib/libruby.so.3.10.0", "--yjit-perf"),
    ("postgres", "/bin/true", "jit_profiling_support=on"),
    ("luajit", "/bin/true", "under 'jitdump record'"),
    ("luajit", "/usr/lib/jitdump/libjitdump-collector.so", "none under -E"),
])
def test_no_marker_gives_the_runtimes_flag(tmp_path, command, library, flag):
    path = Scene(tmp_path, command, marker=False, library=library).write()
    text = jitdump("check", path, status=1).stdout
    assert "[no-marker]" in text and flag in text
    assert causes(path, "--dump", f"{PID}={tmp_path}/jit-{PID}.dump")["not-injected"] == 6


def test_a_runtime_that_has_only_a_perf_map_is_not_told_to_write_a_dump(tmp_path):
    raw = Scene(tmp_path, "ruby", marker=False).write()
    (tmp_path / f"perf-{PID}.map").write_text(f"{ARENA:x} 40 logged\n")
    jitdump("inject", "-i", raw, "-o", tmp_path / "out.data")
    assert causes(raw) == causes(tmp_path / "out.data") == {"never-logged": 3}


@pytest.mark.parametrize("harm, expected", [
    (lambda data: data + data[40:70], {"not-injected": 6, "dump-cut": 3}),
    (lambda data: data[:40] + b"junk" * 9 + data[40:], {"not-injected": 6, "dump-damaged": 3}),
    (lambda data: b"not a dump" * 9, {"dump-refused": 9}),
    (lambda data: data.replace(ARENA.to_bytes(8, "little"), (1 << 40).to_bytes(8, "little")),
     {"dump-stale": 9}),
], ids=["cut", "damaged", "refused", "stale"])
def test_a_dump_that_is_not_whole(tmp_path, harm, expected):
    scene = Scene(tmp_path)
    scene.dump.data = harm(scene.dump.data)
    assert causes(scene.write(), status=1) == expected


@pytest.mark.parametrize("command, remedy", [("node", "exit normally"), ("chromium", "--single-process")])
def test_the_remedy_for_a_cut_dump_fits_the_runtime(tmp_path, command, remedy):
    scene = Scene(tmp_path, command)
    scene.dump.data += scene.dump.data[40:70]
    (process,) = tool("check", scene.write(), status=1)["processes"]
    assert remedy in {cause["name"]: cause["remedy"] for cause in process["causes"]}["dump-cut"]


def test_a_missing_dump_and_its_remedy(tmp_path, tmp_path_factory):
    scene = Scene(tmp_path)
    path, elsewhere = scene.write(), tmp_path_factory.mktemp("elsewhere")
    shutil.move(scene.dump_path, elsewhere)
    assert causes(path, status=1) == {"dump-missing": 9}
    assert causes(path, "--dump-dir", elsewhere)["not-injected"] == 6


def test_a_reused_address_without_times(tmp_path):
    scene = Scene(tmp_path, events=[Event(fields=IP | TID | PERIOD, clock=None)])
    scene.dump.load("successor", ARENA, 64)
    assert causes(scene.write(), status=1) == {"samples-in-doubt": 6, "never-logged": 3}


def test_a_child_is_listed_apart_and_blames_its_parents_dump(tmp_path):
    scene = Scene(tmp_path)
    scene.recording.fork(PID + 1, PID, time=3000)
    scene.recording.sample(PID + 1, UNLOGGED, time=3001)
    scene.dump.raw(b"\x02")
    child = tool("check", scene.write(), status=1)["processes"][1]
    assert (child["pid"], child["runtime"], child["unnamed_percent"]) == (PID + 1, "node", 100)
    assert [cause["name"] for cause in child["causes"]] == ["dump-cut"]


def test_stray_words_of_a_call_chain_in_data_are_no_frames(tmp_path):
    scene = Scene(tmp_path, events=[Event(fields=Event().fields | CALLCHAIN)])
    scene.recording.mmap(PID, 0x700000, 0x1000, "//anon", time=2500, protection=RW)
    scene.recording.sample(PID, NATIVE, time=3000, callchain=[NATIVE, 0x700008])
    scene.recording.sample(PID, NATIVE, time=3001, callchain=[NATIVE, UNLOGGED, UNLOGGED + 4])
    (process,) = tool("check", scene.write())["processes"]
    assert [cause["caller_samples"] for cause in process["causes"]] == [0, 1]


def test_code_in_perfs_text_map_is_named(tmp_path):
    text_map = Path(f"/tmp/perf-{PID}.map")
    text_map.write_text(f"{UNLOGGED - 8:x} 10 stub\n")
    try:
        assert causes(Scene(tmp_path).write()) == {"not-injected": 6}
    finally:
        text_map.unlink()


@pytest.mark.parametrize("form", [{"form": "directory"}, {"compression": COMPRESSED}])
def test_other_forms(tmp_path, form):
    assert causes(Scene(tmp_path).write(**form))["not-injected"] == 6


def test_standard_input(tmp_path):
    stream = Scene(tmp_path).write(form="pipe").read_bytes()
    assert causes("-", input=stream, text=False)["not-injected"] == 6


def test_a_hostile_process_name_stays_plain(tmp_path):
    assert "(a\\x1b[2J)" in jitdump("check", Scene(tmp_path, "a\x1b[2J").write()).stdout


@pytest.mark.parametrize("name", ["dotnet-default-cut", "node20-sigkill"])
def test_real_cut_dumps_are_blamed_for_what_perf_cannot_name(name, tmp_path):
    raw, injected = corpus(f"recordings/{name}/perf.data"), tmp_path / "out.data"
    cut = causes(raw, status=1)["dump-cut"]
    jitdump("inject", "-i", raw, "-o", injected)
    listing = perf.perf("script", "-i", injected, "-G", "-F", "ip,sym,dso").stdout.splitlines()
    assert cut == sum("/tmp/perf-" in line or "memfd:" in line for line in listing) > 300


def test_cpythons_frames_are_found_in_call_chains():
    (process,) = tool("check", corpus("recordings/python315/perf.data"))["processes"]
    assert process["runtime"] == "python" and process["causes"][0]["caller_samples"] > 700


def test_node_without_its_flag(tmp_path, monkeypatch):
    monkeypatch.delenv("LD_PRELOAD", raising=False)  # under `jitdump record` the advice differs
    script = "let x = 1; for (let i = 0; i < 3e8; i++) x = (x * 31 + i) | 0"
    perf.record(tmp_path / "perf.data", need("node"), "-e", script, cwd=tmp_path)
    text = jitdump("check", tmp_path / "perf.data", status=1).stdout
    assert "[no-marker]" in text and "Run node with --perf-prof." in text

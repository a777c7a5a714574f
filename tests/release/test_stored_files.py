"""What the last release wrote opens whole, and gives what it gave then."""

import collections
import json
import shutil
from pathlib import Path

import pytest

from support import need

HERE = Path(__file__).parent
BUILD_TOYJIT = "cc -o toyjit *.c $(pkg-config --cflags --libs jitwriter)\n"
TOYJIT = "./toyjit demo.toy 300"
JAVA = "java -XX:+PreserveFramePointer -agentpath:/usr/local/lib/jitdump/libjitdump-jvm.so App"
PRELOAD = "LD_PRELOAD=/usr/local/lib/jitdump/libjitsampler-preload.so"


def prepare(released, command):
    if "node" in command:
        need("node")
        shutil.copy(HERE / "app.js", released.folder)
    elif "java" in command:
        released.shell(f"{need('javac')} -d . {HERE}/App.java")
    else:
        released.shell(BUILD_TOYJIT)
    released.shell(command)


def assert_holds(now, before, place="the top"):
    """Objects may have gained fields."""
    if isinstance(before, dict):
        for key, value in before.items():
            assert key in now, f"{key} is gone from {place}"
            assert_holds(now[key], value, key)
    elif isinstance(before, list):
        assert len(now) == len(before), place
        for pair in zip(now, before):
            assert_holds(*pair, place)
    else:
        assert now == before, place


@pytest.mark.parametrize("command", [TOYJIT, f"JITWRITER_MODE=mapped {TOYJIT}", JAVA])
def test_a_dump_and_its_baseline(released, today, command):
    prepare(released, command)
    released.shell("cp jitted-*/jit-*.dump .; jitdump diff --save-baseline baseline jit-*.dump")
    for tool in (
        "check --strict",
        "stats",
        "diff --max-growth 0 --fail-on lines-lost,unwinding-lost baseline",
    ):
        before, now = (
            json.loads(one.shell(f"jitdump {tool} --json jit-*.dump")) for one in (released, today)
        )
        assert_holds(now, before)
    for tool in ("show --lines --unwinding", "show --json"):
        before, now = (one.shell(f"jitdump {tool} jit-*.dump") for one in (released, today))
        assert now == before
    before, now = (
        one.shell("rm -rf images; jitdump extract -o images jit-*.dump >&2; nm -S images/*")
        for one in (released, today)
    )
    assert now == before


@pytest.mark.parametrize("node", ["node", "node24", "node26"])
def test_a_baseline_of_node_with_a_worker(released, today, node):
    """Each worker repeats the builtins, and the lines of baseline code are now repaired."""
    shutil.copy(HERE / "app.js", released.folder)
    released.shell(
        f"""{need(node)} --perf-prof -e 'new worker_threads.Worker("./app.js")'
        jitdump diff --save-baseline baseline jit-*.dump"""
    )
    command = "jitdump diff --json --max-growth 0 --fail-on lines-lost baseline jit-*.dump"
    now = json.loads(today.shell(command))
    assert now["old"]["code_bytes"] == now["new"]["code_bytes"]


def self_costs(report, kind):
    costs = collections.Counter()
    for function in report["functions"]:
        if function["kind"] == kind and function["self"]["samples"]:
            costs[function["name"]] += function["self"]["period"]
    return costs


@pytest.mark.parametrize(
    "command",
    [
        f"jitdump record -- {TOYJIT}",
        f"jitdump record --call-graph dwarf -- {TOYJIT}",
        f"jitdump record --sampler -- {TOYJIT}",
        f"jitdump record --wall-clock -- {TOYJIT}",
        f"{PRELOAD} {TOYJIT}; jitdump inject --images function",
        f"perf record -z -k mono -g {TOYJIT}; jitdump inject --buildid-cache",
        "jitdump record -- node app.js",
        "jitdump record --sampler -- node app.js",
        "jitdump record -- java App",
    ],
)
def test_a_recording_raw_and_injected(released, today, folder, command):
    prepare(released, command)
    (raw,) = (path for path in folder.rglob("perf.data") if path.parent.name != "recording")
    today.shell(f"jitdump inject -i {raw} -o again.data")
    before = json.loads(released.shell("jitdump report --json --no-inline --top 100000"))
    assert self_costs(before, "jit")

    def assert_whole(recording):
        now = json.loads(
            today.shell(f"jitdump report --json --no-inline --top 100000 -i {recording}")
        )
        for key in ("total", "events", "kinds"):
            assert_holds(now[key], before[key], key)
        assert self_costs(now, "jit") == self_costs(before, "jit")
        assert before.keys() <= now.keys()
        assert not [warning for warning in now["warnings"] if warning["severity"] != "quirk"]

    assert_whole(raw)
    assert_whole("again.data")
    for dump in folder.rglob("jit-*.dump"):
        dump.unlink()
    assert_whole("perf.jit.data")
    today.shell(
        "jitdump check --max-unnamed 5 perf.jit.data\n"
        "jitdump report --flamegraph page.html --pprof profile.pb.gz"
    )
    if "toyjit" in command:
        before, now = (
            json.loads(one.shell("jitdump report --json --lines-of toy:"))["lines"]
            for one in (released, today)
        )
        assert before
        assert_holds(now, before)

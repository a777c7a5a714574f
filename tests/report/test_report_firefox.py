"""The export for the Firefox Profiler, as that profiler's own command reads it."""

import collections
import contextlib
import json
import os
import subprocess

import pytest

from support import ROOT, jitdump, need, run
from support.made_runs import MILLISECOND, js
from support.recordings import USER_CONTEXT
from support.reports import summary
from support.stories import PID


@pytest.fixture
def profiler(tmp_path_factory):
    """Loads a recording's export, and gives a function that asks the profiler about it."""
    program, folder = need("profiler-cli"), tmp_path_factory.mktemp("ff")
    environment = {**os.environ, "PROFILER_CLI_SESSION_DIR": str(folder)}

    def ask(*words):
        return json.loads(run(program, *words, "--session", "s", "--json", env=environment).stdout)

    def start(*command, **options):
        process = running.enter_context(subprocess.Popen(command, env=environment, **options))
        running.callback(process.terminate)
        return process

    def load(recording, *flags):
        jitdump("report", "-i", recording, "--firefox", folder / "profile.json", *flags)
        (folder / "s.log").touch()
        # `load` gives its daemon only half a second to start, and then names this command. Any
        # question that comes before the daemon listens makes the tool forget the session.
        daemon = start(program, "--daemon", folder / "profile.json", "--session", "s")
        log = start("tail", "-n+1", "-F", f"--pid={daemon.pid}", folder / "s.log",
                    stdout=subprocess.PIPE, text=True).stdout
        outcome = next((line for line in log if "Profile loaded" in line or "Failed" in line), "")
        assert "Profile loaded" in outcome, (folder / "s.log").read_text()
        return ask

    with contextlib.ExitStack() as running:
        yield load


def test_threads_times_categories_and_markers(story, profiler):
    process = story.start()
    names = [js("main", 1, tier="~"), js("</b>größe", 10, tier="^"), js("</b>größe", 10)]

    def sample(index, period, **options):
        chain = [process.arena + 0x100 * index + 8] + [process.arena + 8] * bool(index)
        process.sample(0x100 * index + 8, None, period=period * MILLISECOND,
                       callchain=[USER_CONTEXT, *chain], **options)

    for index, name in enumerate(names):
        process.load(name, 0x100 * index)
        story.now += 1000 * MILLISECOND
        sample(index, 10 * (index + 1))
    story.recording.comm(PID, "worker", story.tick(), tid=PID + 1)
    sample(2, 40, tid=PID + 1)
    ask = profiler(story.write())

    threads = {row["name"]: row for row in ask("thread", "list")["threads"]}
    assert {name: (row["pid"], row["tid"]) for name, row in threads.items()} == {
        "jit": (str(PID), PID), "worker": (str(PID), PID + 1)}
    main = ("--thread", threads["jit"]["threadHandle"])
    found = ask("thread", "samples", *main)
    assert {row["name"]: (round(row["selfPercentage"]), round(row["totalPercentage"]))
            for row in found["topFunctionsByTotal"]} == {"main": (17, 100), "</b>größe": (83, 83)}
    assert {
        row["name"]: round(row["percentage"])
        for row in found["categoryBreakdown"]["categories"]
        if row["samples"]
    } == {"interpreted code": 17, "baseline code": 33, "optimised code": 50}

    markers = ask("thread", "markers", "--list", *main)["flatMarkers"]
    assert [row["name"] for row in markers] == ["baseline", "optimised"]
    assert round(markers[1]["start"] - markers[0]["start"]) == 1002
    assert {field["key"]: field["value"] for field in markers[0]["fields"]} == {
        "function": "</b>größe", "file": "/app/main.js", "line": 10, "size": 0x40}

    # Only the sample in baseline code lies between the two compilations.
    ask("zoom", "push", ",".join(f"{row['start'] / 1000:.4f}" for row in markers))
    categories = ask("thread", "samples", *main)["categoryBreakdown"]["categories"]
    assert [row["name"] for row in categories if row["samples"]] == ["baseline code"]


def test_lines_and_their_source(story, profiler, tmp_path):
    source, changed = tmp_path / "main.js", tmp_path / "changed.js"
    source.write_bytes("\ufefffunction main() {\r\n  größe();\r\n  two();\r\n}\r\n".encode())
    changed.write_text("another text")
    os.utime(source, (1, 1))
    os.utime(changed, (2**31 - 1, 2**31 - 1))
    process = story.start()
    process.lines(0x100, [(0, 2, str(source)), (0x10, 3, str(source))])
    process.load("main", 0x100)
    process.lines(0x200, [(0, 1, str(changed))])
    process.run("other", 0x200)
    for place in (0x108, 0x118, 0x118):
        process.sample(place, None)
    recording = story.write()
    assert "two()" not in jitdump("report", "-i", recording, "--firefox=-").stdout
    text = jitdump("report", "-i", recording, "--firefox=-", "--with-source").stdout
    assert "two()" in text and "another text" not in text

    # The text must be there by now, or the profiler would ask a server for it.
    ask = profiler(recording, "--with-source")
    (main,) = ask("thread", "functions", "--search=main")["functions"]
    lines = ask("function", "annotate", main["functionHandle"], "--context=0")["srcAnnotation"][
        "lines"
    ]
    assert [(row["lineNumber"], row["selfSamples"], row["sourceText"]) for row in lines] == [
        (2, 1, "  größe();"), (3, 2, "  two();")]


@pytest.mark.parametrize("flags", [[], ["--sampler"], ["--wall-clock"]], ids=str)
@pytest.mark.slow
@pytest.mark.sanitized
def test_a_real_run_has_our_shares(tmp_path, profiler, flags):
    recording = tmp_path / "perf.data"
    work = ROOT / "bench/compare/work.mjs"
    jitdump("record", *flags, "-o", recording, "--", need("node"), work, "1", "120")
    ask = profiler(recording)

    def functions(handles):
        words = ("--limit=0", "--include-idle", "--thread", handles)
        return ask("thread", "functions", *words)["functions"]

    threads = [row["threadHandle"] for row in ask("thread", "list")["threads"]]
    theirs, ours = collections.Counter(), collections.Counter()
    rows = [row for thread in threads for row in functions(thread)]
    for row in rows:
        theirs[row["name"]] += 100 * row["selfSamples"] / sum(row["selfSamples"] for row in rows)
    report = summary(recording, "--merge-tiers")
    for row in report["functions"]:
        ours[row["definition"]["name"]] += 100 * row["self"]["period"] / report["total"]["period"]
    assert ours["checksum"]
    assert not {name for name in theirs | ours if abs(theirs[name] - ours[name]) > 1e-3}
    markers = ask("thread", "markers", "--search=checksum", "--thread", ",".join(threads))["byType"]
    assert "optimised" in {row["markerName"] for row in markers}

    # The profiler drops the samples' weights when it merges threads.
    merged = collections.Counter()
    for row in functions(",".join(threads)):
        merged[row["name"]] += row["selfPercentage"]
    assert all(abs(merged[name] - ours[name]) < 1.5 for name in merged | ours)


def test_merged_threads_have_our_shares_beside_very_long_waits(story, profiler):
    process = story.start()
    process.load(js("works", 1), 0)
    process.load(js("waits", 2), 0x100)
    for _ in range(20_000):
        process.sample(8, None, period=MILLISECOND)
    process.sample(0x108, None, period=20_000_000 * MILLISECOND, tid=PID + 1)
    ask = profiler(story.write())
    threads = ",".join(row["threadHandle"] for row in ask("thread", "list")["threads"])
    rows = ask("thread", "functions", "--include-idle", "--thread", threads)["functions"]
    shares = {row["name"]: row["selfPercentage"] for row in rows}
    assert shares["works"] == pytest.approx(0.1, rel=0.1)

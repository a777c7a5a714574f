"""The user's own functions, tiers, compilations, callers and stretches of time."""

import gzip
import json
import os
from pathlib import Path

import pytest

from support import jitdump
from support.made_runs import js, made_run
from support.reports import folded, self_counts, summary
from support.stories import PID, STEP, warnings_in
from support.v8 import V8

LOAD, MAIN = js("load", 9, "node:module", tier="~"), js("main", 1, tier="~")
SORT_COLD, SORT, ORDER = js("sort", 5, tier="^"), js("sort", 5), js("", 6, column=20)
PRINT = js("print", 8)
START = ("Builtin:JSEntry", LOAD, MAIN)
STACKS = {
    ("Builtin:JSEntry", LOAD): 1,
    (*START, "BytecodeHandler:Add"): 1,
    (*START, SORT_COLD, "Builtin:ArraySort"): 2,
    (*START, SORT, "Builtin:ArraySort"): 5,
    (*START, SORT): 1,
    (*START, SORT, "Builtin:ArraySort", ORDER): 4,
    (*START, PRINT, js("format", 3, "node:util"), "Builtin:ArraySort"): 6,
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return made_run(tmp_path_factory.mktemp("answers") / "run", STACKS).input


def test_the_report_leads_with_the_users_functions(run):
    assert (
        jitdump("report", "--top", 3, cwd=run.parent).stdout
        == """\
perf.data: 20 samples of cpu-clock, 0.020 s
Code: 100.0% jit

Your functions, with the builtins and native code that they call: 95.0%
   Self   Total   Samples  Base   Opt  Function
 40.00%  60.00%         8   25%   75%  sort         /app/main.js:5
 30.00%  30.00%         6     -  100%  print        /app/main.js:8
 20.00%  20.00%         4     -  100%  (anonymous)  /app/main.js:6:20

Where the time went
 65.00%  runtime and builtins
 25.00%  optimised code
 10.00%  interpreted code

Hottest functions
   Self   Total   Samples  Module  Function
 65.00%  85.00%        13  [JIT]   Builtin:ArraySort
 20.00%  20.00%         4  [JIT]   (anonymous)        /app/main.js:6:20
  5.00% 100.00%         1  [JIT]   load               node:module:9

Your functions, with their callees
   Self   Total   Samples  Function
  5.00%  95.00%        19  main   /app/main.js:1
 40.00%  60.00%        12  sort   /app/main.js:5
 30.00%  30.00%         6  print  /app/main.js:8
"""
    )


def test_json_keeps_logged_names_unless_tiers_are_merged(run):
    report = summary(run)
    assert {SORT, SORT_COLD} < {row["name"] for row in report["functions"]}
    first = report["own_functions"][0]
    assert first["definition"] == {
        "name": "sort",
        "file": "/app/main.js",
        "line": 5,
        "category": "user",
    }
    assert {tier: cost["samples"] for tier, cost in first["tiers"].items()} == {
        "baseline": 2,
        "optimised": 6,
    }
    assert [
        row["total"]["samples"]
        for row in summary(run, "--merge-tiers")["functions"]
        if row["name"] == "sort"
    ] == [12]


def test_exports_keep_logged_names_unless_tiers_are_merged(run):
    assert folded(run) == STACKS
    assert (
        folded(run, "--merge-tiers")[
            "Builtin:JSEntry",
            "load node:module:9",
            "main /app/main.js:1",
            "sort /app/main.js:5",
            "Builtin:ArraySort",
        ]
        == 7
    )
    kept, merged = (
        gzip.decompress(jitdump("report", "-i", run, "--pprof", "-", *flags, text=False).stdout)
        for flags in ([], ["--merge-tiers"])
    )
    assert b"\x13sort /app/main.js:5" not in kept
    assert b"\x13sort /app/main.js:5" in merged


def test_jit_only_charges_all_else_to_the_users_functions(run):
    assert folded(run, "--jit-only") == {
        ("[runtime and builtins]",): 1,
        (MAIN,): 1,
        (MAIN, SORT_COLD): 2,
        (MAIN, SORT): 6,
        (MAIN, SORT, ORDER): 4,
        (MAIN, PRINT): 6,
    }
    whole, pruned = summary(run), summary(run, "--jit-only")
    for key in ("total", "activities", "own_functions"):
        assert pruned[key] == whole[key]
    exported = json.loads(jitdump("report", "-i", run, "--jit-only", "--firefox", "-").stdout)
    (stacks,) = (thread["samples"]["stack"] for thread in exported["threads"])
    assert sorted(map(stacks.count, set(stacks))) == [1, 1, 2, 4, 6, 6]


def test_jit_only_keeps_a_function_that_was_inlined_into_a_library(story):
    process = story.start()
    process.dump.inline_tree(
        process.arena,
        [
            (0, "a.B.f()", "B.java", 1),
            (1, "java.a.C.g()", "B.java", 2),
            (2, "a.B.h()", "C.java", 3),
            (3, "java.a.C.i()", "B.java", 4),
        ],
        [(0, 0x40, 4)],
        time=story.now,
    )
    process.run("java.a.C.run()", 0)
    assert folded(story.write(), "--jit-only", "--folded-marks") == {
        ("a.B.f()_[j]", "a.B.h()_[i]"): 1
    }


def test_an_interpreted_function_without_a_name_is_not_charged_to_its_caller(tmp_path):
    unnamed = "Builtin:InterpreterEntryTrampoline"
    story = made_run(tmp_path / "run", {(SORT, unnamed, "BytecodeHandler:Add"): 1})
    assert folded(story.input, "--jit-only") == {(SORT, unnamed): 1}


def totals(recording, *flags):
    text = jitdump("report", "-i", recording, "--sort", "total", *flags).stdout
    rows = text.split("functions, with their callees\n")[-1].splitlines()[1:]
    return [
        row[25:].replace("[JIT]", "").split()[0]
        for row in rows[: rows.index("") if "" in rows else None]
    ]


def test_start_up_frames_and_runs_of_wrappers_leave_the_totals(run, tmp_path):
    assert totals(run)[:3] == ["main", "Builtin:ArraySort", "sort"]
    assert totals(run, "--top", 0)[:2] == ["load", "Builtin:JSEntry"]
    story = made_run(
        tmp_path / "run",
        {("start", "run", "main", "a", "b", "c", "d"): 6, ("start", "run", "main", "e", "f"): 4},
    )
    assert totals(story.input) == ["main", "d", "a", "f", "e"]


def test_callers(run):
    def callers(name, key="callers"):
        return [
            (row["name"], row["total"]["samples"])
            for row in summary(run, "--callers-of", name, "--merge-tiers")[key]
        ]

    assert callers("anonymous") == [("sort", 4)]
    assert callers("ArraySort") == [("sort", 11), ("format", 6)]
    assert callers("ArraySort", "own_callers") == [("sort", 11), ("print", 6)]
    assert (
        "no sampled function has 'absent'"
        in jitdump("report", "-i", run, "--callers-of", "absent", status=2).stderr
    )


def test_a_caller_has_the_line_of_its_call_and_recursion_counts_once(small_run):
    assert jitdump("report", "-i", small_run, "--callers-of", "parse").stdout.endswith("""
Callers of parse
   Self   Total   Samples  Caller
 30.00%  30.00%         3  main  app:main.js:2
""")


@pytest.fixture
def recompiling(story):
    process = story.start()
    for number, name in enumerate([SORT_COLD] + [SORT] * 6 + [PRINT] * 4):
        process.load(name, 0x100 * number)
    process.sample(8, None)
    story.inject()
    return story


def test_compilations_outlast_the_dumps_whether_or_not_they_were_sampled(recompiling):
    raw = summary(recompiling.input)["recompiled"]
    assert [(row["definition"]["name"], row["tier"], row["compilations"]) for row in raw] == [
        ("sort", "optimised", 6)
    ]
    for dump in recompiling.dumps:
        dump.unlink()
    assert summary(recompiling.output, "--strict")["recompiled"] == raw
    assert (
        "      6 100.00%  optimised  sort  /app/main.js:5\n"
        in jitdump("report", "-i", recompiling.output).stdout
    )


def test_workers_that_each_compile_a_function_once_do_not_recompile_it(story):
    process = story.start(pad=V8)
    for number in range(6):
        process.load(SORT, 0x100 * number, tid=PID + number)
        process.load(PRINT, 0x100 * number + 0x80, tid=PID + 1)
    process.sample(8, None)
    assert [row["definition"]["name"] for row in summary(story.write())["recompiled"]] == ["print"]


def test_a_long_list_of_compilations_is_kept_whole(story):
    process = story.start()
    for number in range(65):
        process.load(js("f" * ((1 << 20) - 100), 1), 0x100 * number)
    for number in range(65, 71):
        process.load(SORT, 0x100 * number)
    process.sample(8 + 0x100 * 70, None)
    story.inject()
    found = summary(story.output, "--strict")["recompiled"]
    assert sorted(row["compilations"] for row in found) == [6, 65]


def test_a_name_past_the_limit_in_that_list_is_refused(recompiling):
    (path,) = Path(f"{recompiling.output}.images").glob("*/compilations")
    path.write_bytes(path.read_bytes() + bytes(20) + b"f" * (2 << 20) + b"f\0")
    assert "past the limit of 2 MiB" in jitdump("report", "-i", recompiling.output).stderr


def test_a_damaged_or_absent_list_of_compilations_costs_no_names(recompiling):
    (path,) = Path(f"{recompiling.output}.images").glob("*/compilations")
    path.write_bytes(path.read_bytes()[:-1])
    report = summary(recompiling.output)
    assert list(warnings_in(report)) == ["compilations-refused"]
    assert (report["recompiled"], self_counts(report)) == ([], {SORT_COLD: 1})
    path.unlink()
    assert self_counts(summary(recompiling.output, "--strict")) == {SORT_COLD: 1}


@pytest.fixture
def seconds(story):
    process = story.start()
    for number in range(4):
        process.run(f"at {number}", 0x100 * number)
        story.now += 10**9 - 2 * STEP
    return story.write()


@pytest.mark.parametrize(
    "stretch, expected", [("1,3", [1, 2]), (",1", [0]), ("2.5,", [3]), (",", [0, 1, 2, 3])]
)
def test_time(seconds, stretch, expected):
    assert self_counts(summary(seconds, "--time", stretch)) == {f"at {n}": 1 for n in expected}


@pytest.mark.parametrize(
    "stretch, message",
    [
        ("4,", "no sample matches --time; the recording ends 3.000 s after"),
        ("2", "takes FROM,TO"),
        ("1s,2s", "takes FROM,TO"),
        ("2,1", "must end after it begins"),
    ],
)
def test_a_wrong_time(seconds, stretch, message):
    assert message in jitdump("report", "-i", seconds, "--time", stretch, status=2).stderr


@pytest.mark.parametrize("name", ["C2 CompilerThread0", "worker-thread-\u00e9t\u00e9"])
def test_a_thread_is_chosen_by_the_name_that_the_kernel_cut(story, name):
    process = story.start()
    process.run("other", 0x100)
    process.load("wanted", 0x200)
    story.recording.comm(PID, os.fsdecode(name.encode()[:15]), story.tick(), tid=PID + 1)
    process.sample(0x200, None, tid=PID + 1)
    assert self_counts(summary(story.write(), "-t", name)) == {"wanted": 1}
    jitdump("report", "-i", story.input, "-t", name[:13], status=2)

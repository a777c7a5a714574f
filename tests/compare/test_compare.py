"""Ranking, noise, the limit and the forms of output."""

import json
import re

import pytest

from support import jitdump, need, run
from support.made_runs import MILLISECOND, js, made_run
from support.recordings import USER_CONTEXT
from support.reports import BASE, functions_in, sampled_at
from support.stories import ARENA, PID

MAIN, PARSE, EMIT = js("main", 1), js("parse", 10), js("emit", 20)


def changes(result):
    return [(row["name"], row["change"] / MILLISECOND, row["within_noise"])
            for row in result["functions"]]


def test_functions_rank_by_the_change_in_time_and_not_in_share(compared):
    result = compared({MAIN: 500, PARSE: 100, EMIT: 200}, {MAIN: 510, PARSE: 900, EMIT: 20})
    assert changes(result) == [("parse", 800, False), ("emit", -180, False), ("main", 10, True)]
    assert result["total"]["change_percent"] == 78.75


def test_time_in_builtins_is_charged_to_the_users_function(compared):
    def stacks(count):
        return {(MAIN, PARSE, js("sort", 5, "node:util"), "Builtin:Compare"): count,
                (MAIN, PARSE): 5, (MAIN, EMIT, "Builtin:Compare"): 50, "Builtin:Entry": 3}
    result = compared(stacks(100), stacks(200))
    first = result["functions"][0]
    assert (first["name"], first["after"]["samples"]) == ("parse", 205)
    assert first["mostly_in"].endswith("Compare")
    assert sum(row["after"]["samples"] for row in result["functions"]) == 258


def test_a_pause_is_one_event_and_collecting_is_one_function(tmp_path):
    def collecting(name, pauses, length, on_its_own=0):
        story = made_run(tmp_path / name, {PARSE: 0})
        program = tmp_path / "node"
        if not program.exists():
            run(
                need("c++"),
                "-xc++",
                "-",
                "-o",
                program,
                input="""namespace v8::internal::Scavenger {
                void Copy() {} void Scan() {} } int main() {}""",
            )
        story.recording.mmap(PID, BASE, 1 << 32, program, time=story.tick())
        places = [BASE + offset for symbol, (offset, _) in functions_in(program).items()
                  if "Scavenger" in symbol]
        chains = ([[places[0], ARENA + 8]] * length + [[ARENA + 8]]) * pauses
        for chain in chains + [[place] for place in places] * on_its_own:
            story.recording.sample(PID, chain[0], story.tick(), period=MILLISECOND,
                                   callchain=[USER_CONTEXT, *chain])
        return story.write()

    def rows(after):
        result = json.loads(jitdump("compare", "--json", before, after).stdout)
        return [
            (*change, row["mostly_in"]) for change, row in zip(changes(result), result["functions"])
        ]

    before = collecting("none", 100, 0)
    assert rows(collecting("many", 100, 2)) == [("parse", 200, False, "garbage collection")]
    assert rows(collecting("one", 1, 299)) == [("parse", 200, True, None)]
    assert rows(collecting("apart", 100, 0, 8))[0] == ("garbage collection", 16, False, None)


def test_another_rate_of_sampling_is_no_change(compared):
    result = compared({MAIN: 20, PARSE: 1}, {MAIN: 2050, EMIT: 50}, "--max-slowdown=0",
                      periods=(10 * MILLISECOND, MILLISECOND // 10))
    assert result["total"]["change"] == 0
    assert sorted(changes(result)) == [("emit", 5, True), ("main", 5, True), ("parse", -10, True)]


@pytest.mark.parametrize("before, after, verdict, status", [
    (1000, 1090, "within the limit of 10%", 0),
    (1000, 500, "within the limit of 10%", 0),
    (20, 26, "30.0% slower, but noise explains", 0),
    (1000, 1300, "Failed: the whole got 30.0% slower", 1),
])
def test_the_limit_fails_only_what_is_beyond_noise(runs, before, after, verdict, status):
    paths = runs({MAIN: before}, {MAIN: after})
    for form in ((), ("--markdown",)):
        assert (
            verdict in jitdump("compare", "--max-slowdown=10", *form, *paths, status=status).stdout
        )
    done = jitdump("compare", "--max-slowdown=10", "--json", *paths, status=status)
    assert json.loads(done.stdout)["passed"] == (status == 0)
    jitdump("compare", *paths)


def test_the_table_marks_noise_and_counts_what_it_leaves_out(runs):
    paths = runs({MAIN: 100, PARSE: 100, EMIT: 1}, {MAIN: 104, PARSE: 200, EMIT: 1})
    text = jitdump("compare", "--top=2", *paths).stdout
    assert re.findall(r"^([ ~]) +(\S+) ms +(\S+%) .*  (\w+)  (\S+)$", text, re.MULTILINE) == [
        (" ", "+100.0", "+100.0%", "parse", "/app/main.js:10"),
        ("~", "+4.0", "+4.0%", "main", "/app/main.js:1")]
    assert "lists 1 more function." in text


def test_names_stay_plain_text(runs):
    name = js("a|`<b>@all\x1b[2J\n", 1, "/[x](y)|.js")
    paths = runs({name: 1}, {(name, "Builtin:|`"): 90})
    assert "\x1b" not in jitdump("compare", *paths).stdout
    row = jitdump("compare", "--markdown", *paths).stdout.splitlines()[-3]
    assert row.count("|") == 8 and "\x1b" not in row
    assert re.sub("`[^`]*`", "NAME", row).startswith("| NAME, mostly in NAME | NAME | +89.0 ms |")


def test_a_raw_recording_equals_its_injected_form(tmp_path):
    story = made_run(tmp_path / "run", {(MAIN, PARSE): 30, js("", 12): 7, js("", 15): 0, EMIT: 5})
    story.inject()
    result = json.loads(jitdump("compare", "--json", story.input, story.output).stdout)
    assert sorted(changes(result)) == [
        ("(anonymous)", 0, True),
        ("emit", 0, True),
        ("parse", 0, True),
    ]


def test_a_rebuilt_program_is_matched_in_another_folder(tmp_path):
    paths = []
    for name, flags, count in (("old", ["-O0"], 10), ("new", ["-O1", "-g"], 60)):
        program = tmp_path / name / "program"
        program.parent.mkdir()
        run(need("cc"), *flags, "-xc", "-", "-o", program, input="int main(void) { return 0; }")
        recording = sampled_at(program, [functions_in(program)["main"][0]] * count)
        paths.append(recording.write(program.with_name("perf.data")))
    (row,) = json.loads(jitdump("compare", "--json", *paths).stdout)["functions"]
    assert (row["name"], row["change"]) == ("main", 50)


def test_the_page_is_written_beside_the_verdict_and_replaces_no_input(runs, tmp_path):
    before, after = runs({MAIN: 5}, {MAIN: 500})
    before.chmod(0o600)
    page = tmp_path / "page.html"
    done = jitdump("compare", "--max-slowdown=10", "--flamegraph", page, before, after, status=1)
    assert "Failed" in done.stdout and page.stat().st_mode & 0o777 == 0o600
    assert jitdump("compare", "--flamegraph=-", before, after).stdout == page.read_text()
    for path in (before, after, after.with_name(f"jit-{PID}.dump")):
        done = jitdump("compare", "--flamegraph", path, before, after, status=2)
        assert "never changed" in done.stderr and not done.stdout


def test_a_missing_dump_fails_the_comparison(runs):
    before, after = runs({MAIN: 5}, {MAIN: 5})
    after.with_name(f"jit-{PID}.dump").unlink()
    assert f"jit-{PID}.dump" in jitdump("compare", before, after, status=1).stderr


@pytest.mark.parametrize(
    "arguments, words",
    [
        (["-", "-"], "only one side"),
        (["--json", "--markdown", "a", "b"], "does not go with"),
        (["--json", "--flamegraph=-", "a", "b"], "standard output"),
        (["absent.data", "b"], "absent.data"),
    ],
)
def test_bad_arguments_are_refused(arguments, words):
    assert words in jitdump("compare", *arguments, status=2).stderr

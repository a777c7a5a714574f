"""The rankings, the selection of samples and the command line, on hand-made recordings."""

import os
import shutil

import pytest

from support import jitdump
from support.recordings import (BRANCH_STACK, CALLCHAIN, IDENTIFIER, LOST, USER_CONTEXT,
                                USUAL_FIELDS, Event)
from support.reports import folded, line_counts, self_counts, summary
from support.stories import PID, Story, images_of, warnings_in

STACKS = {("main",): 1, ("main", "parse"): 2, ("main", "parse", "parse", "parse"): 1,
          ("main", "emit"): 1, ("main", "emit", "quote"): 1, ("main", "emit", "quote", "escape"): 4}


@pytest.fixture(params=["raw", "grouped", "function"])
def recording(request, small_run, story):
    if request.param == "raw":
        return small_run
    jitdump("inject", "-i", small_run, "-o", story.output, "--images", request.param)
    for dump in story.dumps:
        dump.unlink()
    return story.output


def test_self_and_total_count_a_recursive_function_once(recording):
    rows = summary(recording, "--strict")["functions"]
    assert [(row["name"], row["self"]["samples"], row["total"]["samples"], row["inlined"])
            for row in rows] == [("escape", 4, 4, True), ("parse", 3, 3, False),
                                 ("main", 1, 10, False), ("emit", 1, 6, False),
                                 ("quote", 1, 5, True)]
    rows = summary(recording, "--sort", "total", "--top", 2)["functions"]
    assert [(row["name"], row["total"]["period"]) for row in rows] == [("main", 10000), ("emit", 6000)]


def test_stacks(recording):
    assert folded(recording) == STACKS
    assert folded(recording, "--no-inline")["main", "emit"] == 6
    assert folded(recording, "--folded-marks", "--folded-count", "period")[
        "main_[j]", "emit_[j]", "quote_[i]", "escape_[i]"] == 4000


def test_lines_of_callers_are_those_of_their_calls(recording):
    report = summary(recording, "--lines-of", "main")
    assert line_counts(report, "total") == {("main", "app:main.js", 1): 1,
                                            ("main", "app:main.js", 2): 3,
                                            ("main", "app:main.js", 3): 6}
    assert line_counts(report) == {("main", "app:main.js", 1): 1}
    assert line_counts(summary(recording, "--lines-of", "uot"), "total") == {
        ("quote", "text.js", 30): 1, ("quote", "text.js", 31): 4}
    assert line_counts(summary(recording, "--lines-of", "emit", "--no-inline")) == {
        ("emit", "emit.js", 20): 1, ("emit", "emit.js", 21): 5}


def test_the_tables(small_run):
    assert jitdump("report", "--top", 2, cwd=small_run.parent).stdout == """\
perf.data: 10 samples of cpu-clock, 0.000 s
Code: 100.0% jit

Your functions, with the builtins and native code that they call: 100.0%
   Self   Total   Samples  Function
 40.00%  40.00%         4  escape  text.js:40 (inlined)
 30.00%  30.00%         3  parse   parse.js:10

Where the time went
100.00%  compiled code

Your functions, with their callees
   Self   Total   Samples  Function
 10.00% 100.00%        10  main  app:main.js:1
 10.00%  60.00%         6  emit  emit.js:20
"""
    assert jitdump("report", "--lines-of", "parse", cwd=small_run.parent).stdout.endswith("""
Hottest lines of parse
   Self   Total   Samples  Line
 30.00%  30.00%         3  parse.js:10
  0.00%  10.00%         0  parse.js:11
""")


def test_shares_follow_the_period_and_not_the_count(story):
    process = story.start()
    process.load("often", 0x100)
    process.load("long", 0x200)
    for place, period in ((0x100, 1), (0x100, 1), (0x200, 8)):
        process.sample(place, None, period=period)
    assert " 80.00%  80.00%         1  long\n 20.00%" in jitdump(
        "report", "-i", story.write()).stdout


def test_a_reused_address_has_the_name_of_its_time(story):
    process = story.start()
    for name in ("first", "second", "third", "first"):
        process.run(name, 0x100)
    process.move(4, 0x100, 0x500)
    process.sample(0x508, "first")
    process.sample(0x108, None)
    story.recording.records.reverse()
    assert self_counts(summary(story.write())) == {"first": 3, "second": 1, "third": 1,
                                                   "[unnamed JIT code]": 1}


@pytest.fixture
def crowd(tmp_path):
    story = Story(tmp_path, "grouped", *[Event(USUAL_FIELDS | IDENTIFIER)] * 2)
    parent = story.start()
    parent.run("in main", 0x100)
    parent.load("in worker", 0x200)
    parent.load("in child", 0x300)
    parent.load("other event", 0x400)
    story.recording.fork(PID, PID, story.tick(), tid=PID + 1)
    parent.sample(0x200, None, tid=PID + 1)
    story.recording.comm(PID, "worker", story.tick(), tid=PID + 1)
    parent.sample(0x200, None, tid=PID + 1)
    parent.sample(0x400, None, event=1)
    child = parent.fork(PID + 2)
    story.recording.comm(PID + 2, "child", story.tick())
    child.sample(0x300, None)
    return story.write()


@pytest.mark.parametrize("flags, expected", [
    ([], {"in main": 1, "in worker": 2, "in child": 1}),
    (["--event", "task-clock"], {"other event": 1}),
    (["--process", PID], {"in main": 1, "in worker": 2}),
    (["--process", "child"], {"in child": 1}),
    (["--thread", PID + 1], {"in worker": 2}),
    (["--thread", "worker"], {"in worker": 1}),
    (["--thread", "jit"], {"in main": 1, "in worker": 1}),
    (["-t", PID, "-t", "child"], {"in main": 1, "in child": 1}),
    (["-t", PID, "-t", "child", "-p", "jit"], {"in main": 1}),
])
def test_selection(crowd, flags, expected):
    assert self_counts(summary(crowd, *flags)) == expected


def test_threads_and_other_events_are_listed(crowd):
    assert [(row["pid"], row["tid"], row["name"], row["total"]["samples"])
            for row in summary(crowd)["threads"]] == [
        (PID, PID + 1, "worker", 2), (PID, PID, "jit", 1), (PID + 2, PID + 2, "child", 1)]
    assert "Not shown: 1 samples of task-clock" in jitdump("report", "-i", crowd).stdout


@pytest.mark.parametrize("flags, message", [
    (["--event", "cycles"], "its events are: cpu-clock, task-clock"),
    (["--process", 1], f"no sample matches --process; there are samples of: {PID} (jit), {PID + 2}"),
    (["-p", "child", "-t", "worker"], f"matches --thread; there are samples of: {PID + 2} (child)\n"),
    (["--state", "idle"], "has no VM states"),
    (["--lines-of", "absent"], "no sampled function has 'absent' in its name"),
    (["--folded", "--json"], "standard output"),
    (["--pprof", "-", "--top", 3], "standard output"),
    (["--pprof", "page.html"], "the same file"),
    (["--pprof", "perf.data"], "is the input"),
    (["--pprof", f"jit-{PID}.dump"], "is one of the dumps"),
    (["--pprof", "absent/profile"], "absent"),
    (["--symfs", "absent"], "--symfs: 'absent' is not a directory"),
    (["stray"], "name the recording with -i"),
])
def test_a_refusal_says_why_and_writes_nothing(crowd, flags, message):
    before = {path: path.read_bytes() for path in crowd.parent.iterdir()}
    done = jitdump("report", "--flamegraph", "page.html", *flags, cwd=crowd.parent, status=2)
    assert message in done.stderr and not done.stdout
    assert {path: path.read_bytes() for path in crowd.parent.iterdir()} == before


def test_a_recording_without_samples(story):
    story.start()
    assert "has no samples" in jitdump("report", "-i", story.write(), status=2).stderr


def test_the_default_input_is_the_newer(small_run, story):
    jitdump("inject", cwd=story.folder)
    for newer, older in ((story.output, small_run), (small_run, story.output)):
        os.utime(older, (1, 1))
        os.utime(newer, (2, 2))
        assert jitdump("report", cwd=story.folder).stdout.startswith(f"{newer.name}: 10 samples")


def test_standard_input(small_run):
    done = jitdump("report", "-i", "-", "--folded", input=small_run.read_bytes(), text=False)
    assert b"jit;main;emit;quote;escape 4\n" in done.stdout


def test_a_missing_dump_or_image_is_a_problem(small_run, story):
    jitdump("inject", cwd=story.folder)
    for recording, files, warning in ((small_run, story.dumps, "dump-missing"),
                                      (story.output, images_of(story.output), "image-missing")):
        for file in files:
            file.unlink()
        report = summary(recording, status=1)
        assert list(warnings_in(report)) == [warning]
        assert self_counts(report) == {"[unnamed JIT code]": 10}


def test_images_may_move_with_their_recording(small_run, story):
    jitdump("inject", cwd=story.folder)
    (story.folder / "moved").mkdir()
    for suffix in ("", ".images"):
        shutil.move(f"{story.output}{suffix}", story.folder / "moved" / f"renamed{suffix}")
    assert folded(story.folder / "moved" / "renamed", "--strict") == STACKS


def test_lost_samples_are_told(small_run, story):
    story.recording.sideband(LOST, story.recording.words(700, 42), PID, story.tick())
    assert "42 samples were lost" in jitdump("report", "-i", story.write(), "--strict", status=1).stderr


def test_names_stay_plain_text(story):
    story.start().run(b"a;b\n\x1b[31m\xff", 0x100)
    assert folded(story.write()) == {("a\\x3bb\\x0a\\x1b[31m\\xff",): 1}
    assert "a;b\\x0a\\x1b[31m\\xff\n" in jitdump("report", "-i", story.input).stdout


def test_inlined_calls_cannot_make_a_stack_of_any_depth(story):
    process = story.start()
    process.dump.inline_tree(process.arena, [(site, "inlined", "a", 1) for site in range(999)],
                             [(0, 0x40, 999)], time=story.now)
    process.load("recurs", 0)
    process.sample(8, None, callchain=[process.arena + 8] * 8000)
    assert list(warnings_in(summary(story.write()))) == ["stack-too-deep"]
    assert [len(stack) for stack in folded(story.input)] == [16001]
    assert [len(stack) for stack in folded(story.input, "--no-inline", "--strict")] == [8000]


def three_functions(story):
    process = story.start()
    for number, name in enumerate(("inner", "middle", "outer"), 1):
        process.load(name, 0x100 * number)
    return process, [process.arena + place for place in (0x108, 0x208, 0x308)]


def test_calls_from_the_branch_stack(tmp_path):
    story = Story(tmp_path, "grouped", Event(USUAL_FIELDS | BRANCH_STACK, branch_format=1 << 11))
    process, (inner, middle, outer) = three_functions(story)
    process.sample(0x108, None, branches=[(middle, inner - 8), (outer, middle - 8)])
    assert folded(story.write()) == {("outer", "middle", "inner"): 1}


def test_a_call_chain_that_comes_later(story):
    process, chain = three_functions(story)
    for cookie in (77, 78):
        process.sample(0x108, None, callchain=[2**64 - 640, cookie])
    story.recording.sideband(22, story.recording.words(77, 3, *chain), PID, story.tick())
    assert folded(story.write()) == {("outer", "middle", "inner"): 1, ("inner",): 1}


@pytest.mark.parametrize("form", ["pipe", "directory"])
def test_a_big_endian_recording(tmp_path, form):
    story = Story(tmp_path, "grouped", Event(USUAL_FIELDS | CALLCHAIN), order=">", arch="s390x")
    process, chain = three_functions(story)
    process.sample(0x108, None, callchain=[USER_CONTEXT, *chain, 0x1234])
    assert folded(story.write(form=form)) == {("[cut stack]", "outer", "middle", "inner"): 1}


def add_map(story, text):
    path = story.folder / f"perf-{PID}.map"
    path.write_text(text)
    return path


def test_a_perf_map_names_what_no_dump_does(story):
    process = story.start()
    process.run("from the dump", 0x100)
    for place in (0x200, 0x300, 0x400, 0x410, 0x500):
        process.sample(place, None)
    add_map(story, "40000100 40 loses to the dump\nnonsense\n0x40000200 0x40 has spaces\r\n"
                   "40000300 40 twice\n40000300 40 twice\n40000400 40 old\n40000400 10 new\n"
                   "40000500 40 half writ")
    report = summary(story.write())
    assert self_counts(report) == {"from the dump": 1, "has spaces": 1, "twice": 1, "old": 1,
                                   "[unnamed JIT code]": 2}
    assert set(warnings_in(report)) == {"perf-map-ambiguous", "perf-map-refused",
                                        "unnamed-jit-code"}
    assert "is one of the perf maps" in jitdump(
        "report", "--pprof", f"perf-{PID}.map", cwd=story.folder, status=2).stderr


@pytest.mark.parametrize("fault", ["older", "pipe"])
def test_a_perf_map_that_cannot_be_trusted(story, fault):
    story.start().sample(0x200, None)
    story.recording.features[29] = story.recording.pack("2I2Q", 1, 1, 10**18, story.now)
    path = add_map(story, "40000200 40 name\n")
    assert self_counts(summary(story.write())) == {"name": 1}
    os.utime(path, (10**9 - 60, 10**9 - 60))
    if fault == "pipe":
        path.unlink()
        os.mkfifo(path)
    report = summary(story.input)
    assert self_counts(report) == {"[unnamed JIT code]": 1}
    assert fault in str(warnings_in(report)["perf-map-refused"])


@pytest.mark.parametrize("logged, shown", [
    ("lib/a.erl", "lib/a.erl"), ("./a.py", "./a.py"), ("node:path", "node:path"),
    ("file:///srv/my%20app/a.mjs", "/srv/my app/a.mjs"), ("", "<unknown>")])
def test_a_source_file_has_one_name_before_and_after_injection(story, logged, shown):
    process = story.start()
    process.lines(0x100, [(0, 3, logged)])
    process.dump.inline_tree(process.arena + 0x100, [(0, "f2", logged, 9)], [(0, 0x10, 1)],
                             time=story.now)
    process.run("f1", 0x100)
    story.inject()
    for recording in (story.input, story.output):
        assert [row["file"] for row in summary(recording, "--lines-of", "f")["lines"]] == [shown] * 2

"""Runs that were recorded in different ways are levelled, or else refused."""

import json
import re
import struct

import pytest

from support import ROOT, jitdump
from support.made_runs import MILLISECOND, js, made_run
from support.recordings import (
    CALLCHAIN,
    FEATURE_ARCH,
    KERNEL,
    KERNEL_CONTEXT,
    SAMPLE,
    USER_CONTEXT,
    USUAL_FIELDS,
)
from support.reports import KERNEL_TEXT
from support.stories import ARENA, PID

MAIN, PARSE = js("main", 1), js("parse", 10)
TYPE, FIELDS, FLAGS, CONFIG1 = 0, 24, 40, 56
EXCLUDE_KERNEL, CGROUP, FEATURE_CPU_MODEL = 1 << 5, 1 << 21, 8


def set_attribute(story, offset, layout, *values):
    attribute, ids = story.recording.attrs[0]
    changed = bytearray(attribute)
    struct.pack_into(layout, changed, offset, *values)
    story.recording.attrs[0] = (bytes(changed), ids)


def with_kernel(story, count):
    """The first function makes system calls."""
    for _ in range(count):
        story.recording.sample(PID, KERNEL_TEXT, story.tick(), mode=KERNEL, period=MILLISECOND,
                               callchain=[KERNEL_CONTEXT, KERNEL_TEXT, USER_CONTEXT, ARENA + 8])
    return story


def without_kernel(story):
    set_attribute(story, FLAGS, "B", EXCLUDE_KERNEL)
    return story


def missing(story, milliseconds, sampled, cause="in the kernel"):
    """What `record` adds of the time that has no samples."""
    story.recording.features[FEATURE_ARCH] += struct.pack(
        "<8s2Q32s", b"Unsampl1", milliseconds * MILLISECOND, sampled * MILLISECOND, cause.encode())
    return story


def by_sampler(story):
    set_attribute(without_kernel(story), FIELDS, "<Q", USUAL_FIELDS | CALLCHAIN | CGROUP)
    set_attribute(story, CONFIG1, "<8sQ", b"lpmaStiJ", 1)
    story.recording.records = [
        record[:6] + struct.pack("<H", len(record) + 8) + record[8:] + struct.pack("<Q", 1)
        if record[0] == SAMPLE else record for record in story.recording.records]
    return story


@pytest.fixture
def make(tmp_path):
    names = iter("abcd")
    return lambda stacks, **options: made_run(tmp_path / next(names), stacks, **options)


def compare(one, other, *flags):
    """Each function's milliseconds in both runs, and the notes. Their order must not matter."""
    found = []
    for sides, stories in (
        (("before", "after"), (one, other)),
        (("after", "before"), (other, one)),
    ):
        paths = [story.write() for story in stories]
        result = json.loads(jitdump("compare", "--json", *flags, *paths).stdout)
        rows = {row["name"].split(":")[0]:
                tuple((row[side] or {}).get("period", 0) / MILLISECOND for side in sides)
                for row in result["functions"]}
        assert [sum(column) for column in zip(*rows.values())] == [
            result[side]["period"] / MILLISECOND for side in sides]
        found.append((rows, " ".join(result["notes"])))
    assert found[0][0] == found[1][0]
    return found[0]


def assert_refused(one, other, words):
    for stories in ((one, other), (other, one)):
        done = jitdump("compare", *(story.write() for story in stories), status=2)
        assert re.search(words, done.stderr) and not done.stdout


def test_unlike_events_are_refused(make):
    clock, cycles, instructions = (make({MAIN: 5}) for _ in range(3))
    set_attribute(cycles, TYPE, "<I", 0)
    set_attribute(instructions, TYPE, "<IIQ", 0, 128, 1)
    assert_refused(clock, cycles, "counts (cycles|cpu-clock), but .* counts (cycles|cpu-clock)")
    assert_refused(cycles, instructions, "counts instructions")
    assert json.loads(jitdump("compare", "--json", cycles.input, cycles.input).stdout)[
        "period_unit"] == "events"


def test_the_two_clocks_of_cpu_time_are_alike(make):
    task_clock = make({MAIN: 7})
    set_attribute(task_clock, TYPE, "<IIQ", 1, 128, 1)
    assert compare(make({MAIN: 5}), task_clock) == ({"main": (5, 7)}, "")


def test_elapsed_time_is_not_cpu_time(make):
    elapsed = by_sampler(make({MAIN: 5}))
    set_attribute(elapsed, 48, "<I", 1)
    assert_refused(by_sampler(make({MAIN: 5})), elapsed, "counts elapsed time")


@pytest.mark.parametrize("missed", [0, 300])
@pytest.mark.parametrize("flags", [(), ("--jit-only",)])
def test_the_kernel_is_left_out_if_one_run_did_not_sample_it(make, missed, flags):
    blind = missing(without_kernel(make({MAIN: 50})), missed, 50)
    rows, notes = compare(blind, with_kernel(make({MAIN: 52}), 300), *flags)
    assert rows == {"main": (50, 52)} and "kernel is left out" in notes


def test_nothing_is_left_of_a_run_in_the_kernel_alone(make):
    assert_refused(
        without_kernel(make({MAIN: 5})), with_kernel(make({MAIN: 0}), 5), "only in the kernel"
    )


def test_the_kernels_time_goes_to_its_callers_beside_the_sampler(make):
    perf = with_kernel(make({"Builtin:Write": 10}), 90)
    rows, notes = compare(perf, by_sampler(make({"Builtin:Write": 101})))
    assert (list(rows.values()), notes) == ([(100, 101)], "")


def test_perf_without_the_kernel_goes_with_the_sampler_only_if_it_missed_little(make):
    sampler = by_sampler(make({MAIN: 100}))
    assert compare(missing(without_kernel(make({MAIN: 98})), 2, 98), sampler)[0] == {
        "main": (98, 100)
    }
    assert_refused(
        missing(without_kernel(make({MAIN: 50})), 50, 50), sampler, "spent in the kernel"
    )
    assert_refused(without_kernel(make({MAIN: 50})), sampler, "spent in the kernel")


def test_unsampled_time_counts_in_both_runs_if_it_counts_in_one(make):
    rows, _ = compare(
        missing(make({MAIN: 100}), 39, 100, "here"), missing(make({MAIN: 100}), 41, 100)
    )
    assert rows == {"main": (100, 100), "[not sampled": (39, 41)}


def test_the_kernels_row_is_left_out_if_the_other_run_could_have_none(make):
    rows, notes = compare(without_kernel(make({MAIN: 100})),
                          missing(without_kernel(make({MAIN: 100})), 500, 100))
    assert rows == {"main": (100, 100)} and "kernel is left out" in notes


def test_a_run_without_callers_is_compared_by_own_time(make):
    stacks = {(MAIN, PARSE): 10, (MAIN, PARSE, "memcpy"): 30}
    rows, notes = compare(make(stacks), make(stacks, fields=USUAL_FIELDS))
    assert rows["parse"] == (10, 10) and "own time" in notes


def test_so_is_a_run_whose_stacks_are_cut(make):
    cut = make({"Builtin:Copy": 0, PARSE: 10})
    for _ in range(30):
        cut.recording.sample(PID, ARENA + 8, cut.tick(), period=MILLISECOND,
                             callchain=[USER_CONTEXT, ARENA + 8, 0x1234])
    rows, notes = compare(make({(PARSE, "Builtin:Copy"): 30, PARSE: 10}), cut)
    assert sorted(rows.values()) == [(10, 10), (30, 30)] and "75% of the run after" in notes


def test_another_cpu_is_noted(make):
    stories = [make({MAIN: 5}) for _ in range(3)]
    for story, model in zip(stories, ("Xeon", "Xeon", "EPYC")):
        story.recording.features[FEATURE_CPU_MODEL] = story.recording.string(model)
    assert not compare(*stories[:2])[1]
    assert "different kinds of CPU" in compare(*stories[1:])[1]


def test_the_first_releases_sampler_compares_with_perf(make):
    sampled = ROOT / "tests" / "data" / "sampler" / "version-1.data"
    result = json.loads(jitdump("compare", "--json", "-f", make({MAIN: 5}).input, sampled,
                                status=None).stdout)
    assert result["total"]["change"] == result["after"]["period"] - 5 * MILLISECOND > 0

"""Dumps and recordings on the same clock, on different ones, and on none."""

import os
import time
from collections import Counter

import pytest

from support import jitdump, reports, run
from support.perf import leaf_names
from support.recordings import FEATURE_HOSTNAME, IP, PERIOD, TID, Event
from support.stories import START, STEP, Story, inject, warnings_in

COUNTER_FLAG = 1
SHIFT, MULTIPLIER = 24, 6_710_886  # a counter of 2.5 GHz
ZERO = START - 10**15


def ticks(time, zero=ZERO):
    return ((time - zero) << SHIFT) // MULTIPLIER


def reuse_an_address(process, pause=0):
    for name in ("first", "second", "third"):
        process.load(name, 0x100)
        process.sample(0x100, name)
        process.story.now += pause
        process.sample(0x13F, name)
        process.story.now += pause


def use_each_address_once(process):
    for number in range(5):
        process.run(f"f{number}", 0x100 * number)


@pytest.mark.parametrize("order", "<>", ids=["little", "big"])
@pytest.mark.parametrize("old_form", [True, False], ids=["old", "new"])
def test_counter_ticks_are_converted(tmp_path, images, old_form, order):
    """The product of ticks and multiplier needs more than 64 bits, and the zero has wrapped."""
    story = Story(tmp_path, images, Event(clock=None), order=order)
    story.recording.time_conv(SHIFT, MULTIPLIER, ZERO % 2**64, old_form)
    reuse_an_address(story.start(clock=ticks, flags=COUNTER_FLAG))
    assert not story.check()["warnings"]


def test_a_narrow_counter_that_wraps_during_the_run(tmp_path, images):
    mask = 2**40 - 1
    zero = START + 7 * 10**6 - (3 * (mask + 1) * MULTIPLIER >> SHIFT)
    story = Story(tmp_path, images, Event(clock=None))
    story.recording.time_conv(SHIFT, MULTIPLIER, zero, cycles=ticks(START, zero), mask=mask)
    reuse_an_address(story.start(clock=lambda time: ticks(time, zero) & mask, flags=COUNTER_FLAG))
    assert not story.check()["warnings"]


def test_a_flag_that_claims_ticks_for_nanoseconds(story):
    reuse_an_address(story.start(flags=COUNTER_FLAG))
    assert list(warnings_in(story.check())) == ["clock-flag-wrong"]


def test_ticks_without_their_flag(tmp_path, images):
    story = Story(tmp_path, images, Event(clock=None))
    story.recording.time_conv(SHIFT, MULTIPLIER, ZERO % 2**64)
    reuse_an_address(story.start(clock=ticks))
    assert list(warnings_in(story.check())) == ["clock-flag-wrong"]


DIFFERENT_CLOCKS = pytest.mark.parametrize("recorded, clock, flags", [
    (None, lambda time: time + 37 * 10**6, 0),
    (None, lambda time: time - 900 * 10**9, 0),
    (1, lambda time: time + 1_700_000_000 * 10**9, 0),
    (0, lambda time: time - 4000 * 10**9, 0),
    (None, ticks, COUNTER_FLAG),
    (1, ticks, COUNTER_FLAG),
    (1, ticks, 0),
    (1, lambda time: ticks(time) // 100, COUNTER_FLAG),
], ids=["no-k-near", "no-k-far", "wall-clock-dump", "wall-clock-recording", "ticks", "ticks-with-k",
        "unflagged-ticks", "slow-ticks"])


@DIFFERENT_CLOCKS
def test_code_whose_address_was_never_reused_needs_no_clock(tmp_path, images, recorded, clock, flags):
    story = Story(tmp_path, images, Event(clock=recorded))
    use_each_address_once(story.start(clock=clock, flags=flags))
    summary = story.check()
    assert list(warnings_in(summary)) == ["clock-estimated"]
    assert summary["samples"]["in_doubt"] == 0


@DIFFERENT_CLOCKS
def test_with_an_estimated_clock_a_sample_in_doubt_has_no_name(tmp_path, images, recorded, clock,
                                                               flags):
    story = Story(tmp_path, images, Event(clock=recorded))
    process = story.start(clock=clock, flags=flags)
    for number in range(30):
        process.run(f"once{number}", 0x1000 + 0x100 * number)
        process.load(f"reused{number}", 0x100)
        for _ in range(20):
            process.sample(0x100, f"reused{number}")
    summary = story.inject()
    found = leaf_names(story.output)
    assert all(name in (right, None) for name, right in zip(found, story.expected, strict=True))
    assert found.count(None) == summary["samples"]["in_doubt"]
    counts_ticks = clock(10**9) - clock(0) != 10**9  # then all 600 at the reused address may go
    assert found.count(None) <= (600 if counts_ticks else 60)
    assert reports.self_counts(reports.summary(story.input), "jit") == Counter(filter(None, found))
    assert ("samples-in-doubt" in warnings_in(summary)) == (summary["samples"]["in_doubt"] > 0)


@pytest.mark.parametrize("pause", [0.04, 1])
def test_with_an_estimated_clock_unlogged_code_does_not_get_a_later_name(tmp_path, images, pause):
    story = Story(tmp_path, images, Event(clock=None))
    process = story.start(clock=lambda time: time + 900 * SECOND)
    process.sample(0x100, None)
    story.now += int(pause * SECOND)
    use_each_address_once(process)
    story.check()


def test_a_header_that_was_stamped_well_before_its_marker(tmp_path, images):
    story = Story(tmp_path, images, Event(clock=None))
    process = story.start(clock=lambda time: time + 900 * SECOND, marker=False)
    story.now += 8 * STEP
    process.mark(*story.dumps)
    use_each_address_once(process)
    for name in ("first", "second"):
        story.now += 10 * STEP
        process.run(name, 0x1000)
    story.check()


def test_with_an_estimated_clock_a_child_does_not_get_names_from_the_next_with_its_pid(tmp_path,
                                                                                       images):
    story = Story(tmp_path, images, Event(clock=None))
    parent = story.start(clock=lambda time: time + 900 * SECOND, marker=False)
    parent.mark(*story.dumps)
    story.now += 5 * STEP
    parent.open_dump(marker=False)
    parent.load("inherited", 0x100)
    story.now += 20 * STEP
    parent.sample(0x100, "inherited")
    first = parent.fork(parent.pid + 1)
    first.sample(0x100, None)
    first.exit()
    second = parent.fork(first.pid)
    second.load("own", 0x100)
    story.now += 50 * STEP
    second.sample(0x100, None)
    parent.sample(0x100, "inherited")
    story.check()


V8 = 0xDEADBEEF
SECOND, DATE, CLOCK_DATA = 10**9, 1_700_000_000 * 10**9, 29


def short_run(story, **dump):
    process = story.start(**dump)
    use_each_address_once(process)
    process.exit()
    return process


def assert_refused(story):
    summary = inject(story.input, story.output, story.images, status=1)
    assert "dump-stale" in warnings_in(summary) and summary["samples"]["named"] == 0


@pytest.mark.parametrize("pad", [0, V8], ids=["any", "v8"])
@pytest.mark.parametrize("shift", [-4000, -0.1, 0.1, 3, 10**6])
def test_a_dump_of_an_earlier_or_later_run_is_refused_by_every_command(story, shift, pad):
    short_run(story, clock=lambda time: time + int(shift * SECOND), pad=pad)
    story.write()
    assert_refused(story)
    report = jitdump("report", "-i", story.input, status=1)
    assert "dump-stale" in report.stderr and " f0" not in report.stdout
    assert "dump-stale" in jitdump("check", "--json", story.input, status=1).stdout


@pytest.mark.parametrize("clock", [lambda time: time - START, lambda time: time // 1000],
                         ids=["from-its-start", "microseconds"])
def test_times_that_no_other_run_would_have_are_another_clock(story, clock):
    short_run(story, clock=clock)
    assert list(warnings_in(story.check())) == ["clock-estimated"]


@pytest.mark.parametrize("shift, written, is_of_this_run", [
    (60 * SECOND, 0, True), (60 * SECOND, 60 * SECOND, False),
    (DATE - START, 60 * SECOND, True), (DATE - START + 60 * SECOND, 60 * SECOND, False),
], ids=["time-namespace", "later-run", "wall-clock", "wall-clock-of-a-later-run"])
def test_the_recordings_date_tells_another_clock_from_another_run(story, shift, written,
                                                                  is_of_this_run):
    story.recording.features[CLOCK_DATA] = story.recording.pack("2I2Q", 1, 1, DATE, START)
    short_run(story, clock=lambda time: time + shift)
    story.write()
    (dump,) = story.dumps
    os.utime(dump, ns=(DATE, DATE + story.now - START + written))
    if is_of_this_run:
        inject(story.input, story.output, story.images)
        assert leaf_names(story.output) == story.expected
    else:
        assert_refused(story)


def test_without_a_common_clock_a_dump_cannot_span_more_than_its_process(tmp_path, images):
    story = Story(tmp_path, images, Event(clock=None))
    process = short_run(story, pad=V8)
    process.dump.load("late", process.arena + 0x1000, time=story.now + SECOND)
    story.write()
    assert_refused(story)


@pytest.mark.parametrize("begun", [-5, 5])
def test_without_a_common_clock_a_dump_cannot_be_newer_than_the_recording(tmp_path, images, begun):
    story = Story(tmp_path, images, Event(clock=None))
    process = story.start(pad=V8, marker=False)
    (dump,) = story.dumps
    dump.touch()
    process.mark(dump, inode=dump.stat().st_ino)
    use_each_address_once(process)
    story.write()
    with dump.open("r+b") as file:
        file.seek(24)
        file.write(story.recording.pack("Q", (DATE + begun * SECOND) // 1000))
    os.utime(story.input, ns=(DATE, DATE))
    if begun > 0:
        assert_refused(story)
    else:
        assert inject(story.input, story.output, story.images)["samples"]["named"] == 5


@pytest.mark.parametrize("shift, written, is_of_this_run", [
    (0, 0, True), (0, 60, True), (60, 0, True),  # as it was, copied, and in a time namespace
    (5, 5, False), (5, 60, False), (-5, -5, False), (-5, 60, False),
])
def test_without_a_common_clock_the_recordings_file_dates_the_run(tmp_path, images, shift, written,
                                                                  is_of_this_run):
    story = Story(tmp_path, images, Event(clock=None))
    host = os.uname()
    story.recording.features.update({FEATURE_HOSTNAME: story.recording.string(host.nodename),
                                     FEATURE_HOSTNAME + 1: story.recording.string(host.release)})
    story.input.touch()
    if run("stat", "--format=%W", story.input).stdout == "0\n":
        pytest.skip("this file system does not store when a file was created")
    end = story.input.stat().st_mtime_ns + SECOND
    story.now = end - SECOND - (time.time_ns() - time.monotonic_ns())
    short_run(story, clock=lambda moment: moment + shift * SECOND)
    story.write()
    os.utime(story.input, ns=(end, end))
    os.utime(*story.dumps, ns=(end, end + written * SECOND))
    if is_of_this_run:
        assert inject(story.input, story.output, story.images)["samples"]["named"] == 5
    else:
        assert_refused(story)


def test_without_a_common_clock_any_runtimes_overwritten_dump_is_refused(tmp_path, images):
    story = Story(tmp_path, images, Event(clock=None))
    process = story.start(marker=False)
    (dump,) = story.dumps
    dump.touch()
    process.mark(dump, inode=dump.stat().st_ino)
    use_each_address_once(process)
    process.exit()
    story.write()
    os.utime(story.input, ns=(DATE, DATE))
    assert_refused(story)


def test_a_conversion_that_the_kernel_marks_unusable_is_not_used(tmp_path, images):
    story = Story(tmp_path, images, Event(clock=None))
    story.recording.time_conv(SHIFT, MULTIPLIER, 0, usable=False)
    use_each_address_once(story.start(clock=ticks, flags=COUNTER_FLAG))
    assert list(warnings_in(story.check())) == ["clock-estimated"]


@pytest.mark.parametrize("event, clock", [
    (Event(IP | TID | PERIOD), None), (Event(trailers=False), None), (Event(), lambda time: 0),
], ids=["in-samples", "in-other-records", "in-the-dump"])
def test_without_times_only_reused_addresses_lose_their_names(tmp_path, images, event, clock):
    story = Story(tmp_path, images, event)
    process = story.start(clock=clock)
    use_each_address_once(process)
    process.map()
    process.sample(0x100, "f1")
    for name in ("first", "second"):
        process.load(name, 0x1000)
        process.sample(0x1000, None)
    summary = story.check()
    assert {"no-times", "samples-in-doubt"} == set(warnings_in(summary))
    assert summary["samples"]["in_doubt"] == 2


def test_a_sample_in_the_very_nanosecond_of_a_load(story):
    process = story.start()
    process.load("old", 0x100)
    story.recording.round()
    loaded = story.now + 10**6
    process.load("new", 0x100)
    for time, name in ((loaded - 1, "old"), (loaded, "new"), (loaded + 1, "new")):
        story.now = time - 10**6
        process.sample(0x100, name)
        story.recording.round()
    story.check()


def test_loads_with_one_timestamp_keep_their_order(story):
    process = story.start()
    for name in ("z", "a", "m"):
        process.dump.load(name, process.arena + 0x100, time=story.now)
    process.sample(0x100, "m")
    story.check()


def test_loads_that_stand_in_the_dump_out_of_order(story):
    process = story.start()
    process.dump.load("later", process.arena + 0x100, time=story.now + 2_500_000)
    process.run("earlier", 0x100)
    process.sample(0x100, "later")
    story.check()

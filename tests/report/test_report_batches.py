"""A long recording is read in slices and batches, by several threads, and none of that may show."""

import collections
import os
import random

from support import jitdump
from support.recordings import (
    CALLCHAIN,
    IDENTIFIER,
    STACK_USER,
    TIME,
    USER_CONTEXT,
    USUAL_FIELDS,
    Event,
)
from support.reports import folded, summary
from support.stories import PID, Story, warnings_in

PADDING = 60_000  # in each sample, so that a few fill a slice
SAMPLES_IN_A_SLICE, SLICES_IN_A_BATCH = 35, 16


def on_one_cpu():
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})


def test_stacks_and_outputs_of_several_batches(tmp_path):
    story = Story(tmp_path, "grouped",
                  Event(USUAL_FIELDS | CALLCHAIN | STACK_USER, stack_size=PADDING))
    process, chance, names = story.start(), random.Random(1), {}
    expected = {PID: collections.Counter(), PID + 1: collections.Counter()}
    loads = 0
    for number in range(SAMPLES_IN_A_SLICE * SLICES_IN_A_BATCH * 5 // 2):
        if number % 5 == 0:
            place, loads = chance.randrange(1, 40) * 0x100, loads + 1
            process.lines(place, [(0x20, 2, "a.js"), (0, 1, "a.js")])
            process.load(f"f{loads}", place)
            names[place] = f"f{loads}"
        places, tid = chance.choices(list(names), k=3), chance.choice(list(expected))
        chain = [process.arena + place + chance.randrange(1, 0x40) for place in places]
        process.sample(chain[0] - process.arena, None, tid=tid, callchain=[USER_CONTEXT, *chain],
                       stack=b"\0")
        expected[tid][tuple(names[place] for place in reversed(places))] += 1
    recording = story.write()

    assert folded(recording) == expected[PID] + expected[PID + 1]
    assert folded(recording, "--thread", PID + 1) == expected[PID + 1]

    def outputs(**options):
        done = jitdump("report", "--json", "-v", "-i", recording, "--pprof", tmp_path / "pprof",
                       "--flamegraph", tmp_path / "page", **options)
        return done.stdout, (tmp_path / "pprof").read_bytes(), (tmp_path / "page").read_bytes()

    assert outputs() == outputs(preexec_fn=on_one_cpu)
    offsets = [case["offset"] for case in
               warnings_in(summary(recording, "--lines-of", "f1"))["unsorted-lines"]]
    assert len(offsets) == 100 and offsets == sorted(offsets)
    recording.unlink()


def test_a_sample_without_a_time_follows_the_one_in_the_slice_before(tmp_path):
    timed = USUAL_FIELDS | IDENTIFIER
    story = Story(tmp_path, "grouped", Event(timed),
                  Event(timed & ~TIME | STACK_USER, stack_size=PADDING))
    process = story.start()
    process.run("old", 0x100)
    for _ in range(2 * SAMPLES_IN_A_SLICE):
        process.sample(0x108, "old", event=1, stack=b"\0")
    process.run("new", 0x100)
    assert folded(story.write(), "--event", "task-clock") == {("old",): 2 * SAMPLES_IN_A_SLICE}

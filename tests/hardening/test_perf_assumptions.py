"""Where reading perf's source showed that it does something else than we had assumed."""

import struct

import pytest

from support import recordings as perf
from support.perf import leaf_names
from support.recordings import Contents, Event
from support.stories import ARENA, Story, inject

BRANCH_COUNTERS, FEATURE_GROUPS = 1 << 19, 17


def test_a_directory_with_a_gap_in_its_numbers(story):
    process = story.start()
    for number in range(4):
        process.run(f"f{number}", 0x100 * number)
    story.write(form="directory")
    (story.input / "data.1").unlink()
    inject(story.input, story.output, "grouped")
    assert leaf_names(story.output) == story.expected


@pytest.mark.parametrize("form", ["file", "pipe"])
def test_branch_counters_belong_to_the_whole_group(tmp_path, form):
    fields = perf.USUAL_FIELDS | perf.IDENTIFIER | perf.BRANCH_STACK | perf.REGS_USER | perf.STACK_USER
    story = Story(tmp_path, "grouped", Event(fields),
                  Event(fields, branch_format=perf.BRANCH_ANY | BRANCH_COUNTERS))
    recording, process = story.recording, story.start()
    recording.features[FEATURE_GROUPS] = (recording.pack("I", 1) + recording.string("{group}")
                                          + recording.pack("2I", 0, 2))
    process.load("on_the_stack", 0x100)
    process.sample(0x800, None, branches=[(1, 2)], registers={perf.X86_SP: 0x8000},
                   stack=recording.words(ARENA + 0x108))
    branch = recording.words(1, 2, 0)
    body = recording.records.pop()[8:].replace(branch, branch + recording.words(0))
    recording.record(perf.SAMPLE, body, perf.USER)
    story.inject(form=form)
    assert any(path.endswith(".so") for path in Contents(story.output).mapped_paths())


def test_a_build_id_entry_fits_the_buffer_that_perf_reads_it_into(story):
    process = story.start()
    process.map("/" + "p" * 4094, place=0x1000, size=0x1000, build_id=b"an id")
    process.run("f", 0)
    story.check("--buildid-all")
    table = Contents(story.output).features[perf.FEATURE_BUILD_ID]
    assert struct.unpack_from("<H", table, 6)[0] == 36 + 4096

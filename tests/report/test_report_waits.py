"""A wait is stored once, at its start. A stretch of time gets the part that lies in it."""

import pytest

from support.page import Page
from support.recordings import SAMPLE, USER, USUAL_FIELDS, Event
from support.reports import folded
from support.stories import Story

CGROUP_RECORD, CGROUP_FIELD, SAMPLER_MAGIC = 19, 1 << 21, 0x4A697453616D706C
RUNNING, WAITING = 1, 2
MILLISECOND = 10**6
# Milliseconds of work and of sleep.
STRETCHES = {"0.1,0.3": (0, 200), ",0.1": (1, 99), "0.4,": (1, 101), "0,2": (2, 500)}


@pytest.fixture
def sleepy_run(tmp_path):
    """As libjitsampler records it: work, half a second of sleep, and work again."""
    story = Story(tmp_path, "grouped", Event(USUAL_FIELDS | CGROUP_FIELD))
    recording, process = story.recording, story.start()
    attr, ids = recording.attrs[0]
    recording.attrs[0] = (attr[:48] + recording.words(1, SAMPLER_MAGIC) + attr[64:], ids)
    for state, name in ((RUNNING, b"running\0"), (WAITING, b"waiting\0")):
        recording.sideband(CGROUP_RECORD, recording.words(state) + name, process.pid, story.tick())
    process.load("work", 0x100 * RUNNING)
    process.load("sleep", 0x100 * WAITING)
    start = story.tick()
    for time, state, length in ((0, RUNNING, 1), (1, WAITING, 500), (502, RUNNING, 1)):
        recording.sample(process.pid, process.arena + 0x100 * state, start + time * MILLISECOND,
                         period=length * MILLISECOND)
        recording.record(SAMPLE, recording.records.pop()[8:] + recording.words(state), USER)
    return story.write()


def test_the_time_option_cuts_a_wait(sleepy_run):
    for stretch, expected in STRETCHES.items():
        found = folded(sleepy_run, "--folded-count=period", "--time", stretch)
        assert (found[("work",)] / MILLISECOND, found[("sleep",)] / MILLISECOND) == expected


def test_the_page_cuts_it_too(browser, sleepy_run):
    page = Page.of(browser, sleepy_run)
    for stretch, expected in STRETCHES.items():
        browser.open(page.path, fragment=f"#time={stretch}")
        assert f" {sum(expected)}.0 ms selected" in browser.text("#summary")
    browser.open(page.path, fragment="#state=running")
    assert " 2.0 ms selected" in browser.text("#summary")

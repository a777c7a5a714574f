"""Removed code, functions in parts, patches and source text, with stock perf as the judge."""

import os
import re
from pathlib import Path

import pytest

from support.dumps import PART, PATCH
from support.perf import script
from support.reports import self_counts, summary
from support.stories import PID


@pytest.fixture(params=[(), ("--all",)], ids=["sampled", "all"])
def flags(request):
    return request.param


def test_removed_code_names_nothing_from_then_on(story, flags):
    process = story.start()
    process.load("older", 0x100, 0x100)
    process.run("freed", 0x100)
    process.run("moved", 0x400)
    process.move(3, 0x400, 0x800)
    process.sample(0x800, "moved")
    process.remove(2, 3)
    for place, name in ((0x100, None), (0x13F, None), (0x140, "older"), (0x800, None)):
        process.sample(place, name)
    process.run("next", 0x100)
    story.check(*flags)
    assert self_counts(summary(story.input), "jit") == {
        "freed": 1, "moved": 2, "older": 1, "next": 1}


def test_a_late_removal_spares_what_was_put_over_the_code(story, flags):
    process = story.start()
    process.run("freed", 0x100, code=0x100)
    process.load("head", 0xF0, 0x20)
    process.load("middle", 0x140, 0x20)
    before_removal = story.tick()
    process.remove(1)
    process.dump.load("logged late", process.arena + 0x180, 0x20, time=before_removal)
    for place, name in ((0x10F, "head"), (0x110, None), (0x140, "middle"), (0x160, None),
                        (0x180, "logged late"), (0x1FF, None)):
        process.sample(place, name)
    story.check(*flags)


def test_a_child_keeps_what_its_parent_frees_after_the_fork(story, flags):
    parent = story.start()
    parent.run("before", 0x100)
    parent.run("after", 0x200)
    parent.remove(1)
    child = parent.fork(PID + 1)
    parent.remove(2)
    child.sample(0x100, None)
    child.sample(0x200, "after")
    parent.sample(0x200, None)
    story.check(*flags)


def test_a_perf_map_does_not_bring_a_removed_name_back(story):
    process = story.start(3 * PID + os.getpid())
    process.run("freed", 0x100)
    process.remove(1)
    process.sample(0x100, None)
    listed = Path(f"/tmp/perf-{process.pid}.map")
    listed.write_text(f"{process.arena + 0x100:x} 40 freed\n")
    try:
        story.check()
    finally:
        listed.unlink()


def test_a_part_has_its_functions_name_and_a_patch_its_own(story):
    process = story.start()
    process.run("f", 0x100)
    process.dump.link(1, PART)
    process.load("f.cold", 0x8_0000)
    process.sample(0x8_0000, "f")
    process.run("draft", 0x200)
    process.dump.link(3, PATCH)
    process.run("final", 0x200)
    story.check()
    for recording in (story.input, story.output):
        rows = summary(recording)["functions"]
        assert sorted((row["name"], row["self"]["samples"]) for row in rows) == [
            ("draft", 1), ("f", 2), ("final", 1)]


def texts_beside_images(story):
    return sorted(path.read_bytes() for path in story.folder.rglob("*.source"))


def test_each_function_gets_the_text_that_its_name_had_then(story):
    process = story.start()
    for text in (b"first", b"second", b"first"):
        process.dump.source("eval", text)
        process.lines(0x100, [(0, 1, "eval")])
        process.run("f", 0x100)
    process.dump.source("unused", b"unused")
    story.check()
    assert texts_beside_images(story) == [b"first", b"second"]
    shown = script(story.output, "-F", "ip,srcline", "--full-source-path")
    assert [(story.folder / path).read_bytes() for path in re.findall(r"(/.*):1", shown)] == [
        b"first", b"second", b"first"]


@pytest.mark.parametrize("name", ["../../escaped", "/tmp/escaped", "..", "a:b%2F", "\n\x1b",
                                  pytest.param("é" * 5000, id="long")])
def test_no_name_puts_a_text_outside_the_images_folder(story, name):
    process = story.start()
    process.dump.source(name, b"text")
    process.lines(0x100, [(0, 7, name)])
    process.run("f", 0x100)
    story.check()
    text, = story.folder.rglob("*.source")
    assert text.parent.parent.name == "perf.jit.data.images" and text.read_bytes() == b"text"
    if name.isascii() and name.isprintable():
        from_dump, from_image = (summary(recording, "--lines-of", "f")["lines"][0]
                                 for recording in (story.input, story.output))
        assert (from_image["file"], from_image["line"]) == (from_dump["file"], 7)

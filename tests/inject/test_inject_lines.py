"""The source line that stock perf gives to each sample."""

import pytest

from support import need
from support.dumps import SAME_FILE
from support.perf import perf, source_lines

V8 = 0xDEADBEEF
FILE = "/src/a.js"


def lines_at(story, process, offsets, *flags, **reader):
    for offset in offsets:
        process.sample(0x1000 + offset, None)
    story.inject(*flags)
    return [place for _, place in source_lines(story.output, **reader)]


def numbered(*lines):
    return [line and f"{FILE}:{line}" for line in lines]


def function_with(story, rows, name="f", **dump):
    process = story.start(**dump)
    process.lines(0x1000, [(offset, line, *(file or [FILE])) for offset, line, *file in rows])
    process.load(name, 0x1000, 0x100)
    return process


def test_every_row_lasts_until_the_next_and_the_last_until_the_end(story, reader):
    process = function_with(story, [(4, 1), (8, 2), (20, 0), (30, 4)])
    assert lines_at(story, process, (3, 4, 7, 8, 20, 30, 255), program=reader) == numbered(
        None, 1, 1, 2, None, 4, 4)


@pytest.mark.parametrize("dump, rows, flags, lines", [
    ({"pad": V8}, [(64, 1), (80, 2)], (), (1, 2, 2)),
    ({}, [(64, 1), (80, 2), (300, 3)], (), (1, 2, 2)),
    ({}, [(-40, 1), (16, 2), (256, 0, "")], (), (1, 2, 2)),
    ({}, [(16, 1), (90, 2)], (), (None, 1, 1)),
    ({"pad": V8}, [(64, 1), (80, 2)], ("--line-bias", "0"), (None, None, 1)),
    ({}, [(16, 1), (32, 2)], ("--line-bias", "16"), (1, 2, 2)),
], ids=["v8", "llvm", "erlang", "java", "flag-says-none", "flag-says-16"])
def test_the_bias_is_undone_where_there_is_one(story, dump, rows, flags, lines):
    assert lines_at(story, function_with(story, rows, **dump), (0, 16, 64), *flags) == numbered(*lines)


def test_unsorted_entries_and_entries_outside_the_code(story):
    process = function_with(story, [(40, 3), (-9000, 8), (0, 1), (5000, 9), (10, 2)])
    process.load("neighbour", 0x1100)
    assert lines_at(story, process, (0, 10, 40, 255, 256)) == numbered(1, 2, 3, 3, None)


def test_the_shorthand_for_the_same_file(story):
    process = function_with(story, [(0, 1), (8, 2, SAME_FILE)])
    assert lines_at(story, process, (0, 8)) == numbered(1, 2)


@pytest.mark.parametrize("file, shown", [
    ("file:///srv/my%20app/a.mjs", "/srv/my app/a.mjs"),
    ("node:internal/path", "node%3Ainternal/path"),
    ("https://example.test:8080/a.js", "a.js"),
    ("C:\\src\\a.cs", "a.cs"),
])
def test_the_line_survives_a_colon_in_the_file_name(story, reader, file, shown):
    (place,) = lines_at(story, function_with(story, [(0, 12, file)]), (0,), program=reader)
    assert place.endswith(f"{shown}:12")


def test_lines_follow_a_move_and_change_with_a_reuse(story):
    process = function_with(story, [(0, 1), (8, 2)])
    process.sample(0x1008, None)
    process.move(1, 0x1000, 0x2000, 0x100)
    process.lines(0x1000, [(0, 7, FILE)])
    process.load("f", 0x1000, 0x100)
    assert lines_at(story, process, (8, 0x1000, 0x1008)) == numbered(2, 7, 1, 2)


def test_a_function_without_lines_beside_one_with_lines(story, reader):
    process = function_with(story, [(0, 1)])
    process.load("bare", 0x1100)
    assert lines_at(story, process, (255, 256), program=reader) == numbered(1, None)


def test_annotate_shows_each_functions_own_code(story):
    need("objdump")
    process = story.start()
    for name, code in (("old", b"\x90" * 8 + b"\xf4"), ("new", b"\x90" * 8 + b"\xcc")):
        process.run(name, 0x100, code=code)
    story.inject()
    for name, instruction in (("old", "hlt"), ("new", "int3")):
        text = perf("annotate", "-i", story.output, "--stdio", name).stdout
        assert [line.split()[-1] for line in text.splitlines() if "100.00" in line[:12]] == [instruction]

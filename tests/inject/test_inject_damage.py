"""A damaged dump keeps every name that can be saved, and the warning says where and at what cost."""

import pytest

from support.stories import warnings_in


def assert_reported(story, warning, offset):
    summary = story.check()
    (found,) = summary["warnings"]
    assert (found["name"], found["cases"][0]["offset"]) == (warning, offset)
    assert found["cases"][0]["file"].endswith(".dump") and found["cost"] and found["remedy"]
    story.check("--strict", status=1)


def test_a_cut_tail(story):
    process = story.start()
    process.run("whole", 0x100)
    offset = process.load("cut", 0x200)
    process.sample(0x200, None)
    del process.dump.data[-10:]
    assert_reported(story, "cut-tail", offset)


@pytest.mark.parametrize("junk, warning", [(bytes(4096), "hole"), (b"not a record" * 9, "damaged-bytes")],
                         ids=["hole", "junk"])
def test_damage_in_the_middle(story, junk, warning):
    process = story.start()
    process.run("before", 0x100)
    offset = process.dump.raw(junk)
    process.run("after", 0x200)
    assert_reported(story, warning, offset)


def cut_the_end(dump, offset):
    del dump.data[-10:]


def cut_before_the_name(dump, offset):
    del dump.data[offset + 48:]


def zero_the_end(dump, offset):
    dump.data[offset + 58:] = bytes(4096)


def zero_the_rest_of_the_record(dump, offset):
    dump.data[offset + 58:] = bytes(len(dump.data) - offset - 58)


def claim_too_much_code(dump, offset):
    dump.data[offset + 40:offset + 48] = dump.pack("Q", 1 << 40)


@pytest.mark.parametrize("goes_on", [False, True], ids=["last", "middle"])
@pytest.mark.parametrize("damage", [cut_the_end, cut_before_the_name, zero_the_end,
                                    zero_the_rest_of_the_record, claim_too_much_code])
def test_the_code_of_a_lost_load_does_not_get_the_earlier_name(story, damage, goes_on):
    process = story.start()
    process.run("neighbour", 0x200)
    process.run("earlier", 0x100)
    damage(process.dump, process.load("lost", 0x100))
    process.sample(0x13F, None)
    process.sample(0x200, "neighbour")
    if goes_on:
        process.run("later", 0x100)
    story.check()


def test_two_lost_loads_in_a_row(story):
    process = story.start()
    process.run("earlier", 0x100, code=0x200)
    for place in (0x100, 0x200):
        cut_the_end(process.dump, process.load("lost", place))
        process.sample(place, None)
    process.run("later", 0x400)
    story.check()


def test_a_torn_copy_of_a_load_leaves_its_name(story):
    process = story.start()
    offset = process.run("whole", 0x100)
    process.dump.raw(process.dump.data[offset:-10])
    process.sample(0x100, "whole")
    story.check()


def test_a_zero_filled_tail(story):
    process = story.start()
    process.run("f", 0x100)
    assert_reported(story, "zero-tail", process.dump.raw(bytes(65536)))


def test_records_after_a_close(story):
    process = story.start()
    process.run("before", 0x100)
    process.dump.close()
    assert_reported(story, "after-close", process.run("after", 0x200))


def test_a_repeated_index(story):
    process = story.start()
    process.run("first", 0x100, index=5)
    offset = process.run("second", 0x200, index=5)
    process.sample(0x100, "first")
    assert_reported(story, "repeated-index", offset)


@pytest.mark.parametrize("header, warning, offset", [
    ({"version": 2}, "version-2", 4),
    ({"header_size": 48}, "long-header", 8),
    ({"flags": 6}, "undefined-flags", 32),
])
def test_an_odd_header(story, header, warning, offset):
    story.start(**header).run("f", 0x100)
    assert_reported(story, warning, offset)


def test_a_move_of_an_unknown_function_does_not_leave_the_old_name_there(story):
    process = story.start()
    process.run("f", 0x100)
    process.move(77, 0x800, 0x100)
    process.sample(0x100, None)
    assert "unknown-move" in warnings_in(story.check())

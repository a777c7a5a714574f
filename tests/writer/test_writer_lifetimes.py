"""What the writer logs for freed, split and patched code, for source text, and for false room."""

from support.dump_tools import tool
from support.dumps import PART, PATCH
from writer.written import read_one


def names_at(dump, address):
    found = tool("show", "--address", hex(address), "--time", "end", dump.path, status=None)
    return [code["name"] for code in found["code"]]


def test_every_record_of_a_lifetime(start, mode, tmp_path):
    start("lifetimes", "everything")
    dump = read_one(tmp_path)
    assert dump.names == ["draft", "draft.cold", "final", "freed"]
    assert dump.sources == [("query 1", b"SELECT a\nFROM t")]
    assert dump.links == [(2, 1, PART), (3, 1, PATCH)]
    assert dump.moves == [(3, 0x10000, 0x30000, 32)]
    assert dump.removals == [{4}, {1, 2, 3}]


def test_refused_calls_log_nothing(start, tmp_path):
    start("lifetimes", "bad-calls")
    dump = read_one(tmp_path)
    assert (dump.names, dump.removals, dump.sources) == (["good", "part"], [{1, 2}], [])


def test_a_removal_waits_for_the_end_of_a_pause(start, tmp_path):
    start("lifetimes", "paused")
    dump = read_one(tmp_path)
    assert (dump.removals, dump.moves, dump.sources) == ([{1, 2}], [], [])


def test_dropped_code_leaves_a_gap_where_it_may_cover_a_name(start, mode, tmp_path):
    start("lifetimes", "gaps")
    dump = read_one(tmp_path)
    assert (dump.gaps, dump.outline) == ([(0x10004, 16), (0x20000, 8), (0x30000, 8)], [])
    assert [names_at(dump, place) for place in (0x10004, 0x20000, 0x900000)] == [
        [], ["low"], ["high"]]


def test_gaps_that_are_never_logged_have_an_outline(start, mode, tmp_path):
    start("lifetimes", "never-resumed")
    dump = read_one(tmp_path)
    assert dump.gaps == []
    assert dump.outline == [(0x10000, 8), (0x200000, 0x108), (0x400000, 8), (0x600000, 0x28)]
    assert names_at(dump, 0x10000) == []


def test_gaps_past_the_limit_take_no_memory_and_are_still_covered(start, tmp_path):
    start("lifetimes", "countless-gaps")
    gaps = read_one(tmp_path).gaps
    assert len(gaps) < 263000 and (0x900000, 8) in gaps


def test_unwinding_data_is_never_mapped_over_a_logged_function(start, tmp_path):
    start("lifetimes", "false-room")
    functions = read_one(tmp_path).functions[1:]
    assert {(one.name, one.unwind.mapped_size > 0) for one in functions} == {
        ("crowded", False), ("spaced", True)}

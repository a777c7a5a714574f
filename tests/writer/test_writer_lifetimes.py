"""What the writer logs for freed, split and patched code, for source text, and for false room."""

from support.dumps import PART, PATCH
from writer.written import read_one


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


def test_unwinding_data_is_never_mapped_over_a_logged_function(start, tmp_path):
    start("lifetimes", "false-room")
    functions = read_one(tmp_path).functions[1:]
    assert {(one.name, one.unwind.mapped_size > 0) for one in functions} == {
        ("crowded", False), ("spaced", True)}

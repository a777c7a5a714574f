"""jitwriter_add_object() names an object's functions, and believes nothing that it says."""

from support.dump_tools import tool
from writer.written import Written, dump_paths, read_all, read_one


def test_each_type_of_object_gives_its_functions(start, mode, tmp_path):
    start("objects", "sound")
    dump = read_one(tmp_path)
    assert [(one.name, one.code[:12]) for one in dump.functions] == 3 * [
        ("first", b"the first fu"), ("second", b"and here tho")]
    assert [(one.first_id, one.count, one.elf[:4], one.eh_frame[4:13]) for one in dump.objects] == [
        (first, 2, b"\x7fELF", b"relocated") for first in (1, 3, 5)]
    assert dump.removals == [{1, 2}, {3, 4}, {5, 6}]


def test_section_numbers_that_do_not_fit_in_16_bits(start, tmp_path):
    start("objects", "many-sections")
    assert read_one(tmp_path).names == ["first", "second"]


def test_cut_huge_and_misplaced_objects_log_nothing(start, mode, tmp_path):
    start("objects", "refused")
    dump = read_one(tmp_path)
    assert (dump.functions, dump.objects) == ([], [])


def test_what_cannot_be_read_is_left_out(start, mode, tmp_path):
    start("objects", "partly-false")
    dump = read_one(tmp_path)
    assert (dump.names, dump.objects[0].eh_frame) == (["first"], b"")


def test_no_changed_byte_harms_the_host_or_the_dump(start, tmp_path):
    start("objects", "each-byte-changed")
    dump = Written(*dump_paths(tmp_path))
    assert dump.closed and dump.names.count("second") > 1000


def test_a_child_inherits_every_record(start, mode, tmp_path):
    start("objects", "forked")
    parent, child = sorted(read_all(tmp_path), key=lambda dump: len(dump.removals))
    assert (parent.removals, child.removals) == ([{1, 2}], [{1, 2}, {3, 4}])
    for kind in ("names", "objects", "links", "sources"):
        assert getattr(child, kind) == getattr(parent, kind) != []
    stats = tool("stats", tmp_path)
    assert [stats[key] for key in ("dumps", "loads", "removals")] == [2, 3, 3]

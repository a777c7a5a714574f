"""Which line the reader gives to each address."""

import pytest

from support.dump_tools import findings, records, source_at, tool
from support.dumps import EM_386, SAME_FILE, Dump

BASE = 0x7F0000001000
V8 = 0xDEADBEEF
POINTERS = b"\\'\x02\0\0\0\0\0;\xd4\x86\x01\xb0\x8a\x19\xf4"


def function(dump, entries, size=256, name="f", address=BASE, **options):
    """An entry is (offset as written, line) or (offset, line, file)."""
    offset = dump.debug(address, [(address + at, line, *(file or ["a.js"]))
                                  for at, line, *file in entries], **options)
    dump.load(name, address, size)
    return offset


def lines(path, *offsets, options=()):
    found = [source_at(path, BASE + offset, *options) for offset in offsets]
    return [source and source[1] for source in found]


@pytest.mark.parametrize("order", "<>")
def test_a_row_lasts_until_the_next_and_the_last_until_the_end(tmp_path, order):
    dump = Dump(order=order)
    function(dump, [(4, 1), (8, 2), (8, 3), (20, 0), (30, 4), (256, 4)])
    path = dump.write(tmp_path)
    assert lines(path, 3, 4, 7, 8, 20, 255) == [None, 1, 1, 3, None, 4]
    assert findings(path) == {}


@pytest.mark.parametrize("header, tables, bias", [
    ({}, [[64, 70]], 64),
    ({}, [[80, 300]], 64),
    ({}, [[0, 64]], 0),
    ({}, [[-50, 100, 256]], 0),
    ({}, [[90, 200]], 0),
    ({}, [[64, 100], [20, 90], [30]], 0),
    ({"pad": V8}, [[90, 200]], 64),
    ({"pad": V8}, [[0, 200]], 0),
    ({"pad": V8, "machine": EM_386}, [[52, 90], [70]], 52),
    ({"machine": EM_386}, [[64, 90]], 64),
])
def test_the_bias_follows_the_evidence(tmp_path, header, tables, bias):
    dump = Dump(**header)
    for number, table in enumerate(tables):
        function(dump, [(at, 1) for at in table], address=0x10000 + 0x1000 * number)
    path = dump.write(tmp_path)
    assert tool("show", path)["header"]["line_bias"] == bias
    assert ("line-bias" in findings(path)) == bool(bias)


def test_a_producer_record_or_the_flag_overrules_the_evidence(tmp_path):
    dump = Dump()
    function(dump, [(64, 1), (80, 2)])
    assert lines(dump.write(tmp_path), 0, 16) == [1, 2]
    assert lines(dump.write(tmp_path), 0, 64, options=("--line-bias", "0")) == [None, 1]
    dump.producer()
    assert lines(dump.write(tmp_path), 0, 64) == [None, 1]
    assert lines(dump.write(tmp_path), 0, 16, options=("--line-bias", "0x40")) == [1, 2]


def test_unsorted_and_stray_entries(tmp_path):
    dump = Dump()
    offset = function(dump, [(40, 4), (-9000, 8), (-20, 1), (-30, 9), (10, 2), (5000, 9), (40, 5)])
    path = dump.write(tmp_path)
    assert lines(path, 0, 10, 40, 255) == [1, 2, 5, 5]
    assert findings(path, status=0) == {"unsorted-lines": [offset], "line-outside-code": [offset]}


def test_the_shorthand_for_the_same_file(tmp_path):
    dump = Dump()
    function(dump, [(0, 1, SAME_FILE), (4, 2, "b.js"), (8, 3, SAME_FILE)])
    path = dump.write(tmp_path)
    assert [source_at(path, BASE + at) for at in (0, 8)] == [("<unknown>", 1), ("b.js", 3)]
    assert list(findings(path)) == ["same-file-shorthand"]


def overwritten(path):
    return (POINTERS + path.encode()[16:])[:len(path)]


@pytest.mark.parametrize("count", [1, 2, 9])
@pytest.mark.parametrize("file", ["/a/b.js", "/srv/a/hot.js", "/srv/app/hot1.js",
                                  "/srv/my app/node20/hot.js"])
def test_node_20_file_names_are_recovered(tmp_path, file, count):
    dump = Dump(pad=V8)
    entries = [(64 + 8 * n, 10 + n, overwritten(file)) for n in range(count)]
    function(dump, entries, name=f"JS:*hot {file}:3:21", align=8)
    path = dump.write(tmp_path)
    got = [(entry["code_offset"], entry["line"]) for entry in records(path, "--lines")[0]["entries"]]
    assert got == [(8 * n, 10 + n) for n in range(count)]
    assert source_at(path, BASE + 255) == (file, 9 + count)
    assert "damaged-file-name" in findings(path, status=0)


def test_an_inlined_file_never_gets_the_callers_name(tmp_path):
    dump = Dump(pad=V8)
    own = "/srv/app/project/src/main.js"
    files = [overwritten(own), overwritten("/srv/app/project/lib/util.js"), "node:path",
             overwritten("/srv/app/x.js"), overwritten(own)]
    function(dump, [(64 + 8 * n, n + 1, file) for n, file in enumerate(files)],
             name=f"hot {own}:3:21", align=8)
    path = dump.write(tmp_path)
    assert [source_at(path, BASE + 8 * n) for n in range(5)] == [
        (own, 1), None, ("node:path", 3), None, (own, 5)]
    assert "lost-file-name" in findings(path, status=1)


def test_another_runtimes_odd_file_name_is_kept(tmp_path):
    dump = Dump()
    function(dump, [(0, 1, b"caf\xe9.c")])
    path = dump.write(tmp_path)
    assert source_at(path, BASE) == ("caf\\xe9.c", 1)
    assert findings(path) == {}


@pytest.mark.parametrize("count", [3, 2**63])
def test_a_count_that_is_too_high(tmp_path, count):
    dump = Dump()
    offset = function(dump, [(0, 1), (8, 2)], count=count)
    path = dump.write(tmp_path)
    assert lines(path, 0, 8) == [1, 2]
    assert findings(path, status=1) == {"damaged-lines": [offset]}


def test_debug_records_are_paired_by_address(tmp_path):
    dump = Dump()
    early = [dump.debug(BASE + 16 * n, [(BASE + 16 * n, n + 1, "a.c")]) for n in range(3)]
    orphan = dump.debug(0x5000, [(0x5000, 9, "a.c")])
    for n in (1, 3, 0, 2):
        dump.load(f"f{n}", BASE + 16 * n)
    path = dump.write(tmp_path)
    assert lines(path, 0, 16, 32, 48) == [1, 2, 3, None]
    found = findings(path, status=0)
    assert (sorted(found["debug-order"]), found["unpaired-record"]) == (early, [orphan])


@pytest.mark.parametrize("debug_first", [True, False])
def test_lines_at_a_reused_address_go_to_the_right_load(tmp_path, debug_first):
    dump = Dump()
    for line in (1, 2, 3):
        if debug_first and line > 1:
            dump.debug(BASE, [(BASE, line, "a.c")])
        dump.load(f"v{line}", BASE, time=line * 10_001)
        if not debug_first:
            dump.debug(BASE, [(BASE, line, "a.c")])
    path = dump.write(tmp_path)
    found = [source_at(path, BASE, time=line * 10_001) for line in (1, 2, 3)]
    assert found == [None if debug_first else ("a.c", 1), ("a.c", 2), ("a.c", 3)]


def chain(depth):
    return [(parent, "callee", "a.c", 1) for parent in range(depth)]


@pytest.mark.parametrize("sites, ranges, cause", [
    ([(1, "self", "a.c", 1)], [(0, 4, 1)], "parent"),
    (chain(1), [(0, 4, 2)], "does not list"),
    (chain(1), [(0, 8, 1), (4, 4, 1)], "overlap"),
    (chain(1), [(12, 5, 1)], "outside the code"),
    (chain(1025), [(0, 4, 1)], "limit of 1024"),
    (chain(1024), [(0, 16, 1024)], None),
], ids=["cycle", "site", "overlap", "outside", "too-deep", "deepest"])
def test_inline_trees_are_checked(tmp_path, sites, ranges, cause):
    dump = Dump()
    dump.inline_tree(BASE, sites, ranges)
    dump.load("f", BASE, 16)
    found = tool("check", dump.write(tmp_path), status=1 if cause else 0)["warnings"]
    assert [(one["name"], cause in one["cases"][0]["detail"]) for one in found] == (
        [("invalid-inline-tree", True)] if cause else [])

"""The reader salvages what is sound in a damaged dump, and says what was not."""

import gzip
import random
import struct

import pytest

from support import jitdump
from support.dump_tools import findings, names, records, source_at, tool
from support.dumps import LOAD, Dump


@pytest.fixture(params="<>", ids=["little", "big"])
def dump(request):
    return Dump(order=request.param)


def add(dump, *function_names):
    return [dump.load(name, 0x10000 + 0x100 * dump.next_index, 40) for name in function_names]


def test_a_cut_anywhere_keeps_exactly_the_whole_loads(dump, tmp_path):
    starts = add(dump, "first", "second")
    whole = dump.data[:]
    for size in range(starts[1], len(whole)):
        dump.data = whole[:size]
        shown = tool("show", dump.write(tmp_path))
        assert [record["name"] for record in shown["records"]] == ["first"]
        found = {one["name"]: one["cases"][0]["offset"] for one in shown["warnings"]}
        if size > starts[1]:
            assert found == {"cut-tail" if any(whole[starts[1]:size]) else "zero-tail": starts[1]}


@pytest.mark.parametrize("junk, finding, status", [
    (bytes(5), "hole", 1),
    (bytes(3 << 20), "hole", 1),
    (b"some text that is no record at all", "damaged-bytes", 1),
    (b"\xff" * 33, "damaged-bytes", 1),
    (random.Random(1).randbytes(100_000), "damaged-bytes", 1),
], ids=["short-hole", "long-hole", "text", "ones", "random"])
def test_reading_goes_on_after_junk(dump, tmp_path, junk, finding, status):
    add(dump, "a")
    first = dump.raw(junk)
    add(dump, "alone")
    second = dump.raw(junk)
    add(dump, "b", "c")
    path = dump.write(tmp_path)
    assert names(path) == ["a", "alone", "b", "c"]
    assert findings(path, status=status) == {finding: [first, second]}


def test_a_zero_tail_is_only_a_quirk(dump, tmp_path):
    add(dump, "a")
    tail = dump.raw(bytes(70_000))
    path = dump.write(tmp_path)
    assert names(path) == ["a"]
    assert findings(path, status=0) == {"zero-tail": [tail]}


@pytest.mark.parametrize("kept", [9, 20, 56, 60, 70, 100])
def test_a_torn_load_never_takes_its_name_from_what_follows(dump, tmp_path, kept):
    _, torn = add(dump, "a", "the_torn_one")
    del dump.data[torn + kept:]
    add(dump, "b", "c")
    path = dump.write(tmp_path)
    assert names(path) == ["a", "b", "c"]
    assert findings(path, status=1) == {"damaged-bytes": [torn]}


def test_zeros_that_begin_inside_a_name_do_not_shorten_it(dump, tmp_path):
    _, victim, _, after, _ = add(dump, "a", "parse_header", "lost", "b", "c")
    dump.data[victim + 61:after] = bytes(after - victim - 61)
    path = dump.write(tmp_path)
    assert names(path) == ["a", "b", "c"]
    assert findings(path) == {"hole": [victim]}


@pytest.mark.parametrize("size", [0, 8, 17, 130, 1 << 31])
def test_a_wrong_size_costs_one_record(dump, tmp_path, size):
    _, victim, *_ = add(dump, "a", "victim", "b", "c")
    dump.data[victim + 4:victim + 8] = dump.pack("I", size)
    path = dump.write(tmp_path)
    assert names(path) == ["a", "b", "c"]
    assert list(findings(path, status=1).values()) == [[victim]]


def test_records_inside_code_are_not_read(dump, tmp_path):
    inner = Dump(order=dump.order)
    add(inner, "inner", "inner too")
    dump.load("outer", 0x1000, bytes(inner.data[40:]) + b"\xc3")
    dump.raw(b"junk" * 9)
    add(dump, "b")
    assert names(dump.write(tmp_path)) == ["outer", "b"]


def test_lines_do_not_cross_damage_to_another_function(dump, tmp_path):
    dump.debug(0x1000, [(0x1000, 7, "lost.js")])
    dump.raw(b"junk" * 20)
    dump.load("successor", 0x1000)
    assert source_at(dump.write(tmp_path), 0x1000) is None


def test_invalid_and_unknown_records_are_skipped_whole(dump, tmp_path):
    too_much = dump.record(LOAD, dump.pack("2I4Q", 1, 1, 16, 16, 999, 50) + b"x\0abc")
    add(dump, "a")
    wraps = dump.load("wraps", 2**64 - 8, 16)
    unknown = [dump.record(9, b"future"), dump.record(10, b"more")]
    dump.extension(77, b"newer subtype")
    dump.extension(2, b"newer version", version=2)
    dump.filler(64)
    add(dump, "b")
    path = dump.write(tmp_path)
    assert names(path) == ["a", "b"]
    assert findings(path, status=1) == {"invalid-record": [too_much, wraps],
                                        "unknown-record": unknown}


def test_resynchronising_is_linear(tmp_path):
    """Each false start claims most of the file. Trying each in full would take hours."""
    dump = Dump()
    size = 8 << 20
    false_start = struct.pack("<2IQ2I4Q", 0, size // 2, 1, 5, 5, 1, 1, 1, 1) + b"name"
    dump.raw(b"junk" + false_start * (size // len(false_start)) + b"\0")
    add(dump, "a", "b")
    assert names(dump.write(tmp_path))[-2:] == ["a", "b"]


@pytest.mark.parametrize("header, finding", [
    ({"version": 2}, "version-2"), ({"header_size": 64}, "long-header"),
    ({"flags": 6}, "undefined-flags"),
])
def test_odd_headers_are_read(tmp_path, header, finding):
    dump = Dump(**header)
    add(dump, "a")
    path = dump.write(tmp_path)
    assert names(path) == ["a"]
    assert list(findings(path, status=0)) == [finding]


@pytest.mark.parametrize("code", [b"\x55\x48\x89\xe5\xc3", b"\xb8\x01\0\0\0", b"\0\0\x80\x52\xc3"])
@pytest.mark.parametrize("padding", [{"pad_before": 4}, {"align": 8}], ids=["before", "after"])
def test_padding_is_not_taken_for_code(dump, tmp_path, code, padding):
    offset = dump.load("f", 0x1000, code, **padding)
    path = dump.write(tmp_path)
    assert records(path, "--bytes")[0]["code"] == code.hex()
    assert findings(path, status=0) == {"padded-load": [offset]}


def test_records_after_a_close_are_used(dump, tmp_path):
    dump.close()
    (offset,) = add(dump, "late")
    path = dump.write(tmp_path)
    assert names(path) == ["late"]
    assert findings(path, status=0) == {"after-close": [offset]}


def test_moves_find_their_load_whatever_the_indexes(dump, tmp_path):
    dump.load("high", 0x1000, index=9)
    dump.load("low", 0x2000, index=3)
    dump.load("twin", 0x3000, index=5)
    repeat = dump.load("other twin", 0x4000, index=5)
    dump.load("child's", 0x5000, index=9, pid=99)
    for index, old, new in [(9, 0x1000, 0x6000), (3, 0x2000, 0x7000), (5, 0x3000, 0x8000),
                            (5, 0x8000, 0x9000), (5, 0x4000, 0xA000)]:
        dump.move(index, old, new, 16)
    dump.move(9, 0x5000, 0xB000, 16, pid=99)
    unknown = [dump.move(5, 0x1234, 0xC000, 16), dump.move(77, 0x1000, 0xD000, 16)]
    path = dump.write(tmp_path)
    assert [move["name"] for move in records(path, kind="move")] == [
        "high", "low", "twin", "twin", "other twin", "child's", None, None]
    found = findings(path, status=1)
    assert (found["repeated-index"], found["unknown-move"]) == ([repeat], unknown)


def test_gzip_in_one_member_or_several_or_on_a_pipe(dump, tmp_path):
    add(dump, "a", "b")
    dump.load("zeros", 0x900000, bytes(1 << 20))
    expected = records(dump.write(tmp_path))
    assert records(dump.write(tmp_path / "one.gz")) == expected
    members = gzip.compress(dump.data[:77]) + gzip.compress(dump.data[77:])
    assert tool("show", "-", input=members, text=False)["records"] == expected


def test_cut_gzip_is_salvaged_and_corrupt_gzip_refused(tmp_path):
    dump = Dump()
    add(dump, "a")
    dump.load("b", 0x1000, random.Random(2).randbytes(5000))
    packed = gzip.compress(dump.data)
    path = tmp_path / "dump.gz"
    path.write_bytes(packed[:2000])
    assert names(path) == ["a"]
    assert set(findings(path, status=1)) == {"cut-gzip", "cut-tail"}
    path.write_bytes(packed[:-8] + bytes(8))
    assert "gzip data is corrupt" in jitdump("show", path, status=2).stderr


@pytest.mark.parametrize("padding", [0, 5, 600_000])
def test_what_follows_a_gzip_member_is_read_or_reported(tmp_path, padding):
    dump, path = Dump(), tmp_path / "dump.gz"
    add(dump, "a")
    first = gzip.compress(dump.data) + bytes(padding)
    rest = dump.data[dump.load("b", 0x9000):]
    for tail, expected, found in ((b"", ["a"], {}), (gzip.compress(rest), ["a", "b"], {}),
                                  (b"\x1f", ["a"], {"cut-gzip": [len(first)]}),
                                  (b"\xff" + gzip.compress(rest)[1:], ["a"], {"cut-gzip": [len(first)]})):
        path.write_bytes(first + tail)
        assert (names(path), findings(path)) == (expected, found)
    path.write_bytes(first + rest)
    assert list(findings(path, status=1)) == ["cut-gzip"]


@pytest.mark.parametrize("content, cause", [
    (b"", "is empty"),
    (b"hello, this is not a dump of any kind at all", "is not a dump"),
    (b"PERFILE2" + bytes(200), "it is a perf recording"),
    (gzip.compress(b"plain text" * 50), "is not a dump"),
    (gzip.compress(b""), "empty once decompressed"),
    (Dump().data[:30], "ends inside its header"),
    (Dump(version=3).data, "format version 3"),
    (Dump(header_size=8).data, "header of 8 bytes"),
], ids=range(8))
def test_what_is_no_dump_is_refused_with_its_cause(tmp_path, content, cause):
    path = tmp_path / "input"
    path.write_bytes(content)
    done = jitdump("stats", path, status=2)
    assert f"{path}: " in done.stderr and cause in done.stderr and not done.stdout


def test_a_name_at_the_limit_is_read_and_one_past_it_refused(tmp_path):
    dump = Dump()
    dump.load("n" * (1 << 20), 0x1000)
    assert tool("stats", dump.write(tmp_path))["loads"] == 1
    offset = dump.load("n" * ((1 << 20) + 1), 0x2000)
    message = jitdump("stats", dump.write(tmp_path), status=2).stderr
    assert f"offset {offset}: is past the limit of 1048576 bytes in a name" in message


@pytest.mark.parametrize("kind, size, fields, limit", [
    (4, (1 << 30) + 8, (0, 0, 0), "1073741824 bytes in a record"),
    (2, 17 * (1 << 24) + 64, (0x1000, (1 << 24) + 1, 0), "16777216 line entries"),
])
def test_huge_records_are_refused_by_name(tmp_path, kind, size, fields, limit):
    dump = Dump()
    dump.record(kind, dump.pack("3Q", *fields), size=size)
    path = dump.write(tmp_path)
    with open(path, "r+b") as sparse:
        sparse.truncate(40 + size)
    assert limit in jitdump("stats", path, status=2).stderr

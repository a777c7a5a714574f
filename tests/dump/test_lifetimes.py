"""Removals, parts and patches in check, show, stats and diff; and the limits of their records."""

import pytest

from support import jitdump
from support.dump_tools import findings, names, records, tool
from support.dumps import PART, PATCH, Dump


def totals(path):
    return [(one["name"], one["loads"], one["code_bytes"], one["largest_size"], one["with_lines"])
            for one in tool("stats", path)["largest"]]


def test_parts_and_patches_are_one_load_of_one_function(tmp_path):
    dump = Dump()
    dump.load("draft", 0x1000, 100)
    dump.link(1, PART)
    dump.load("cold", 0x2000, 30)
    dump.link(1, PATCH)
    dump.debug(0x1000, [(0x1000, 1, "a.js")])
    dump.load("f", 0x1000, 100)
    dump.link(2, PATCH)
    dump.load("cold", 0x2000, 20)
    dump.link(3, PATCH)
    dump.debug(0x1000, [(0x1000, 1, "a.js")])
    dump.load("f", 0x1000, 100)
    split = dump.write(tmp_path)
    assert totals(split) == [("f", 1, 120, 120, 1)]
    assert sum(step["code_bytes"] for step in tool("stats", split)["timeline"]) == 120

    whole = Dump(1)
    whole.debug(0x1000, [(0x1000, 1, "a.js")])
    whole.load("f", 0x1000, 120)
    jitdump("diff", "--fail-on", "added,removed,grown,shrunk,recompiled,lines-lost",
            whole.write(tmp_path), split)


def test_code_that_was_freed_and_made_again_was_recompiled(tmp_path):
    dump = Dump()
    dump.load("f", 0x1000)
    once = dump.write(tmp_path / "once")
    dump.removal(1)
    dump.load("f", 0x1000)
    jitdump("diff", "--fail-on", "recompiled", once, dump.write(tmp_path), status=1)


def test_a_look_up_finds_nothing_after_a_removal(tmp_path):
    dump = Dump()
    dump.load("f", 0x1000, time=2000)
    dump.load("g", 0x2000, time=2010)
    dump.removal(1, time=3000)
    path = dump.write(tmp_path)
    assert [[code["name"] for code in tool("show", "--address", "0x1000", "--time", time,
                                           path)["code"]] for time in (2999, 3000)] == [["f"], []]
    assert [one["kind"] for one in records(path, "--address", "0x1000")] == ["load", "removal"]
    assert tool("stats", path)["removals"] == 1


def test_records_that_refer_to_no_load_are_found(tmp_path):
    dump = Dump()
    dump.load("f", 0x1000)
    dump.removal(1)
    wrong = [dump.removal(1), dump.removal(9), dump.link(9, PART)]
    dump.load("g", 0x2000)
    early = dump.removal(2, time=1)
    wrong.append(dump.link(1, PART))
    path = dump.write(tmp_path)
    assert findings(path) == {"unpaired-record": wrong, "time-order": [early]}
    assert [name for name, *_ in totals(path)] == ["f", "g"]


@pytest.mark.parametrize("subtype, fields, size", [
    (4, [2], 8), (5, [], 8), (6, [1, 1, 9, 0, 2**64 - 1], 9), (7, [9], 9),
    (7, [2**26 + 1], 2**26 + 2),
], ids=["removal", "link", "object", "source", "source past its limit"])
def test_an_invalid_record_costs_no_name(tmp_path, subtype, fields, size):
    dump = Dump()
    offset = dump.extension(subtype, dump.pack(f"{len(fields)}Q", *fields) + bytes(size))
    dump.load("f", 0x1000)
    path = dump.write(tmp_path)
    assert (findings(path), names(path)) == ({"invalid-record": [offset]}, ["f"])

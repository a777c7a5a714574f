"""Dumps that libjitwriter wrote open in every later release. Never replace them.

Those of 1.0 came from `calls everything`, and from `spin killed` in mapped mode. Those of 1.1 came
from `lifetimes everything` and `objects sound`.
"""

import json

import pytest

from support import ROOT, jitdump
from support.dump_tools import records as records_in
from support.dump_tools import tool

STORED = ROOT / "tests" / "data" / "writer-1.0"


@pytest.mark.parametrize("name, machine, byte_order", [
    ("x86_64-append", 62, "little"), ("s390x-mapped", 22, "big"), ("arm-mapped", 40, "little")])
def test_a_stored_dump_still_opens(name, machine, byte_order):
    path = STORED / f"{name}.dump"
    jitdump("check", "--strict", path)
    shown = json.loads(jitdump("show", "--json", "--lines", path).stdout)
    assert (shown["header"]["machine"], shown["header"]["byte_order"]) == (machine, byte_order)
    records = [record for record in shown["records"] if record["kind"] != "filler"]
    described = ["inline-tree", "unwind", "debug", "load"]
    assert [record["kind"] for record in records] == [
        "producer", "load", *described, "move", "move", *described, "entry-counts", "close"]
    _, _, tree, unwind, debug, load, _, move, *_, counts, _ = records
    assert (tree["site_count"], tree["range_count"], unwind["header_size"]) == (2, 2, 20)
    assert [entry["line"] for entry in debug["entries"]] == [10, 20, 0, 11, 11]
    assert (load["name"], load["address"], load["code_size"]) == ("full", "0x10000", 64)
    assert (move["name"], move["address"]) == ("full", "0x30000")
    assert [count["entries"] for count in counts["counts"]] == [2**40, 7]


def test_a_stored_dump_of_a_killed_process_still_opens():
    path = STORED / "x86_64-killed.dump.gz"
    jitdump("check", "--strict", path)
    records = json.loads(jitdump("show", "--json", path).stdout)["records"]
    assert [record["name"] for record in records if record["kind"] == "load"] == [
        "outer", "inner", "cold", "cold", "cold"]
    assert records[-1]["kind"] == "filler"


@pytest.mark.parametrize("machine", ["x86_64", "s390x"])
def test_stored_removals_links_and_source_text_still_open(machine):
    path = STORED.with_name("writer-1.1") / f"{machine}-lifetimes.dump"
    jitdump("check", "--strict", path)
    source, = records_in(path, "--lines", kind="source")
    assert (source["file"], [line["text"] for line in source["lines"]]) == (
        "query 1", ["SELECT a", "FROM t"])
    assert [(link["relation"], link["name"]) for link in records_in(path, kind="link")] == [
        ("part", "draft"), ("patch", "draft")]
    assert [{one["name"] for one in removal["removed"]}
            for removal in records_in(path, kind="removal")] == [
        {"freed"}, {"draft", "draft.cold", "final"}]
    assert [(one["name"], one["loads"], one["code_bytes"])
            for one in tool("stats", path)["largest"]] == [("final", 1, 48), ("freed", 1, 8)]


@pytest.mark.parametrize("machine, size", [("x86_64", 624), ("arm", 452)])
def test_stored_objects_still_open(machine, size):
    path = STORED.with_name("writer-1.1") / f"{machine}-objects.dump"
    assert [(one["first_index"], one["load_count"], one["object_size"], one["eh_frame_size"])
            for one in records_in(path, kind="object")] == [
        (first, 2, size, 16) for first in (1, 3, 5)]
    assert [load["name"] for load in records_in(path, kind="load")] == 3 * ["first", "second"]

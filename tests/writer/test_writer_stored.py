"""Dumps that libjitwriter 1.0 wrote open in every later release. Never replace them.

They came from `calls everything`, and the last from `spin killed` in mapped mode.
"""

import json

import pytest

from support import ROOT, jitdump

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

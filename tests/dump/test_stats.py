import random

from support import jitdump
from support.dump_tools import tool
from support.dumps import Dump

NOT_LOGGED = 2**64 - 1


def test_the_figures(tmp_path):
    dump = Dump()
    dump.debug(0x1000, [(0x1000, 1, "a.js")])
    dump.unwind_x86_64(100)
    dump.load("~hot", 0x1000, 100, time=10_000)
    dump.unwind()
    dump.load("*hot", 0x2000, 40, time=10_001)
    dump.debug(0x3000, [(0x3000, 0, "")])
    dump.load("big", 0x3000, 500, time=15_500)
    dump.load("*hot", 0x4000, 60, time=19_999)
    dump.move(1, 0x1000, 0x5000, 100)
    dump.entry_counts([(0x1000, 1, 5), (0x2000, 2, 1), (0x9000, NOT_LOGGED, 3)])
    dump.entry_counts([(0x5000, 1, 20), (0x3000, 3, 2)])
    path = dump.write(tmp_path)

    stats = tool("stats", "--strip", "^[~*]", path)
    expected = {"loads": 4, "moves": 1, "functions": 2, "code_bytes": 700, "with_lines": 1,
                "with_unwinding": 1, "lines_percent": 25, "unwinding_percent": 25, "entries": 26}
    assert {key: stats[key] for key in expected} == expected
    assert [(one["name"], one["largest_size"]) for one in stats["largest"]] == [
        ("big", 500), ("hot", 100)]
    assert [(one["name"], one["loads"]) for one in stats["most_recompiled"]] == [("hot", 3)]
    assert stats["most_entered"] == [
        {"name": "hot", "entries": 21}, {"name": None, "address": "0x9000", "entries": 3},
        {"name": "big", "entries": 2}]
    assert [step["loads"] for step in stats["timeline"]] == [2, 0, 0, 0, 0, 1, 0, 0, 0, 1]
    text = " ".join(jitdump("stats", path).stdout.split())
    assert text.startswith("loads 4 moves 1 functions 3 code bytes 700 with lines 1 25.0%")
    assert "Most recompiled loads name 2 *hot Most entered entries name 20 ~hot" in text


def test_the_ranking_is_that_of_a_full_sort(tmp_path):
    dump, chance = Dump(), random.Random(3)
    sizes = {f"f{number}": chance.randrange(1, 60) for number in range(500)}
    for name, size in sizes.items():
        dump.load(name, 0x1000, size)
    expected = sorted(sizes, key=lambda name: (-sizes[name], name))
    for top in (0, 1, 7, 600):
        ranked = tool("stats", "--top", top, dump.write(tmp_path))["largest"]
        assert [one["name"] for one in ranked] == expected[:top or None]


def test_an_empty_dump_and_the_widest_span_of_time(tmp_path):
    dump = Dump()
    assert tool("stats", dump.write(tmp_path))["timeline"] == []
    dump.load("a", 0x1000, time=0)
    dump.load("b", 0x2000, time=2**64 - 1)
    timeline = tool("stats", dump.write(tmp_path))["timeline"]
    assert [step["loads"] for step in timeline] == [1] + [0] * 8 + [1]


def test_strict_turns_a_warning_into_status_1(tmp_path):
    path = Dump(version=2).write(tmp_path)
    assert "[version-2]" in jitdump("stats", path).stderr
    assert jitdump("stats", "--strict", "-q", path, status=1).stderr == ""

import itertools
import random

import pytest

from support import ROOT, jitdump
from support.dump_tools import tool
from support.dumps import Dump

STORED = ROOT / "tests" / "data" / "baselines" / "version-1.baseline"
LATEST = STORED.with_name("version-2.baseline")


@pytest.fixture
def run(tmp_path):
    """Makes a dump from (name, size, "lines", "inlining" or "unwinding"...), never at the same addresses."""
    pids = itertools.count(1)

    def make(*functions, order="<"):
        dump = Dump(pid=next(pids), order=order)
        for number, (name, size, *extras) in enumerate(functions):
            address = (dump.pid << 32) + (number << 20)
            if "lines" in extras:
                dump.debug(address, [(address, 1, "a.js")])
            if "unwinding" in extras:
                dump.unwind_x86_64(size)
            if "inlining" in extras:
                dump.inline_tree(address, [(0, "callee", "a.js", 1)], [(0, 1, 1)])
            dump.load(name, address, size)
        return dump.write(tmp_path)

    return make


def changes(*arguments, **options):
    return {one["name"]: one["changes"] for one in tool("diff", *arguments, **options)["functions"]}


def test_a_run_does_not_differ_from_its_own_baseline(run, tmp_path):
    dump = run(("a", 10, "lines"))
    jitdump("diff", "--save-baseline", tmp_path / "baseline", dump)
    assert jitdump("diff", tmp_path / "baseline", dump).stdout.endswith("No difference.\n")


def test_order_pids_addresses_and_byte_order_do_not_matter(run):
    functions = [("a", 10, "lines"), ("b", 20, "unwinding"), ("a", 30)]
    done = jitdump("diff", "--max-growth", "0", run(*functions), run(*functions[::-1], order=">"))
    assert done.stdout.endswith("No difference.\n")


def test_each_kind_of_change(run):
    old = run(("gone", 8), ("grown", 100), ("shrunk", 100), ("again", 10), ("same", 5),
              ("bare", 16, "lines", "unwinding"), ("tiers", 900), ("tiers", 100))
    new = run(("fresh", 8), ("grown", 110), ("shrunk", 50), ("again", 10), ("again", 10),
              ("same", 5), ("bare", 16), ("tiers", 900), ("tiers", 300))
    assert changes(old, new) == {
        "gone": ["removed"], "fresh": ["added"], "grown": ["grown"], "shrunk": ["shrunk"],
        "again": ["recompiled"], "bare": ["lines-lost", "unwinding-lost"], "tiers": ["grown"]}
    result = tool("diff", "--fail-on", "lines-lost,removed", old, new, status=1)
    assert [one["name"] for one in result["functions"] if one["over_limit"]] == ["gone", "bare"]
    assert (result["old"]["code_bytes"], result["new"]["code_bytes"]) == (1239, 1409)


@pytest.mark.parametrize("options, status", [
    ([], 0), (["--max-growth", "5"], 1), (["--max-growth", "10%"], 0),
    (["--max-growth", "9.99"], 1), (["--max-total-growth", "5"], 0),
    (["--max-total-growth", "0.05"], 1), (["--max-function-growth", "20", "--max-growth", "5"], 0),
    (["--max-growth", "5", "--slack", "10"], 0), (["--max-growth", "5", "--slack", "9"], 1),
    (["--max-growth", "5", "--ignore", "^sm"], 0), (["--max-growth", "nan"], 2),
    (["--max-growth", "-1"], 2),
])
def test_limits(run, options, status):
    old, new = run(("small", 100), ("big", 9900)), run(("small", 110), ("big", 9900))
    jitdump("diff", *options, old, new, status=status)


def test_every_function_over_the_limit_is_named(run):
    old, new = run(("a", 100), ("b", 100), ("c", 900)), run(("a", 110), ("b", 120), ("c", 10))
    lines = jitdump("diff", "--max-growth", "5", "--top", "1", old, new, status=1).stdout.splitlines()
    assert [line.split() for line in lines if line.startswith("FAIL")] == [
        "FAIL grown 100 -> 120 +20.0% 1 -> 1 b".split(),
        "FAIL grown 100 -> 110 +10.0% 1 -> 1 a".split()]


@pytest.mark.parametrize("top", [0, 3, 20, 500])
def test_a_short_list_is_the_start_of_the_full_one(run, top):
    chance = random.Random(4)
    old, new = (run(*[(f"f{n}", chance.randrange(50, 100)) for n in range(300)]) for _ in "ab")
    arguments = ["--max-function-growth", "75", old, new]
    full = tool("diff", *arguments, status=1)["functions"]
    failed = sum(one["over_limit"] for one in full)
    text = jitdump("diff", "--top", top, *arguments, status=1).stdout
    listed = [line.split()[-1] for line in text.splitlines() if " -> " in line]
    assert 3 < failed < 20 and listed == [one["name"] for one in full[:max(top or len(full), failed)]]
    assert [one["name"] for one in tool("diff", "--top", top, *arguments, status=1)["functions"]] == listed


def test_added_code_counts_against_the_total(run):
    result = tool("diff", "--max-growth", "5", run(("a", 100)), run(("a", 100), ("b", 6)), status=1)
    assert result["total_over_limit"] and result["growth_percent"] == 6


def test_patterns_strip_every_match(run):
    old, new = run(("julia_f_18 at 0x1", 10)), run(("julia_f_203 at 0x77", 12))
    assert changes("--strip", "[0-9]*", "--strip", "^.", old, new) == {"ulia_f_ at x": ["grown"]}


def test_markdown(run):
    text = jitdump("diff", "--markdown", "--max-growth", "5", run(("f", 100)), run(("f", 110)),
                   status=1).stdout
    assert text.startswith("### Generated code: failed\n")
    assert "\n| code bytes | 100 | 110 | +10.0% |\n" in text
    assert "\n| `f` | **Failed:** grown | 100 -> 110 | +10.0% | 1 -> 1 |\n" in text


STORED_FUNCTIONS = [("fib", 100, "lines", "unwinding", "inlining"), ("fib", 40, "lines"), ("main", 64),
                    (" odd\\name\n\udcff ", 8), ("", 1), ("end", 2), ("café", 3)]


def test_a_baseline_of_version_1_still_opens(run):
    dump = run(*STORED_FUNCTIONS)
    assert changes(STORED, dump) == changes(dump, STORED) == {}
    assert changes(STORED, run(*STORED_FUNCTIONS[1:])) == {"fib": ["shrunk", "unwinding-lost"]}


def test_repeats_in_a_baseline_of_version_1_hide_no_growth(tmp_path):
    (tmp_path / "old").write_text("jitdump-baseline 1\n3 3000 1000 0 0 stub\n1 1000 1000 0 0 f\nend\n")
    dump = Dump()
    for _ in range(3):
        dump.load("stub", 0x10000, 1000)
    dump.load("f", 0x20000, 2500)
    found = tool("diff", "--max-total-growth", 5, tmp_path / "old", dump.write(tmp_path), status=1)
    assert found["new"]["code_bytes"] == 5500


def test_a_saved_baseline_is_sorted_and_stable(run, tmp_path):
    jitdump("diff", "--save-baseline", tmp_path / "saved", run(*STORED_FUNCTIONS[::-1]))
    assert (tmp_path / "saved").read_bytes() == LATEST.read_bytes()
    jitdump("diff", "--save-baseline", tmp_path / "copied", STORED)
    assert (tmp_path / "copied").read_bytes() == STORED.read_bytes()


def test_lost_inlining(run):
    old = run(("lost", 8, "inlining"), ("tiered", 8, "inlining"))
    new = run(("lost", 8), ("tiered", 8), ("tiered", 8, "inlining"))
    assert changes(old, new) == {"lost": ["inlining-lost"], "tiered": ["recompiled"]}
    bare = run(("fib", 100, "lines", "unwinding"), *STORED_FUNCTIONS[1:])
    assert changes(LATEST, bare) == {"fib": ["inlining-lost"]}
    assert "not compared" in jitdump("diff", "--fail-on", "inlining-lost", STORED, bare).stdout
    assert tool("diff", STORED, bare)["old"]["with_inline_trees"] is None


def test_only_the_same_code_in_the_same_place_counts_once(run, tmp_path):
    dump = Dump(pid=99)
    for name, address in ("same", 0x1000), ("patched", 0x2000), ("copied", 0x3000), ("moved", 0x4000):
        dump.load(name, address, 8, index=address)
    dump.move(0x4000, 0x4000, 0x5000, 8)
    dump.load("same", 0x1000, 8)
    dump.load("patched", 0x2000, b"\xcc" * 8)
    dump.load("copied", 0x6000, 8)
    dump.load("moved", 0x5000, 8)
    once = run(("same", 8), ("patched", 8), ("copied", 8), ("moved", 8))
    assert changes(once, dump.write(tmp_path)) == {"patched": ["recompiled"],
                                                   "copied": ["recompiled"]}


def test_no_limit_is_met_by_logging_nothing(run):
    for old in run(("f", 8)), run():
        assert tool("diff", "--max-growth", "5", old, run(), status=1)["nothing_logged"]
        jitdump("diff", old, run())


def test_a_baseline_knows_its_patterns(run, tmp_path):
    dump, saved = run(("abc", 10), ("stub", 5)), tmp_path / "saved"
    patterns = ["--strip", "^.", "--ignore", "tub"]
    jitdump("diff", *patterns, "--save-baseline", saved, dump)
    assert changes(*patterns, saved, dump) == {}
    assert changes(*patterns, "--strip", "c", saved, run(("abcc", 11))) == {"b": ["grown"]}
    assert "saved with --strip '^.'" in jitdump("diff", saved, dump, status=2).stderr


def test_saving_never_replaces_the_dump(run):
    dump = run(("f", 10))
    before = dump.read_bytes()
    jitdump("diff", "--save-baseline", dump, dump, status=2)
    assert dump.read_bytes() == before


@pytest.mark.parametrize("edit", [
    lambda text: text.replace("\n", "\r\n"), lambda text: "\ufeff" + text, str.rstrip,
    lambda text: "# why\n\n" + text.replace("\n", " \t\n\n  "),
    lambda text: text.replace(" ", "\t"), lambda text: text.replace("\n", "\r"),
], ids=["crlf", "mark", "no-final-newline", "blanks", "tabs", "cr"])
def test_what_editors_do_changes_nothing(tmp_path, edit):
    (tmp_path / "edited").write_bytes(edit(STORED.read_text("utf-8")).encode())
    assert changes(STORED, tmp_path / "edited") == {}


@pytest.mark.parametrize("old, new, cause", [
    (b"baseline 1", b"baseline 3", "line 1: baseline version 3"),
    (b"\nend\n", b"\n", "cut short"),
    (b"\nend\n", b"\nend\n1 1 1 0 0 more\n", "text follows"),
    (b"1 64 64", b"<<<<<<< HEAD\n1 64 64", "line 8: expected five whole numbers"),
    (b"1 64 64", b"1 99999999999999999999 64", "expected five whole numbers"),
    (b"1 64 64", b"1 64 65", "contradict"),
    (b"main", b"ma\\in", "not an escape"),
    (b"main", b"ma\0in", "NUL"),
    ("é".encode(), b"\xe9", "not UTF-8"),
])
def test_a_broken_baseline_is_refused_with_its_line(tmp_path, old, new, cause):
    (tmp_path / "broken").write_bytes(STORED.read_bytes().replace(old, new))
    done = jitdump("diff", tmp_path / "broken", STORED, status=2)
    assert "broken: line " in done.stderr and cause in done.stderr and not done.stdout

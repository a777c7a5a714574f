"""Which function of one run is which of the other. Each has its own number of samples."""

import pytest

from support.made_runs import js


def pairs(result):
    """Each row's samples before and after; a third item marks a pool."""
    return {(*((row[side] or {}).get("samples", 0) for side in ("before", "after")),
             *["pooled"] * row["pooled"]) for row in result["functions"]}


def anonymous(line, column=5):
    return js("", line, column=column)


CASES = {
    "tiers": ({js("f", 3, tier="~"): 4, js("f", 3, tier="^"): 6}, {js("f", 3): 11}, {(10, 11)}),
    "functions change places": (
        {js("f", 3): 10, js("g", 9): 20}, {js("f", 9): 11, js("g", 3): 21}, {(10, 11), (20, 21)}),
    "another checkout, with two files of one name": (
        {js("f", 1, "/one/a/index.js"): 10, js("f", 1, "/one/b/index.js"): 20},
        {js("f", 1, "/ci/two/b/index.js"): 21, js("f", 5, "/ci/two/a/index.js"): 11},
        {(10, 11), (20, 21)}),
    "a checkout inside the other": (
        {js("f", 1, "/p/src/a.js"): 10}, {js("f", 1, "/p/base/src/a.js"): 11}, {(10, 11)}),
    "files of one name, each sampled in one run": (
        {js("f", 1, "/p/a/index.js"): 10, js("f", 1, "/p/b/index.js"): 0},
        {js("f", 1, "/p/a/index.js"): 0, js("f", 1, "/p/b/index.js"): 21}, {(10, 0), (0, 21)}),
    "files of one name with other functions": (
        {js("f", 1, "/p/a/index.js"): 10, js("", 9, "/p/a/index.js"): 20},
        {js("g", 1, "/p/b/index.js"): 31, js("", 9, "/p/b/index.js"): 41},
        {(10, 0), (20, 0), (0, 31), (0, 41)}),
    "one name in two files": (
        {js("main", 1, "/p/a.js"): 10}, {js("main", 1, "/p/b.js"): 21}, {(10, 0), (0, 21)}),
    "a bundle with a new hash": (
        {js("f", 1, "/p/app.1a.js"): 10, js("g", 5, "/p/app.1a.js"): 20},
        {js("f", 2, "/p/app.9f.js"): 11, js("g", 6, "/p/app.9f.js"): 21}, {(10, 11), (20, 21)}),
    "one moves onto the other's old line": (
        {anonymous(10): 10, anonymous(20): 20}, {anonymous(20): 11, anonymous(30): 21},
        {(10, 11), (20, 21)}),
    "two methods of one name move apart": (
        {js("run", 10): 10, js("run", 20): 20}, {js("run", 13): 11, js("run", 41): 21},
        {(10, 11), (20, 21)}),
    "a callback moves with its function": (
        {js("f", 1): 1, anonymous(2): 10, js("g", 11): 2, anonymous(12): 20},
        {js("g", 1): 2, anonymous(2): 21, js("f", 11): 1, anonymous(12): 11},
        {(1, 1), (2, 2), (10, 11), (20, 21)}),
    "a new one comes first": (
        {anonymous(10): 10, anonymous(17): 20},
        {anonymous(10): 31, anonymous(14): 11, anonymous(21): 21}, {(0, 31), (10, 11), (20, 21)}),
    "two change places": (
        {anonymous(10, 5): 10, anonymous(20, 9): 20}, {anonymous(10, 9): 21, anonymous(20, 5): 11},
        {(10, 11), (20, 21)}),
    "a block is indented": (
        {anonymous(10, 5): 10, anonymous(20, 7): 20}, {anonymous(11, 7): 11, anonymous(21, 9): 21},
        {(10, 11), (20, 21)}),
    "its first line is edited": ({anonymous(10, 5): 10}, {anonymous(10, 12): 11}, {(10, 11)}),
    "another one runs where nothing moved": (
        {anonymous(10): 10, js("f", 30): 1}, {anonymous(20): 21, js("f", 30): 1},
        {(1, 1), (10, 0), (0, 21)}),
    "one more is sampled by chance": (
        {anonymous(10): 10, anonymous(17): 20},
        {anonymous(10): 11, anonymous(17): 21, anonymous(40): 1}, {(10, 11), (20, 21), (0, 1)}),
    "each run has another by chance": ({anonymous(10): 1}, {anonymous(50): 2}, {(1, 2, "pooled")}),
    "either of two could be the old one": (
        {anonymous(10): 10}, {anonymous(10): 21, anonymous(20): 11}, {(10, 32, "pooled")}),
    "overloads": (
        {"LA;f(I)V": 10, "LA;f(J)V": 20}, {"LA;f(J)V": 21, "LA;f(I)V": 11}, {(10, 11), (20, 21)}),
    "an overload gets another signature": (
        {"LA;f(I)V": 10, "LA;f(J)V": 20}, {"LA;f(D)V": 21, "LA;f(I)V": 11}, {(10, 11), (20, 21)}),
    "both do": (
        {"LA;f(I)V": 10, "LA;f(J)V": 20}, {"LA;f(D)V": 21, "LA;f(F)V": 11}, {(30, 32, "pooled")}),
    "minified": (
        {js("f", 1, column=100): 1, anonymous(1, 120): 10, anonymous(1, 150): 20},
        {js("f", 1, column=130): 1, anonymous(1, 150): 11, anonymous(1, 180): 21},
        {(1, 1), (10, 11), (20, 21)}),
}


@pytest.mark.parametrize("case", CASES)
def test_functions_are_matched(compared, case):
    before, after, expected = CASES[case]
    assert pairs(compared(before, after)) == expected


@pytest.mark.parametrize("case", CASES)
def test_the_order_of_the_runs_does_not_matter(compared, case):
    before, after, expected = CASES[case]
    assert pairs(compared(after, before)) == {(new, old, *rest) for old, new, *rest in expected}

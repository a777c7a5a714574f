"""The page of `jitdump compare`."""

import json

from support import jitdump
from support.made_runs import js, made_run
from support.page import Page

BEFORE = {"a_slower": 100, "b_faster": 200, "c_steady": 100, "d_gone": 60}
AFTER = {"a_slower": 300, "b_faster": 50, "c_steady": 110, "e_new": 40}


def compared(browser, folder):
    """Each function has another tier and other lines in the second run."""
    runs = []
    for side, counts, shift, tier in (("before", BEFORE, 1, "^"), ("after", AFTER, 4, "*")):
        stacks = {(js("main", shift), js(name, shift + ord(name[0]), tier=tier)): count
                  for name, count in counts.items()}
        runs.append(made_run(folder / side, stacks).input)
    done = jitdump("compare", "--json", "--flamegraph", folder / "page.html", *runs)
    return Page(browser, folder / "page.html"), json.loads(done.stdout)


def test_boxes_have_the_colour_of_their_change_and_either_runs_width(browser, tmp_path):
    page, _ = compared(browser, tmp_path)
    assert [page.colour_at(2, across) for across in (0.3, 0.65, 0.8, 0.96)] == [
        page.colour_named(name) for name in ("slower-3", "faster-3", "same", "slower-3")]
    assert page.tip(2, 0.3)[2] == "Total 100.0 ms → 300.0 ms (+200.0 ms, +200.0%)"
    assert page.name_at(2, 0.96) == "e_new"
    page.click(1, 0.5)
    assert page.rows("#missing") == [["60.0 ms", "d_gone"]]
    browser.click_on("[value=before]")
    assert page.name_at(2, 0.96) == "d_gone"
    assert page.colour_at(2, 0.96) == page.colour_named("faster-3")


def test_the_table_agrees_with_the_command(browser, tmp_path):
    page, result = compared(browser, tmp_path)
    browser.click_on("[value=table]")
    assert [(row[4], row[0].split()[0].replace("−", "-"), "noise" in row[0])
            for row in page.rows("#table-rows") if row[0]] == [
        (row["name"], f"{row['change'] / 1e6:+.1f}", row["within_noise"])
        for row in result["functions"] if row["change"]]

"""Searching the page."""

import json

from support import ROOT, need, run
from support.page import ROW, Page


def test_text_is_not_taken_for_a_pattern(browser, story):
    process = story.start()
    process.load("known", 0x100)
    process.sample(0x100, None, period=9946)
    story.recording.sample(process.pid, 0x1234, story.tick(), period=54)
    page = Page.of(browser, story.write())
    assert page.search("[unknown]") == "1 function: 0.54% of all"
    assert page.search("(") == "No function matches"


def test_a_share_counts_each_sample_once_and_says_what_it_is_of(browser, small_run):
    page = Page.of(browser, small_run)
    assert page.search("PARSE") == "1 function: 30.00% of all"
    assert page.colour_at(3, 0.85) == page.colour_named("match") != page.colour_at(3, 0.55)
    page.click(3, 0.3, times=2)
    assert page.search("quote") == "1 function: 50.00% of all, 83.33% of the zoomed box"


def test_a_pattern_cannot_freeze_the_page_and_a_broken_one_says_so(browser, story):
    process = story.start()
    process.run("a::" * 200 + "b", 0x100)
    process.run("a::Sum", 0x200)
    page = Page.of(browser, story.write())
    browser.click_on("#as-pattern")
    assert page.search("(.*::)+S") == "1 function: 50.00% of all"
    for pattern in ("(", "a{9999}", r"(a)\1", "((){999}){999}", "(?=a)"):
        assert page.search(pattern).startswith("Bad pattern: ")


def test_patterns_match_what_the_languages_own_do(tmp_path):
    module = tmp_path / "pattern.mjs"
    module.write_text((ROOT / "report/page/viewer/pattern.js").read_text() + r"""
        const parts = ["a", "B", ".", "[^a]", "[a-b]", "\\w", "\\.", "\\b", "\\B", "^", "$", "|",
            "(", "(?:", ")", ")", "*", "+", "?", "*?", "{2}", "{1,2}", "{1,}", "{", "]", "\\x61"];
        const texts = ["", "a", "b", "ab", "aab", "b.a", "a b", "abab", "bbb", "{", "a]"];
        let [seed, tried, wrong] = [1, 0, []];
        const pick = () => parts[(seed = (seed * 48271) % 0x7fffffff) % parts.length];
        for (let i = 0; i < 5000; i++) {
            const source = Array.from({ length: 1 + (i % 7) }, pick).join("");
            let own;
            try { own = new RegExp(source, "i"); } catch { continue; }
            const test = patternTest(source);
            tried++;
            if (texts.some((text) => test(text) !== own.test(text))) wrong.push(source);
        }
        console.log(JSON.stringify([tried, wrong]));""")
    tried, wrong = json.loads(run(need("node"), module).stdout)
    assert tried > 1000 and wrong == []


def test_a_match_too_thin_to_draw_is_marked_and_can_be_reached(browser, story):
    process = story.start()
    for number, name in enumerate(("a", "caller", "needle", "z")):
        process.load(name, 0x100 * number)
    process.sample(0, None, period=10**6)
    process.sample(0x200, None, callchain=[process.arena + 0x200, process.arena + 0x108])
    process.sample(0x300, None, period=10**6)
    page = Page.of(browser, story.write())
    assert page.search("needle") == "1 function: <0.01% of all"
    row = page.colours("#graph", 0, 2 * ROW + 2, browser.area("#graph")["width"])
    assert abs(row.index(page.colour_named("match")) - len(row) / 2) < 3
    browser.press("Enter")
    assert browser.text("#name") == page.name_at(3, 0.1) == page.name_at(3, 0.9) == "needle"


def test_escape_leaves_the_search_field(browser, small_run):
    page = Page.of(browser, small_run)
    page.click(3, 0.7, times=2)
    browser.press("/")
    browser.type("main")
    assert page.focused() == "search" and browser.text("#matched")
    browser.press("Escape")
    assert (page.focused(), browser.text("#matched")) == ("graph", "")
    browser.press("Escape")
    assert browser.text("#zoomed") == ""

"""The page's two graphs, and the details beside them."""

import os

import pytest

from support import ROOT, jitdump, line_marked, need, run
from support.page import ROW, Page
from support.perf import record
from support.recordings import (
    KERNEL,
    KERNEL_CONTEXT,
    TIME,
    USER_CONTEXT,
    USUAL_FIELDS,
    Event,
    Recording,
)
from support.runtimes import JVM_AGENT, needs_plain_jvm_agent
from support.stories import PID

HOSTILE = ["</script><b>", "<!--<script>", "<img src=x onerror=alert(1)>", "\"'\\&amp;${x}",
           "__proto__"]
FAMILY = "👨‍👩‍👧"


def test_the_page_needs_nothing_else(browser, small_run):
    page = Page.of(browser, small_run)
    urls = [event["request"]["url"].split("?")[0]
            for event in browser.seen("Network.requestWillBeSent")]
    assert set(urls) - {"data:,"} == {page.path.as_uri()}
    assert "10 samples" in browser.text("#summary")
    assert [page.name_at(row, 0.3) for row in range(7)] == [
        "all", f"jit (pid {PID})", "main", "emit", "quote", "escape", None]
    assert [page.name_at(3, across) for across in (0.59, 0.61, 0.89, 0.91)] == [
        "emit", "parse", "parse", None]


def test_a_box_gives_its_hottest_line_with_a_share(browser, small_run):
    Page.of(browser, small_run).click(4, 0.3)
    assert browser.text("#box").split("\n\n")[1:] == [
        "Total 50.00% (5.0 µs, 5 samples)", "Self 10.00% (1.0 µs, 1 sample)",
        "Hottest line text.js:31 (80.00% of this box)",
        "Called from emit.js:21 (100.00% of this box)", "Inlined in 100.00% of this box"]


def test_a_double_click_zooms_into_the_box_that_it_began_on(browser, small_run):
    page = Page.of(browser, small_run)
    page.click(3, 0.7, times=2)
    assert browser.text("#zoomed") == "Zoomed to 30.00%: parse"
    assert [page.name_at(3, across) for across in (0.01, 0.99)] == ["parse", "parse"]
    assert [page.name_at(5, across) for across in (0.32, 0.35)] == ["parse", None]
    assert page.tip(4, 0.1)[-1] == "33.33% of parse"
    browser.click_on("#zoom-reset")
    assert page.name_at(3, 0.01) == "emit"


def test_the_inverted_graph_has_callers_below_what_ran(browser, small_run):
    page = Page.of(browser, small_run, fragment="#view=inverted")
    assert [page.name_at(row, 0.2) for row in range(1, 6)] == [
        "escape", "quote", "emit", "main", None]
    assert page.tip(1, 0.5)[-1] == "Self 30.00% (3.0 µs, 3 samples)"
    assert [page.name_at(2, across) for across in (0.45, 0.65)] == ["main", "parse"]


def test_the_keyboard_reaches_the_graph_and_shows_where_it_is(browser, small_run):
    page = Page.of(browser, small_run)
    outlines = []
    while page.focused() != "graph":
        browser.press("Tab")
        outlines.append(browser.evaluate("""getComputedStyle(document.activeElement.closest(
            "#graph-scroller") ?? document.activeElement).outlineStyle"""))
        assert len(outlines) < 20
    assert set(outlines) == {"solid"}
    browser.press(*["ArrowDown"] * 3, "ArrowRight", "Enter")
    assert browser.text("#name") == page.name_at(3, 0.01) == "parse"
    browser.press("Escape")
    assert page.name_at(3, 0.02) == "emit"


def test_each_kind_has_its_colour_in_both_themes(browser, small_run, story):
    library, generated = 0x9000_0000, 0x4000_0300
    story.recording.mmap(PID, library, 0x1000, "/absent/library.so", story.tick())
    story.recording.sample(PID, 2**63, story.tick(), mode=KERNEL, period=10**6,
                           callchain=[KERNEL_CONTEXT, 2**63, USER_CONTEXT, generated, library + 8])
    page = Page.of(browser, story.write())
    seen = set()
    for theme in ("dark", "light"):
        browser.call("Emulation.setEmulatedMedia",
                     features=[{"name": "prefers-color-scheme", "value": theme}])
        browser.settle()
        colours = [page.colour_at(row, 0.5) for row in (2, 3, 4)]
        assert colours == [page.colour_named(kind) for kind in ("native", "compiled", "kernel")]
        seen.update(colours)
    assert len(seen) == 6


def test_markup_in_names_stays_text(browser, story):
    process = story.start()
    process.exec("<b>")
    process.map()
    for number, name in enumerate(HOSTILE):
        process.lines(0x100 * number, [(0, 7, name)])
        process.run(name, 0x100 * number)
    (story.folder / HOSTILE[2]).write_text("\n" * 6 + HOSTILE[0])
    story.input = story.folder / "<i>.data"
    page = Page.of(browser, story.write(), "--with-source")
    markup = "document.querySelectorAll('b, img, i:not(.swatch)').length"
    for number, name in enumerate(sorted(HOSTILE)):
        across = (number + 0.5) / len(HOSTILE)
        page.click(2, across)
        assert browser.text("#name") == page.name_at(2, across) == name
        assert page.texts("#lines p")[0] == name
        assert browser.evaluate(markup) == 0
    assert page.search("</script><b>") == "1 function: 20.00% of all"
    assert browser.text("#title").endswith("/<i>.data")
    browser.open(page.path, fragment="#view=table&state=<b>&sort=<b>&fn=length&box=x&tracks=at")
    assert browser.evaluate(markup) == 0


def test_a_long_name_is_cut_between_characters_and_can_be_read_whole(browser, story):
    name, process = FAMILY * 150 + "end", story.start()
    process.lines(0x100, [(0, 12345, "/long" * 60 + "/app.js")])
    process.run(name, 0x100)
    page = Page.of(browser, story.write(), width=420)
    browser.evaluate("""{
        const pen = document.querySelector("#graph").getContext("2d");
        globalThis.labels = [];
        pen.fillText = (text) => labels.push(text);
    }""")
    page.click(2, 0.5)
    assert browser.evaluate("labels.at(-1)").replace(FAMILY, "") == "…"
    assert browser.text("#name") == name and "app.js:12345" in browser.text("#box")
    assert browser.evaluate("""["html", "#details"].map((name) => document.querySelector(name))
        .every((one) => one.scrollWidth <= one.clientWidth)""")


def test_a_tall_stack_scrolls_and_a_resize_keeps_the_place(browser, story):
    process = story.start()
    process.load("recurs", 0x100)
    process.load("top", 0x200)
    process.sample(0x200, None, callchain=[process.arena + 0x200, *[process.arena + 0x108] * 3000])
    page = Page.of(browser, story.write())
    scroller = "document.querySelector('#graph-scroller')"
    browser.evaluate(f"{scroller}.scrollTop = {ROW * 2000}")
    browser.resize(900, 500)
    browser.settle()
    assert browser.evaluate(f"{scroller}.scrollTop") == ROW * 2000
    top = browser.evaluate(f"{scroller}.scrollTop = 1e6; {scroller}.scrollTop")
    browser.settle()
    assert page.name_at(3002 - top / ROW, 0.5) == "top"


def test_a_recording_without_times_has_a_page_too(browser, tmp_path):
    recording = Recording(Event(USUAL_FIELDS & ~TIME))
    recording.comm(PID, "old", 0, is_exec=True)
    recording.sample(PID, 0x1234, 0)
    page = Page.of(browser, recording.write(tmp_path / "perf.data"))
    assert page.name_at(2, 0.5) == "[unknown]"


def test_source_text_is_in_the_page_only_if_asked_for(browser, story):
    source, process = story.folder / "app.js", story.start()
    source.write_text("".join(f"text of {line} </script>\n" for line in range(1, 30)))
    os.utime(source, (0, 0))
    process.lines(0x100, [(0, 10, str(source)), (0x10, 11, str(source))])
    process.load("f", 0x100)
    for place in (0x100, 0x110, 0x110, 0x110):
        process.sample(place, None)
    page = Page.of(browser, story.write())
    page.click(2, 0.5)
    assert page.rows("#lines tbody") == [["10", "25.00%", "25.00%"], ["11", "75.00%", "75.00%"]]
    assert "text of" not in page.path.read_text()
    page = Page.of(browser, story.input, "--with-source")
    page.click(2, 0.5)
    rows = page.rows("#lines tbody")
    assert [row[3] for row in rows] == [f"text of {line} </script>" for line in range(7, 15)]
    assert rows[4][:2] == ["11", "75.00%"] and not page.texts("#lines .warning")
    assert "text of 15" not in page.path.read_text()
    source.unlink()
    Page.of(browser, story.input, "--with-source").click(2, 0.5)
    assert "No such file" in browser.text("#lines .warning")
    assert "needs --flamegraph" in jitdump("report", "--with-source", status=2).stderr


@needs_plain_jvm_agent
@pytest.mark.slow
def test_a_java_method_shows_under_the_caller_that_it_is_inlined_into(browser, tmp_path):
    source = ROOT / "tests/jvm/Hot.java"
    run(need("javac"), "-d", tmp_path, source)
    record(tmp_path / "perf.data", need("java"), f"-agentpath:{JVM_AGENT}", "-Xbatch",
           "-XX:+UseSerialGC", "-XX:+PreserveFramePointer",
           "-XX:CompileCommand=dontinline,demo.Hot::churn", "-cp", tmp_path, "demo.Hot", 1500,
           rate=499, cwd=tmp_path)
    Page.of(browser, tmp_path / "perf.data")
    widest = []
    while len(widest) < 2 or widest[-1] != widest[-2]:
        browser.press("ArrowDown")
        widest.append((browser.text("#name"), browser.text("#box")))
    names = [name.split("(")[0] for name, _ in widest]
    at = names.index("demo.Hot.stir")
    assert names[at - 1:at + 2] == ["demo.Hot.churn", "demo.Hot.stir", "demo.Hot.mix"]
    hot, calls_mix, calls_stir = (f"Hot.java:{line_marked(source, '// ' + comment)} "
                                  for comment in ("the hot line", "calls mix", "calls stir"))
    for (_, facts), hottest, call in zip(widest[at:], (calls_mix, hot), (calls_stir, calls_mix)):
        assert f"Hottest line {hottest}" in facts and f"Called from {call}" in facts
        assert "Inlined in" in facts

"""The flame graph, used as a person would use it, in headless Chromium."""

import pytest

from support import ROOT, jitdump, line_marked, need, run
from support.perf import record
from support.recordings import KERNEL, KERNEL_CONTEXT, USER_CONTEXT
from support.runtimes import JVM_AGENT, needs_plain_jvm_agent

ROW = 18
HOSTILE = ["</script><b>", "<!--<script>", "<img src=x onerror=alert(1)>", "\"'\\&amp;${x}"]


class Graph:
    """A box is given by its row, from 0 for "all", and a share of the graph's width."""

    def __init__(self, browser, recording, *flags, **size):
        self.browser, self.path = browser, recording.with_name("flame.html")
        jitdump("report", "-i", recording, "--flamegraph", self.path, *flags)
        browser.open(self.path, **size)
        self.area = browser.evaluate("document.querySelector('canvas').getBoundingClientRect().toJSON()")

    def place(self, row, across):
        return self.area["left"] + self.area["width"] * across, self.area["bottom"] - 13 - ROW * row

    def point(self, row, across):
        self.browser.move(*self.place(row, across))
        return self.browser.text("#name")

    def colour(self, row, across):
        x, y = self.place(row, across)
        return tuple(self.browser.evaluate(
            "[...document.querySelector('canvas').getContext('2d')"
            f".getImageData({x - self.area['left']}, {y - self.area['top']}, 1, 1).data]"))

    def search(self, text):
        self.browser.press("Escape")
        self.browser.evaluate("document.activeElement.blur()")
        self.browser.press("/")
        self.browser.type(text)
        return self.browser.text("#matched")


@pytest.fixture(autouse=True)
def no_complaints(browser):
    yield
    assert browser.seen("Runtime.exceptionThrown") == []
    assert [log for log in browser.seen("Log.entryAdded") if log["entry"]["level"] == "error"] == []


def test_the_page_needs_nothing_else(browser, small_run):
    graph = Graph(browser, small_run)
    urls = [event["request"]["url"] for event in browser.seen("Network.requestWillBeSent")]
    assert [url for url in urls if url != "data:,"] == [graph.path.as_uri()]
    assert "10 samples" in browser.text("#summary")
    assert [graph.point(row, 0.3) for row in range(7)] == [
        "all", "jit", "main", "emit", "quote", "escape", ""]
    assert [graph.point(3, across) for across in (0.59, 0.61, 0.89, 0.91)] == [
        "emit", "parse", "parse", ""]
    graph.point(4, 0.3)
    assert browser.text("#facts") == "50.00% total (5 samples, 0.0 ms) · 10.00% self · inlined"
    assert browser.text("#lines") == "hottest line text.js:31 · inlined at emit.js:21"


def test_zoom(browser, small_run):
    graph = Graph(browser, small_run)
    browser.click(*graph.place(3, 0.7))
    assert [graph.point(3, across) for across in (0.01, 0.99)] == ["parse", "parse"]
    assert [graph.point(5, across) for across in (0.32, 0.35)] == ["parse", ""]
    assert graph.point(2, 0.5) == "main"
    button = browser.evaluate("document.querySelector('#reset').getBoundingClientRect().toJSON()")
    browser.click(button["x"] + 5, button["y"] + 5)
    assert graph.point(3, 0.01) == "emit"


def test_the_keyboard(browser, small_run):
    graph = Graph(browser, small_run)
    browser.press(*["ArrowUp"] * 4, "ArrowRight", "Enter")
    assert browser.text("#name") == "parse"
    assert graph.point(3, 0.01) == "parse"
    browser.press("Escape")
    assert graph.point(3, 0.02) == "emit"


def test_search(browser, small_run):
    graph = Graph(browser, small_run)
    before = graph.colour(3, 0.85), graph.colour(3, 0.55)
    assert graph.search("PARSE") == "30.00% matched"
    assert graph.colour(3, 0.85) != before[0] and graph.colour(3, 0.55) == before[1]
    assert graph.search("^(quote|escape)$") == "50.00% matched"
    assert graph.search("(") == "0.00% matched"
    browser.press("Escape")
    assert (browser.text("#matched"), graph.colour(3, 0.85)) == ("", before[0])


def test_each_kind_has_its_colour(browser, small_run, story):
    pid, library, generated = story.dumps[next(iter(story.dumps))].pid, 0x9000_0000, 0x4000_0310
    story.recording.mmap(pid, library, 0x1000, "/absent/library.so", story.tick())
    story.recording.sample(pid, 2**63, story.tick(), mode=KERNEL, period=10**6,
                           callchain=[KERNEL_CONTEXT, 2**63, USER_CONTEXT, generated, library + 8])
    graph = Graph(browser, story.write())
    assert [graph.point(row, 0.9) for row in (2, 3, 4, 5)] == [
        "[library.so]", "emit", "quote", "[kernel]"]
    legend = browser.evaluate("""Object.fromEntries([...document.querySelectorAll("#legend i")].map(
        (swatch) => [swatch.nextSibling.data, getComputedStyle(swatch).backgroundColor.match(/\\d+/g)]))""")

    def nearest(colour):
        return min(legend, key=lambda kind: sum((int(a) - b) ** 2 for a, b in zip(legend[kind], colour)))

    assert [nearest(graph.colour(row, 0.9)) for row in (2, 3, 4, 5)] == [
        "native", "JIT", "inlined", "kernel"]


def test_markup_in_names_stays_text(browser, story):
    process = story.start()
    for number, name in enumerate(HOSTILE):
        process.lines(0x100 * number, [(0, 7, name)])
        process.run(name, 0x100 * number)
    story.input = story.folder / "<i>.data"
    graph = Graph(browser, story.write())
    for number, name in enumerate(sorted(HOSTILE)):
        assert graph.point(2, (number + 0.5) / len(HOSTILE)) == name
        assert browser.text("#lines") == f"hottest line {name}:7"
    assert graph.search("</script><b>") == "25.00% matched"
    assert browser.text("#title").endswith("/<i>.data")
    assert browser.evaluate("document.querySelectorAll('b, img, h1 i').length") == 0


def test_a_stack_taller_than_the_window_scrolls(browser, story):
    process = story.start()
    process.load("recurs", 0x100)
    process.load("top", 0x200)
    process.sample(0x200, None, callchain=[process.arena + 0x200, *[process.arena + 0x108] * 3000])
    graph = Graph(browser, story.write())
    assert graph.point(0, 0.5) == "all"
    browser.evaluate("document.querySelector('#scroller').scrollTop = 0")
    browser.move(500, graph.area["top"] + ROW + 4)
    assert browser.text("#name") == "top"


@needs_plain_jvm_agent
def test_a_java_method_shows_under_the_caller_that_it_is_inlined_into(browser, tmp_path):
    source = ROOT / "tests/jvm/Hot.java"
    run(need("javac"), "-d", tmp_path, source)
    record(tmp_path / "perf.data", need("java"), f"-agentpath:{JVM_AGENT}", "-Xbatch", "-XX:+UseSerialGC",
           "-XX:+PreserveFramePointer", "-XX:CompileCommand=dontinline,demo.Hot::churn",
           "-cp", tmp_path, "demo.Hot", 1500, rate=499, cwd=tmp_path)
    Graph(browser, tmp_path / "perf.data")
    widest = []
    while len(widest) < 2 or widest[-1] != widest[-2]:
        browser.press("ArrowUp")
        widest.append((browser.text("#name"), browser.text("#lines")))
    hot, calls_mix, calls_stir = (f"demo/Hot.java:{line_marked(source, '// ' + comment)}"
                                  for comment in ("the hot line", "calls mix", "calls stir"))
    assert widest[-4][0] == "demo.Hot.churn(long, int[][], String)"
    assert widest[-3:-1] == [
        ("demo.Hot.stir(long)", f"hottest line {calls_mix} · inlined at {calls_stir}"),
        ("demo.Hot.mix(long)", f"hottest line {hot} · inlined at {calls_mix}")]

"""What a reader does, one thing after another."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

Action = tuple[str, Callable[[], object]]
ROW = 19


def _on_the_graph(browser: Any) -> Iterator[Action]:
    graph = browser.area("#graph")
    box = (graph["x"] + graph["width"] * 0.3, graph["y"] + 4.5 * ROW)
    yield "point at a box", lambda: browser.move(*box)
    yield "select it", lambda: browser.click(*box)
    yield "go down a row", lambda: browser.press("ArrowDown")
    yield "zoom in", lambda: browser.press("Enter")
    yield "scroll", lambda: browser.evaluate("""
        document.querySelector("#graph-scroller").scrollTop = 600;
        new Promise(requestAnimationFrame)""")
    yield "zoom out", lambda: browser.press("Escape")


def _searching(browser: Any) -> Iterator[Action]:
    browser.press("/")
    yield "search for a letter", lambda: browser.type("e")
    yield "go to a match", lambda: browser.press("Enter")
    browser.press("Escape", "Escape")
    browser.click_on("#as-pattern")
    browser.press("/")
    yield "search for (.*::)+S", lambda: browser.type("(.*::)+S")
    browser.press("Escape")


def actions(browser: Any) -> Iterator[Action]:
    ruler = browser.area("#ruler")
    start, end = (ruler["x"] + ruler["width"] * across for across in (0.1, 0.9))
    yield from _on_the_graph(browser)
    yield from _searching(browser)
    yield "select a stretch", lambda: browser.drag(start, ruler["y"] + 5, end)
    for name, selector in (
        ("zoom the timeline", "#time-zoom"),
        ("choose a thread", ".track.thread button"),
        ("select everything", "#time-reset"),
        ("invert", "[value=inverted]"),
        ("show the table", "[value=table]"),
        ("sort it by name", "#table-heads .name button"),
        ("sort it by total", "#table-heads th:nth-child(2) button"),
        ("show a function's lines", "#table-rows tr:nth-child(9)"),
        ("show the flame graph", "[value=flame]"),
        ("JIT only", "#jit-only"),
    ):
        yield name, partial(browser.click_on, selector)

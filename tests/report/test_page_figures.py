"""The page's timeline and table, held against --folded, and its view in the address."""

import collections
import random

import pytest

from support.page import CONTROL, Page, percent
from support.recordings import KERNEL
from support.reports import folded
from support.stories import ARENA, PID

NAMES = ["a", "b", "c", "d", "e", "f"]
WORKER = PID + 7


@pytest.fixture
def busy_run(story):
    """Three processes of one name, each with fewer samples. The first has a second thread."""
    chance = random.Random(1)
    processes = [story.start(PID + number) for number in range(3)]
    for process in processes:
        process.lines(0x100, [(0, 5, "app.js")])
        for number, name in enumerate(NAMES):
            process.load(f"JS:^{name} app.js:{number + 1}:1", 0x100 * number)
        process.load("Builtin:Add", 0x600)
    story.recording.comm(PID, "worker", story.tick(), tid=WORKER)
    for step in range(600):
        if step == 300:
            processes[0].load("JS:*a app.js:1:1", 0)
        (process,) = chance.choices(processes, (6, 3, 1))
        places = [0x100 * chance.randrange(7) + 8 for _ in range(chance.randrange(4))]
        places.append(0x108 if step < 200 else 8)
        is_worker = process is processes[0] and chance.random() < 0.3
        process.sample(places[0], None, tid=WORKER if is_worker else None,
                       period=chance.randrange(10**5, 10**6),
                       callchain=[process.arena + place for place in places])
    return story.write()


def plain(logged):
    return logged[4:].split()[0] if logged.startswith("JS:") else logged


def periods(recording, *flags):
    stacks = collections.Counter()
    for stack, period in folded(recording, "--folded-count", "period", *flags).items():
        stacks[tuple(map(plain, stack))] += period
    return stacks


def assert_table_agrees(page, recording, *flags):
    stacks = periods(recording, *flags)
    expected = {
        name: [percent(sum(period for stack, period in stacks.items() if name in part(stack)),
                       stacks.total()) for part in (lambda stack: stack[-1:], tuple)]
        for name in set().union(*stacks)}
    assert {row[4]: row[:2] for row in page.rows("#table-rows")} == expected


def test_the_table_agrees_with_folded_stacks_and_sorts(browser, busy_run):
    page = Page.of(browser, busy_run, fragment="#view=table")
    assert_table_agrees(page, busy_run)
    assert {row[4]: row[3] for row in page.rows("#table-rows")}["a"] == "4"
    selves = [float(row[0][:-1]) for row in page.rows("#table-rows")]
    assert selves == sorted(selves, reverse=True)
    page.search("app.js:2")
    assert page.texts("#table-rows .name") == ["b"]
    browser.press("Escape")
    by_name = sorted([*NAMES, "Builtin:Add"], key=str.lower)
    for order in (by_name, by_name[::-1]):
        browser.click_on("#table-heads .name button")
        assert page.texts("#table-rows .name") == order


def test_jit_only_agrees_with_the_option(browser, busy_run, story):
    story.recording.sample(PID, ARENA + 0x608, story.tick(), period=10**7)
    story.recording.sample(PID, 2**63, story.tick(), mode=KERNEL, period=10**7)
    page = Page.of(browser, story.write(), fragment="#view=table")
    assert_table_agrees(page, busy_run)
    leaders = [[share, link.split()[0]] for share, link in page.rows("#own")]
    browser.click_on("#jit-only")
    assert_table_agrees(page, busy_run, "--jit-only")
    assert "[runtime and builtins]" in page.texts("#table-rows .name")
    assert leaders == [[row[0], row[4]] for row in page.rows("#table-rows") if row[4] in NAMES]


@pytest.mark.parametrize("view", ["flame", "inverted"])
def test_the_boxes_agree_with_folded_stacks(browser, busy_run, view):
    page = Page.of(browser, busy_run, fragment=f"#view={view}&group=none&time=0.1,0.45")
    stacks = periods(busy_run, "--time", "0.1,0.45")
    for across in (0.05, 0.45, 0.85):
        path = ()
        while (tip := page.tip(len(path) + 1, across)) and "too thin" not in tip[0]:
            path += (tip[0],)
            period = sum(period for stack, period in stacks.items()
                         if stack[::-1 if view == "inverted" else 1][:len(path)] == path)
            assert period and tip[2].split()[1] == percent(period, stacks.total())
        assert path


def test_a_drag_selects_what_the_same_times_do_on_the_command_line(browser, busy_run):
    page = Page.of(browser, busy_run, fragment="#view=table")
    ruler = browser.area("#ruler")
    start, end = (ruler["x"] + ruler["width"] * across for across in (0.6, 0.25))
    browser.drag(start, ruler["y"] + 30, end)
    times = browser.evaluate("['#from', '#to'].map((id) => document.querySelector(id).value)")
    assert abs(float(times[0]) - 0.15) < 0.002 and abs(float(times[1]) - 0.36) < 0.002
    assert_table_agrees(page, busy_run, "--time", ",".join(times))
    browser.click_on("#time-reset")
    browser.click_on("#from")
    browser.type("0.5")
    browser.press("Enter")
    assert_table_agrees(page, busy_run, "--time", "0.5,")


def test_a_page_of_one_stretch_keeps_the_recordings_times(browser, busy_run):
    page = Page.of(browser, busy_run, "--time", "0.2,0.5", fragment="#view=table&time=,0.3")
    assert_table_agrees(page, busy_run, "--time", "0.2,0.3")


def test_processes_of_one_name_and_their_threads_are_apart(browser, busy_run):
    page = Page.of(browser, busy_run)
    assert [page.name_at(1, across) for across in (0.3, 0.75, 0.97)] == [
        f"jit (pid {PID + number})" for number in range(3)]
    assert [page.name_at(2, across) for across in (0.1, 0.52)] == [
        "main thread", f"worker (tid {WORKER})"]
    browser.click_on("[value=table]")
    browser.click_on(".track:nth-child(3) button")
    assert_table_agrees(page, busy_run, "--thread", WORKER)
    browser.click_on(".track:nth-child(4) button", modifiers=CONTROL)
    assert_table_agrees(page, busy_run, "--thread", WORKER, "--thread", PID + 1)
    browser.press(*["ArrowUp"] * 3, "Enter")
    assert_table_agrees(page, busy_run, "--process", PID)


def test_a_compilation_is_marked_at_its_time(browser, busy_run):
    page = Page.of(browser, busy_run)
    lane = browser.area(".track canvas")
    strip = page.colours(".track canvas", 0, lane["height"] - 5, lane["width"])
    (x,) = (x for x, colour in enumerate(strip) if colour == page.colour_named("mark"))
    assert abs(x / lane["width"] - 0.5) < 0.005
    browser.move(lane["x"] + x, lane["y"] + 5)
    assert page.texts("#tip div")[1:] == ["1 compilation", "a (optimised)"]
    page.click(3, 0.05)
    assert page.rows("#compilations")[-1] == ["0.300 s", f"optimised in {PID}"]


def test_back_and_a_sent_link_restore_the_view(browser, busy_run):
    page = Page.of(browser, busy_run, fragment="#time=0.1,0.5")
    states = [browser.text("body")]
    browser.click_on(".track:nth-child(1) button")
    states.append(browser.text("body"))
    page.search("b")
    browser.click_on("[value=inverted]")
    page.click(1, 0.1)
    browser.press("Enter")
    browser.move(0, 0)
    last, link = browser.text("body"), page.fragment()
    assert "Zoomed to" in last and "of the zoomed box" in last
    page.travel(-3)
    assert browser.text("body") == states[0] != states[1]
    page.travel(3)
    assert browser.text("body") == last
    browser.open(page.path, fragment=link)
    assert browser.text("body") == last

import pytest

from support import need
from support.browser import chromium
from support.recordings import CALLCHAIN, USER_CONTEXT, USUAL_FIELDS, Event
from support.stories import Story


@pytest.fixture
def story(tmp_path):
    return Story(tmp_path, "grouped", Event(USUAL_FIELDS | CALLCHAIN))


@pytest.fixture
def small_run(story):
    """Ten samples. `main` calls `parse`, which recurs, and `emit`, which has two inlined calls."""
    process = story.start()
    process.lines(0x100, [(0, 1, "app:main.js"), (0x10, 2, "app:main.js"), (0x20, 3, "app:main.js")])
    process.load("main", 0x100)
    process.lines(0x200, [(0, 10, "parse.js"), (0x10, 11, "parse.js")])
    process.load("parse", 0x200)
    process.lines(0x300, [(0, 20, "emit.js"), (0x10, 30, "text.js"), (0x20, 40, "text.js")])
    process.dump.inline_tree(process.arena + 0x300,
                             [(0, "quote", "emit.js", 21), (1, "escape", "text.js", 31)],
                             [(0x10, 0x10, 1), (0x20, 0x10, 2)], time=story.now)
    process.load("emit", 0x300)
    # 0x120 and 0x220 are where calls return to: the calls are on the lines before.
    for count, places in ((1, [0x100]), (2, [0x200, 0x120]), (1, [0x200, 0x220, 0x220, 0x120]),
                          (1, [0x300, 0x130]), (1, [0x310, 0x130]), (4, [0x320, 0x130])):
        for _ in range(count):
            process.sample(places[0], None, period=1000,
                           callchain=[USER_CONTEXT, *(process.arena + place for place in places)])
    return story.write()


@pytest.fixture(scope="session")
def running_browser(tmp_path_factory):
    with chromium(need("chromium"), tmp_path_factory.mktemp("chromium")) as running:
        yield running


@pytest.fixture
def browser(running_browser):
    """No page may have an error."""
    running_browser.errors.clear()
    yield running_browser
    assert running_browser.errors == []

"""Random runs: stock perf, after injection, must agree with a naive model of each address space.

JITDUMP_MODEL_SEEDS=500 tries more of them.
"""

import dataclasses
import os
import random

import pytest

from support.perf import perf_builds, script
from support.recordings import CALLCHAIN, COMPRESSED, RW, RWX, USER_CONTEXT, USUAL_FIELDS, Event
from support.stories import ARENA, PID, STEP, Process, Story

PAGE, PAGES, CELL = 0x1000, 3, 0x100
CELLS = PAGES * PAGE // CELL
LONGEST = 7  # function, in cells
ANONYMOUS = ("//anon", 0)
NEVER_RUN = "what is left of a function that was partly unmapped"


@dataclasses.dataclass
class Space:
    """A process as the kernel and its runtime know it."""
    process: Process
    pages: list  # the (path, inode) of each
    cells: list  # None, or the function and the offset into it
    movable: dict  # by code index: (name, first cell, cells)


class Model:
    def __init__(self, story, seed):
        self.story, self.chance = story, random.Random(seed)
        self.spaces, self.free_pids, self.serial = [], [PID + n for n in range(6)], 0
        self.expected = []
        self.begin(Process(story, self.free_pids.pop(), ARENA))

    def number(self):
        self.serial += 1
        return self.serial

    def open_dump(self, process):
        process.open_dump(self.story.folder / str(self.number()) / f"jit-{process.pid}.dump")

    def begin(self, process):
        process.exec()
        self.open_dump(process)
        process.map(size=PAGES * PAGE)
        self.spaces.append(Space(process, [ANONYMOUS] * PAGES, [None] * CELLS, {}))

    def put(self, space, name, count):
        first = self.chance.randrange(CELLS - count + 1)
        space.cells[first:first + count] = [(name, CELL * n) for n in range(count)]
        return first

    def load(self, space):
        index, count = self.number(), self.chance.choice([1, 1, 2, 3, LONGEST])
        first = self.put(space, f"f{index}", count)
        space.process.load(f"f{index}", first * CELL, count * CELL, index=index)
        space.movable[index] = (f"f{index}", first, count)

    def move(self, space):
        whole = [index for index, (name, first, count) in space.movable.items()
                 if space.cells[first:first + count] == [(name, CELL * n) for n in range(count)]]
        if whole:
            index = self.chance.choice(whole)
            name, old, count = space.movable[index]
            space.cells[old:old + count] = [None] * count
            new = self.put(space, name, count)
            space.process.move(index, old * CELL, new * CELL, count * CELL)
            space.movable[index] = (name, new, count)

    def announce(self, space, page=None):
        first = last = self.chance.randrange(PAGES) if page is None else page
        while page is None and last + 1 < PAGES and space.pages[last + 1] == space.pages[first]:
            last += 1
        path, inode = space.pages[first]
        space.process.map(path, first * PAGE, (last + 1 - first) * PAGE, inode=inode,
                          offset=first * PAGE, protection=self.chance.choice([RW, RWX, RWX]))

    def replace(self, space):
        page, inode = self.chance.randrange(PAGES), self.number()
        kinds = [(f"/gone/{inode}.so", inode), ("/memfd:code (deleted)", inode)]
        space.pages[page] = self.chance.choice(kinds + [ANONYMOUS] * 3 * (space.pages[page] != ANONYMOUS))
        first, end = page * PAGE // CELL, (page + 1) * PAGE // CELL
        for cell in range(CELLS):
            if first <= cell < end:
                space.cells[cell] = None
            elif space.cells[cell] and min(abs(cell - first), abs(cell - end)) < LONGEST:
                space.cells[cell] = NEVER_RUN
        self.announce(space, page)

    def fork(self, space):
        if self.free_pids:
            child = space.process.fork(self.free_pids.pop())
            if self.chance.random() < 0.5:
                self.open_dump(child)
            self.spaces.append(Space(child, space.pages[:], space.cells[:], dict(space.movable)))

    def exec(self, space):
        self.spaces.remove(space)
        self.begin(space.process)

    def exit(self, space):
        if len(self.spaces) > 1:
            self.spaces.remove(space)
            space.process.exit()
            self.free_pids.append(space.process.pid)

    def may_run(self, content):
        return content != NEVER_RUN

    def sample(self, space):
        cells = [cell for cell in range(CELLS) if self.may_run(space.cells[cell])]
        if not cells:
            return
        places = [self.chance.choice(cells) * CELL + self.chance.choice([0, 77, CELL - 1])
                  for _ in range(2)]
        space.process.sample(places[0], None,
                             callchain=[USER_CONTEXT, *(ARENA + place for place in places)])
        for place in places:
            cell = space.cells[place // CELL]
            self.expected.append(f"{cell[0]}+{cell[1] + place % CELL:#x}" if cell else "[unknown]")

    def play(self, steps):
        weights = {self.sample: self.chance.choice([10, 60]), self.load: 25, self.move: 8,
                   self.announce: 5, self.replace: 2, self.fork: 3, self.exec: 0.5, self.exit: 2}
        for step in self.chance.choices(list(weights), list(weights.values()), k=steps):
            step(self.chance.choice(self.spaces))

    def shuffle_into_rounds(self):
        """As perf drains its buffers: each record comes in its own round or the next, in any order."""
        recording = self.story.recording
        length = self.chance.choice([3, 20, 100])
        late = [(position // length + (self.chance.random() < 0.3), self.chance.random(), record)
                for position, record in enumerate(recording.records)]
        recording.records, current = [], 0
        for round_number, _, record in sorted(late):
            if round_number != current:
                recording.round()
            recording.records.append(record)
            current = round_number


class Server(Model):
    """Lays its code out in order, with some left unlogged, and then changes little as it forks."""

    def play(self, steps):
        space, = self.spaces
        for cell in range(CELLS):
            if self.chance.random() < 0.9:
                space.cells[cell] = (f"early{cell}", 0)
                space.process.load(f"early{cell}", cell * CELL, CELL, index=self.number())
        weights = {self.sample: 50, self.load: 3, self.announce: 1, self.replace: 0.3,
                   self.fork: 6, self.exit: 3}
        for step in self.chance.choices(list(weights), list(weights.values()), k=steps):
            step(self.chance.choice(self.spaces))


class OtherClock(Model):
    """Logs all that it runs, on a clock of its own, and begins each dump well after its marker."""

    def open_dump(self, process):
        path = self.story.folder / str(self.number()) / f"jit-{process.pid}.dump"
        process.clock = lambda time: time + 900 * 10**9
        process.mark(path)
        self.story.now += self.chance.choice([0, 3, 10]) * STEP
        process.open_dump(path, marker=False)

    def may_run(self, content):
        return content not in (None, NEVER_RUN)


class OtherClockWithUnloggedCode(OtherClock):
    """Some code runs unlogged, but not in the moments before other code is logged in its place."""
    last_unlogged = 0

    def may_run(self, content):
        return content != NEVER_RUN and (content is not None or self.chance.random() < 0.1)

    def sample(self, space):
        super().sample(space)
        if "[unknown]" in self.expected[-2:]:
            self.last_unlogged = self.story.now

    def fork(self, space):
        self.last_unlogged = self.story.now  # the child may run anything where its parent logs next
        super().fork(space)

    def put(self, space, name, count):
        self.story.now = max(self.story.now, self.last_unlogged + 35 * STEP)
        return super().put(space, name, count)


SEEDS = range(int(os.environ.get("JITDUMP_MODEL_SEEDS", 16)))


@pytest.mark.parametrize("seed", SEEDS)
def test_every_perf_agrees_with_the_model_of_a_server(tmp_path, seed):
    story = Story(tmp_path, "grouped", Event(USUAL_FIELDS | CALLCHAIN))
    model = Server(story, seed)
    model.play(20 + 20 * (seed % 8))
    story.inject()
    for program in perf_builds():
        shown = script(story.output, "-F", "ip,sym,symoff", "--no-inline", program=program)
        assert shown.split()[1::2] == model.expected


def test_one_record_serves_a_child_up_to_code_that_is_not_named(tmp_path):
    story = Story(tmp_path, "grouped")
    parent = story.start()
    for place in (0, 1, 2, 4, 5, 7):
        parent.load(f"f{place}", place * CELL)
    child = parent.fork(PID + 1)
    parent.run("only_the_parents", 3 * CELL)
    for place in (0, 2, 4, 5, 7):
        child.sample(place * CELL, f"f{place}")
    child.fork(PID + 2).sample(3 * CELL, None)
    story.check()
    assert script(story.output, "--show-mmap-events", "-F", "pid").count(
        f"MMAP2 {child.pid}/") == 2


def test_the_half_of_a_function_that_was_unmapped_has_no_name(tmp_path, images):
    story = Story(tmp_path, images, Event(USUAL_FIELDS | CALLCHAIN))
    process = story.start()
    process.load("cut", PAGE - CELL, 2 * CELL)
    process.map("/gone/library.so", 0, PAGE, inode=7)
    process.map()
    process.sample(PAGE - 8, None,
                   callchain=[USER_CONTEXT, ARENA + PAGE - 8, ARENA + PAGE + CELL])
    story.check()


@pytest.mark.parametrize("seed", SEEDS)
def test_perf_agrees_with_the_model(tmp_path, images, seed):
    story = Story(tmp_path, images, Event(USUAL_FIELDS | CALLCHAIN))
    model = Model(story, seed)
    model.play(500)
    model.shuffle_into_rounds()
    story.inject(*["--all"] * (seed % 4 == 3), form=["file", "pipe", "directory"][seed % 3],
                 compression=COMPRESSED if seed % 5 == 4 else None)
    assert script(story.output, "-F", "ip,sym,symoff").split()[1::2] == model.expected


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("kind", [OtherClock, OtherClockWithUnloggedCode])
def test_with_an_estimated_clock_no_name_is_wrong(tmp_path, images, kind, seed):
    story = Story(tmp_path, images, Event(USUAL_FIELDS | CALLCHAIN, clock=None))
    model = kind(story, seed)
    model.play(500)
    summary = story.inject(*["--all"] * (seed % 4 == 3))
    shown = script(story.output, "-F", "ip,sym,symoff").split()[1::2]
    pairs = zip(shown, model.expected, strict=True)
    assert [pair for pair in pairs if pair[0] not in (pair[1], "[unknown]")] == []
    assert sum(name != "[unknown]" for name in shown[::2]) == summary["samples"]["named"]
    assert summary["samples"]["named"] > 0 or kind is OtherClockWithUnloggedCode

"""Hand-made runs: a recording, its dumps, and the name that each sample should get.

    story = Story(tmp_path, images)
    process = story.start()
    process.load("f", 0x100)
    process.sample(0x108, "f")
    process.sample(0x200, None)       # must stay unnamed
    story.check()                     # injects, and asks stock perf

Places are offsets into the process's code arena. Every step takes a millisecond.
"""

import copy
import json
from pathlib import Path

from support import jitdump
from support.dumps import Dump
from support.perf import leaf_names
from support.recordings import RWX, Recording

# Above any real pid, so that nothing in /proc or /tmp belongs to these processes.
PID = 5_000_000
ARENA, ARENA_SIZE, MARKER = 0x4000_0000, 0x10_0000, 0x7000_0000
START, STEP = 5000 * 10**9, 10**6


def inject(recording, output, images, *flags, **options):
    """Runs `jitdump inject`, and returns its JSON."""
    return json.loads(jitdump("inject", "--json", "-i", recording, "-o", output, "--images", images,
                              *flags, **options).stdout)


def warnings_in(summary):
    """The cases of each warning, by its name."""
    return {warning["name"]: warning["cases"] for warning in summary["warnings"]}


def images_of(output):
    return sorted(Path(f"{output}.images").rglob("*.so"))


class Process:
    def __init__(self, story, pid, arena):
        self.story, self.pid, self.inner_pid, self.arena = story, pid, pid, arena
        self.dump = None
        self.clock = lambda time: time  # from the recording's time to the dump's

    def map(self, path="//anon", place=0, size=ARENA_SIZE, protection=RWX, **options):
        self.story.recording.mmap(self.pid, self.arena + place, size, path, self.story.tick(),
                                  protection, **options)

    def mark(self, path, **options):
        self.story.recording.mmap(self.pid, MARKER, 0x1000, path, self.story.tick(), **options)

    def open_dump(self, stored=None, recorded=None, marker=True, **header):
        """The dump is written to `stored`, if that is not False; the recording names `recorded`."""
        default = self.story.folder / f"jit-{self.inner_pid}.dump"
        if marker:
            self.mark(recorded or stored or default)
        self.dump = Dump(self.inner_pid, self.story.recording.order,
                         time=self.clock(self.story.now), **header)
        if stored is not False:
            self.story.dumps[stored or default] = self.dump

    def lines(self, place, rows, **options):
        """A row is (offset into the function, line, file)."""
        address = self.arena + place
        return self.dump.debug(address, [(address + offset, *rest) for offset, *rest in rows],
                               time=self.clock(self.story.now), **options)

    def load(self, name, place, code=0x40, **options):
        """Returns the record's offset in the dump."""
        return self.dump.load(name, self.arena + place, code, pid=self.inner_pid,
                              time=self.clock(self.story.tick()), **options)

    def move(self, index, old, new, size=0x40):
        self.dump.move(index, self.arena + old, self.arena + new, size, pid=self.inner_pid,
                       time=self.clock(self.story.tick()))

    def remove(self, *indexes):
        self.dump.removal(*indexes, time=self.clock(self.story.tick()))

    def sample(self, place, name, **options):
        self.story.expected.append(name)
        self.story.recording.sample(self.pid, self.arena + place, self.story.tick(), **options)

    def run(self, name, place, **options):
        """Loads a function and samples it."""
        offset = self.load(name, place, **options)
        self.sample(place + 8, name)
        return offset

    def fork(self, pid, inner_pid=None):
        """The child appends to its parent's dump, until it opens its own."""
        self.story.recording.fork(pid, self.pid, self.story.tick())
        child = copy.copy(self)
        child.pid, child.inner_pid = pid, inner_pid or pid
        return child

    def exec(self, command="jit"):
        self.story.recording.comm(self.pid, command, self.story.tick(), is_exec=True)

    def exit(self):
        self.story.recording.exit(self.pid, self.story.tick())


class Story:
    def __init__(self, folder, images, *events, **target):
        self.folder, self.images = folder, images
        self.input, self.output = folder / "perf.data", folder / "perf.jit.data"
        self.recording = Recording(*events, **target)
        self.now, self.dumps, self.expected = START, {}, []

    def tick(self):
        self.now += STEP
        return self.now

    def start(self, pid=PID, inner_pid=None, arena=ARENA, memory=None, clock=None, **dump):
        """A new process with an arena and a dump. `memory` and `dump` go to map() and open_dump()."""
        process = Process(self, pid, arena)
        process.inner_pid, process.clock = inner_pid or pid, clock or process.clock
        process.exec()
        process.open_dump(**dump)
        process.map(**memory or {})
        return process

    def write(self, **form):
        for path, dump in self.dumps.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            dump.write(path)
        return self.recording.write(self.input, **form)

    def inject(self, *flags, status=0, form="file", compression=None):
        self.write(form=form, compression=compression)
        return inject(self.input, self.output, self.images, *flags, status=status)

    def check(self, *flags, **options):
        """Stock perf must give every sample its expected name. Returns the injector's JSON."""
        summary = self.inject(*flags, **options)
        found = leaf_names(self.output)
        assert found == self.expected, f"perf shows {found}, not {self.expected}"
        return summary

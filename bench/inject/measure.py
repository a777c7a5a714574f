"""Runs one command once, in a fresh directory and HOME, and says what it cost."""

import contextlib
import fcntl
import os
import re
import shutil
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .workloads import Workload

OUTPUT = "injected.data"
Command = tuple[str | Path, ...]


class Failed(Exception):
    """A command ended with an error."""


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    memory: int
    files: int
    disk: int
    stopped: bool  # at the time limit: the figures are lower bounds
    output_size: int = 0  # of OUTPUT

    @property
    def output_rate(self) -> float:
        return self.output_size / self.seconds


def _usage(paths: list[Path]) -> tuple[int, int]:
    """The entries of every kind at and below `paths`, and their blocks, hard links counted once."""
    count, blocks = 0, {}
    pending = [str(path) for path in paths]
    while pending:
        path = pending.pop()
        status = os.lstat(path)
        count += 1
        blocks[status.st_ino] = status.st_blocks
        if os.path.isdir(path) and not os.path.islink(path):
            pending += (entry.path for entry in os.scandir(path))
    return count, sum(blocks.values()) * 512


def _stop(process: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)


@dataclass(frozen=True)
class Place:
    root: Path
    workload: Workload

    def images_beside_dump(self) -> list[Path]:
        """perf has no option to put them elsewhere."""
        return list(self.workload.folder.glob("jitted-*.so"))

    def _written(self) -> tuple[int, int]:
        return _usage([self.root / "out", self.root / "home", *self.images_beside_dump()])

    def run(self, command: Command, limit: float, output: Path = Path(os.devnull),
            fails_after_writing: bool = False) -> Cost:
        files_before, disk_before = self._written()
        figures, messages = self.root / "figures", self.root / "messages"
        environment = {**os.environ, "HOME": str(self.root / "home"), "DEBUGINFOD_URLS": ""}
        # A child of this process would start with this process's peak memory.
        timed: Command = ("time", "-f", "%M %U %S", "-o", figures, *command)
        with messages.open("wb") as errors, output.open("wb") as out:
            start = time.perf_counter()
            process = subprocess.Popen(timed, cwd=self.root / "out", env=environment, stdout=out,
                                       stderr=errors, stdin=subprocess.DEVNULL,
                                       start_new_session=True)
            alarm = threading.Timer(limit, _stop, [process])  # wait(timeout) polls coarsely
            alarm.start()
            try:
                status = process.wait()
                seconds = time.perf_counter() - start
            finally:
                alarm.cancel()
                _stop(process)
        stopped = status != 0 and seconds >= limit
        result = self.root / "out" / OUTPUT
        written = result.stat().st_size if result.exists() else 0
        if status and not stopped and not (fails_after_writing and written):
            raise Failed(f"exit status {status}: {messages.read_text(errors='replace')[-500:]}")
        kilobytes, user, system = ("0", "0", "0") if stopped else figures.read_text().split()[-3:]
        files, disk = self._written()
        return Cost(seconds, float(user) + float(system), int(kilobytes) * 1024,
                    files - files_before, disk - disk_before, stopped, written)

    def named_share(self, recording: str, limit: float) -> float:
        """Of the samples in JIT code, the share that stock perf can name."""
        listing = self.root / "listing"
        script = ("perf", "script", "-i", recording, "-G", "-F", "ip,sym,dso")
        if self.run(script, limit, listing).stopped:
            raise Failed("perf script did not finish reading the output")
        text = listing.read_text(errors="replace")
        in_images = [line for line in text.splitlines() if f"({self.root}/" in line]
        named = sum("[unknown]" not in line for line in in_images)
        anonymous = len(re.findall(r"\((/tmp/perf-\d+\.map|//anon)\)$", text, re.MULTILINE))
        return named / max(len(in_images) + anonymous, 1)


@contextlib.contextmanager
def fresh_place(scratch: Path, workload: Workload) -> Iterator[Place]:
    place = Place(Path(tempfile.mkdtemp(prefix="run-", dir=scratch)), workload)
    (place.root / "out").mkdir()
    (place.root / "home").mkdir()
    # Two benchmarks at once would count and remove each other's images beside the dump.
    lock = os.open(workload.folder, os.O_RDONLY)
    fcntl.flock(lock, fcntl.LOCK_EX)
    os.sync()  # so that no run pays for the writes and deletions of the one before
    try:
        yield place
    finally:
        shutil.rmtree(place.root)
        for image in place.images_beside_dump():
            image.unlink()
        os.close(lock)


def warm_page_cache(workload: Workload) -> None:
    for path in workload.files:
        with path.open("rb", buffering=0) as file:
            while file.read(1 << 20):
                pass

"""Finds programs, and runs them in a folder that their user can reach."""

import glob
import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

NOBODY = 65534
LIMIT_SECONDS = 60


class Absent(Exception):
    """Something that a measurement needs is not installed."""


class Failed(Exception):
    """A command of a measurement went wrong."""


def find(*candidates: str) -> str:
    """The first that exists. A bare name is looked for on PATH, and a path below $RUNTIMES."""
    for candidate in candidates:
        if "/" in candidate:
            paths = glob.glob(os.path.join(os.environ.get("RUNTIMES", "/"), candidate))
            found = max(paths, default=None)
        else:
            found = shutil.which(candidate)
        if found:
            return os.path.abspath(found)
    raise Absent(f"{candidates[-1]} is not installed")


def read_until(process: "subprocess.Popen[str]", text: str) -> str:
    """What it prints up to the end of the line that holds `text`."""
    printed = ""
    for line in process.stdout or ():
        printed += line
        if text in line:
            return printed
    raise Failed(f"{text!r} never came: {printed[-1000:]}")


@dataclass(frozen=True)
class Place:
    folder: Path
    user: int | None = None

    def copy(self, folder: Path, user: int | None) -> "Place":
        shutil.copytree(self.folder, folder)
        if user is not None:
            os.chown(folder, user, user)
        return Place(folder, user)

    def run(self, *command: str | Path, check: bool = True) -> str:
        done = subprocess.run(("timeout", "--signal=KILL", str(LIMIT_SECONDS), *command),
                              cwd=self.folder, env=os.environ | {"HOME": str(self.folder)},
                              user=self.user, group=self.user,
                              extra_groups=None if self.user is None else [],
                              stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8",
                              errors="replace", check=False)
        if check and done.returncode:
            raise Failed(f"{command[0]} exited {done.returncode}: "
                         f"{done.stderr[-1000:] or done.stdout[-1000:]}")
        return done.stdout

    @contextmanager
    def start(self, *command: str | Path) -> Iterator["subprocess.Popen[str]"]:
        """Its output and its errors come through one pipe. It is killed at the end of the block."""
        with subprocess.Popen(command, cwd=self.folder, env=os.environ | {"HOME": str(self.folder)},
                              user=self.user, group=self.user,
                              extra_groups=None if self.user is None else [],
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, encoding="utf-8",
                              errors="replace") as process:
            try:
                yield process
            finally:
                process.kill()

    def read(self, name: str) -> str:
        if not (self.folder / name).exists():
            raise Failed(f"{name} was not written")
        return (self.folder / name).read_text()

"""What the tests share: where things are, and how to run them."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("JITDUMP_BUILD", ROOT / "build"))
JITDUMP = BUILD / "bin" / "jitdump"
SANITIZED = BUILD.name.startswith("sanitize")
NOBODY = 65534

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")


def run(*command, status=0, timeout=300, text=True, **options):
    """Runs a command and checks its exit status; status=None takes any."""
    if text:
        options.update(encoding="utf-8", errors="surrogateescape")
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    words = [str(word) for word in command]
    done = subprocess.run(words, capture_output=True, timeout=timeout, **options)
    assert status is None or done.returncode == status, (
        f"{' '.join(words)} exited {done.returncode}:\n{done.stdout[-2000:]}\n{done.stderr[-4000:]}"
    )
    return done


def jitdump(*arguments, **options):
    return run(JITDUMP, *arguments, **options)


def need(program):
    """The path of a program; skips the test when it is not installed."""
    return shutil.which(program) or pytest.skip(f"{program} is not installed")


def line_marked(source, text):
    """The number of the one line of a file that holds this text."""
    (number,) = (number for number, line in enumerate(source.read_text().splitlines(), 1) if text in line)
    return number


def corpus(relative):
    """A path in the corpus of outside recordings and dumps; skips the test when it is absent."""
    path = Path(os.environ.get("JITDUMP_CORPUS", ROOT.parent / "shared")) / relative
    if not path.exists():
        pytest.skip(f"{relative} is not in the corpus of outside files (JITDUMP_CORPUS)")
    return path

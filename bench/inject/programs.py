"""Finds the programs that the cases name in capitals."""

import subprocess
from pathlib import Path

from ..truth.place import find

# Where each may be: a path below $RUNTIMES, or a name on PATH.
_PLACES = {
    "NEWEST_PERF": ("bin/perf-newest", "perf-newest"),
    "SAMPLY": ("samply/bin/samply", "samply"),
    "PY_SPY": ("pyspy/bin/py-spy", "py-spy"),
    "NODE_26": ("node26/bin/node", "node26"),
    "PYTHON": ("py313/bin/python3.13", "python3.13"),
}


def resolve(word: str, given: dict[str, Path | None]) -> str:
    """Any other word stays as it is. Raises Absent for a program that is not installed."""
    path = given.get(word)
    if path:
        return str(path.absolute())
    return find(*_PLACES[word]) if word in _PLACES else word


def version(program: str) -> str:
    done = subprocess.run((program, "--version"), capture_output=True, text=True, check=False)
    return done.stdout.partition("\n")[0]

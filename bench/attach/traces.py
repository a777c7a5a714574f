"""What a visit could leave behind in a process."""

import contextlib
import os
from dataclasses import dataclass
from pathlib import Path

LISTENING = "0A"


@dataclass(frozen=True)
class Traces:
    ports: frozenset[int]
    file_sizes: dict[str, int]  # of those that it has open, or that are in its folder
    dumps: frozenset[str]  # that it has mapped, or that lie in its folder
    resident_megabytes: float


def _descriptors(proc: Path) -> dict[Path, str]:
    found = {}
    for descriptor in (proc / "fd").iterdir():
        with contextlib.suppress(FileNotFoundError):
            found[descriptor] = os.readlink(descriptor)
    return found


def _ports(proc: Path, targets: set[str]) -> frozenset[int]:
    rows = [line.split() for table in (proc / "net").glob("tcp*")
            for line in table.read_text().splitlines()[1:]]
    return frozenset(int(row[1].rpartition(":")[2], 16) for row in rows
                     if row[3] == LISTENING and f"socket:[{row[9]}]" in targets)


def traces_of(pid: int, folder: Path) -> Traces:
    """`folder` is its working directory and its TMPDIR."""
    proc = Path(f"/proc/{pid}")
    descriptors = _descriptors(proc)
    sizes = {}
    for path, name in (*descriptors.items(), *((path, str(path)) for path in folder.rglob("*"))):
        with contextlib.suppress(FileNotFoundError):
            if path.is_file():
                sizes[name] = path.stat().st_size
    names = (*(proc / "maps").read_text().split(), *sizes)
    pages = int((proc / "statm").read_text().split()[1])
    return Traces(_ports(proc, set(descriptors.values())), sizes,
                  frozenset(name for name in names if name.endswith(".dump")),
                  pages * os.sysconf("SC_PAGE_SIZE") / 1e6)

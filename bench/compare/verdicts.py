"""Compares real runs of one program: two that are identical, and one with a slower function."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

PROGRAM = Path(__file__).resolve().with_name("work.mjs")
SLOWER_FUNCTION = "tokenise"


@dataclass(frozen=True)
class Verdict:
    passed: bool
    change_percent: float
    blamed: str | None  # the first function, if it got slower beyond noise


def _record(jitdump: Path, output: Path, *arguments: str) -> Path:
    subprocess.run([jitdump, "record", "-q", "-o", output, "--", "node", PROGRAM, *arguments],
                   check=True, stdout=subprocess.DEVNULL)
    return output


def _compare(jitdump: Path, before: Path, after: Path) -> Verdict:
    done = subprocess.run([jitdump, "compare", "-q", "--json", "--max-slowdown=10", before, after],
                          check=False, stdout=subprocess.PIPE)
    result = json.loads(done.stdout)
    first = result["functions"][0]
    blamed = first["name"] if first["change"] > 0 and not first["within_noise"] else None
    return Verdict(done.returncode == 0, result["total"]["change_percent"], blamed)


def _print_row(label: str, count: int, verdicts: list[Verdict], is_met: bool) -> None:
    changes = [verdict.change_percent for verdict in verdicts]
    print(f"{label:42}{count:3} of {len(verdicts)}   the whole: {statistics.median(changes):+.1f}%"
          f" ({min(changes):+.1f}% to {max(changes):+.1f}%){'' if is_met else '  MISSED'}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench.compare.verdicts")
    parser.add_argument("--jitdump", type=Path, required=True)
    parser.add_argument("--scratch", type=Path, required=True)
    parser.add_argument("--pairs", type=int, default=20)
    options = parser.parse_args()
    options.scratch.mkdir(parents=True, exist_ok=True)
    jitdump, identical, slower = options.jitdump, [], []
    for _ in range(options.pairs):
        with tempfile.TemporaryDirectory(dir=options.scratch) as name:
            first = _record(jitdump, Path(name, "first.data"))
            second = _record(jitdump, Path(name, "second.data"))
            slow = _record(jitdump, Path(name, "slow.data"), "2")
            identical.append(_compare(jitdump, first, second))
            slower.append(_compare(jitdump, second, slow))
    failed = sum(not verdict.passed for verdict in identical)
    found = sum(verdict.blamed == SLOWER_FUNCTION for verdict in slower)
    is_steady, is_keen = failed * 20 <= options.pairs, found == options.pairs
    _print_row("identical runs fail --max-slowdown 10", failed, identical, is_steady)
    _print_row("a function twice as slow is listed first", found, slower, is_keen)
    sys.exit(not (is_steady and is_keen))


main()

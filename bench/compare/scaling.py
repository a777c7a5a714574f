"""What ten times the samples cost in each view. The functions and stacks grow tenfold as well."""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from ..inject import synthetic
from ..inject.measure import Command, fresh_place
from ..inject.workloads import Workload

MOST_GROWTH = 12
SAMPLES_FOR_A_FUNCTION = 20


def _commands(jitdump: Path, recording: Path) -> dict[str, Command]:
    report = (jitdump, "report", "-i", recording)
    compare = (jitdump, "compare", recording, recording)
    return {
        "report": report,
        "report --json": (*report, "--json"),
        "report --folded": (*report, "--folded"),
        "report --pprof": (*report, "--pprof", os.devnull),
        "report --firefox": (*report, "--firefox", os.devnull),
        "report --flamegraph": (*report, "--flamegraph", os.devnull),
        "compare": compare,
        "compare --json": (*compare, "--json"),
        "compare --flamegraph": (*compare, "--flamegraph", os.devnull),
    }


def _least_seconds(jitdump: Path, scratch: Path, samples: int, rounds: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory(dir=scratch) as name:
        folder = Path(name).resolve()
        synthetic.prefork(folder, samples // SAMPLES_FOR_A_FUNCTION, children=4, sampled_one_in=1)
        with fresh_place(folder, Workload(folder)) as place:
            return {label: min(place.run(command, limit=300).seconds for _ in range(rounds))
                    for label, command in _commands(jitdump, folder / "perf.data").items()}


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench.compare.scaling")
    parser.add_argument("--jitdump", type=Path, required=True)
    parser.add_argument("--scratch", type=Path, required=True)
    parser.add_argument("--samples", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    options.scratch.mkdir(parents=True, exist_ok=True)
    sizes = (options.samples, 10 * options.samples)
    few, many = (_least_seconds(options.jitdump.resolve(), options.scratch, size, options.rounds)
                 for size in sizes)
    print(f"{'samples':24}{sizes[0]:11,}{sizes[1]:11,}{'growth':>9}")
    growth = {label: many[label] / few[label] for label in few}
    for label, times in growth.items():
        verdict = "" if times <= MOST_GROWTH else f"  MISSED {MOST_GROWTH} x"
        print(f"{label:24}{few[label]:9.2f} s{many[label]:9.2f} s{times:7.1f} x{verdict}")
    sys.exit(max(growth.values()) > MOST_GROWTH)


main()

"""What ten times the samples cost in each view. Nearly every sample has a stack of its own."""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from ..inject import synthetic
from ..inject.measure import Command, Cost, fresh_place
from ..inject.workloads import Workload

MOST_GROWTH = 12
SAMPLES_FOR_A_FUNCTION = 20  # in the smaller recording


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


def _best_costs(jitdump: Path, scratch: Path, samples: int, functions: int,
                rounds: int) -> dict[str, Cost]:
    with tempfile.TemporaryDirectory(dir=scratch) as name:
        folder = Path(name).resolve()
        synthetic.prefork(folder, functions, children=4, sampled_one_in=1,
                          samples_each=samples // functions)
        with fresh_place(folder, Workload(folder)) as place:
            return {label: min((place.run(command, limit=300) for _ in range(rounds)),
                               key=lambda cost: cost.seconds)
                    for label, command in _commands(jitdump, folder / "perf.data").items()}


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench.compare.scaling")
    parser.add_argument("--jitdump", type=Path, required=True)
    parser.add_argument("--scratch", type=Path, required=True)
    parser.add_argument("--samples", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--more-functions", action="store_true", help="ten times as many, too")
    options = parser.parse_args()
    options.scratch.mkdir(parents=True, exist_ok=True)
    sizes = (options.samples, 10 * options.samples)
    functions = options.samples // SAMPLES_FOR_A_FUNCTION
    counts = (functions, functions * (10 if options.more_functions else 1))
    few, many = (
        _best_costs(options.jitdump.resolve(), options.scratch, size, count, options.rounds)
        for size, count in zip(sizes, counts, strict=True)
    )
    print(f"{'samples':24}{sizes[0]:11,}{sizes[1]:11,}{'growth':>9}{'of CPU':>9}{'of memory':>11}")
    growth = {label: many[label].seconds / few[label].seconds for label in few}
    for label, times in growth.items():
        verdict = "" if times <= MOST_GROWTH else f"  MISSED {MOST_GROWTH} x"
        small, large = few[label], many[label]
        print(f"{label:24}{small.seconds:9.2f} s{large.seconds:9.2f} s{times:7.1f} x"
              f"{large.cpu_seconds / max(small.cpu_seconds, 0.01):7.1f} x"
              f"{large.memory / small.memory:9.1f} x{verdict}")
    sys.exit(max(growth.values()) > MOST_GROWTH)


main()

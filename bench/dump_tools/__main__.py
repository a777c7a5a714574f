import argparse
import statistics
import tempfile
from pathlib import Path

from ..inject.measure import Command, Cost, fresh_place
from ..inject.workloads import Workload
from . import dumps

TARGET_SECONDS = 2.0
SHAPES = {
    "at a million addresses": (128, False),
    "at one address": (0, False),
    "with lines and unwinding data": (128, True),
}


def _commands(jitdump: Path, dump: Path, renamed: Path) -> dict[str, Command]:
    address = hex(dumps.ARENA + 8)
    return {
        "cp": ("cp", dump, "copy"),
        "show --name": (jitdump, "show", "--name", "method_77777", "--lines", dump),
        "show --address --time": (jitdump, "show", "--address", address, "--time", "end", dump),
        "check --strict": (jitdump, "check", "--strict", dump),
        "stats": (jitdump, "stats", dump),
        "diff, no change": (jitdump, "diff", "--max-growth", "0", dump, dump),
        "diff, all renamed": (jitdump, "diff", dump, renamed),
        "diff --save-baseline": (jitdump, "diff", "--save-baseline", "baseline", dump),
    }


def _print_table(costs: dict[str, list[Cost]]) -> None:
    floor = statistics.median(cost.seconds for cost in costs["cp"])
    print(f"{'':24}{'median':>9}{'range':>14}{'CPU':>9}{'x cp':>7}{'memory':>9}")
    for name, runs in costs.items():
        seconds = [cost.seconds for cost in runs]
        median = statistics.median(seconds)
        processor = statistics.median(cost.cpu_seconds for cost in runs)
        verdict = "" if median < TARGET_SECONDS else f"  MISSED {TARGET_SECONDS:g} s"
        print(f"{name:24}{median:7.2f} s{min(seconds):8.2f}-{max(seconds):<5.2f}{processor:7.2f} s"
              f"{median / floor:7.1f}{max(cost.memory for cost in runs) / 1e6:6.0f} MB{verdict}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench.dump_tools")
    parser.add_argument("--jitdump", type=Path, required=True)
    parser.add_argument("--scratch", type=Path, required=True)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--loads", type=int, default=1_000_000)
    options = parser.parse_args()
    options.scratch.mkdir(parents=True, exist_ok=True)
    for shape, (stride, described) in SHAPES.items():
        with tempfile.TemporaryDirectory(dir=options.scratch) as name:
            folder = Path(name).resolve()
            dump, renamed = folder / "first.dump", folder / "renamed.dump"
            dumps.write(dump, options.loads, stride, described)
            dumps.write(renamed, options.loads, stride, described, prefix=b"lambda")
            commands = _commands(options.jitdump.resolve(), dump, renamed)
            costs: dict[str, list[Cost]] = {label: [] for label in commands}
            for _ in range(options.rounds):
                for label, command in commands.items():
                    with fresh_place(folder, Workload(folder)) as place:
                        costs[label].append(place.run(command, limit=60))
            print(f"\n{options.loads:,} loads {shape} ({dump.stat().st_size / 1e6:.0f} MB)")
            _print_table(costs)


main()

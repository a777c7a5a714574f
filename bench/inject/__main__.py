"""Runs jitdump and its peers in turn on each case, and says which targets are met."""

import argparse
import shutil
import sys
from pathlib import Path

from .cases import CASES, OUTPUT, Case, Contender
from .measure import Command, Cost, Failed, fresh_place, warm_page_cache
from .results import Results, table, verdict
from .workloads import Cache, Unavailable, Workload

OUR_TIME_LIMIT = 900
LEAST_NAMED_SHARE = 0.99


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python3 -m bench.inject", description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        epilog="cases:\n" + "\n".join(f"  {case.name:<20}{case.title}" for case in CASES))
    add = parser.add_argument
    add("cases", nargs="*", metavar="CASE", help="default: all")
    add("--jitdump", type=Path, default=Path("build/bin/jitdump"), metavar="PROGRAM")
    add("--workloads", type=Path, default=Path("build/bench/workloads"), metavar="DIR",
        help="where the inputs are kept, about 12 GB in all")
    add("--scratch", type=Path, default=Path("build/bench"), metavar="DIR",
        help="where each run gets its own directory")
    add("--rounds", type=int, default=3, help="default: 3")
    add("--limit", type=float, default=90, metavar="SECONDS",
        help="stop a peer after this long, and do not run it again (default: 90)")
    add("--no-peers", action="store_true", help="leave out perf and samply")
    add("--build-only", action="store_true", help="build the inputs and time nothing")
    options = parser.parse_args()
    unknown = set(options.cases) - {case.name for case in CASES}
    if unknown:
        parser.error(f"there is no case '{min(unknown)}'; --help lists them")
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    for program in ("time", "perf"):
        if not shutil.which(program):
            parser.error(f"the program '{program}' is not installed")
    return options


class Match:
    """One case, run round by round."""

    def __init__(self, case: Case, options: argparse.Namespace) -> None:
        self.case, self.options = case, options
        self.verdicts: list[tuple[str, str]] = []
        cache = Cache(options.workloads)
        self.inputs = {contender: cache.get(contender.workload or case.workload, contender.scale)
                       for contender in case.contenders}

    def _command(self, line: str, workload: Workload) -> Command:
        places = {"JITDUMP": self.options.jitdump.resolve(), "INPUT": workload.recording}
        return tuple(places.get(word, word) for word in line.split())

    def _takes_part(self, contender: Contender) -> bool:
        program = contender.command.split()[0]
        if contender.peer and not shutil.which(program):
            print(f"  {program} is not installed")
            return False
        return not (contender.peer and self.options.no_peers)

    def _run_once(self, contender: Contender, check_names: bool) -> Cost:
        workload = self.inputs[contender]
        warm_page_cache(workload)
        with fresh_place(self.options.scratch.resolve(), workload) as place:
            if contender.prepare:
                place.run(self._command(contender.prepare, workload), OUR_TIME_LIMIT)
            limit = self.options.limit if contender.peer else OUR_TIME_LIMIT
            cost = place.run(self._command(contender.command, workload), limit)
            if cost.stopped and not contender.peer:
                raise Failed(f"stopped after {limit} s")
            if check_names:
                share = place.named_share(OUTPUT, OUR_TIME_LIMIT)
                self.verdicts.append(("met" if share >= LEAST_NAMED_SHARE else "MISSED",
                                      f"stock perf names the samples in JIT code: {share:.2%}"))
            return cost

    def _run_rounds(self) -> Results:
        ours = self.case.contenders[0]
        injects = ours.command.startswith("JITDUMP inject") and ours.scale == 1
        running = list(filter(self._takes_part, self.case.contenders))
        results: Results = {}
        for number in range(self.options.rounds):
            for contender in list(running):
                try:
                    cost = self._run_once(contender, injects and contender is ours and not number)
                except Failed as failure:
                    if not contender.peer:
                        raise
                    print(f"  {contender.name} failed with {failure}")
                    running.remove(contender)
                    continue
                results.setdefault(contender.name, []).append(cost)
                if cost.stopped:
                    running.remove(contender)
        return results

    def play(self) -> list[tuple[str, str]]:
        print(f"  {self.inputs[self.case.contenders[0]].description}", flush=True)
        if not self.options.build_only:
            results = self._run_rounds()
            print(table(results))
            self.verdicts += (verdict(target, results) for target in self.case.targets)
        return self.verdicts


def main() -> int:
    options = parse_options()
    options.scratch.mkdir(parents=True, exist_ok=True)
    summary = []
    for case in CASES:
        if options.cases and case.name not in options.cases:
            continue
        print(f"\n{case.name}: {case.title}", flush=True)
        try:
            verdicts = Match(case, options).play()
        except Unavailable as cause:
            verdicts = [("skipped", str(cause))]
        except Failed as cause:
            verdicts = [("FAILED", str(cause))]
        for word, text in verdicts:
            print(f"  {word:<8}{text}", flush=True)
            summary.append(f"  {word:<8}{case.name:<20}{text.splitlines()[0]}")
    if summary and len(options.cases) != 1:
        print(f"\nTargets, by the medians of {options.rounds} rounds:", *summary, sep="\n")
    return int(any(line.startswith("  FAILED") for line in summary))


if __name__ == "__main__":
    sys.exit(main())

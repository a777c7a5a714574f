"""Runs jitdump and its peers in turn on each case, and says which targets are met."""

import argparse
import shutil
import sys
from pathlib import Path

from ..truth.place import Absent
from .cases import CASES, Case, Contender
from .measure import OUTPUT, Command, Cost, Failed, fresh_place, warm_page_cache
from .programs import resolve, version
from .results import Results, table, verdict
from .workloads import Cache, Unavailable, Workload

OUR_TIME_LIMIT = 900
USUAL_ROUNDS = 3
SLOW_PEER_SECONDS = 3
LEAST_NAMED_SHARE = 0.99


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python3 -m bench.inject", description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        epilog="cases:\n" + "\n".join(f"  {case.name:<20}{case.title}{' (slow)' * case.is_slow}"
                                     for case in CASES))
    add = parser.add_argument
    add("cases", nargs="*", metavar="CASE", help="default: all but the slow ones")
    add("--slow", action="store_true", help="run the slow cases and peers too")
    add("--jitdump", type=Path, default=Path("build/bin/jitdump"), metavar="PROGRAM")
    add("--newest-perf", type=Path, metavar="PROGRAM", help="default: perf-newest")
    add("--workloads", type=Path, default=Path("build/bench/workloads"), metavar="DIR",
        help="where the inputs are kept, about 8 GB without the slow cases")
    add("--scratch", type=Path, default=Path("build/bench"), metavar="DIR",
        help="where each run gets its own directory")
    add("--rounds", type=int,
        help=f"default: {USUAL_ROUNDS} or more, by the case; a peer that takes over "
             f"{SLOW_PEER_SECONDS} s runs only once")
    add("--limit", type=float, default=45, metavar="SECONDS",
        help="stop a peer after this long (default: 45)")
    add("--no-peers", action="store_true", help="leave out the other tools")
    add("--build-only", action="store_true", help="build the inputs and time nothing")
    options = parser.parse_args()
    unknown = set(options.cases) - {case.name for case in CASES}
    if unknown:
        parser.error(f"there is no case '{min(unknown)}'; --help lists them")
    if options.rounds is not None and options.rounds < 1:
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
        given = {"JITDUMP": self.options.jitdump, "NEWEST_PERF": self.options.newest_perf,
                 "INPUT": workload.recording}
        return tuple(resolve(word, given).replace("FOLDER/", f"{workload.folder}/")
                     for word in line.split())

    def _takes_part(self, contender: Contender) -> bool:
        if not contender.peer:
            return True
        if self.options.no_peers or (contender.is_slow and not self.options.slow):
            return False
        try:
            program = self._command(contender.command, self.inputs[contender])[0]
        except Absent as cause:
            print(f"  {cause}")
            return False
        print(f"  {contender.name}: {version(str(program))}")
        return True

    def _run_once(self, contender: Contender, check_names: bool) -> Cost:
        workload = self.inputs[contender]
        warm_page_cache(workload)
        with fresh_place(self.options.scratch.resolve(), workload) as place:
            if contender.prepare:
                place.run(self._command(contender.prepare, workload), OUR_TIME_LIMIT)
            limit = self.options.limit if contender.peer else OUR_TIME_LIMIT
            cost = place.run(self._command(contender.command, workload), limit,
                             fails_after_writing=contender.fails_after_writing)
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
        for number in range(self.options.rounds or max(USUAL_ROUNDS, self.case.least_rounds)):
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
                if cost.stopped or (contender.peer and cost.seconds > SLOW_PEER_SECONDS):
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
        is_usual = options.slow or not case.is_slow
        if not (case.name in options.cases if options.cases else is_usual):
            continue
        print(f"\n{case.name}: {case.title}", flush=True)
        try:
            verdicts = Match(case, options).play()
        except (Unavailable, Absent) as cause:
            verdicts = [("skipped", str(cause))]
        except Failed as cause:
            verdicts = [("FAILED", str(cause))]
        for word, text in verdicts:
            print(f"  {word:<8}{text}", flush=True)
            summary.append(f"  {word:<8}{case.name:<20}{text.splitlines()[0]}")
    if summary and len(options.cases) != 1:
        print("\nTargets, by the medians of the rounds:", *summary, sep="\n")
    return int(any(line.startswith("  FAILED") for line in summary))


if __name__ == "__main__":
    sys.exit(main())

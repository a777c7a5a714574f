"""The same costs, in a process that was started with no flags and is warm when jitdump comes."""

import argparse
import json
import os
import signal
import sys
from dataclasses import replace
from pathlib import Path

from . import plan, runtimes
from .measure import build_program
from .place import NOBODY, Absent, Failed, Place, find, read_until
from .runtimes import Runtime
from .table import COLUMNS

GOAL_NAMED_PERCENT = 99.0
WARM_UP_SECONDS = 2.0
WAYS = ("root", "user")
RUNTIMES = {
    "java17": replace(runtimes.RUNTIMES["java"], title="Java 17", candidates=("java",)),
    "java": runtimes.RUNTIMES["java"],
    "dotnet": runtimes.RUNTIMES["dotnet"],
    "python": replace(runtimes.RUNTIMES["python"], title="CPython 3.14",
                      candidates=("python3.14",)),
    "node20": runtimes.RUNTIMES["node20"],
    "node26": runtimes.RUNTIMES["node26"],
}
SHOWN = {title: functions for title, functions in COLUMNS.items() if "waiting" not in functions}


def _named_percent(jitdump: Path, place: Place) -> float:
    rows = json.loads(place.run(jitdump, "report", "--json", "--top", "0"))["functions"]
    counts = [(row["named"], int(row["self"]["samples"])) for row in rows if row["kind"] == "jit"]
    unnamed = sum(count for is_named, count in counts if not is_named)
    # CPython's generated code only ever calls the interpreter, so it may have no samples.
    return 100 - 100 * unnamed / (sum(count for _, count in counts) or 1)


def _measure(jitdump: Path, runtime: Runtime, place: Place,
             seconds: float) -> tuple[dict[str, float], float]:
    """Each function's error in points, and how many in a hundred JIT samples have a name."""
    warm_up = plan.arguments(runtime.functions, False, WARM_UP_SECONDS)
    work = plan.arguments(runtime.functions, False, seconds)[1:]
    with place.start(find(*runtime.candidates), *runtime.arguments.split(), *warm_up, "gate:start",
                     *work, "gate:end") as program:
        read_until(program, "at start")
        with place.start(jitdump, "record", "--inspector", "-p", str(program.pid)) as recorder:
            read_until(recorder, "recording until")
            (place.folder / "start").touch()
            truth = plan.spent(read_until(program, "at end"))
            recorder.send_signal(signal.SIGINT)
            messages = recorder.communicate()[0]
        (place.folder / "end").touch()
        if recorder.returncode or program.wait():
            raise Failed(f"jitdump exited {recorder.returncode}, and the program "
                         f"{program.returncode}: {messages[-1000:]}")
    stacks = plan.read_folded(place.run(jitdump, "report", "--folded", "--folded-count=period"))
    return plan.errors(truth, stacks), _named_percent(jitdump, place)


def _cells(errors: dict[str, float], named: float) -> list[str]:
    worst = [max((abs(errors[name]) for name in functions if name in errors), default=None)
             for functions in SHOWN.values()]
    return [
        *(
            "-"
            if error is None
            else f"**{error:.1f}**"
            if error > plan.GOAL_POINTS
            else f"{error:.1f}"
            for error in worst
        ),
        f"**{named:.1f}%**" if named < GOAL_NAMED_PERCENT else f"{named:.1f}%",
    ]


def main(options: argparse.Namespace, jitdump: Path, scratch: Path) -> int:
    """Prints a table in Markdown, with each miss in bold."""
    is_root = os.geteuid() == 0
    status = 0
    print(f"| Runtime | As | {' | '.join(SHOWN)} | Named |\n|---|---|{'--:|' * (len(SHOWN) + 1)}")
    for name in options.runtimes or RUNTIMES:
        runtime = RUNTIMES[name]
        try:
            built = build_program(runtime, scratch / name)
            for way in (way for way in options.way or WAYS if is_root or way != "root"):
                user = NOBODY if is_root and way == "user" else None
                place = built.copy(scratch / f"{name}-{way}", user)
                cells = _cells(*_measure(jitdump, runtime, place, options.seconds))
                print(f"| {runtime.title} | {way} | {' | '.join(cells)} |", flush=True)
        except Absent as absent:
            print(f"{name}: skipped, as {absent}", file=sys.stderr)
        except Failed as failure:
            print(f"FAILED {runtime.title}: {failure}", file=sys.stderr)
            status = 1
    return status

"""Prints the errors as Markdown, which the docs hold."""

from collections.abc import Iterable, Mapping

from .measure import WAYS
from .plan import GOAL_POINTS
from .runtimes import RUNTIMES

COLUMNS = {"Inlined": ("major", "minor"), "Deep": ("deep",), "Seldom called": ("seldom",),
           "System calls": ("syscalls",), "Waiting": ("waiting",)}

# By runtime, way and function.
Errors = Mapping[str, Mapping[str, Mapping[str, float]]]


def _worst(runs: Iterable[Mapping[str, float]], functions: Iterable[str]) -> str:
    worst = max((abs(run[name]) for run in runs for name in functions if name in run), default=None)
    if worst is None:
        return "-"
    return f"**{worst:.1f}**" if worst > GOAL_POINTS else f"{worst:.1f}"


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def by_function(errors: Errors) -> list[str]:
    lines = [_row(["Runtime", *COLUMNS, "Its own profiler"]), f"|---|{'--:|' * len(COLUMNS)}---|"]
    for name, runs in errors.items():
        runtime = RUNTIMES[name]
        ours = [run for way, run in runs.items() if not WAYS[way].by_peer]
        theirs = [run for way, run in runs.items() if WAYS[way].by_peer]
        cells = [_worst(ours, functions) + (f" ({_worst(theirs, functions)})" if theirs else "")
                 for functions in COLUMNS.values()]
        lines.append(_row([runtime.title, *(cell.replace("- (-)", "-") for cell in cells),
                           runtime.peer.title if runtime.peer else "none"]))
    return lines


def misses(errors: Errors) -> list[str]:
    lines = []
    for name, runs in errors.items():
        for function in RUNTIMES[name].functions:
            missed = [f"{way} {run[function]:+.1f}" for way, run in runs.items()
                      if not WAYS[way].by_peer and abs(run.get(function, 0)) > GOAL_POINTS]
            if missed:
                lines.append(f"MISSED {RUNTIMES[name].title}, {function}: {', '.join(missed)}")
    return lines

import argparse
import runpy
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from ..inject.workloads import Cache
from . import hour
from .actions import actions

BROWSER = Path(__file__).resolve().parents[2] / "tests" / "support" / "browser.py"
OPEN = "open and draw"
# In milliseconds, for the TypeScript page.
TARGET_TO_OPEN, TARGET_TO_ACT = 1000, 100


def _busy_time(browser: Any) -> float:
    metrics = browser.call("Performance.getMetrics")["metrics"]
    return float(next(metric["value"] for metric in metrics if metric["name"] == "ThreadTime"))


def _measure(browser: Any, act: Callable[[], object]) -> tuple[float, float]:
    """The CPU time of the page's thread, and the time until two more frames were drawn."""
    busy, start = _busy_time(browser), time.monotonic()
    act()
    elapsed = time.monotonic() - start
    return (_busy_time(browser) - busy) * 1000, elapsed * 1000


def _open(browser: Any, page: Path) -> None:
    """This includes the work that the page leaves for its first idle moment."""
    browser.open(page, 1400, 900)
    browser.evaluate("new Promise((done) => requestIdleCallback(() => done()))")


def _use_page(page: Path) -> dict[str, tuple[float, float]]:
    """In a new browser, so that no code is compiled yet."""
    chromium = runpy.run_path(str(BROWSER))["chromium"]
    with (tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
          chromium("chromium", folder) as browser):
        # The first file gets a new process, whose start is not the page's.
        empty = Path(folder) / "empty.html"
        empty.touch()
        browser.open(empty)
        browser.call("Performance.enable")
        costs = {OPEN: _measure(browser, partial(_open, browser, page))}
        costs.update((name, _measure(browser, act)) for name, act in actions(browser))
        if browser.errors:
            raise RuntimeError(browser.errors)
        return costs


def _print_table(rounds: list[dict[str, tuple[float, float]]], has_targets: bool) -> None:
    print(f"{'median, in ms':28}{'CPU':>6}{'elapsed':>9}")
    for name in rounds[0]:
        busy, elapsed = (statistics.median(costs[name][i] for costs in rounds) for i in (0, 1))
        target = TARGET_TO_OPEN if name == OPEN else TARGET_TO_ACT
        verdict = f"  MISSED {target} ms" if has_targets and busy > target else ""
        print(f"{name:28}{busy:6.0f}{elapsed:9.0f}{verdict}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench.page")
    parser.add_argument("--jitdump", type=Path, required=True)
    parser.add_argument("--workloads", type=Path, required=True)
    parser.add_argument("--scratch", type=Path, required=True)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("cases", nargs="*", default=["typescript", "hour"])
    options = parser.parse_args()
    options.scratch.mkdir(parents=True, exist_ok=True)
    for case in options.cases:
        with tempfile.TemporaryDirectory(dir=options.scratch) as name:
            folder = Path(name).resolve()
            recording = (hour.write(folder) if case == "hour"
                         else Cache(options.workloads).get(case).recording)
            page = folder / "page.html"
            subprocess.run([options.jitdump, "report", "-q", "-i", recording, "--flamegraph", page],
                           check=True)
            print(f"\n{case}: a page of {page.stat().st_size / 1e6:.2f} MB")
            _print_table([_use_page(page) for _ in range(options.rounds)], case == "typescript")


main()

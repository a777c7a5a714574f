"""What a program is told to do, and how far a profile is from what it did.

A program's arguments are a clock, `cpu` or `wall`, and then blocks such as `deep:150000000`. For
each block it calls the function `cost_deep` until that many nanoseconds have passed on the clock,
and then prints how many really did: `spent deep 153201877`.

Those that can be attached to also know `gate:FILE`. They print `at FILE`, and idle until it exists.
"""

import random
import re
from collections import Counter
from collections.abc import Iterable, Mapping

GOAL_POINTS = 3.0
WEIGHTS = {"major": 4, "minor": 2, "deep": 5, "seldom": 4, "syscalls": 5, "waiting": 8}
ROUNDS = 3

# Each stack, as its frames with semicolons between them, and its weight.
Stacks = Mapping[str, float]


def arguments(functions: Iterable[str], wall_clock: bool, seconds: float) -> list[str]:
    """Long blocks lose at most a sample at each end. Uneven ones cannot keep step with a timer."""
    chosen = [name for name in functions if wall_clock or name != "waiting"]
    draw = random.Random(0)
    blocks = [(name, WEIGHTS[name] * draw.uniform(0.7, 1.3)) for name in chosen * ROUNDS]
    scale = seconds * 1e9 / sum(weight for _, weight in blocks)
    return ["wall" if wall_clock else "cpu", *(f"{name}:{w * scale:.0f}" for name, w in blocks)]


def spent(output: str) -> Counter[str]:
    """The nanoseconds that a program says it spent in each function."""
    truth: Counter[str] = Counter()
    for name, nanoseconds in re.findall(r"^spent (\w+) (\d+)$", output, re.MULTILINE):
        truth[name] += int(nanoseconds)
    return truth


def read_folded(text: str) -> Stacks:
    stacks: Counter[str] = Counter()
    for line in text.splitlines():
        stack, _, weight = line.rpartition(" ")
        stacks[stack] += int(weight)
    return stacks


def _total(stacks: Stacks, pattern: str) -> float:
    return sum(weight for stack, weight in stacks.items() if re.search(pattern, stack))


def errors(truth: Mapping[str, int], stacks: Stacks) -> dict[str, float]:
    """Each function's total less its true time, in points of the time that the program measured."""
    whole = sum(truth.values())
    return {name: 100 * (_total(stacks, f"cost_{name}") - true) / whole
            for name, true in truth.items()}


def in_nanoseconds(truth: Mapping[str, int], stacks: Stacks) -> Stacks:
    """Scales a profile that only counts samples, so that the program's work has its true length."""
    work = _total(stacks, r"cost_[a-z]+|\b(inlining|descend|spin)\b")
    return {stack: weight * sum(truth.values()) / (work or 1) for stack, weight in stacks.items()}

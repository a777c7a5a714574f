"""Known costs for Numba. ../plan.py describes the arguments and the output."""

import importlib
from collections.abc import Callable
from typing import TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., int])
numba = importlib.import_module("numba")
plain = importlib.import_module("costs")


def compiled(signature: str) -> Callable[[Function], Function]:
    """With a signature, Numba compiles at once, and so before any clock is read."""
    return cast(Callable[[Function], Function], numba.njit(signature))


@compiled("int64(int64, int64)")
def spin(x: int, count: int) -> int:
    for i in range(count):
        x = (x ^ (x >> 15)) * 40503 + i
    return x


@compiled("int64(int64, int64)")
def cost_major(x: int, count: int) -> int:
    for i in range(count):
        x = (x ^ (x >> 13)) * 40505 + i
    return x


@compiled("int64(int64, int64)")
def cost_minor(x: int, count: int) -> int:
    for i in range(count):
        x = (x ^ (x >> 11)) * 40507 + i
    return x


@compiled("int64(int64, int64)")
def inlining(major: int, minor: int) -> int:
    x = 1
    for _ in range(10_000):
        x = cost_minor(cost_major(x, major), minor)
    return x


@compiled("int64(int64)")
def descend(depth: int) -> int:
    return descend(depth - 1) * 3 ^ depth if depth else spin(1, 5_000_000)


def cost_deep() -> None:
    descend(100)


def cost_seldom() -> None:
    spin(1, 10_000_000)


plain.follow_plan({"major": lambda: inlining(500, 0), "minor": lambda: inlining(0, 500),
                   "deep": cost_deep, "seldom": cost_seldom})

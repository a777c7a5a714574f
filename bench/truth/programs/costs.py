"""Known costs for CPython. ../plan.py describes the arguments and the output."""

import os
import sys
import threading
import time
from collections.abc import Callable

RANDOM = os.open("/dev/urandom", os.O_RDONLY)


def spin(count: int) -> int:
    x = 1
    for i in range(count):
        x = ((x ^ (x >> 7)) * 405 + i) & 0xFFFF
    return x


def descend(depth: int) -> int:
    return descend(depth - 1) + 1 if depth else spin(100_000)


def cost_deep() -> None:
    descend(100)


def cost_seldom() -> None:
    spin(200_000)


def cost_syscalls() -> None:
    for _ in range(500):
        os.read(RANDOM, 4096)


def cost_waiting() -> None:
    threading.Event().wait(0.023)


def follow_plan(steps: dict[str, Callable[[], object]]) -> None:
    now = time.monotonic_ns if sys.argv[1] == "wall" else time.thread_time_ns
    for block in sys.argv[2:]:
        name, length = block.split(":")
        if name == "gate":
            print("at", length, flush=True)
            while not os.path.exists(length):
                time.sleep(0.01)
            continue
        start = now()
        while (spent := now() - start) < int(length):
            steps[name]()
        print("spent", name, spent)


if __name__ == "__main__":
    follow_plan({"deep": cost_deep, "seldom": cost_seldom, "syscalls": cost_syscalls,
                 "waiting": cost_waiting})

"""Spends its time in grind(). With INTERRUPT set, it ends as Ctrl-C would end it."""

import os
import signal


def grind(x):
    for i in range(50000):
        x = (x * 31 + i) & 0xFFFF
    return x


def caller():
    return sum(grind(i) for i in range(100))


print(caller(), flush=True)
if os.getenv("INTERRUPT"):
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.raise_signal(signal.SIGINT)

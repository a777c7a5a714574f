"""An hour of a server with many threads."""

import random
import struct
from pathlib import Path

from ..inject import formats, synthetic

SAMPLES, THREADS, FUNCTIONS, STACKS = 2_000_000, 200, 5_000, 50_000
HOUR = 3600 * 10**9


class ThreadedRecording(synthetic.Recording):
    def thread_sample(self, tid: int, time: int, chain: bytes) -> None:
        fields = struct.pack("II2Q", synthetic.PID, tid, time, 10 * synthetic.TICK)
        self._record(formats.SAMPLE, chain[16:24] + fields + chain)


def _chains(chance: random.Random) -> list[bytes]:
    """Each stack branches off an earlier one."""
    stacks: list[list[int]] = [[]]
    while len(stacks) <= STACKS:
        calls = [synthetic.ARENA + chance.randrange(FUNCTIONS) * 64 + 8 for _ in range(3)]
        stacks.append(calls + chance.choice(stacks))
    return [struct.pack(f"{len(stack) + 2}Q", len(stack) + 1, synthetic.USER_CONTEXT, *stack)
            for stack in stacks[1:]]


def write(folder: Path) -> Path:
    """A few stacks are hot and most are rare, and any thread may run any of them."""
    chance = random.Random(1)
    chains = _chains(chance)
    weights = [1 / rank for rank in range(1, STACKS + 1)]
    dump = synthetic._write_dump(folder, FUNCTIONS, 64)
    with formats.create(folder / "perf.data") as out:
        recording = ThreadedRecording(out, dump, FUNCTIONS * 64)
        for index, chain in enumerate(chance.choices(chains, weights, k=SAMPLES)):
            time = 10**9 + index * HOUR // SAMPLES
            recording.thread_sample(synthetic.PID + chance.randrange(THREADS), time, chain)
        recording.finish()
    return folder / "perf.data"

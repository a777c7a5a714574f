"""Recordings and dumps of programs that are easier to describe than to run."""

import random
import struct
import sys
from pathlib import Path
from typing import BinaryIO

from . import formats as f

PID = 5_000_000  # above any real one, so that perf finds no such process
RUNTIME, ARENA = 0x400000, 0x7E0000000000
FUNCTION_SIZE = 48
TICK = 100_000  # nanoseconds between loads
SAMPLES_IN_A_ROUND = 1000
USER_MODE, USER_CONTEXT = 2, 2**64 - 512


class Recording:
    """What `perf record -k mono -g -e cpu-clock` writes of a runtime that logs to `dump`."""

    def __init__(self, out: BinaryIO, dump: Path, arena_size: int) -> None:
        self.out = out
        self.samples = 0
        out.write(bytes(f.HEADER.size) + self._attribute() + bytes(16))
        self.data_start = out.tell()
        self._event(f.COMM, struct.pack("II8s", PID, PID, b"runtime"), PID, 1)
        self._mapping(RUNTIME, 1 << 20, Path(sys.executable).resolve())
        self._mapping(ARENA, arena_size, Path("//anon"))
        self._mapping(ARENA - 4096, 4096, dump)

    @staticmethod
    def _attribute() -> bytes:
        software, size, monotonic = 1, 128, 1
        fields = f.SAMPLE_IP | f.SAMPLE_TID | f.SAMPLE_TIME | f.SAMPLE_CALLCHAIN | f.SAMPLE_PERIOD
        bits = {"mmap": 8, "comm": 9, "task": 13, "sample_id_all": 18, "mmap2": 23, "clockid": 25}
        flags = sum(1 << bit for bit in bits.values())
        return struct.pack("II5Q44xi32x", software, size, 0, 10 * TICK, fields, 0, flags, monotonic)

    def _record(self, kind: int, body: bytes) -> None:
        self.out.write(f.RECORD.pack(kind, USER_MODE, f.RECORD.size + len(body)) + body)

    def _event(self, kind: int, body: bytes, pid: int, time: int) -> None:
        self._record(kind, body + bytes(-len(body) % 8) + struct.pack("IIQ", pid, pid, time))

    def _mapping(self, start: int, size: int, path: Path) -> None:
        read_and_execute, private = 5, 2
        fields = struct.pack("II3Q24xII", PID, PID, start, size, 0, read_and_execute, private)
        self._event(f.MMAP2, fields + bytes(path) + b"\0", PID, 2)

    def fork(self, child: int, time: int) -> None:
        self._event(f.FORK, struct.pack("4IQ", child, PID, child, PID, time), child, time)

    def sample(self, pid: int, time: int, stack: list[int]) -> None:
        chain = [USER_CONTEXT, *stack, RUNTIME + 64]
        self._record(f.SAMPLE, struct.pack(f"QII3Q{len(chain)}Q", stack[0], pid, pid, time,
                                           10 * TICK, len(chain), *chain))
        self.samples += 1
        if self.samples % SAMPLES_IN_A_ROUND == 0:
            self._record(f.FINISHED_ROUND, b"")

    def finish(self) -> None:
        attribute_size = self.data_start - f.HEADER.size
        data_size = self.out.tell() - self.data_start
        self.out.seek(0)
        self.out.write(f.HEADER.pack(f.MAGIC, f.HEADER.size, attribute_size, f.HEADER.size,
                                     attribute_size, self.data_start, data_size, 0, 0, b""))


def _load_time(index: int) -> int:
    return (index + 1) * TICK


def _write_dump(folder: Path, loads: int, stride: int) -> Path:
    with open(sys.executable, "rb") as program:
        (machine,) = struct.unpack("18xH", program.read(20))
    path = folder / f"jit-{PID}.dump"
    with f.create(path) as out:
        out.write(f.DUMP_HEADER.pack(f.DUMP_MAGIC, 1, f.DUMP_HEADER.size, machine, 0, PID, 1, 0))
        for index in range(loads):
            address = ARENA + index * stride
            rest = b"method_%d\0" % index + index.to_bytes(FUNCTION_SIZE, "little")
            out.write(f.LOAD_RECORD.pack(f.LOAD, f.LOAD_RECORD.size + len(rest), _load_time(index),
                                         PID, PID, address, address, FUNCTION_SIZE, index) + rest)
    return path


def many_loads(folder: Path, loads: int, stride: int) -> None:
    """A sample follows every tenth load. One in ten is in that code, the rest in the compiler."""
    dump = _write_dump(folder, loads, stride)
    with f.create(folder / "perf.data") as out:
        recording = Recording(out, dump, loads * stride + 4096)
        for index in range(0, loads, 10):
            address = RUNTIME + 4096 if index % 100 else ARENA + index * stride + 8
            recording.sample(PID, _load_time(index) + TICK // 2, [address])
        recording.finish()


def prefork(folder: Path, functions: int, children: int, sampled_one_in: int = 10,
            samples_each: int = 20) -> None:
    """`samples_each` samples, four frames deep, for each function that is sampled at all.

    The stacks are the same however many children share them.
    """
    dump = _write_dump(folder, functions, 64)
    chance = random.Random(1)
    sampled = chance.sample(range(functions), functions // sampled_one_in)
    hot = [ARENA + index * 64 + 8 for index in sampled]
    with f.create(folder / "perf.data") as out:
        recording = Recording(out, dump, functions * 64)
        for child in range(children):
            recording.fork(PID + 1 + child, _load_time(functions + child))
        for index in range(samples_each * len(hot)):
            time = _load_time(functions + children + index)
            recording.sample(PID + 1 + index % children, time, chance.choices(hot, k=4))
        recording.finish()

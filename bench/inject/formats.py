"""The parts of perf.data and of a dump that the workloads need, in this machine's byte order."""

import contextlib
import mmap
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

# perf.data
COMM, EXIT, FORK, SAMPLE, MMAP2, FINISHED_ROUND = 3, 4, 7, 9, 10, 68
SAMPLE_IP, SAMPLE_TID, SAMPLE_TIME, SAMPLE_CALLCHAIN, SAMPLE_PERIOD = 1, 2, 4, 0x20, 0x100
MAGIC = 0x32454C4946524550
HEADER = struct.Struct("9Q32s")
RECORD = struct.Struct("IHH")
SAMPLE_TIME_OFFSET = 24
MMAP2_NAME_OFFSET = 72

# A dump
LOAD = 0
DUMP_MAGIC = 0x4A695444
DUMP_HEADER = struct.Struct("6I2Q")
DUMP_RECORD = struct.Struct("IIQ")
LOAD_RECORD = struct.Struct("IIQII4Q")
LOAD_TIME_OFFSET, LOAD_INDEX_OFFSET = 8, 48


@contextlib.contextmanager
def mapped(path: Path) -> Iterator[mmap.mmap]:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as data:
        yield data


def create(path: Path) -> BinaryIO:
    return open(path, "wb", buffering=1 << 20)


def data_section(recording: mmap.mmap) -> tuple[int, int]:
    start, size = HEADER.unpack_from(recording)[5:7]
    return start, start + size


def recording_records(recording: mmap.mmap) -> Iterator[tuple[int, int, int]]:
    """The type, start and end of each record."""
    offset, end = data_section(recording)
    while offset < end:
        kind, _, size = RECORD.unpack_from(recording, offset)
        yield kind, offset, offset + size
        offset += size


def dump_records(dump: mmap.mmap) -> Iterator[tuple[int, int, int]]:
    """The same for a dump, up to its last whole record."""
    offset = DUMP_HEADER.size
    while offset + DUMP_RECORD.size <= len(dump):
        kind, size, _ = DUMP_RECORD.unpack_from(dump, offset)
        if offset + size > len(dump):
            return
        yield kind, offset, offset + size
        offset += size


def word_at(data: mmap.mmap | bytearray, offset: int) -> int:
    return int(struct.unpack_from("Q", data, offset)[0])


def add_to_word(data: bytearray, offset: int, amount: int) -> None:
    struct.pack_into("Q", data, offset, word_at(data, offset) + amount)

"""Reads the samples that .NET's EventPipe writes, in versions 4 and 5 of its format."""

import io
import struct
from collections import Counter
from collections.abc import Iterator

from .place import Failed
from .plan import Stacks

MAGIC = b"Nettrace\x14\0\0\0!FastSerialization.1"
BEGIN_OBJECT = b"\5"
TRACE_SIZE = 48
METHOD_AT_END = ("Microsoft-Windows-DotNETRuntimeRundown", 144)
SAMPLE = ("Microsoft-DotNETCore-SampleProfiler", 0)


class Reader(io.BytesIO):
    def number(self, size: int) -> int:
        return int.from_bytes(self.read(size), "little")

    def varint(self) -> int:
        byte = self.number(1)
        return byte if byte < 0x80 else byte & 0x7F | self.varint() << 7

    def text(self) -> str:
        return "".join(map(chr, iter(lambda: self.number(2), 0)))


def _blocks(data: bytes) -> Iterator[tuple[bytes, Reader]]:
    file = Reader(data)
    if file.read(len(MAGIC)) != MAGIC:
        raise Failed("the trace is not in version 4 or 5 of the nettrace format")
    while file.read(1) == BEGIN_OBJECT:
        file.read(10)  # two tags and two versions
        kind = file.read(file.number(4))
        file.read(1)
        size = TRACE_SIZE
        if kind != b"Trace":
            size = file.number(4)
            file.read(-file.tell() % 4)
        yield kind, Reader(file.read(size))
        file.read(1)


def _events(block: Reader) -> Iterator[tuple[int, int, Reader]]:
    """Each event's type, stack and payload. A header has only the fields that changed."""
    block.seek(block.number(2))
    kind = stack = size = 0
    while first := block.read(1):
        flags = first[0]
        kind = block.varint() if flags & 1 else kind
        for _ in range(3 * bool(flags & 2) + bool(flags & 4)):  # sequence, CPU and threads
            block.varint()
        stack = block.varint() if flags & 8 else stack
        block.varint()  # time
        block.read(16 * (flags & 0x30).bit_count())  # activities
        size = block.varint() if flags & 0x80 else size
        yield kind, stack, Reader(block.read(size))


def read(data: bytes) -> Stacks:
    kinds: dict[int, tuple[str, int]] = {}
    stacks: dict[int, bytes] = {0: b""}
    samples: Counter[bytes] = Counter()
    methods: list[tuple[range, str]] = []
    for name, block in _blocks(data):
        if name == b"StackBlock":
            first = block.number(4)
            for index in range(block.number(4)):
                stacks[first + index] = block.read(block.number(4))
        elif name == b"MetadataBlock":
            for _, _, payload in _events(block):
                kind = payload.number(4)
                kinds[kind] = payload.text(), payload.number(4)
        elif name == b"EventBlock":
            for kind, stack, payload in _events(block):
                if kinds[kind] == SAMPLE:
                    samples[stacks[stack]] += 1
                elif kinds[kind] == METHOD_AT_END:
                    start, size = struct.unpack("<16xQI8x", payload.read(36))
                    methods.append((range(start, start + size),
                                    f"{payload.text()}.{payload.text()}"))
    named: Counter[str] = Counter()
    for addresses, count in samples.items():
        frames = [next((method for code, method in methods if address in code), "?")
                  for (address,) in struct.iter_unpack("<Q", addresses)]
        named[";".join(reversed(frames))] += count
    return named

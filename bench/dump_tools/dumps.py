"""Dumps of many small functions, each with a name of its own."""

import struct
from pathlib import Path

from ..inject import formats as f

PID, X86_64, ARENA, CODE_SIZE = 4321, 62, 0x7E0000000000, 48
DEBUG, UNWIND = 2, 4


def _record(kind: int, time: int, body: bytes) -> bytes:
    return f.DUMP_RECORD.pack(kind, f.DUMP_RECORD.size + len(body), time) + body


def _unwinding_data() -> bytes:
    """One push, mapped after the code."""
    cie = struct.pack("II", 20, 0) + b"\x01zR\0\x01\x78\x10\x01\x1b\x0c\x07\x08\x90\x01\0\0"
    fde = struct.pack("IIiI", 20, 28, -(CODE_SIZE + 32), CODE_SIZE) + b"\0\x41\x0e\x10\x86\x02\0\0"
    frames = cie + fde + bytes(4)
    size = len(frames)
    header = b"\x01\x1b\x03\x3b" + struct.pack("iIii", -size - 4, 1, -size - CODE_SIZE, 24 - size)
    return struct.pack("3Q", size + 20, 20, size + 20) + frames + header


def write(path: Path, loads: int, stride: int, described: bool, prefix: bytes = b"method") -> None:
    """`described` adds three lines and unwinding data to each function."""
    unwinding = _unwinding_data()
    with f.create(path) as out:
        out.write(f.DUMP_HEADER.pack(f.DUMP_MAGIC, 1, f.DUMP_HEADER.size, X86_64, 0, PID, 1, 0))
        for index in range(loads):
            address, time = ARENA + index * stride, 1001 * (index + 1)
            if described:
                lines = (struct.pack("Qii8s", address + 16 * row, row + 1, 0, b"main.js")
                         for row in range(3))
                out.write(_record(DEBUG, time, struct.pack("QQ", address, 3) + b"".join(lines)))
                out.write(_record(UNWIND, time, unwinding))
            fields = struct.pack("II4Q", PID, PID, address, address, CODE_SIZE, index)
            name = b"%s_%d\0" % (prefix, index)
            out.write(_record(f.LOAD, time, fields + name + b"\x90" * CODE_SIZE))

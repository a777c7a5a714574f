"""Builds dumps by hand, sound or damaged. It shares no code with the reader or the writer.

    dump = Dump(pid=7)
    dump.debug(0x1000, [(0x1000, 3, "a.js"), (0x1008, 4, "a.js")])
    dump.load("f", 0x1000, b"\\x90" * 16)
    path = dump.write(tmp_path)          # tmp_path/jit-7.dump

Each method appends one record and returns its offset. Times ascend by themselves unless `time`
is given. `dump.data` is a bytearray, to cut or overwrite.
"""

import gzip
import struct
from pathlib import Path

LOAD, MOVE, DEBUG, CLOSE, UNWIND, EXTENSION = 0, 1, 2, 3, 4, 0xFFFFFFFF
MAGIC, EXTENSION_MAGIC = 0x4A695444, 0x4A695458
EM_386, EM_S390, EM_ARM, EM_X86_64, EM_AARCH64 = 3, 22, 40, 62, 183
PART, PATCH = 1, 2
SAME_FILE = b"\xff"


def _string(text):
    return (text if isinstance(text, bytes) else text.encode("utf-8", "surrogateescape")) + b"\0"


class Dump:
    def __init__(self, pid=1234, order="<", machine=EM_X86_64, version=1, flags=0, header_size=40,
                 pad=0, time=1000):
        self.pid, self.order, self.time, self.next_index = pid, order, time, 1
        header = self.pack("6I2Q", MAGIC, version, header_size, machine, pad, pid, time, flags)
        self.data = bytearray(header.ljust(header_size, b"\0"))

    def pack(self, layout, *values):
        return struct.pack(self.order + layout, *values)

    def raw(self, data):
        self.data += data
        return len(self.data) - len(data)

    def record(self, kind, body=b"", time=None, size=None, align=1):
        self.time = self.time + 10 if time is None else time
        body += bytes(-(16 + len(body)) % align)
        size = 16 + len(body) if size is None else size
        return self.raw(self.pack("2IQ", kind, size, self.time) + body)

    def load(self, name, address, code=16, index=None, pid=None, tid=None, vma=None,
             pad_before=0, pad_after=0, **options):
        """`code` is bytes, or a number of x86 no-ops. The padding goes around it."""
        code = b"\x90" * code if isinstance(code, int) else code
        index = self.next_index if index is None else index
        self.next_index = max(self.next_index, index + 1)
        pid = self.pid if pid is None else pid
        fields = self.pack("2I4Q", pid, pid if tid is None else tid,
                           address if vma is None else vma, address, len(code), index)
        body = fields + _string(name) + bytes(pad_before) + code + bytes(pad_after)
        return self.record(LOAD, body, **options)

    def move(self, index, old, new, code_size, pid=None, **options):
        pid = self.pid if pid is None else pid
        body = self.pack("2I5Q", pid, pid, new, old, new, code_size, index)
        return self.record(MOVE, body, **options)

    def debug(self, address, entries, count=None, **options):
        """An entry is (absolute address, line, file) or (absolute address, line, file, column)."""
        body = self.pack("2Q", address, len(entries) if count is None else count)
        rows = (self.pack("Q2i", at, line, column[0] if column else 0) + _string(file)
                for at, line, file, *column in entries)
        return self.record(DEBUG, body + b"".join(rows), **options)

    def unwind(self, eh_frame=b"", header=bytes(20), mapped_size=None, align=8, **options):
        size = len(eh_frame) + len(header)
        if mapped_size is None:
            mapped_size = size if eh_frame else 0
        body = self.pack("3Q", size, len(header), mapped_size) + eh_frame + header
        return self.record(UNWIND, body, align=align, **options)

    def unwind_x86_64(self, code_size, instructions=b"", **options):
        """Valid data for one function: the state at a call, then these DW_CFA instructions."""
        def entry(body):
            body += bytes(-(4 + len(body)) % 4)
            return self.pack("I", len(body)) + body

        start = -(-code_size // 8) * 8
        cie = entry(bytes(4) + b"\x01zR\0\x01\x78\x10\x01\x1b" + b"\x0c\x07\x08\x90\x01")
        fde = entry(self.pack("IiIB", len(cie) + 4, -(start + len(cie) + 8), code_size, 0)
                    + instructions)
        frames = cie + fde + bytes(4)
        size = len(frames)
        table = self.pack("iI2i", -(size + 4), 1, -(start + size), len(cie) - size)
        return self.unwind(frames, b"\x01\x1b\x03\x3b" + table, **options)

    def close(self, **options):
        return self.record(CLOSE, **options)

    def extension(self, subtype, body, version=1, **options):
        prefix = self.pack("I2H", EXTENSION_MAGIC, subtype, version)
        return self.record(EXTENSION, prefix + body, **options)

    def filler(self, size):
        return self.record(EXTENSION, bytes(size - 16))

    def producer(self, name="test", **options):
        return self.extension(1, _string(name), **options)

    def inline_tree(self, address, sites, ranges, **options):
        """A site is (parent, name, call file, call line); a range is (offset, size, site)."""
        strings, rows = b"", b""
        for parent, name, file, line in sites:
            rows += self.pack("4I", parent, len(strings), len(strings) + len(_string(name)), line)
            strings += _string(name) + _string(file)
        rows += b"".join(self.pack("3I", *one) for one in ranges)
        fields = self.pack("Q4I", address, len(sites), len(ranges), len(strings), 0)
        return self.extension(2, fields + rows + strings, **options)

    def entry_counts(self, counts, **options):
        """A count is (address, code index, entries)."""
        rows = b"".join(self.pack("3Q", *one) for one in counts)
        return self.extension(3, self.pack("Q", len(counts)) + rows, **options)

    def removal(self, *indexes, **options):
        return self.extension(4, self.pack(f"{len(indexes) + 1}Q", len(indexes), *indexes),
                              **options)

    def gap(self, address, size, **options):
        return self.extension(8, self.pack("2Q", address, size), **options)

    def link(self, earlier, relation, **options):
        """Makes the next load a PART or a PATCH of the one with that code index."""
        return self.extension(5, self.pack("2Q2I", self.next_index, earlier, relation, 0),
                              **options)

    def source(self, name, text, **options):
        return self.extension(7, self.pack("Q", len(text)) + _string(name) + text, **options)

    def write(self, place):
        """`place` is a file, compressed if it ends in .gz, or a folder for jit-PID.dump."""
        path = Path(place) / f"jit-{self.pid}.dump" if Path(place).is_dir() else Path(place)
        path.write_bytes(gzip.compress(self.data) if path.suffix == ".gz" else self.data)
        return path

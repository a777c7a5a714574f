"""Reads what libjitwriter wrote, allowing no irregularity. It shares no code with the reader."""

import collections
import struct
from pathlib import Path

from support import jitdump
from support.dumps import CLOSE, DEBUG, EXTENSION, EXTENSION_MAGIC, LOAD, MAGIC, MOVE, UNWIND

Function = collections.namedtuple("Function", "name address code id time tid lines unwind tree")
Move = collections.namedtuple("Move", "id old new size")
Unwind = collections.namedtuple("Unwind", "data header_size mapped_size")
Object = collections.namedtuple("Object", "first_id count elf eh_frame")


def _text(data, offset):
    end = data.index(0, offset)
    return data[offset:end].decode(errors="replace"), end + 1


class Written:
    def __init__(self, path):
        self.path, data = Path(path), Path(path).read_bytes()
        self.byte_order = "little" if data[:4] == b"DTiJ" else "big"
        magic, version, offset, self.machine, pad, self.pid, self.time, self.flags = (
            self._unpack("6I2Q", data))
        assert (magic, version, offset, pad) == (MAGIC, 1, 40, 0)
        assert self.path.name == f"jit-{self.pid}.dump"
        self.functions, self.moves, self.counts, self.times = [], [], [], []
        self.removals, self.links, self.objects, self.sources = [], [], [], []
        self.gaps, self.outline = [], []
        self.producer, self.closed, self.free_space, self._pending = None, False, 0, {}
        while offset < len(data):
            kind, size, time = self._unpack("2IQ", data, offset)
            assert not self.closed and offset + size <= len(data)
            assert size == 16 if kind == CLOSE else size > 16
            assert self.producer or offset == 40
            self._read(kind, time, data[offset + 16:offset + size])
            offset += size
        assert not self._pending

    @property
    def names(self):
        return [function.name for function in self.functions]

    def _unpack(self, layout, data, offset=0):
        return struct.unpack_from("<>"[self.byte_order == "big"] + layout, data, offset)

    def _describe(self, what, value):
        assert what not in self._pending
        self._pending[what] = value

    def _read(self, kind, time, body):
        if kind == EXTENSION and self._unpack("I", body) != (EXTENSION_MAGIC,):
            self.free_space += 16 + len(body)
            return
        self.times.append(time)
        if kind == LOAD:
            self._read_load(time, body)
        elif kind == MOVE:
            pid, _, vma, old, new, size, index = self._unpack("2I5Q", body)
            assert (pid, vma, len(body)) == (self.pid, new, 48)
            self.moves.append(Move(index, old, new, size))
        elif kind == DEBUG:
            self._read_lines(body)
        elif kind == UNWIND:
            size, header_size, mapped_size = self._unpack("3Q", body)
            assert len(body) == 24 + size
            self._describe("unwind", Unwind(body[24:], header_size, mapped_size))
        elif kind == EXTENSION:
            self._read_extension(*self._unpack("2H", body, 4), body[8:])
        else:
            assert kind == CLOSE
            self.closed = True

    def _read_load(self, time, body):
        pid, tid, vma, address, size, index = self._unpack("2I4Q", body)
        name, offset = _text(body, 40)
        assert (pid, vma, offset + size) == (self.pid, address, len(body))
        assert not self.functions or index == self.functions[-1].id + 1
        assert all(self._pending.get(key, address) == address for key in ("lines at", "tree at"))
        extras = (self._pending.get(key) for key in ("lines", "unwind", "tree"))
        self.functions.append(Function(name, address, body[offset:], index, time, tid, *extras))
        self._pending = {}

    def _read_lines(self, body):
        (address, count), offset, lines = self._unpack("2Q", body), 16, []
        for _ in range(count):
            at, line, column = self._unpack("Q2i", body, offset)
            file, offset = _text(body, offset + 16)
            lines.append((at - address, line, column, file))
        assert offset == len(body)
        self._describe("lines", lines)
        self._describe("lines at", address)

    def _read_extension(self, subtype, version, body):
        assert version == 1 and not self._pending
        if subtype == 1:
            assert not self.producer
            self.producer, offset = _text(body, 0)
            rows = [self._unpack("3Q", body, at)[1:] for at in range(offset, len(body), 24)]
            self.outline = sorted(row for row in rows if row[1])
        elif subtype == 2:
            address, site_count, range_count, strings_size, _ = self._unpack("Q4I", body)
            ranges_at = 24 + 16 * site_count
            strings = body[ranges_at + 12 * range_count:]
            assert len(strings) == strings_size
            sites = [(parent, _text(strings, name)[0], _text(strings, file)[0], line)
                     for parent, name, file, line in
                     (self._unpack("4I", body, 24 + 16 * i) for i in range(site_count))]
            ranges = [self._unpack("3I", body, ranges_at + 12 * i) for i in range(range_count)]
            self._describe("tree", (sites, ranges))
            self._describe("tree at", address)
        elif subtype == 4:
            count, *ids = self._unpack(f"{len(body) // 8}Q", body)
            assert count == len(set(ids)) == len(ids)
            self.removals.append(set(ids))
        elif subtype == 5:
            assert len(body) == 24
            self.links.append(self._unpack("2QI", body))
        elif subtype == 6:
            first_id, count, size, _, eh_frame_size = self._unpack("5Q", body)
            assert len(body) == 40 + size + eh_frame_size
            self.objects.append(Object(first_id, count, body[40:40 + size], body[40 + size:]))
        elif subtype == 7:
            name, offset = _text(body, 8)
            assert self._unpack("Q", body) == (len(body) - offset,)
            self.sources.append((name, body[offset:]))
        elif subtype == 8:
            assert len(body) == 16
            self.gaps.append(self._unpack("2Q", body))
        else:
            count, = self._unpack("Q", body)
            assert (subtype, len(body)) == (3, 8 + 24 * count)
            self.counts += [self._unpack("3Q", body, 8 + 24 * i) for i in range(count)]


def dump_paths(folder):
    """The dumps under a folder, each of which must be alone in its subdirectory."""
    paths = [list(subdirectory.iterdir()) for subdirectory in Path(folder).glob("jitted-*")]
    assert all(len(inside) == 1 for inside in paths)
    return [inside[0] for inside in paths]


def read_all(folder):
    """Each dump must also pass our own conformance test."""
    paths = dump_paths(folder)
    for path in paths:
        jitdump("check", "--strict", path)
    return [Written(path) for path in paths]


def read_one(folder):
    dump, = read_all(folder)
    return dump

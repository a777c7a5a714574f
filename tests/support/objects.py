"""The object that lli 14 registered for tests/bridges/inlined.c, taken out of its stored dump."""

import struct

from support import ROOT
from support.dumps import EXTENSION, LOAD

STORED = ROOT / "tests" / "data" / "objects" / "lli-14-x86_64.dump"


class StoredObject:
    def __init__(self):
        self.dump = bytearray(STORED.read_bytes())
        self.functions = {}
        at = 40
        while at < len(self.dump):
            kind, size = struct.unpack_from("<2I", self.dump, at)
            if kind == EXTENSION and self.dump[at + 20] == 6 and not self.functions:
                self.start = at + 64
                length = struct.unpack_from("<Q", self.dump, at + 40)[0]
                self.elf = bytes(self.dump[self.start:self.start + length])
            if kind == LOAD:
                name = self.dump[at + 56:].split(b"\0")[0].decode()
                address, length = struct.unpack_from("<2Q", self.dump, at + 32)
                self.functions[name] = range(address, address + length)
            at += size
        self.address = next(iter(self.functions.values())).start

    def section(self, name):
        """Where its header and its bytes are in the dump."""
        table, count, names = struct.unpack_from("<Q12x2H", self.elf, 40)
        strings = self.elf[struct.unpack_from("<Q", self.elf, table + 64 * names + 24)[0]:]
        for header in range(table, table + 64 * count, 64):
            offset, contents = struct.unpack_from("<I20xQ", self.elf, header)
            if strings[offset:].startswith(name.encode() + b"\0"):
                return self.start + header, self.start + contents
        raise KeyError(name)

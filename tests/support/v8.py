"""Dumps as V8 writes them."""

import re

from support.dump_tools import source_at, tool
from support.dumps import DEBUG, Dump

V8, BIAS, STEP = 0xDEADBEEF, 64, 8


class Isolate:
    def __init__(self, folder, *interpreted, order="<"):
        self.folder, self.dump, self.address = folder, Dump(pad=V8, order=order), 0x10000
        for function in interpreted:
            self.log("~", function)

    def log(self, mark, function, positions=(), files=None, size_error=0, code=bytes(256)):
        """Entries name the function's own file, unless `files` has one for each."""
        self.address += 0x1000
        own = re.search(r" ((/|file:|node:).*):\d+:\d+$", function)[1]
        rows = [self.dump.pack("Q2i", self.address + BIAS + STEP * number, *position)
                + (files[number] if files else own).encode() + b"\0"
                for number, position in enumerate(positions)]
        if rows:
            body = self.dump.pack("2Q", self.address, len(rows)) + b"".join(rows) + bytes(3)
            self.dump.record(DEBUG, body, size=16 + len(body) + size_error)
        self.dump.unwind()
        self.dump.load(f"JS:{mark}{function}", self.address, code)
        return [self.address + STEP * number for number in range(len(positions))]

    def lines(self, addresses):
        path = self.dump.write(self.folder)
        return [source_at(path, address) for address in addresses]

    def calls(self, addresses):
        path = self.dump.write(self.folder)
        return [inlined_at(path, address) for address in addresses]


def inlined_at(path, address):
    """The names of the inlined calls at an address, from the outside in."""
    (code,) = tool("show", "--address", hex(address), "--time", "end", path)["code"]
    return [call["name"] for call in reversed(code["inlined"])]

"""Lines, inlined calls and unwinding data, drawn from an object that lli once registered."""

import struct

import pytest

from support import jitdump, need, run
from support.dump_tools import findings, names, tool
from support.objects import STORED, StoredObject


def described(elf, addresses):
    said = run(need("llvm-addr2line"), "-fiap", "-e", elf, *map(hex, addresses)).stdout
    return [part.split(": ", 1)[1].split() for part in said.split("0x")[1:]]


def test_the_stored_object_gives_all_three():
    stats = tool("stats", STORED)
    assert [stats[f"with_{what}"] for what in ("lines", "unwinding", "inline_trees")] == [3, 4, 2]
    assert findings(STORED, status=0) == {}


def test_each_byte_has_the_frames_that_llvm_finds_in_the_object_itself(tmp_path):
    stored = StoredObject()
    (tmp_path / "object.o").write_bytes(stored.elf)
    jitdump("extract", "--name", "heavy", "-o", tmp_path / "images", STORED)
    [image] = (tmp_path / "images").glob("*.so")
    [start] = (int(row.split()[0], 16) for row in run(need("nm"), image).stdout.splitlines())
    code = stored.functions["heavy"]

    def known(frames):
        return [word for word in frames
                if word.isalpha() or word.startswith("/src") and word[-2:] != ":0"]

    ours = described(image, range(start, start + len(code)))
    theirs = described(tmp_path / "object.o", code)
    assert list(map(known, ours)) == list(map(known, theirs))
    assert any({"spin", "middle", "heavy"} <= set(frames) for frames in ours)


@pytest.mark.parametrize("section, in_header, offset, value", [
    (".debug_info", True, 32, 1 << 40),
    (".debug_line", True, 32, 20),
    (".rela.debug_line", False, 0, 1 << 40),
    (".debug_info", True, 24, 0),
], ids=["huge", "cut", "wild-relocation", "over-the-header"])
def test_damaged_dwarf_costs_only_the_lines(section, in_header, offset, value, tmp_path):
    stored = StoredObject()
    struct.pack_into("<Q", stored.dump, stored.section(section)[not in_header] + offset, value)
    path = tmp_path / "damaged.dump"
    path.write_bytes(stored.dump)
    assert set(findings(path, status=1)) == {"invalid-object"}
    stats = tool("stats", path, status=None)
    assert (stats["with_lines"], stats["with_unwinding"]) == (0, 4) and names(path) == names(STORED)

"""Images of hand-made dumps, judged by binutils, LLVM and elfutils."""

import random
import re
import types

import pytest

from support import BUILD, corpus, need, run
from support.dumps import EM_386, EM_AARCH64, EM_ARM, EM_S390, EM_X86_64, Dump
from support.images import ADDR2LINES, assert_well_formed, source_frames, symbols

BASE, TEXT = 0x10000, 0x40
EM_NONE, EM_MIPS, EM_PPC, EM_RISCV, EM_LOONGARCH = 0, 8, 20, 243, 258
TARGETS = {
    "x86-64": (EM_X86_64, "<", 64),
    "i386": (EM_386, "<", 32),
    "aarch64": (EM_AARCH64, "<", 64),
    "arm": (EM_ARM, "<", 32),
    "s390x": (EM_S390, ">", 64),
    "powerpc": (EM_PPC, ">", 32),
}
every_target = pytest.mark.parametrize("target", TARGETS)
PUSH = b"\x41\x0e\x10\x83\x02"  # after one byte, the CFA is 16 up and rbx is saved


def new_dump(target="x86-64"):
    machine, order, bits = TARGETS[target]
    dump = Dump(order=order, machine=machine)
    dump.bits = bits
    dump.producer()
    return dump


def write_file(folder, dump_path, bits=64, tables=0, status=0):
    image = folder / "image.so"
    done = run(BUILD / "tests/images/write_image", dump_path, image, bits, tables, status=status)
    said = {key: re.findall(f"^{key} (.*)", done.stdout, re.M)
            for key in ("id", "tables", "row", "warning")}
    return types.SimpleNamespace(path=image, stderr=done.stderr, **said)


def write(folder, dump, **options):
    return write_file(folder, dump.write(folder), dump.bits, **options)


def fde_ranges(image):
    output = run(need("readelf"), "--debug-dump=frames", image.path).stdout
    return [(int(a, 16), int(b, 16)) for a, b in re.findall(r"FDE .* pc=(\w+)\.\.(\w+)", output)]


def eh_frame(dump, fdes, augmentation=b"zR", data=b"\x04", initial=b"\x0c\x07\x08\x90\x01"):
    """One CIE with absolute 64-bit pointers, and an FDE for each (address, size, instructions)."""
    def entry(body):
        return dump.pack("I", len(body)) + body

    frames = entry(bytes(4) + b"\x01" + augmentation + b"\0\x01\x78\x10" + bytes([len(data)])
                   + data + initial)
    for address, size, code in fdes:
        frames += entry(dump.pack("I2QB", len(frames) + 4, address, size, 0) + code)
    return frames + bytes(4)


@every_target
def test_three_addr2lines_agree_on_every_byte(tmp_path, target):
    chance = random.Random(target)
    dump, expected, address = new_dump(target), {}, BASE
    for number in range(12):
        name, size = f"function{number}", chance.randrange(2, 300, 2)
        starts = sorted(chance.sample(range(size), min(size, number)))
        rows = {at: (f"/src/{chance.choice('abc')}.js", chance.choice([1, 2, 3, 9, 70000, 0]))
                for at in starts}
        if rows:
            dump.debug(address, [(address + at, line, file, at) for at, (file, line) in rows.items()])
        dump.unwind_x86_64(size, PUSH)
        dump.load(name, address, chance.randbytes(size))
        place = ("", 0)
        for offset in range(size):
            place = rows.get(offset, place)
            expected[address - BASE + TEXT + offset] = [(name, *(place if place[1] else ("", 0)))]
        address += size + chance.choice([0, 0, 6, 20000])
    image = write(tmp_path, dump)
    assert image.warning == []
    assert_well_formed(image.path)
    assert fde_ranges(image) == [(at, at + size) for at, size in symbols(image.path).values()]
    for program in ADDR2LINES:
        assert source_frames(program, image.path, expected) == list(expected.values()), program


@every_target
def test_inlined_calls_nest(tmp_path, target):
    dump = new_dump(target)
    dump.inline_tree(BASE, [(0, "middle", "/a.js", 10), (1, "inner", "/b.js", 20),
                            (0, "other", "/a.js", 11)],
                     [(4, 4, 1), (8, 4, 2), (12, 4, 1), (16, 4, 3), (24, 4, 2), (28, 4, 2)])
    places = [("/a.js", 9), ("/b.js", 19), ("/c.js", 30), ("/b.js", 21), ("/d.js", 40),
              ("/a.js", 12), ("/c.js", 31), ("/c.js", 32)]
    dump.debug(BASE, [(BASE + 4 * i, line, file) for i, (file, line) in enumerate(places)])
    dump.load("outer", BASE, 32)
    image = write(tmp_path, dump)
    assert_well_formed(image.path)
    in_middle = [("outer", "/a.js", 10)]
    in_inner = [("middle", "/b.js", 20), *in_middle]
    stacks = [("outer", []), ("middle", in_middle), ("inner", in_inner), ("middle", in_middle),
              ("other", [("outer", "/a.js", 11)]), ("outer", []), ("inner", in_inner),
              ("inner", in_inner)]
    expected = [[(name, *place), *callers]
                for place, (name, callers) in zip(places, stacks) for _ in range(4)]
    for program in ADDR2LINES:
        assert source_frames(program, image.path, range(TEXT, TEXT + 32)) == expected, program
    assert "No errors" in run(need("llvm-dwarfdump"), "--verify", image.path).stdout


def test_one_line_may_span_several_calls(tmp_path):
    dump = new_dump()
    dump.inline_tree(BASE, [(0, "callee", "/a.js", 1), (0, "callee", "/a.js", 2)],
                     [(1, 1, 1), (2, 1, 2)])
    dump.debug(BASE, [(BASE, 9, "/a.js")])
    dump.load("outer", BASE, 4)
    image = write(tmp_path, dump)
    own = [("outer", "/a.js", 9)]
    calls = [[("callee", "/a.js", 9), ("outer", "/a.js", line)] for line in (1, 2)]
    for program in ADDR2LINES:
        assert source_frames(program, image.path, range(TEXT, TEXT + 4)) == [own, *calls, own]


def test_a_tree_that_would_explode_is_dropped(tmp_path):
    dump, count = new_dump(), 2000
    dump.inline_tree(BASE, [(depth, "callee", "/a.js", 1) for depth in range(1000)],
                     [(2 * i, 1, 1000) for i in range(count)])
    dump.debug(BASE, [(BASE, 5, "/b.js")])
    dump.load("outer", BASE, 2 * count)
    image = write(tmp_path, dump)
    assert [text.split(":")[0] for text in image.warning] == ["huge-inline-tree"]
    assert_well_formed(image.path)
    assert source_frames("addr2line", image.path, [TEXT]) == [[("outer", "/b.js", 5)]]


@pytest.mark.parametrize("logged, written", [
    ("file:///srv/my%20app/a.mjs", "/srv/my app/a.mjs"),
    ("file:///srv/a%3Ab%00%zz%", "/srv/a%3Ab%00%zz%"),
    ("file:///srv/a%0Ab", "/srv/a\\x0ab"),
    ("lib/a.erl", "lib/a.erl"),
    ("node:path", "node%3Apath"),
    ("C:\\app\\a.js", "C%3A\\app\\a.js"),
    ("/srv/größe.js", "/srv/größe.js"),
])
def test_file_names_have_no_colon(tmp_path, logged, written):
    dump = new_dump()
    dump.debug(BASE, [(BASE, 7, logged)])
    dump.load("function", BASE)
    image = write(tmp_path, dump)
    for program in ADDR2LINES:
        assert source_frames(program, image.path, [TEXT]) == [[("function", written, 7)]]


def test_names_are_plain_text(tmp_path):
    dump = new_dump()
    dump.load(b"a\nb\x1b[31m\xff", BASE)
    dump.load("", BASE + 16)
    dump.load("empty", BASE + 32, 0)
    image = write(tmp_path, dump)
    assert_well_formed(image.path)
    assert symbols(image.path) == {"a\\x0ab\\x1b[31m\\xff": (TEXT, 16),
                                   "[unnamed]": (TEXT + 16, 16), "empty": (TEXT + 32, 0)}


def test_code_keeps_its_distances_and_gaps_are_holes(tmp_path):
    dump, chance = new_dump(), random.Random(1)
    pieces = {0: 5, 9: 300_000, 300_100: 200_000, 500_100: 100_000, 1 << 28: 7}
    pieces = {offset: chance.randbytes(size) for offset, size in pieces.items()}
    for offset, code in pieces.items():
        dump.load(f"at{offset}", BASE + offset, code)
    image = write(tmp_path, dump)
    with image.path.open("rb") as file:
        for offset, code in pieces.items():
            file.seek(TEXT + offset)
            assert file.read(len(code)) == code
    assert image.path.stat().st_blocks * 512 < 8 << 20
    assert symbols(image.path)[f"at{1 << 28}"] == (TEXT + (1 << 28), 7)


def test_the_build_id_follows_everything_in_the_image(tmp_path):
    def build_id(name="f", code=b"\x90\xc3", line=1, file="a", frame=b"", callee="g", gap=0):
        dump = new_dump()
        dump.inline_tree(BASE, [(0, callee, "a", 1)], [(0, 1, 1)])
        dump.debug(BASE, [(BASE, line, file)])
        dump.unwind_x86_64(2, frame)
        dump.load(name, BASE, code)
        dump.load("next", BASE + 8 + gap, 1)
        image = write(tmp_path, dump)
        assert f"Build ID: {image.id[0]}" in run(need("readelf"), "-n", image.path).stdout
        return image.id[0]

    changes = [{}, {"name": "h"}, {"code": b"\xcc\xc3"}, {"line": 2}, {"file": "b"},
               {"frame": PUSH}, {"callee": "h"}, {"gap": 1}]
    assert len({build_id(**change) for change in changes}) == len(changes)
    assert build_id() == build_id()


@every_target
@pytest.mark.parametrize("tables", [0, BASE + (1 << 30)])
def test_the_index_finds_each_fde_from_where_the_tables_are_mapped(tmp_path, target, tables):
    dump = new_dump(target)
    for offset in (0, 10, 20):
        dump.unwind_x86_64(10, PUSH)
        dump.load(f"at{offset}", BASE + offset, 10)
    image = write(tmp_path, dump, tables=tables)
    assert_well_formed(image.path)
    start, size, bound = map(int, image.tables[0].split())
    assert size <= bound
    mapped = image.path.read_bytes()[start:start + size]
    order = "little" if dump.order == "<" else "big"
    address = tables or BASE - TEXT + start

    def word(at):
        return int.from_bytes(mapped[at:at + 4], order, signed=True)

    header = mapped.rindex(b"\x01\x1b\x03\x3b")
    assert (header + 4 + word(header + 4), word(header + 8)) == (0, 3)
    for row, offset in enumerate((0, 10, 20)):
        assert address + header + word(header + 12 + 8 * row) == BASE + offset
        fde = header + word(header + 16 + 8 * row)
        assert (address + fde + 8 + word(fde + 8), word(fde + 12)) == (BASE + offset, 10)


def test_tables_out_of_reach_are_refused(tmp_path):
    dump = new_dump()
    dump.unwind_x86_64(16)
    dump.load("f", BASE)
    assert "32-bit offsets" in write(tmp_path, dump, tables=BASE + (1 << 31), status=1).stderr


def test_an_image_with_no_frames_still_has_the_index(tmp_path):
    dump = new_dump()
    dump.unwind()
    dump.load("f", BASE)
    image = write(tmp_path, dump)
    sections = run(need("readelf"), "-SW", image.path).stdout
    assert ".eh_frame_hdr" in sections and ".debug_line" not in sections
    assert image.warning == []


@pytest.mark.parametrize("machine, bits", [(EM_X86_64, 64), (EM_RISCV, 32), (EM_MIPS, 32),
                                           (EM_LOONGARCH, 64), (EM_NONE, 64)])
def test_rows_say_where_the_caller_is(tmp_path, machine, bits):
    dump = Dump(machine=machine)
    dump.bits = bits
    dump.unwind_x86_64(16, PUSH + b"\x43\x0d\x06\x09\x0c\x00")
    dump.load("f", BASE)
    assert write(tmp_path, dump).row == [
        "f+0,1 r7+8 r16=[cfa-8]",
        "f+1,3 r7+16 r3=[cfa-16] r16=[cfa-8]",
        "f+4,12 r6+16 r3=[cfa-16] r12=r0 r16=[cfa-8]",
    ]


def test_one_record_serves_several_functions(tmp_path):
    dump = new_dump()
    fdes = [(BASE + 32, 8, PUSH), (BASE + 40, 8, b""),
            (BASE, 16, b""), (BASE + 64, 32, b""), (BASE + 132, 4, b"")]
    dump.unwind(eh_frame(dump, fdes, b"zPLR", b"\x03\0\0\0\0\xff\x04"), b"")
    for offset in (0, 16, 32, 64, 128):
        dump.load(f"at{offset}", BASE + offset)
    image = write(tmp_path, dump)
    assert image.warning == []
    # The FDEs at 64 and 132 do not fit the later loads there, so they are taken for stale.
    assert fde_ranges(image) == [(TEXT, TEXT + 16), (TEXT + 32, TEXT + 40), (TEXT + 40, TEXT + 48)]


def test_jitlink_puts_the_header_first_and_the_frames_elsewhere(tmp_path):
    image = write_file(tmp_path, corpus("public/parca-testdata/jitlink.dump"))
    assert fde_ranges(image) == [(TEXT + at, TEXT + at + 6) for at in (0, 16, 32)]


def test_an_fde_is_cut_to_its_code(tmp_path):
    dump = new_dump()
    dump.unwind(eh_frame(dump, [(BASE, 100, b"")]))
    dump.load("f", BASE)
    assert fde_ranges(write(tmp_path, dump)) == [(TEXT, TEXT + 16)]


@pytest.mark.parametrize("cause, fdes, cie", [
    ("another address", [(BASE + 4096, 16, b"")], {}),
    ("the same code", [(BASE, 16, b""), (BASE + 8, 8, b"")], {}),
    ("unknown, or is", [(BASE, 16, b"\x3f")], {}),
    ("cut short", [(BASE, 16, b"\x0f\x7f")], {}),
    ("above 255", [(BASE, 16, b"\x07\xff\xff\xff\x07")], {}),
    ("never remembered", [(BASE, 16, b"\x0b")], {}),
    ("64 states", [(BASE, 16, b"\x0a" * 65)], {}),
    ("past the limit", [(BASE, 16, bytes(1100))], {}),
    ("never defines the CFA", [(BASE, 16, b"")], {"initial": b""}),
    ("larger than 256", [(BASE, 16, b"")], {"initial": bytes(300)}),
    ("unknown augmentation", [(BASE, 16, b"")], {"augmentation": b"zRX"}),
    ("data is malformed", [(BASE, 16, b"")], {"augmentation": b"zPR", "data": b"\x50" + bytes(14) + b"\x04"}),
    ("neither absolute", [(BASE, 16, b"")], {"data": b"\x3b"}),
])
def test_invalid_frames_cost_only_themselves(tmp_path, cause, fdes, cie):
    dump = new_dump()
    dump.unwind(eh_frame(dump, fdes, **cie))
    dump.load("bad", BASE)
    dump.unwind_x86_64(16)
    dump.load("good", BASE + 16)
    image = write(tmp_path, dump)
    assert len(image.warning) == 1 and re.match(f"bad-unwind-data: .*{cause}", image.warning[0])
    assert fde_ranges(image) == [(TEXT + 16, TEXT + 32)]
    assert_well_formed(image.path)


def test_no_damage_to_a_record_reaches_the_image(tmp_path):
    dump, chance = new_dump(), random.Random(2)
    for number in range(400):
        start = dump.unwind_x86_64(16, PUSH) + 40
        dump.data[chance.randrange(start, len(dump.data))] = chance.randrange(256)
        dump.load(f"f{number}", BASE + 16 * number)
    image = write(tmp_path, dump)
    ranges = fde_ranges(image)
    assert len(image.warning) > 50 and len(ranges) > 50
    assert all((start - TEXT) // 16 == (end - 1 - TEXT) // 16 for start, end in ranges)
    assert run(need("eu-readelf"), "--debug-dump=frames", image.path).stderr == ""


@pytest.mark.parametrize("machine, order, bits, code, mnemonics, objdump", [
    (EM_MIPS, ">", 32, "70851002 7c041420", ["mul", "seb"], "mips-linux-gnu-objdump"),
    (EM_MIPS, ">", 64, "67bdfff0 7c041420", ["daddiu", "seb"], "mips-linux-gnu-objdump"),
    (EM_RISCV, "<", 64, "4111 8280", ["addi", "ret"], "llvm-objdump"),
], ids=["mips", "mips64", "riscv64"])
def test_the_header_names_an_instruction_set_that_has_the_code(tmp_path, machine, order, bits, code,
                                                               mnemonics, objdump):
    dump = Dump(order=order, machine=machine)
    dump.load("f", BASE, bytes.fromhex(code))
    image = write_file(tmp_path, dump.write(tmp_path), bits)
    listing = run(need(objdump), "-d", "--no-show-raw-insn", image.path).stdout
    assert re.findall(r"^ +\w+:\s+(\S+)", listing, re.M) == mnemonics


def test_the_header_names_an_abi_for_loongarch(tmp_path):
    dump = Dump(machine=EM_LOONGARCH)
    dump.load("f", BASE)
    image = write_file(tmp_path, dump.write(tmp_path))
    assert re.search(r"Flags: +0x43\b", run(need("readelf"), "-h", image.path).stdout)


def test_the_code_section_is_aligned_for_any_instruction(tmp_path):
    dump = new_dump("aarch64")
    dump.load("f", BASE)
    assert re.search(r"\.text .* 4$", run(need("readelf"), "-SW", write(tmp_path, dump).path).stdout, re.M)


def test_signing_with_the_program_counter_costs_no_frames(tmp_path):
    dump = new_dump("aarch64")
    dump.unwind_x86_64(16, b"\x2c" + PUSH)
    dump.load("f", BASE)
    image = write(tmp_path, dump)
    assert image.warning == [] and image.row[-1].startswith("f+1,15 r7+16")
    assert_well_formed(image.path)
    listing = run(need("readelf"), "--debug-dump=frames", image.path).stdout
    assert re.findall(r"DW_CFA_(?!nop)(\w+)", listing.split("FDE")[1]) == [
        "advance_loc", "def_cfa_offset", "offset"]

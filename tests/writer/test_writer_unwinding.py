"""Our tables give, under libdw, the rows that the assembler makes of the same .cfi directives."""

import collections
import errno
import random
import re
import struct

import pytest

from support import SANITIZED, need, run
from support.images import symbols
from writer.programs import NATIVE, program_for

FRAMES = program_for(NATIVE, "frames")
PROLOGUE, GROW, SAVE, RESTORE, PUSH, POP, FRAME_POINTER, GONE, REMEMBER, RECALL = range(1, 11)

Cpu = collections.namedtuple("Cpu", "triple machine sp fp entry_depth alignment registers prologue")
CPUS = {
    "x86_64": Cpu("x86_64-linux-gnu", 62, 7, 6, 8, 1, [3, 12, 13, 14, 15], """
        push %rbp; .cfi_adjust_cfa_offset 8; .cfi_rel_offset %rbp, 0
        mov %rsp, %rbp; .cfi_def_cfa_register %rbp"""),
    "aarch64": Cpu("aarch64-linux-gnu", 183, 31, 29, 0, 4, [19, 20, 28, 30, 72, 79], """
        stp x29, x30, [sp, -16]!; .cfi_def_cfa_offset 16; .cfi_offset x29, -16; .cfi_offset x30, -8
        mov x29, sp; .cfi_def_cfa_register x29"""),
    "riscv64": Cpu("riscv64-linux-gnu", 243, 2, 8, 0, 2, [1, 9, 18, 27, 40, 59], """
        .option norvc
        addi sp, sp, -16; .cfi_def_cfa_offset 16
        sd ra, 8(sp); .cfi_offset ra, -8
        sd s0, 0(sp); .cfi_offset s0, -16
        addi s0, sp, 16; .cfi_def_cfa s0, 0"""),
}


@pytest.fixture(params=CPUS)
def cpu(request):
    return CPUS[request.param]


def assemble(cpu, bodies, folder, trailer=""):
    """Links functions f0, f1 and so on into a file whose addresses are its offsets."""
    source = "".join(
        f".globl f{i}; .type f{i}, @function; .balign 4\nf{i}: .cfi_startproc\n{body}\n"
        f".cfi_endproc; .size f{i}, . - f{i}\n" for i, body in enumerate(bodies))
    run(need(f"{cpu.triple}-gcc"), "-shared", "-nostdlib", "-Wl,-z,noseparate-code,--no-relax",
        "-o", folder / "assembled", "-x", "assembler", "-", input=source + trailer)
    places = symbols(folder / "assembled")
    return folder / "assembled", [places[f"f{i}"] for i in range(len(bodies))]


def rows(file, *places):
    output = run(FRAMES, "rows", file, *(number for place in places for number in place)).stdout
    return [part.splitlines() for part in output.split("end\n")[:-1]]


def rows_of_record(cpu, record, size, folder):
    """Lays a record out as perf does, in an ELF file where only the header leads to the FDEs."""
    data, header_size = record[40:], struct.unpack_from("Q", record, 24)[0]
    code, data_at = 256, 256 + -(-size // 8) * 8
    end, header_at = data_at + len(data), data_at + len(data) - header_size
    elf = struct.pack("<4s4B8x2HI3QI6H", b"\x7fELF", 2, 1, 1, 0, 3, cpu.machine, 1, 0, 64, 0, 0, 64,
                      56, 2, 64, 0, 0)
    elf += struct.pack("<2I6Q", 1, 5, 0, 0, 0, end, end, 8)
    elf += struct.pack("<2I6Q", 0x6474E550, 4, *[header_at] * 3, header_size, header_size, 4)
    (folder / "ours").write_bytes(elf.ljust(data_at, b"\0") + data)
    return rows(folder / "ours", (code, size))[0]


def build(cpu, size, steps, **options):
    words = (number for step in steps for number in (*step, 0, 0)[:4])
    return run(FRAMES, "steps", cpu.machine, size, *words, text=False, **options)


def imported(file, address, size, **options):
    headers = run(need("readelf"), "-SW", file).stdout
    section = re.search(r"\.eh_frame +\w+ +\w+ (\w+) (\w+)", headers)
    return run(FRAMES, "import", file, address, size, f"0x{section[1]}", f"0x{section[2]}",
               text=False, **options)


class RandomFunction:
    """Steps, and the directives that an assembly programmer would write for them."""

    def __init__(self, cpu, seed):
        self.cpu, self.random = cpu, random.Random(seed)
        self.steps, self.lines, self.offset, self.remembered = [], [], 0, []
        self.depth, self.on_fp, self.saved = cpu.entry_depth, False, frozenset()
        for _ in range(40):
            gap = self.random.choice([0, 1, 1, 2, 5, 63, 64, 255, 256])
            if (seed, self.offset, cpu.alignment) == (0, 0, 1):
                gap = 66000  # which needs the longest form of advance
            self.offset += gap * cpu.alignment
            self.lines.append(f".skip {gap * cpu.alignment}" if gap else "")
            self.random.choice([self.grow, self.save, self.save, self.restore, self.push, self.pop,
                                self.set_frame_pointer, self.leave, self.remember, self.recall])()
        self.lines.append(".skip 4")

    def step(self, kind, register, amount, *directives):
        self.steps.append((self.offset, kind, register, amount))
        self.lines += directives

    def adjust(self, amount):
        self.depth += amount
        return "" if self.on_fp else f".cfi_adjust_cfa_offset {amount}"

    def store(self, register, amount):
        self.saved |= {register}
        return (f".cfi_offset {register}, {amount - self.depth}" if self.on_fp
                else f".cfi_rel_offset {register}, {amount}")

    def reload(self, register):
        self.saved -= {register}
        if register != self.cpu.fp or not self.on_fp:
            return f".cfi_restore {register}"
        self.on_fp = False
        return f".cfi_restore {register}; .cfi_def_cfa {self.cpu.sp}, {self.depth}"

    def register(self):
        return self.random.choice([*self.cpu.registers, self.cpu.fp])

    def grow(self):
        amount = max(self.random.choice([16, 128, 100000, -16, -128]),
                     self.cpu.entry_depth - self.depth)
        self.step(GROW, 0, amount, self.adjust(amount))

    def save(self):
        register, amount = self.register(), 8 * self.random.randint(-2, self.depth // 8 + 80)
        self.step(SAVE, register, amount, self.store(register, amount))

    def restore(self):
        register = self.register()
        self.step(RESTORE, register, 0, self.reload(register))

    def push(self):
        register = self.register()
        self.step(PUSH, register, 0, self.adjust(8), self.store(register, 0))

    def pop(self):
        if self.depth > self.cpu.entry_depth:
            register = self.register()
            self.step(POP, register, 0, self.adjust(-8), self.reload(register))

    def set_frame_pointer(self):
        amount, self.on_fp = 8 * self.random.randint(0, self.depth // 8), True
        self.step(FRAME_POINTER, self.cpu.fp, amount,
                  f".cfi_def_cfa {self.cpu.fp}, {self.depth - amount}")

    def leave(self):
        self.step(GONE, 0, 0, f".cfi_def_cfa {self.cpu.sp}, {self.cpu.entry_depth}",
                  *(f".cfi_restore {register}" for register in self.saved))
        self.depth, self.on_fp, self.saved = self.cpu.entry_depth, False, frozenset()

    def remember(self):
        self.remembered.append((self.depth, self.on_fp, self.saved))
        self.step(REMEMBER, 0, 0, ".cfi_remember_state")

    def recall(self):
        if self.remembered:
            self.depth, self.on_fp, self.saved = self.remembered.pop()
            self.step(RECALL, 0, 0, ".cfi_restore_state")


def test_the_standard_prologue(cpu, tmp_path):
    file, places = assemble(cpu, [f"{cpu.prologue}; ret", f".skip 4\n{cpu.prologue}; ret"],
                            tmp_path)
    for offset, (_, size), expected in zip([0, 4], places, rows(file, *places)):
        assert len(expected) >= 3
        record = build(cpu, size, [(offset, PROLOGUE)]).stdout
        assert rows_of_record(cpu, record, size, tmp_path) == expected


def test_random_steps(cpu, tmp_path):
    functions = [RandomFunction(cpu, seed) for seed in range(2 if SANITIZED else 16)]
    file, places = assemble(cpu, ["\n".join(function.lines) for function in functions], tmp_path)
    for function, (_, size), expected in zip(functions, places, rows(file, *places)):
        assert len(expected) >= 8
        record = build(cpu, size, function.steps).stdout
        assert rows_of_record(cpu, record, size, tmp_path) == expected


def test_ready_made_frames(cpu, tmp_path):
    """Three FDEs of five, with three kinds of CIE, in one function."""
    bodies = ["\n".join(RandomFunction(cpu, seed).lines) for seed in range(1, 6)]
    bodies[2] = ".cfi_personality 0x1b, routine; .cfi_lsda 0x1b, routine\n" + bodies[2]
    bodies[3] = ".cfi_signal_frame; .cfi_escape 0x10, 5, 2, 0x70, 1\n" + bodies[3]
    file, places = assemble(cpu, bodies, tmp_path, "routine: ret\n")
    start, size = places[1][0], sum(places[3]) - places[1][0]
    record = imported(file, start, size).stdout
    assert struct.unpack_from("Q", record, 24) == (12 + 3 * 8,)
    assert rows_of_record(cpu, record, size, tmp_path) == rows(file, (start, size))[0]

    assert b"runs past the end" in imported(file, start, size - 1, status=errno.EINVAL).stderr
    assert imported(file, start + 1, 2).stdout == b""


def test_a_function_gets_no_rules_from_its_only_neighbour(cpu, tmp_path):
    file, (place,) = assemble(cpu, [f"{cpu.prologue}; ret"], tmp_path)
    for size in 4, place[1], 2 * place[1]:
        assert imported(file, sum(place), size).stdout == b""


def test_a_lone_fde_that_starts_at_zero_is_a_template(cpu, tmp_path):
    file, (place,) = assemble(cpu, [f"{cpu.prologue}; ret"], tmp_path)
    content = file.read_bytes()
    (field,) = [at for at in range(0, len(content) - 8, 4)
                if struct.unpack_from("iI", content, at) == (place[0] - at, place[1])]
    template = tmp_path / "template"
    template.write_bytes(content[:field] + bytes(4) + content[field + 4:])
    record = imported(template, 0, place[1]).stdout
    assert rows_of_record(cpu, record, place[1], tmp_path) == rows(file, place)[0]


def test_an_instruction_with_an_address_is_refused(tmp_path):
    file, (place,) = assemble(CPUS["x86_64"], [".cfi_escape 1, 0, 0, 0, 0; ret"], tmp_path)
    assert b"DW_CFA_set_loc" in imported(file, *place, status=errno.EINVAL).stderr


def test_an_aligned_personality_routine_is_refused(tmp_path):
    file, (place,) = assemble(CPUS["x86_64"], [".cfi_personality 0x1b, routine; ret"], tmp_path,
                              "routine: ret\n")
    file.write_bytes(file.read_bytes().replace(b"\x10\x06\x1b", b"\x10\x06\x53"))
    assert b"encoding is unknown" in imported(file, *place, status=errno.EINVAL).stderr


def test_xmm_registers_get_no_rules(tmp_path):
    """perf's libunwind would give up on the frame."""
    cpu = CPUS["x86_64"]
    steps = [(1, PUSH, 17), (2, SAVE, 32, 0), (3, RESTORE, 32), (4, POP, 17), (5, SAVE, 23, 0), (6, GONE)]
    plain = [(1, GROW, 0, 8), (2, RESTORE, 3), (3, RESTORE, 3), (4, GROW, 0, -8), (5, RESTORE, 3), (6, GONE)]
    found, expected = (rows_of_record(cpu, build(cpu, 8, one).stdout, 8, tmp_path) for one in (steps, plain))
    assert found == expected and len(found) == 3
    assert b"\xd1" not in build(cpu, 8, steps).stdout  # DW_CFA_restore, which changes no row


@pytest.mark.parametrize("steps, words", [
    ([(8, GROW, 0, 16), (4, GROW, 0, 16)], "[1]: its offset is before"),
    ([(0, PROLOGUE), (4, GROW, 0, 16)], "[1]: its offset is before"),
    ([(68, GROW, 0, 16)], "[0]: it is past the end"),
    ([(60, PROLOGUE)], "[0]: it is past the end"),
    ([(2, GROW, 0, 16)], "[0]: no instruction can end"),
    ([(4, GROW, 0, -16)], "[0]: it shrinks the frame"),
    ([(4, GROW, 0, 2**31 - 1)] * 2, "[1]: it grows the frame past"),
    ([(4, SAVE, 31)], "[0]: its register"),
    ([(4, PUSH, 96)], "[0]: its register"),
    ([(4, SAVE, 19, 4)], "[0]: the register's slot"),
    ([(4, FRAME_POINTER, 29, 16)], "[0]: it points the frame pointer above"),
    ([(4, RECALL)], "[0]: no frame is remembered"),
    ([(4, REMEMBER)] * 17, "[16]: 16 frames"),
    ([(4, 0)], "[0]: it has no kind"),
])
def test_a_bad_step_is_named(steps, words):
    assert f"unwind_steps{words}" in build(CPUS["aarch64"], 64, steps,
                                           status=errno.EINVAL).stderr.decode()


def test_a_step_of_a_later_release_is_not_supported():
    said = build(CPUS["aarch64"], 64, [(4, RECALL + 1)], status=errno.ENOTSUP).stderr.decode()
    assert "unwind_steps[0]: its kind needs a later release" in said

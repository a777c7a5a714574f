"""Copied stacks: real ones, and hand-made ones of other CPUs."""

import collections
import re
import struct
from pathlib import Path

import pytest

from support import BUILD, ROOT, jitdump, need, run
from support.frames import COPIED_STACKS, chain, needs_x86_64, sample_stack
from support.perf import perf, record, stacks as perf_stacks
from support.recordings import REGS_USER, STACK_USER, USUAL_FIELDS, X86_IP, X86_SP, Event, Recording
from support.reports import BASE, CUT, folded, functions_in, summary
from support.runtimes import TOYJIT, needs_toyjit
from support.stories import PID, Story, warnings_in

COPIED = ["-k", "mono", "--call-graph", "dwarf,16384"]
SOURCE = Path(__file__).with_name("program.c")
STACK = 0x7FF0_0000


def both_forms(recording):
    injected = recording.with_name("perf.jit.data")
    jitdump("inject", "-i", recording, "-o", injected)
    return recording, injected


@pytest.mark.parametrize("flags", [[], ["-fno-asynchronous-unwind-tables", "-fno-unwind-tables"]],
                         ids=["eh_frame", "debug_frame"])
def test_native_frames_and_a_signal_handler(tmp_path, flags):
    run(need("cc"), "-O2", "-g", "-fomit-frame-pointer", *flags, SOURCE, "-o", tmp_path / "program")
    record(tmp_path / "perf.data", tmp_path / "program", 100_000_000, flags=COPIED, rate=499)
    hot = [stack for stack in folded(tmp_path / "perf.data") if "innermost" in stack]
    assert {"handler" in stack for stack in hot} == {True, False}
    for stack in hot:
        assert stack[0] == "_start" and "main" in stack
        assert stack[-5:] == ("handler" if "handler" in stack else "main",
                              "roomy", "leaf", "middle", "innermost")


@needs_x86_64
def test_an_address_that_is_reused_for_another_frame(tmp_path):
    record(tmp_path / "perf.data", BUILD / "tests/report/reuse", flags=COPIED, rate=499,
           cwd=tmp_path)
    # The kernel copies nothing of a stack whose page is not at hand.
    listing = perf("script", "-D", "-i", tmp_path / "perf.data").stdout
    in_user_space = re.findall(r"PERF_RECORD_SAMPLE\(IP, 0x2\).*?ustack: size (\d+)", listing, re.S)
    for recording in both_forms(tmp_path / "perf.data"):
        counts = folded(recording, "--no-inline")
        assert counts.pop((CUT, "spin"), 0) <= in_user_space.count("0") < len(in_user_space) / 10
        stacks = [stack for stack in counts if stack[-1] == "spin"]
        assert sorted(stack[-3:] for stack in stacks) == [
            ("main", rf"frame of\x20{size}", "spin") for size in (104, 56, 8)]
        assert {stack[0] for stack in stacks} == {"_start"}


@needs_toyjit
def test_the_example_jit(tmp_path):
    record(tmp_path / "perf.data", TOYJIT, ROOT / "examples/demo.toy", 300, flags=COPIED, cwd=tmp_path)
    raw, injected = (folded(one, "--folded-marks") for one in both_forms(tmp_path / "perf.data"))
    assert raw == injected
    generated = [stack for stack in raw if stack[-1].startswith("toy:")]
    assert all(stack[0] == "_start" and "main" in stack for stack in generated)
    assert ("toy:draw_[j]", "toy:next_random_[i]") in {stack[-2:] for stack in generated}


def stack_event(registers):
    return Event(USUAL_FIELDS | REGS_USER | STACK_USER, registers=registers)


@pytest.mark.parametrize("arch, word, pc, sp, fp, above_record", [
    ("x86_64", "Q", 8, 7, 6, 0), ("i686", "I", 8, 7, 6, 0), ("aarch64", "Q", 32, 31, 29, 0),
    ("riscv64", "Q", 0, 2, 8, 16)])
@pytest.mark.parametrize("ending", ["null", "a circle", "not code"])
def test_code_without_tables_is_unwound_by_its_frame_pointer(tmp_path, arch, word, pc, sp, fp,
                                                             above_record, ending):
    size = struct.calcsize(word)
    story = Story(tmp_path, "grouped", stack_event(1 << pc | 1 << sp | 1 << fp), arch=arch,
                  word_size=size)
    process = story.start()
    for number, name in enumerate(("inner", "middle", "outer"), 1):
        process.load(name, 0x100 * number)
    records = [STACK + size * at + above_record for at in (2, 6, 8)]
    last = {"null": 0, "a circle": records[0], "not code": records[2]}[ending]
    stack = struct.pack(f"<10{word}", 0, 0, records[1], process.arena + 0x208, 0, 0,
                        last, process.arena + 0x308, 0, 0x1234)
    process.sample(0x108, None, registers={pc: process.arena + 0x108, sp: STACK, fp: records[0]},
                   stack=stack)
    root = () if ending == "null" else (CUT,)
    assert folded(story.write(), "--strict") == {(*root, "outer", "middle", "inner"): 1}


AARCH64 = """
    .macro function name
    .type \\name, %function
    \\name: .cfi_startproc
    .endm
    .macro end name
    .cfi_endproc
    .size \\name, . - \\name
    .endm
    function leaf; nop; ret; end leaf
    function signs
        hint 25; .cfi_negate_ra_state
        stp x29, x30, [sp, -32]!; .cfi_def_cfa_offset 32; .cfi_offset 29, -32; .cfi_offset 30, -24
        bl leaf; nop
    end signs
    .type bare, %function
    bare: bl signs; nop
    .size bare, 8
    function wide
        stp x29, x30, [sp, -48]!; .cfi_def_cfa_offset 48; .cfi_offset 29, -48; .cfi_offset 30, -40
        bl bare; nop
    end wide
    function first; .cfi_undefined 30; bl wide; nop; end first
"""


def test_aarch64s_link_register_signatures_and_frame_records(tmp_path):
    program = tmp_path / "program"
    run(need("aarch64-linux-gnu-gcc"), "-shared", "-nostdlib", "-x", "assembler", "-", "-o", program,
        input=AARCH64)
    returns = {name: BASE + start + size - 4 for name, (start, size) in functions_in(program).items()}
    made = Recording(stack_event(0xF << 29), arch="aarch64")
    made.mmap(PID, BASE, 1 << 20, program, time=1)
    stack = made.words(STACK + 32, returns["bare"] | 0x2A << 48, 0, 0,
                       STACK + 64, returns["wide"], 0, 0,
                       0, returns["first"], 0, 0, 0, 0)
    made.sample(PID, returns["leaf"], 2, stack=stack,
                registers={29: STACK, 30: returns["signs"], 31: STACK, 32: returns["leaf"]})
    assert folded(made.write(tmp_path / "perf.data")) == {
        ("first", "wide", "bare", "signs", "leaf"): 1}


@needs_x86_64
def test_a_stub_whose_frame_is_an_expression(tmp_path):
    program = tmp_path / "program"
    run(need("cc"), "-O2", "-fcf-protection=none", "-Wl,-z,lazy", SOURCE, "-o", program)
    listing = run(need("objdump"), "-dF", "-j", ".plt", program).stdout
    stub = BASE + int(re.search(r"^\w+ <raise@plt> \(File Offset: (\w+)", listing, re.M)[1], 16)
    callers = [BASE + functions_in(program)[name][0] + 1 for name in ("main", "roomy")]
    made = Recording(stack_event(0x1FF))
    made.mmap(PID, BASE, 1 << 20, program, time=1)
    for address in (stub, stub + 11):  # before and after its push
        made.sample(PID, address, 2, registers={7: STACK, 8: address}, stack=made.words(*callers))
    stacks = folded(made.write(tmp_path / "perf.data", form="unclosed"))  # which names no CPU
    assert collections.Counter(stack[-2:] for stack in stacks) == {("main", "raise@plt"): 1,
                                                                   ("roomy", "raise@plt"): 1}


def test_an_unknown_cpu_keeps_the_leaf_and_says_so(tmp_path):
    story = Story(tmp_path, "grouped", stack_event(0x1FF), arch="sparc64")
    process = story.start()
    process.load("leaf", 0x100)
    process.sample(0x108, None, registers={8: 1}, stack=bytes(64))
    assert folded(story.write()) == {(CUT, "leaf"): 1}
    assert list(warnings_in(summary(story.input))) == ["cannot-unwind"]


@pytest.mark.parametrize("machine", [62, 0], ids=["x86-64", "no machine"])
def test_a_dump_need_not_name_its_machine(tmp_path, machine):
    story = Story(tmp_path, "grouped", Event(COPIED_STACKS, registers=1 << X86_SP | 1 << X86_IP), arch="x86_64")
    process = story.start(machine=machine)
    functions = chain(64)
    for function in functions:
        function.load(process)
    sample_stack(process, functions)
    for recording in both_forms(story.write()):
        assert list(folded(recording)) == [tuple(function.name for function in reversed(functions))]


EXPRESSIONS_FOR_16 = {
    "swap": "38 48 16 1c", "rot": "35 32 43 17 1c 1c", "abs": "09f0 19",
    "neg": "09f0 1f", "not": "09ef 20", "div": "09e0 09fe 1b", "mod": "0835 0825 1d",
    "shra": "09e0 31 26 0820 22", "deref_size": "7700 9402 0a0111 1c",
    "skip": "40 2f0100 30", "bra taken": "40 31 280100 30", "bra not taken": "30 30 280100 40 22",
}


def story_with_frame_size(folder, expression):
    """The leaf's CFA is its stack pointer plus the expression."""
    story = Story(folder, "grouped", Event(COPIED_STACKS))
    process, functions = story.start(), chain(0x100)
    code = bytes.fromhex(f"{expression} 7700 22")
    functions[0].rules = bytes([0x0F, len(code)]) + code
    for function in functions:
        function.load(process)
    sample_stack(process, functions)
    return story


@needs_x86_64
@pytest.mark.parametrize("operation", EXPRESSIONS_FOR_16)
def test_expressions_give_what_they_give_in_perf(tmp_path, operation):
    story = story_with_frame_size(tmp_path, EXPRESSIONS_FOR_16[operation])
    story.inject()
    assert perf_stacks(story.output) == story.expected
    assert list(folded(story.input)) == [tuple(reversed(story.expected[0]))]


@pytest.mark.parametrize("expression", ["40 30 1b", "40 30 1d", "7700 9409", "16",
                                        "31 083f 24 09ff 1b"])
def test_an_expression_with_no_value_ends_the_stack(tmp_path, expression):
    story = story_with_frame_size(tmp_path, expression)
    assert list(folded(story.write())) == [(CUT, story.expected[0][0])]


@pytest.mark.parametrize("loop", ["2ffdff", "40 32 31 1c 12 28faff 22"], ids=["endless", "twice"])
def test_an_expression_that_loops_ends_the_stack_with_a_warning(tmp_path, loop):
    story = story_with_frame_size(tmp_path, loop)
    assert list(folded(story.write())) == [(CUT, story.expected[0][0])]
    assert "long-unwind-expression" in warnings_in(summary(story.input))


@pytest.mark.parametrize("arch, compiler, word, pc, sp, rules", [
    ("riscv64", ["riscv64-linux-gnu-gcc"], "Q", 0, 2,
     ".cfi_return_column 64; .cfi_def_cfa_offset 16; .cfi_offset 64, -8"),
    # esp + 8 if 0xffffffff < 0, and the return address at esp - 0xfffffffc
    ("i686", ["x86_64-linux-gnu-gcc", "-m32"], "I", 8, 7,
     ".cfi_escape 0x0f, 12, 0x0c, 255, 255, 255, 255, 0x30, 0x2d, 0x33, 0x24, 0x74, 0, 0x22;"
     ".cfi_escape 0x10, 8, 8, 0x74, 0, 0x0c, 252, 255, 255, 255, 0x1c"),
], ids=["the alternate return column", "arithmetic in 32 bits"])
def test_rules_that_depend_on_the_cpu(tmp_path, arch, compiler, word, pc, sp, rules):
    program = tmp_path / "program"
    source = "".join(f".type {name}, @function; {name}: .cfi_startproc; {body}; .skip 8\n"
                     f".cfi_endproc; .size {name}, 8\n" for name, body in [("leaf", rules), ("caller", "")])
    run(need(compiler[0]), *compiler[1:], "-shared", "-nostdlib", "-x", "assembler", "-", "-o", program,
        input=source)
    base, places = 0x10000, functions_in(program)
    leaf, caller = (base + places[name][0] + 4 for name in ("leaf", "caller"))
    made = Recording(stack_event(1 << pc | 1 << sp), arch=arch, word_size=struct.calcsize(word))
    made.mmap(PID, base, 1 << 20, program, time=1)
    made.sample(PID, leaf, 2, registers={pc: leaf, sp: STACK}, stack=struct.pack(f"<4{word}", 0, caller, 0, 0))
    assert [stack[-2:] for stack in folded(made.write(tmp_path / "perf.data"))] == [("caller", "leaf")]

"""Functions without frame pointers, and copied stacks that run through them, for stories."""

import itertools
import platform

import pytest

from support import recordings as perfdata
from support.stories import ARENA

needs_x86_64 = pytest.mark.skipif(platform.machine() != "x86_64", reason="these are x86-64 frames")

COPIED_STACKS = perfdata.USUAL_FIELDS | perfdata.CALLCHAIN | perfdata.REGS_USER | perfdata.STACK_USER
STACK, SIZE = 0x7FFC_0000_0000, 32
OUTERMOST = b"\x07\x10"  # DW_CFA_undefined for the return address


class Function:
    def __init__(self, name, place, frame):
        """`frame` is how many bytes its first instruction takes from the stack; None ends the stack."""
        self.name, self.place, self.frame = name, place, frame
        self.rules = OUTERMOST if frame is None else bytes([0x44, 0x0E, frame + 8])

    def load(self, process):
        process.dump.unwind_x86_64(SIZE, self.rules)
        process.load(self.name, self.place, SIZE)


def chain(spacing, start=0x1000, count=4):
    """The leaf first."""
    return [Function(f"f{start + spacing * n:x}", start + spacing * n,
                     None if n == count - 1 else 8 + 16 * n) for n in range(count)]


def sample_stack(process, functions, returns_to=20):
    """Expects the functions' names as the sample's stack."""
    words = process.story.recording.words
    stack = b"".join(b"\x11" * callee.frame + words(ARENA + caller.place + returns_to)
                     for callee, caller in itertools.pairwise(functions))
    registers = {perfdata.X86_SP: STACK, perfdata.X86_IP: ARENA + functions[0].place + 8}
    process.sample(functions[0].place + 8, [function.name for function in functions], callchain=[],
                   registers=registers, stack=stack + bytes(64))

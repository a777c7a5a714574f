"""A program whose frame pointers skip a caller, and what perf shows of its stacks."""

from support import ROOT, need, run

SOURCE = ROOT / "tests/sampler/frameless.c"
# By scene: the true stack, from the leaf, and the place of the caller that frame pointers skip.
SCENES = {"leaf": (["leaf", "calls_leaf", "main"], 1),
          "relay": (["work", "relay", "calls_relay", "main"], 2)}


def build(program, *flags):
    compiler = (need("cc"), "-O1", "-D_GNU_SOURCE", f"-I{ROOT}", *flags, SOURCE)
    run(*compiler, "-DLIBRARY", "-fomit-frame-pointer", "-c", "-o", f"{program}.o")
    run(*compiler, "-fno-omit-frame-pointer", f"{program}.o", "-o", program)
    return program


def count_whole_and_marked(chains, scene):
    """Fails if one of the scene's stacks is neither."""
    whole, skipped = SCENES[scene]
    marked = [*whole[:skipped], "[unknown]", *whole[skipped + 1:]]
    found = [chain[:len(whole)] for chain in chains if chain[:1] == whole[:1]]
    assert [chain for chain in found if chain not in (whole, marked)] == []
    return found.count(whole), found.count(marked)

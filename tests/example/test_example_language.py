"""The example JIT computes what its programs say, on both of its CPUs."""

import re

import pytest

from support import BUILD, ROOT, jitdump, need, run
from support.cross import TARGETS
from support.images import assert_well_formed
from support.runtimes import TOYJIT, needs_toyjit

pytestmark = needs_toyjit

PROGRAM = """
inline fn square(x) { return x * x }  # a comment
inline fn norm(x) {
    y = x + 1
    return square(x) + square(y)
}
fn big(x) { return x - 18446744073709551615 ^ 81985529216486895 }
fn main(n) {
    y = 100 - 7 - 2 * (3 + n)
    repeat 0 { y = 0 }
    repeat 0 - 5 { y = 0 }
    repeat n {
        repeat 3 { y = y * 1000003 + norm(y) }
        step = big(y)
        y = y - step * 3
    }
    return y
}
"""


def expected(n):
    y = 100 - 7 - 2 * (3 + n)
    for _ in range(n):
        for _ in range(3):
            y = (y * 1000003 + y * y + (y + 1) ** 2) % 2**64
        y -= (y - 18446744073709551615 ^ 81985529216486895) * 3
    return (y + 2**63) % 2**64 - 2**63


@pytest.fixture(scope="module")
def aarch64_toyjit(tmp_path_factory):
    target, library = TARGETS["aarch64"], BUILD / "copy-in"
    return target.command(target.build(
        tmp_path_factory.mktemp("aarch64") / "toyjit", *(ROOT / "examples").glob("*.c"),
        library / "jitwriter.c", f"-I{library}", "-O0"))


@pytest.fixture(params=["native", "aarch64"])
def toyjit(request):
    return [TOYJIT] if request.param == "native" else request.getfixturevalue("aarch64_toyjit")


def test_results_are_right_before_and_after_the_move(tmp_path, toyjit):
    (tmp_path / "a.toy").write_text(PROGRAM)
    done = run(*toyjit, "a.toy", 5, cwd=tmp_path)
    runs = re.findall(r"main\(5\) = (-?\d+), from code at (\w+)", done.stdout)
    assert [int(result) for result, _ in runs] == [expected(5)] * 2
    assert runs[0][1] != runs[1][1]
    assert done.stderr == ""
    assert len(list(tmp_path.glob("*/jit-*.dump"))) == 1


def test_aarch64_images_describe_their_code(tmp_path, aarch64_toyjit):
    """perf cannot record under an emulator, so LLVM's tools judge this CPU."""
    run(*aarch64_toyjit, ROOT / "examples" / "demo.toy", 1, cwd=tmp_path)
    (dump,) = tmp_path.glob("*/jit-*.dump")
    jitdump("check", "--strict", dump)
    jitdump("extract", dump, "-o", "out", cwd=tmp_path)
    image = min(tmp_path.glob("out/**/*.so"))
    assert_well_formed(image)
    listing = run(need("llvm-objdump"), "-dS", "--no-show-raw-insn", image).stdout
    assert re.search(r"<toy:checksum>:.*\n +40:\s+sub\s+sp, sp, #272\n +44:\s+str\s+x30, \[sp, #256\]"
                     r".*sum \* 31.*mul\s+x0, x1, x0.*return sum", listing, re.S)
    returns_at = int(re.search(r"(\w+):\s+ret\n", listing)[1], 16)
    frames = run(need("llvm-dwarfdump"), "--eh-frame", image).stdout
    assert re.findall(r"^  0x(\w+): (.*)", frames, re.M) == [
        ("40", "CFA=WSP"), ("44", "CFA=WSP+272"), ("48", "CFA=WSP+272: W30=[CFA-16]"),
        (f"{returns_at:x}", "CFA=WSP")]


@pytest.mark.parametrize("source, complaint", [
    ("", "there is no 'fn main"),
    ("fn main(n) {\n return m }", ":2: at 'm': no such variable"),
    ("fn main(n) { return main(n) }", "no such function"),
    ("fn main(n) { n = 1 }", "must end with 'return'"),
    ("fn main(n) { repeat n {", "at 'the end': expected a name"),
    ("fn main(n) { return 99999999999999999999 }", "at most 64 bits"),
    ("fn main(n) { return " + "1 + (" * 40, "too many values"),
    ("fn main(n) { return " + "(" * 5000, "too many tokens"),
    ("fn main(n) { return é }", "byte 0xc3"),
], ids=range(9))
def test_mistakes_are_named(tmp_path, source, complaint):
    (tmp_path / "a.toy").write_text(source, encoding="utf-8")
    assert complaint in run(TOYJIT, "a.toy", cwd=tmp_path, status=1).stderr


def test_it_runs_when_it_cannot_log(tmp_path, monkeypatch):
    (tmp_path / "a.toy").write_text(PROGRAM)
    monkeypatch.setenv("JITDUMPDIR", str(tmp_path / "a.toy"))
    done = run(TOYJIT, "a.toy", 2, cwd=tmp_path)
    assert f"= {expected(2)}," in done.stdout and "a.toy" in done.stderr

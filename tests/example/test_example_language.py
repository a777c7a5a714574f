"""The example JIT computes what its programs say, on both of its CPUs."""

import re

import pytest

from support import BUILD, ROOT, need, run

TOYJIT = BUILD / "examples" / "toyjit"
pytestmark = pytest.mark.skipif(not TOYJIT.exists(), reason="toyjit does not support this CPU")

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


@pytest.fixture(params=["native", "aarch64"])
def toyjit(request, tmp_path):
    if request.param == "native":
        return [TOYJIT]
    emulator, build = need("qemu-aarch64"), tmp_path / "aarch64"
    run("make", "-C", ROOT, f"BUILD={build}", f"CC={need('aarch64-linux-gnu-gcc')}", "SANITIZE=",
        "CFLAGS=-O0", "LDFLAGS=-static", build / "examples" / "toyjit")
    return [emulator, build / "examples" / "toyjit"]


def test_results_are_right_before_and_after_the_move(tmp_path, toyjit):
    (tmp_path / "a.toy").write_text(PROGRAM)
    done = run(*toyjit, "a.toy", 5, cwd=tmp_path)
    runs = re.findall(r"main\(5\) = (-?\d+), from code at (\w+)", done.stdout)
    assert [int(result) for result, _ in runs] == [expected(5)] * 2
    assert runs[0][1] != runs[1][1]
    assert done.stderr == ""
    assert len(list(tmp_path.glob("*/jit-*.dump"))) == 1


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

"""The programs in the guides to the writer and the hooks, as C99 and as C++."""

import platform
import re

import pytest

from support import BUILD, ROOT, SANITIZED, need, run
from writer.programs import NATIVE
from writer.written import read_one

pytestmark = pytest.mark.skipif(SANITIZED, reason="these link the plain libraries")


def blocks_of(page):
    return re.findall(r"```c\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S)


@pytest.fixture(params=[("gcc", "c", "c99"), ("g++", "c++", "c++20")], ids=["c99", "c++"])
def build(request, tmp_path):
    compiler, language, standard = request.param

    def build_program(source, *libraries):
        run(need(compiler), f"-std={standard}", "-Wall", "-pedantic-errors", "-Werror",
            f"-I{BUILD}/include", "-x", language, "-", "-x", "none",
            *(BUILD / "lib" / name for name in libraries), "-pthread", "-ldl", "-o",
            tmp_path / "program", input=source)
        return tmp_path / "program"

    return build_program


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the guide's code is for x86-64")
@pytest.mark.parametrize("in_full", [False, True])
def test_the_writers_guide(build, in_full, tmp_path):
    """The further blocks take the place of the line that logs the function."""
    source, lines, steps, logging, inlining = blocks_of("writer.md")
    if in_full:
        source = source.replace(re.search(r" *jitwriter_add\(.*\n", source)[0],
                                lines + steps + logging + inlining + "(void)sites, (void)ranges;")
    assert NATIVE.run(build(source, "libjitwriter.a"), cwd=tmp_path).stderr == ""
    function, = read_one(tmp_path).functions
    assert function.name == "countdown"
    assert bool(function.lines and function.unwind) == in_full


def test_the_hooks_guide(build, tmp_path):
    source, = blocks_of("reference/hooks.md")
    program = build(source + 'int main(void) { runtime_start(); runtime_compiled("f", "ab", 2); }')
    NATIVE.run(program, cwd=tmp_path)
    NATIVE.run(program, cwd=tmp_path, env={"LD_PRELOAD": BUILD / "lib/jitdump/libjithooks.so"})
    assert read_one(tmp_path).names == ["f"]

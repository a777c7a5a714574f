"""The ABI check passes what keeps old programs working, and fails what does not."""

import re
import sys

import pytest

from support import ROOT, need, run

HEADER = """
#include <stddef.h>
#include <stdint.h>
#define TOY_LIMIT 64
typedef struct toy toy;
enum toy_flag { TOY_FAST = 1 << 0, TOY_SAFE = 1 << 1 };
struct toy_line { uint32_t offset; uint32_t line; };
struct toy_options {
    size_t struct_size;
    const struct toy_line *lines;
    uint32_t width; uint32_t height;
    uint32_t flags;
    /* end */
};
int toy_open(toy **result, const struct toy_options *options);
int toy_close(toy *it);
"""
SOURCE = """
#include "toy.h"
struct toy { int state; };
int toy_open(toy **result, const struct toy_options *options) { return !result + !options; }
int toy_close(toy *it) { return it->state; }
"""
GROW = ("/* end */", "uint64_t depth;")

COMPATIBLE = {
    "nothing": [],
    "a size-prefixed struct grows": [GROW],
    "a new function": [("int state; };", "int state; }; int toy_reset(void) { return 0; }")],
    "a new flag": [("1 << 1 }", "1 << 1, TOY_LOUD = 1 << 2 }")],
    "an opaque struct changes": [("int state;", "long first; int state;")],
    "a parameter is renamed": [("result", "out")],
}
INCOMPATIBLE = {
    "a function goes": ("toy_close", [("toy_close", "toy_end")]),
    "a function gains a parameter": ("toy_close", [("toy *it", "toy *it, int how")]),
    "a plain struct grows": ("toy_line", [("uint32_t line;", "uint32_t line; uint32_t column;")]),
    "a member is inserted": ("toy_options", [("uint32_t width;", "uint64_t x; uint32_t width;")]),
    "a member goes into the padding": ("toy_options", [("/* end */", "uint32_t depth;")]),
    "a member is renamed": ("height", [("height", "rows")]),
    "growth hides a swap": ("width", [GROW, ("width; uint32_t height", "height; uint32_t width")]),
    "growth hides a new type": ("height", [GROW, ("uint32_t height", "float height")]),
    "growth hides a change behind a pointer": ("toy_line", [GROW, ("32_t line", "64_t line")]),
    "a flag changes its value": ("TOY_SAFE was 2, and is now 8", [("1 << 1", "1 << 3")]),
    "a macro changes its value": ("TOY_LIMIT was 64", [("LIMIT 64", "LIMIT 32")]),
}


def check(folder, edits, *flags, status=0):
    for name, text in (("include/toy.h", HEADER), ("lib/toy.c", SOURCE)):
        for old, new in edits:
            text = text.replace(old, new)
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    need("abidiff")
    run(need("gcc"), "-g", "-shared", "-fPIC", "-Iinclude", "lib/toy.c", "-o", "lib/libtoy.so",
        cwd=folder)
    return run(sys.executable, ROOT / "scripts" / "abi.py", *flags, folder, folder / "abi", "toy",
               status=status).stdout


@pytest.fixture
def released(tmp_path):
    check(tmp_path, [], "--renew")
    return tmp_path


@pytest.mark.parametrize("change", COMPATIBLE)
def test_passes(released, change):
    assert "compatible with" in check(released, COMPATIBLE[change])


@pytest.mark.parametrize("change", INCOMPATIBLE)
def test_fails_and_names_the_change(released, change):
    culprit, edits = INCOMPATIBLE[change]
    assert culprit in check(released, edits, status=1)


def test_renewing_protects_additions_and_refuses_a_break(released):
    check(released, [GROW], "--renew")
    check(released, [], "--renew", status=1)
    assert "depth" in check(released, [], status=1)


def test_a_missing_baseline_fails(tmp_path):
    assert "is missing" in check(tmp_path, [], status=1)


def test_make_check_abi_on_the_real_libraries(user, archive):
    need("abidiff")
    source = user.unpack(archive, "abi-source")
    header = source / "libjitwriter" / "jitwriter.h"
    grown = re.sub(r"(struct jitwriter_options \{.*?)\n\};", r"\1\nuint64_t added;\n};",
                   header.read_text(), count=1, flags=re.DOTALL)
    assert "added;" in grown
    header.write_text(grown)
    # The library asserts which field is the last, so that no struct ends in padding.
    asserting = source / "libjitwriter" / "open.c"
    asserting.write_text(asserting.read_text().replace("flags) + sizeof(uint32_t)",
                                                       "added) + sizeof(uint64_t)"))
    assert "libjitwriter: compatible" in user.make(source, "check-abi").stdout
    header.write_text(grown.replace("uint32_t column;", "uint64_t column;"))
    assert "jitwriter_line" in user.make(source, "check-abi", status=2).stdout

"""Hand-made scripts and maps: a sound map is used however it was saved, and no other is."""

import base64
import json
import os
import re
from urllib.parse import quote

import pytest

from support import jitdump
from support.perf import source_lines
from support.reports import summary
from support.stories import Story, warnings_in
from support.tracing import traced
from support.v8 import BIAS, V8

DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
CODE = "function t(e){return'😀'+e}\nfunction u(n){return(n|0)%97}\n"
SOURCE = """// a comment

function greet(name) {
  return '😀' + name;
}
function reduce(number) {
  const whole = number | 0;
  return whole % 97;
}
"""
# For each line of the code, counting from 0: its column, the source's line and column, and a name.
TOKENS = [
    [(0, 2, 0), (9, 2, 9, 0), (11, 2, 15), (14, 3, 2), (20, 3, 9), (25, 3, 16)],
    [(0, 5, 0), (9, 5, 9, 1), (11, 5, 16), (14, 7, 2), (21, 6, 16), (23, 6, 25), (26, 7, 17)],
]
MAPPED = {("greet", "app.ts", 3): ("app.ts", 4), ("reduce", "app.ts", 6): ("app.ts", 8)}
UNMAPPED = {("t", "app.js", 1): ("app.js", 1), ("u", "app.js", 2): ("app.js", 2)}
COMMENT = "//# sourceMappingURL=app.js.map\n"
BUILT, RAN = 1_700_000_000, 1_700_001_000


def vlq(number):
    bits, text = abs(number) << 1 | (number < 0), ""
    while bits > 31:
        text, bits = text + DIGITS[bits & 31 | 32], bits >> 5
    return text + DIGITS[bits]


def mappings(lines):
    last, texts = [0] * 5, []
    for tokens in lines:
        last[0], segments = 0, []
        for column, *original in tokens:
            fields = [column, 0, *original]
            segments.append("".join(vlq(new - old) for new, old in zip(fields, last)))
            last[: len(fields)] = fields
        texts.append(",".join(segments))
    return ";".join(texts)


def source_map(tokens=TOKENS, **fields):
    return json.dumps(
        {
            "version": 3,
            "sources": ["app.ts"],
            "sourcesContent": [SOURCE],
            "names": ["greet", "reduce"],
            "mappings": mappings(tokens),
            **fields,
        },
        indent=1,
    )


MAP = source_map()


def save(path, text, time=BUILT):
    path.write_bytes(text.encode())
    os.utime(path, (time, time))


def recorded(folder, script=CODE + COMMENT, beside=MAP, first_shift=0, tier="*"):
    """One sample in each function: at the `e`, and at the `%`."""
    save(folder / "app.js", script)
    save(folder / "app.ts", SOURCE)
    if beside is not None:
        save(folder / "app.js.map", beside)
    story = Story(folder, "grouped")
    process = story.start(pad=V8)
    process.dump.data[24:32] = process.dump.pack("Q", RAN * 10**6)
    for line, name, shift in (1, "t", first_shift), (2, "u", 0):
        place = line * 0x1000
        process.lines(place, [(BIAS, line, f"{folder}/app.js", 26 + shift)])
        process.load(f"JS:{tier}{name} {folder}/app.js:{line}:{11 + shift}", place, code=0x100)
        process.sample(place, None)
    story.write()
    return story


def shown(story, *flags):
    """The sampled line of each function, and the warnings about maps."""
    report = summary(story.input, "--lines-of", "JS:", *flags)
    found = {}
    for row in report["lines"]:
        name, place = row["name"].lstrip("JS:*^").split(" ")
        file, line, _ = os.path.basename(place).split(":")
        found[name, file, int(line)] = (os.path.basename(row["file"] or ""), row["line"])
    return found, [name for name in warnings_in(report) if "source-map" in name]


def inline(text):
    return (
        "//# sourceMappingURL=data:application/json;base64,"
        + base64.b64encode(text.encode()).decode()
    )


def sections():
    return json.dumps(
        {
            "version": 3,
            "sections": [
                {"offset": {"line": line, "column": 0}, "map": json.loads(source_map([tokens]))}
                for line, tokens in enumerate(TOKENS)
            ],
        }
    )


SOUND = {
    "plain": {},
    "not-named": {"script": CODE},
    "crlf": {
        "script": (CODE + COMMENT).replace("\n", "\r\n"),
        "beside": source_map(sourcesContent=[SOURCE.replace("\n", "\r\n")]).replace("\n", "\r\n"),
    },
    "bom": {"script": "\ufeff" + CODE + COMMENT, "beside": "\ufeff" + source_map()},
    "bom-that-v8-counted": {"script": "\ufeff" + CODE + COMMENT, "first_shift": 1},
    "guarded": {"beside": ")]}'\n" + source_map()},
    "block-comment": {"script": CODE + "/*# sourceMappingURL=app.js.map?v=1 */\n\n"},
    "inline": {"script": CODE + inline(source_map()), "beside": None},
    "inline-and-long": {"script": CODE + inline(source_map(x="x" * 9000)) + "\r\n", "beside": None},
    "inline-as-text": {
        "script": f"{CODE}//# sourceMappingURL=data:application/json,{quote(MAP)}",
        "beside": None,
    },
    "sections": {"beside": sections()},
    "root": {"beside": source_map(sourceRoot="a/..", x_real=1.5)},
}


@pytest.mark.parametrize("form", SOUND)
def test_a_sound_map_is_used(tmp_path, form):
    assert shown(recorded(tmp_path, **SOUND[form])) == (MAPPED, [])


BROKEN = {
    "missing": None,
    "empty": "",
    "cut": source_map()[:-20],
    "no-object": "[]",
    "version": source_map(version=4),
    "digit": source_map(mappings=mappings(TOKENS) + ",A!AA"),
    "short-mapping": source_map(mappings=mappings(TOKENS) + ",CA"),
    "huge-number": source_map(mappings=mappings(TOKENS) + "," + vlq(1 << 40)),
    "negative-line": source_map(mappings=mappings(TOKENS) + ",CA" + vlq(-99) + "A"),
    "unlisted-source": source_map(sources=[]),
    "unlisted-name": source_map(names=["greet"]),
    "too-deep": "[" * 2049 + "]" * 2049,
}


@pytest.mark.parametrize("fault", BROKEN)
def test_a_broken_map_is_not_used(tmp_path, fault):
    assert shown(recorded(tmp_path, beside=BROKEN[fault])) == (UNMAPPED, ["bad-source-map"])


def test_a_map_past_the_limit_is_not_read(tmp_path):
    story = recorded(tmp_path)
    os.truncate(tmp_path / "app.js.map", (512 << 20) + 1)
    assert "limit of 512 MiB" in str(warnings_in(summary(story.input))["bad-source-map"])


def test_a_package_that_leaves_out_its_map_is_not_read(tmp_path):
    """As the TypeScript compiler does, whose script has megabytes."""
    folder = tmp_path / "node_modules"
    folder.mkdir()
    story = recorded(folder, CODE + " " * 100_000 + COMMENT, None)
    assert shown(story) == (UNMAPPED, [])
    _, calls = traced(
        tmp_path / "log",
        ["-f", "-P", folder / "app.js", "-e", "read,pread64"],
        ["inject", "-i", story.input, "-o", story.output],
    )
    assert re.findall(r"= (\d+)$", "\n".join(calls), re.MULTILINE) == ["4096"]


def test_nothing_is_fetched(tmp_path):
    story = recorded(tmp_path, CODE + "//# sourceMappingURL=https://maps.invalid/a.map", None)
    assert shown(story) == (UNMAPPED, ["bad-source-map"])


MOVED = [[(column + 2, *rest) for column, *rest in tokens] for tokens in TOKENS]


@pytest.mark.parametrize(
    "file, text, time",
    [
        pytest.param("app.js.map", source_map(), RAN + 1, id="map-rebuilt-after-the-run"),
        pytest.param("app.js", CODE + COMMENT, RAN + 1, id="script-rebuilt-after-the-run"),
        pytest.param("app.js", CODE + COMMENT, BUILT + 600, id="script-changed-without-its-map"),
        pytest.param("app.js", CODE, BUILT + 1, id="map-left-by-an-earlier-build"),
        pytest.param("app.js.map", source_map(MOVED), BUILT, id="map-of-other-code"),
        pytest.param(
            "app.js", "#!/usr/bin/env node\n" + CODE + COMMENT, BUILT, id="line-put-in-front"
        ),
    ],
)
def test_a_stale_map_is_not_used(tmp_path, file, text, time):
    story = recorded(tmp_path)
    save(tmp_path / file, text, time)
    assert shown(story) == (UNMAPPED, ["stale-source-map"])


def test_a_comparison_does_without_maps_that_only_one_run_still_has(tmp_path):
    for name in "ab":
        (tmp_path / name).mkdir()
    paths = [recorded(tmp_path / name).input for name in "ab"]

    def matched():
        result = json.loads(jitdump("compare", "--json", *paths).stdout)
        return {row["name"]: row["change"] for row in result["functions"]}, len(result["notes"])

    assert matched() == ({"greet": 0, "reduce": 0}, 0)
    save(tmp_path / "a/app.js", CODE + COMMENT, RAN + 600)
    assert matched() == ({"t": 0, "u": 0}, 1)


def test_an_edit_to_a_small_part_of_a_long_script_is_noticed(tmp_path):
    tokens = TOKENS + TOKENS[1:] * 1000
    line = "function u(n){return(n|0)%97}\n"
    script = CODE + line * 1000 + COMMENT
    assert shown(recorded(tmp_path, script, source_map(tokens))) == (MAPPED, [])
    script = CODE + line * 997 + "function longer(number){return 1}\n" * 3 + COMMENT
    assert shown(recorded(tmp_path, script, source_map(tokens))) == (UNMAPPED, ["stale-source-map"])


def test_a_source_that_was_edited_and_not_built_is_left_out(tmp_path):
    story = recorded(tmp_path, beside=source_map(sourcesContent=None))
    save(tmp_path / "app.ts", SOURCE, BUILT + 10)
    assert set(shown(story)[0]) == set(MAPPED)
    save(tmp_path / "app.ts", "// one more\n" + SOURCE, BUILT + 10)
    assert shown(story) == (UNMAPPED, ["stale-source-map"])


def test_baseline_code_has_no_column_to_go_by(tmp_path):
    assert shown(recorded(tmp_path, tier="^")) == (dict.fromkeys(MAPPED, ("", 0)), [])


def test_maps_can_be_switched_off(tmp_path):
    assert shown(recorded(tmp_path), "--no-source-maps") == (UNMAPPED, [])


def test_perf_shows_the_mapped_names_and_lines(tmp_path):
    story = recorded(tmp_path)
    story.inject()
    source = tmp_path / "app.ts"
    assert source_lines(story.output) == [
        (f"JS:*greet {source}:3:10", f"{source}:4"),
        (f"JS:*reduce {source}:6:10", f"{source}:8"),
    ]

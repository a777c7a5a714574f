"""`jitdump annotate` on hand-made runs, whose right figures are known."""

import json
import os
import re
import shlex

import pytest

from support import jitdump
from support.dumps import EM_AARCH64, EM_ARM
from support.recordings import CALLCHAIN, USER_CONTEXT, USUAL_FIELDS, Event
from support.stories import Story

TEXT = "".join(f"text {number}\n" for number in range(1, 201))
# push, mov, imul, call, pop, ret
CODE = bytes.fromhex("55 4889e5 480fafc0 e8f3000000 5d c3")


@pytest.fixture
def story(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.src").write_text(TEXT)
    os.utime(tmp_path / "a.src", (1, 1))
    return Story(tmp_path, "grouped", Event(USUAL_FIELDS | CALLCHAIN))


def sample(process, count, *places):
    for _ in range(count):
        process.sample(
            places[0],
            None,
            period=1000,
            callchain=[USER_CONTEXT, *(process.arena + place for place in places)],
        )


def work(story, file="a.src", logged_text=None):
    """Of 20 samples, `work` has 6 on line 11, and 4 in calls from line 100, one recursive."""
    process = story.start()
    if logged_text:
        process.dump.source(file, logged_text, time=story.now)
    process.lines(0x100, [(0, 10, file), (4, 11, file), (8, 100, file)])
    process.load("work", 0x100, code=CODE)
    process.load("helper", 0x200)
    sample(process, 6, 0x104)
    sample(process, 3, 0x200, 0x10D)
    sample(process, 1, 0x200, 0x10D, 0x10D)
    sample(process, 10, 0x200)
    return story.write()


def annotate(*arguments, **options):
    return jitdump("annotate", *arguments, **options).stdout


def annotation(*arguments, **options):
    return json.loads(annotate("--json", *arguments, **options))


def rows(text):
    return [" ".join(line.split()) for line in text.splitlines()]


@pytest.mark.parametrize("is_injected", [False, True])
def test_lines_and_instructions(story, is_injected):
    work(story)
    if is_injected:
        story.inject()
        story.input.unlink()
    shown = rows(annotate("--assembly", "work"))
    assert shown[1].startswith("50.00% of the profile with its callees (10 samples), and 30.00% by")
    assert shown[5:20] == [
        "8 text 8",
        "9 text 9",
        "10 text 10",
        "60.00% 60.00% 6 11 text 11",
        "12 text 12",
        "13 text 13",
        "14 text 14",
        "...",
        "97 text 97",
        "98 text 98",
        "99 text 99",
        "0.00% 40.00% 4 100 text 100",
        "101 text 101",
        "102 text 102",
        "103 text 103",
    ]
    assert shown[-6:] == [
        "40000100 pushq %rbp",
        "40000101 movq %rsp, %rbp",
        "60.00% 60.00% 6 40000104 imulq %rax, %rax a.src:11",
        "0.00% 40.00% 4 40000108 callq 0x40000200 a.src:100 -> helper",
        "4000010d popq %rbp",
        "4000010e retq",
    ]


def test_context_and_syntax(story):
    work(story)
    shown = rows(annotate("--syntax", "intel", "--context", 0, "work"))
    assert shown[5:9] == ["60.00% 60.00% 6 11 text 11", "...", "0.00% 40.00% 4 100 text 100", ""]
    assert shown[-4:-2] == ["...", "60.00% 60.00% 6 40000104 imul rax, rax a.src:11"]
    assert "55 text 55" in rows(annotate("--context", 50, "work"))


def test_a_newer_source_is_flagged(story):
    work(story)
    assert "newer" not in annotate("--strict", "work")
    later = story.input.stat().st_mtime + 1
    os.utime("a.src", (later, later))
    assert "This file is newer than the recording" in annotate("work")
    assert annotation("--strict", "work", status=1)["files"][0]["newer"]


@pytest.mark.parametrize(
    "saved",
    [
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.rstrip().encode(),
    ],
    ids=["crlf", "bom", "utf-16", "no-last-newline"],
)
def test_a_source_as_people_save_it(story, saved):
    work(story)
    clean = annotate("--context", 200, "work")
    (story.folder / "a.src").write_bytes(saved)
    os.utime("a.src", (1, 1))
    assert annotate("--context", 200, "work") == clean


@pytest.mark.parametrize("is_injected", [False, True])
def test_logged_text_comes_before_any_file(story, is_injected):
    work(story, logged_text=TEXT.replace("text", "\033[2Jlogged").encode())
    if is_injected:
        story.inject()
        next(iter(story.dumps)).unlink()
    assert "60.00% 60.00% 6 11 \\x1b[2Jlogged 11" in rows(annotate("--source-dir", ".", "work"))


def test_a_source_that_is_elsewhere(story):
    work(story, "/build/machine/a.src")
    shown = rows(annotate("work"))
    assert "--source-dir" in shown[4]
    assert shown[6:] == ["60.00% 60.00% 6 11", "0.00% 40.00% 4 100"]
    assert "60.00% 60.00% 6 11 text 11" in rows(annotate("--source-dir", ".", "work"))


def test_all_compilations_and_inlined_copies_count(story):
    process = story.start()
    for place, count in (0x100, 1), (0x200, 2):
        process.lines(place, [(0, 5, "a.src")])
        process.load("small", place)
        sample(process, count, place)
    process.lines(0x300, [(0, 50, "a.src"), (0x10, 6, "a.src")])
    process.dump.inline_tree(
        process.arena + 0x300, [(0, "small", "a.src", 51)], [(0x10, 0x10, 1)], time=story.now
    )
    process.load("large", 0x300)
    sample(process, 4, 0x310)
    sample(process, 8, 0x300)
    story.write()

    def lines(found):
        return [
            (row["line"], row["self"]["samples"], row["total"]["samples"])
            for row in found["files"][0]["lines"]
        ]

    small = annotation("--assembly", "small")
    assert lines(small) == [(5, 3, 3), (6, 4, 4)]
    assert [
        (code["name"], code["inlined"], code["total"]["samples"]) for code in small["compilations"]
    ] == [("large", True, 4), ("small", False, 2), ("small", False, 1)]
    assert lines(annotation("large")) == [(50, 8, 8), (51, 0, 4)]


def instructions(story, code, offset, **dump):
    process = story.start(**dump)
    process.load("f", 0x100, code=code)
    sample(process, 1, 0x100 + offset)
    story.write()
    (compilation,) = annotation("--assembly", "f")["compilations"]
    return compilation["problem"] or [
        (row["size"], row["text"] and " ".join(row["text"].split()))
        for row in compilation["instructions"]
    ]


@pytest.mark.parametrize("data", ["06 5555", "48b8 55"], ids=["no-instruction", "overlapping"])
def test_data_in_code_makes_up_no_instructions(story, data):
    assert instructions(story, bytes.fromhex(f"90 {data} 90") + b"\xc3" * 8, 4)[:3] == [
        (1, "nop"),
        (3, None),
        (1, "nop"),
    ]


def test_another_cpus_code(story):
    story = Story(story.folder, "grouped", Event(USUAL_FIELDS | CALLCHAIN), arch="aarch64")
    assert instructions(
        story, bytes.fromhex("ffffffff 1f2003d5 c0035fd6"), 8, machine=EM_AARCH64
    ) == [(4, None), (4, "nop"), (4, "ret")]


def test_a_cpu_that_cannot_be_shown(story):
    story = Story(story.folder, "grouped", Event(USUAL_FIELDS | CALLCHAIN), arch="armv7l")
    assert "cannot be shown" in instructions(story, bytes(8), 4, machine=EM_ARM)


@pytest.fixture
def namesakes(story):
    """Each has a number of samples of its own."""
    process = story.start()
    names = [
        "JS:*run /a/index.js:1:1",
        "JS:*run /b/index.js:1:1",
        "JS:*run /b/it's.js:7:1",
        "JS:*run /b/it's.js:7:30",
        "JS:*running /a/x.js:2:1",
        "app.Main.parse",
        "parser",
    ]
    for count, name in enumerate(names, 1):
        process.load(name, count * 0x100)
        sample(process, count, count * 0x100)
    process.load("idle", 0x1000)
    story.write()


def test_each_choice_for_an_ambiguous_name_can_be_typed(namesakes):
    done = jitdump("annotate", "run", status=2)
    assert "'run' fits 4 functions" in done.stderr and not done.stdout
    choices = [shlex.split(words)[0] for words in re.findall(r"%  (.*)", done.stderr)]
    assert [annotation(words)["total"]["samples"] for words in choices] == [4, 3, 2, 1]


@pytest.mark.parametrize(
    "words, samples",
    [("runn", 5), ("x.js:2", 5), ("run a/index.js", 1), ("parse", 6), ("PARSER", 7)],
)
def test_the_best_fit_is_taken(namesakes, words, samples):
    assert annotation(words)["total"]["samples"] == samples


@pytest.mark.parametrize("words", ["idle", "nowhere"])
def test_an_unknown_name(namesakes, words):
    assert f"no sampled function has '{words}'" in jitdump("annotate", words, status=2).stderr


def test_only_assembly_needs_capstone(story):
    work(story)
    for version in range(4, 10):
        (story.folder / f"libcapstone.so.{version}").write_text("no library")
    broken = os.environ | {"LD_LIBRARY_PATH": str(story.folder)}
    assert "text 11" in annotate("work", env=broken)
    assert (
        "install Capstone" in jitdump("annotate", "--assembly", "work", env=broken, status=2).stderr
    )

"""`jitdump annotate` on real programs, with stock perf as the judge."""

import json
import re
from collections import Counter

import pytest

from support import ROOT, jitdump, line_marked, need, run
from support.perf import need_recording, perf, record, script
from support.runtimes import TOYJIT, need_python, needs_plain_jvm_agent, needs_toyjit


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    need_recording()
    monkeypatch.chdir(tmp_path)


def annotation(*arguments):
    return json.loads(jitdump("annotate", "--json", "--assembly", *arguments).stdout)


def hottest_line(found):
    line = max(found["files"][0]["lines"], key=lambda row: row["self"]["samples"])
    return line["line"], line["text"]


def marked(source, text):
    number = line_marked(source, text)
    return number, source.read_text().splitlines()[number - 1]


def assert_as_in_perf_annotate(found, recording, symbol):
    """The same instructions, by their distance from the start, with the same samples."""
    text = perf(
        "annotate", "-i", recording, "--stdio", "--show-nr-samples", "--no-source", symbol
    ).stdout
    rows = [
        (int(address, 16), int(samples))
        for samples, address in re.findall(r"^ +(\d+) +: +([0-9a-f]+): +\w", text, re.MULTILINE)
    ]
    (code,) = found["compilations"]
    ours = [
        (int(row["address"], 16) - int(code["address"], 16), row.get("self", {}).get("samples", 0))
        for row in code["instructions"]
    ]
    assert ours == [(address - rows[0][0], samples) for address, samples in rows]
    assert sum(samples for _, samples in ours) > 10


@needs_toyjit
def test_the_example_jit():
    source = ROOT / "examples" / "split.toy"
    record("perf.data", TOYJIT, source, 500)
    raw = annotation("sixty")
    assert hottest_line(raw) == marked(source, "repeat x * 6")
    jitdump("inject")
    injected = annotation("sixty")
    assert (injected["input"], injected["files"]) == ("perf.jit.data", raw["files"])
    assert_as_in_perf_annotate(raw, "perf.jit.data", "toy:sixty")
    assert injected["compilations"][0]["total"] == raw["compilations"][0]["total"]


def test_native_code():
    source = ROOT / "tests" / "report" / "program.c"
    run(
        need("cc"), "-D_GNU_SOURCE", "-O1", "-g", "-fno-omit-frame-pointer", source, "-o", "program"
    )
    record("perf.data", "./program", 60_000_000)
    assert hottest_line(annotation("innermost")) == marked(source, "the hot line")
    leaf = annotation("leaf")
    assert line_marked(source, "calls middle") in [row["line"] for row in leaf["files"][0]["lines"]]
    assert_as_in_perf_annotate(leaf, "perf.data", "leaf")
    run(need("cc"), "-D_GNU_SOURCE", "-O1", source, "-o", "program")
    record("perf.data", "./program", 30_000_000)
    assert "Build it with -g" in jitdump("annotate", "leaf").stdout


def test_node(tmp_path):
    (tmp_path / "a.js").write_text(
        "function spin(x) {\n  for (let i = 0; i < 1e5; i++)\n"
        "    x = (x * 31 + i) % 1000003;\n  return x;\n}\n"
        "for (let i = 0; i < 200; i++) spin(i);\n"
    )
    jitdump("record", "-q", need("node"), "--no-concurrent-recompilation", "a.js")
    found = annotation("--no-inline", "spin")
    assert hottest_line(found) == (3, "    x = (x * 31 + i) % 1000003;")
    leaves = (
        row.split(None, 1) for row in script("perf.jit.data", "-G", "-F", "ip,sym").splitlines()
    )
    ours = Counter()
    for code in found["compilations"]:
        for row in code["instructions"]:
            ours[int(row["address"], 16)] += row.get("self", {}).get("samples", 0)
    assert +ours == Counter(int(address, 16) for address, name in leaves if "spin /" in name)


@needs_plain_jvm_agent
def test_java_with_its_source_in_the_usual_place(tmp_path):
    source = tmp_path / "src" / "main" / "java" / "demo" / "Hot.java"
    source.parent.mkdir(parents=True)
    source.write_text((ROOT / "tests" / "jvm" / "Hot.java").read_text())
    run(need("javac"), "-J-XX:TieredStopAtLevel=1", "-d", ".", source)
    jitdump("record", "-q", need("java"), "-Xbatch", "demo.Hot", 100)
    found = annotation("Hot.mix")
    assert hottest_line(found) == marked(source, "the hot line")
    assert any("imul" in (row["text"] or "") for row in found["compilations"][0]["instructions"])


def test_python_logs_no_lines():
    jitdump("record", "-q", need_python(), ROOT / "tests" / "record" / "hot" / "hot.py")
    shown = jitdump("annotate", "grind").stdout
    assert "hot.py" in shown and re.search(
        r"100\.00% +\d+ +in \w+ code\nNo lines were logged", shown
    )

"""The default report of real runtimes, whose programs spend their time in a known place."""

import re

from support import corpus, jitdump, need
from support.reports import summary
from support.runtimes import need_python

LITTERING = """
function litter(n) {
    return JSON.parse(JSON.stringify(Array(n).fill({text: "row", more: [1, 2]}))).length;
}
for (let i = 0; i < 12; i++) litter(50000);
"""

ENCODING = """
import json
def encode(rows):
    return json.dumps(rows)
for _ in range(20):
    encode([{"id": 1.5}] * 20000)
"""


def first_row(folder, *command):
    """Of the report, which must be what `record` printed."""
    said = jitdump("record", "--", *command, cwd=folder).stderr
    table = jitdump("report", cwd=folder).stdout.split("\nYour functions")[1].splitlines()
    share, *_, name, source = table[2].removesuffix(" (inlined)").split()
    assert re.search(r"^hottest: +(.*)", said, re.MULTILINE)[1].split() == [share, name, source]
    return name, source


def test_node_charges_builtins_to_their_caller_and_tells_the_collector(tmp_path):
    (tmp_path / "app.js").write_text(LITTERING)
    assert first_row(tmp_path, need("node"), "app.js") == ("litter", "app.js:2")
    report = summary(tmp_path / "perf.jit.data")
    assert report["activities"]["garbage collection"]["samples"] > 0


def test_python_charges_its_library_to_its_caller(tmp_path):
    (tmp_path / "app.py").write_text(ENCODING)
    assert first_row(tmp_path, need_python(), "app.py") == ("encode", "app.py")


def test_dotnets_tiers_are_one_row():
    first = summary(corpus("recordings/dotnet/perf.data"), "-f")["own_functions"][0]
    assert first["name"] == "Hot.HotMultiply(int32)"
    # expected.tsv has these for its two optimised compilations. The kernel adds a few.
    assert first["tiers"]["optimised"]["samples"] >= 436 + 134

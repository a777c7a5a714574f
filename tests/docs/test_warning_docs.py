"""`jitdump check` knows every warning and cause that the reference names."""

import re

from support import ROOT, jitdump

REFERENCE = ROOT / "docs" / "reference"


def test_check_knows_every_name():
    table = (REFERENCE / "dump-tools.md").read_text().partition("| Cause |")[2].partition("\n\n")[0]
    causes = {name for row in table.splitlines()[2:] for name in re.findall("`(.+?)`", row.split("|")[1])}
    names = causes | set(re.findall("### `(.+)`", (REFERENCE / "warnings.md").read_text()))
    done = jitdump("check", "--allow", ",".join(names), ROOT / "tests/data/dumps/toyjit-x86_64.dump")
    unknown = set(re.findall("no finding is named '(.+?)'", done.stderr))
    assert {"no-marker", "cut-tail"} <= names and unknown == set()

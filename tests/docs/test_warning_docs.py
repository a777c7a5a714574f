"""`jitdump check` knows every warning and cause that the reference names."""

import re

from support import ROOT, jitdump


def test_check_knows_every_name():
    page = (ROOT / "docs" / "reference" / "warnings.md").read_text()
    names = set(re.findall(r"^(?:###|\|) `(.+?)`", page, re.MULTILINE))
    done = jitdump("check", "--allow", ",".join(names), ROOT / "tests/data/dumps/toyjit-x86_64.dump")
    unknown = set(re.findall("no finding is named '(.+?)'", done.stderr))
    assert {"no-marker", "cut-tail"} <= names and unknown == set()

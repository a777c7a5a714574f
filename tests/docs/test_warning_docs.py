"""The two pages of warnings say what the source says, for every kind that it can give."""

import re

from support import ROOT, jitdump

PAGES = ["warnings.md", "dump-warnings.md"]
LABELS = {"Cost": "cost", "Remedy": "remedy", "`perf inject --jit`": "stock_perf"}


def words(text):
    """Messages quote with apostrophes where the pages use backticks."""
    return " ".join(re.sub("[`']", "", text).split())


def kinds_in_source():
    source = "\n".join(path.read_text() for path in ROOT.glob("*/*.c"))
    for body in re.findall(r"struct warning_kind \w+ =(.*?)^\};", source, re.DOTALL | re.MULTILINE):
        kind = {field: words("".join(re.findall(r'"(.*)"', literals)))
                for field, literals in re.findall(r'\.(\w+) =((?:\s*".*")+)', body)}
        severity = ("repaired " if ".is_repaired" in body else "") + re.search(r"SEVERITY_(\w+)", body)[1]
        yield kind | {"severity": severity.capitalize()}


def kinds_on_pages():
    text = "\n".join((ROOT / "docs" / page).read_text() for page in PAGES)
    for name, severity, body in re.findall(r"^### `(.+)`\n\n\*([\w ]+)\.\*((?:(?!\n#).|\n(?!#))*)", text, re.MULTILINE):
        items = (item.split(": ", 1) for item in body.split("\n- ")[1:])
        yield {"name": name, "severity": severity} | {LABELS[label]: words(item) for label, item in items}


def test_every_kind_has_its_own_name():
    names = [kind["name"] for kind in kinds_in_source()]
    assert "cut-tail" in names and len(names) == len(set(names))


def test_the_pages_explain_exactly_the_kinds_in_the_source():
    def by_name(kinds):
        return sorted(kinds, key=lambda kind: kind["name"])

    assert by_name(kinds_on_pages()) == by_name(kinds_in_source())


def test_check_knows_every_name():
    table = (ROOT / "docs" / "dump-tools.md").read_text().partition("| Cause |")[2].partition("\n\n")[0]
    causes = {name for row in table.splitlines()[2:] for name in re.findall("`(.+?)`", row.split("|")[1])}
    names = causes | {kind["name"] for kind in kinds_on_pages()}
    done = jitdump("check", "--allow", ",".join(names), ROOT / "tests/data/dumps/toyjit-x86_64.dump")
    unknown = set(re.findall("no finding is named '(.+?)'", done.stderr))
    assert "no-marker" in causes and unknown == set()

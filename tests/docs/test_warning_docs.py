"""docs/warnings.md explains every warning that the source can give."""

import re

from support import ROOT

DEFINITION = re.compile(r'struct warning_kind\s+\w+\s*=\s*\{\s*(?:\.name\s*=\s*)?"([^"]+)"')
ANY_DEFINITION = re.compile(r"struct warning_kind\s+\w+(?:\[\w*\])?\s*=")


def sources():
    paths = (path for path in ROOT.glob("*/*.c") if path.parent.name not in ("tests", "build"))
    return "\n".join(path.read_text() for path in paths)


def test_every_kind_has_its_own_name():
    names = DEFINITION.findall(sources())
    assert len(names) == len(ANY_DEFINITION.findall(sources())), "a kind must start with its name"
    assert "cut-tail" in names
    assert sorted(names) == sorted(set(names))


def test_the_page_explains_exactly_the_kinds_in_the_source():
    page = (ROOT / "docs" / "warnings.md").read_text()
    explained = re.findall(r"^### `([a-z0-9-]+)`$", page, re.MULTILINE)
    assert sorted(explained) == sorted(DEFINITION.findall(sources()))

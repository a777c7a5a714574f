"""The generated pages of docs/reference/ say what the code says now."""

import re

import pytest

from support import BUILD, ROOT, jitdump

REFERENCE = ROOT / "docs" / "reference"


@pytest.mark.parametrize("page", ["commands.md", "warnings.md"])
def test_a_page_is_not_stale(page):
    fresh = (BUILD / "reference" / page).read_text()
    assert (REFERENCE / page).read_text() == fresh, "run `make reference`"


def test_every_option_of_the_help_is_listed():
    sections = (REFERENCE / "commands.md").read_text().split("\n## jitdump ")[1:]
    listed = {text.split()[0]: set(re.findall(r"^- (?:`-.`, )?`(--[\w-]+)", text, re.MULTILINE))
              for text in sections}
    names = re.findall(r"^  (\w+)  ", jitdump("--help").stdout, re.MULTILINE)
    assert "inject" in names
    assert listed == {name: set(re.findall(r"^  (?:-., |    )(--[\w-]+)",
                                           jitdump(name, "--help").stdout, re.MULTILINE))
                      for name in names}


def test_every_warning_is_listed_once():
    sources = [path for folder in ROOT.iterdir() if folder.name not in ("build", "tests")
               for path in folder.glob("**/*.c")]
    definition = r'struct warning_kind \w+ =\s*\{[^}]*?\.name = "(.+?)"'
    names = [name for path in sources for name in re.findall(definition, path.read_text())]
    assert "cut-tail" in names and len(names) == len(set(names))
    assert re.findall("### `(.+)`", (REFERENCE / "warnings.md").read_text()) == sorted(names)

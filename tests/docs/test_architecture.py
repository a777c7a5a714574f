"""Each folder includes only what its row in docs/architecture.md allows."""

import re

import pytest

from support import ROOT

TABLE = re.findall(r"^\| (`\w+/`.*?) \|.*\|(.*)\|$", (ROOT / "docs" / "architecture.md").read_text(), re.MULTILINE)
USES = {folder: re.findall(r"`(.+?)`", uses) for folders, uses in TABLE for folder in re.findall(r"`(\w+/)`", folders)}


def test_every_folder_of_code_has_a_row():
    folders = {f"{path.relative_to(ROOT).parts[0]}/" for pattern in ("*/*.c", "*/*/*.c") for path in ROOT.glob(pattern)}
    assert set(USES) == folders - {"tests/", "bench/", "build/"}


@pytest.mark.parametrize("folder", USES)
def test_a_folder_includes_only_what_its_row_names(folder):
    allowed = (folder, *USES[folder])
    strays = [f"{path.relative_to(ROOT)}: {header}"
              for path in (ROOT / folder).rglob("*.[ch]")
              for header in re.findall(r'^#include "(.+/.+)"', path.read_text(), re.MULTILINE)
              if not header.startswith(allowed)]
    assert strays == []


def test_no_row_names_a_folder_below_it():
    above = []
    for folder, uses in USES.items():
        assert all(use.startswith(tuple(above)) for use in uses if "/" in use), folder
        above.append(folder)


def test_no_folder_has_too_many_files():
    sizes = {folder.relative_to(ROOT): len(list(folder.glob("*.c")))
             for top in USES for folder in (ROOT / top).glob("**")}
    assert max(sizes.values()) <= 27, sizes

"""The guide stays short, and the reference's index stays whole."""

import re

from support import ROOT

WORD_LIMIT = 9000


def test_the_guide_is_short():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    words = {page.name: len(page.read_text().split()) for page in pages}
    assert sum(words.values()) < WORD_LIMIT, words


def test_the_index_lists_every_page_of_the_reference():
    index = ROOT / "docs" / "reference" / "README.md"
    listed = set(re.findall(r"\]\(([\w-]+\.md)\)", index.read_text()))
    assert listed == {page.name for page in index.parent.glob("*.md")} - {index.name}

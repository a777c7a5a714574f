import json

import pytest

from support import jitdump
from support.made_runs import MILLISECOND, made_run


@pytest.fixture
def runs(tmp_path):
    """Makes two runs, and gives their recordings."""
    def make(before, after, periods=(MILLISECOND, MILLISECOND)):
        return (made_run(tmp_path / "before", before, periods[0]).input,
                made_run(tmp_path / "after", after, periods[1]).input)
    return make


@pytest.fixture
def compared(runs):
    def compare(before, after, *flags, status=0, **options):
        paths = runs(before, after, **options)
        return json.loads(jitdump("compare", "--json", *flags, *paths, status=status).stdout)
    return compare

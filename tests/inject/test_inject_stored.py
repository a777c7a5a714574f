"""Our own stored recordings, which every later release must still get right."""

import collections
import re

import pytest

from support import ROOT
from support.perf import script
from support.stories import inject

STORED = ROOT / "tests" / "data" / "recordings"


def stacks_in_images(text):
    """Counts each sample's generated frames, outermost first."""
    samples = re.split(r"\n\n" if "\n\t" in text else r"\n", text)
    frames = (re.findall(r"^\s*[0-9a-f]+ (.*) \(.*/jit[^/]*\.so\)$", sample, flags=re.M)
              for sample in samples)
    return collections.Counter(";".join(reversed(names)) for names in frames if names)


@pytest.mark.parametrize("name", sorted(path.name for path in STORED.iterdir() if path.is_dir()))
def test_a_stored_recording_gives_its_expected_stacks(tmp_path, images, name):
    summary = inject(STORED / name / "perf.data", tmp_path / "out.data", images, "--force")
    rows = (row.split("\t") for row in (STORED / name / "expected.tsv").read_text().splitlines())
    found = stacks_in_images(script(tmp_path / "out.data", "--no-inline", "-F", "ip,sym,dso"))
    assert found == {stack: int(count) for count, stack in rows}
    assert not summary["warnings"] and not summary["samples"]["unnamed"]

"""Viewers other than perf. They expect one function to an image, as docs/reference/recipes.md says."""

import collections
import json
import re
from pathlib import Path

import pytest

from support import need, run
from support.images import symbols
from support.perf import leaf_counts
from support.scripted_jit import record_jit
from support.stories import inject

# samply takes two of these for JavaScript, and puts a frame with the plain name above each.
# They are longer than a thread's name can be, so only an image can give them in full.
NAMES = [f"{name}_of_four_functions" for name in ("JS:*first", "second", "third", "JS:*last")]


def profile(folder, images):
    """Returns the output, and how many samples perf gives to each function."""
    words = "private load={0} load={1} run={0} run={1} protect load={2} run={2} load={3} run={3} run={1}"
    record_jit(folder, words.format(*NAMES), "-g")
    inject(folder / "perf.data", folder / "perf.jit.data", images)
    counts = leaf_counts(folder / "perf.jit.data")
    assert all(counts[name] for name in NAMES)
    return folder / "perf.jit.data", {name: counts[name] for name in NAMES}


def samply_leaves(path):
    """Each sample's function, looked up as the viewer does, and the label of the frame above it."""
    imported = json.loads(path.read_text())
    for thread in imported["threads"]:
        stacks, frames, functions = thread["stackTable"], thread["frameTable"], thread["funcTable"]
        for stack in filter(lambda stack: stack is not None, thread["samples"]["stack"]):
            frame, above = stacks["frame"][stack], stacks["prefix"][stack]
            resource = functions["resource"][frames["func"][frame]]
            labelled = frame if above is None else stacks["frame"][above]
            label = thread["stringArray"][functions["name"][frames["func"][labelled]]]
            if resource >= 0:
                library = imported["libs"][thread["resourceTable"]["lib"][resource]]
                yield library["path"], frames["address"][frame], label


def test_samply_finds_the_names_and_no_wrong_label(tmp_path, images):
    need("samply")
    output, expected = profile(tmp_path, images)
    run("samply", "import", output, "--save-only", "-o", tmp_path / "profile.json")
    found = collections.Counter()
    for (file, address, label), count in collections.Counter(samply_leaves(tmp_path / "profile.json")).items():
        if ".images/" in file:
            (name,) = (name for name, (start, size) in symbols(file).items() if 0 <= address - start < size)
            assert f"JS:*{label}" == name or f"JS:*{label}" not in NAMES
            found[name] += count
    assert found == expected


def test_hotspots_parser_finds_the_names(tmp_path):
    parsers = [*Path("/usr/lib").glob("*/libexec/hotspot-perfparser"),
               *Path("/usr/libexec").glob("hotspot-perfparser")]
    if not parsers:
        pytest.skip("hotspot is not installed")
    output, _ = profile(tmp_path, "function")
    run(parsers[0], "--input", output, "--output", tmp_path / "parsed")
    # The parser stores only the strings that it uses. It repeats perf's command line too.
    # It does not name the last function, whose address was reused.
    parsed = (tmp_path / "parsed").read_bytes()
    assert all(re.search(rb"(?<!=)" + re.escape(name.encode()), parsed) for name in NAMES[:3])

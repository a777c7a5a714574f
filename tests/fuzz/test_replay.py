"""The fuzz targets on their seeds, on what fuzzing has found, and on files cut at every byte."""

import re
import subprocess
from pathlib import Path

import pytest

import seeds
from support import BUILD

KEPT = Path(__file__).parent / "kept"


def replay(target, scratch, *arguments):
    """What the target said about each input, in order."""
    done = subprocess.run([BUILD / "tests" / "fuzz" / f"{target}_replay", *arguments],
                          stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, timeout=300,
                          env={"TMPDIR": scratch}, encoding="utf-8", errors="surrogateescape")
    said = re.split(r"^replaying .*\n", done.stderr, flags=re.M)[1:]
    assert done.returncode == 0, done.stderr[done.stderr.rfind("replaying "):]
    return said


@pytest.mark.parametrize("target", seeds.SEEDS)
def test_seeds_are_accepted(target, tmp_path):
    paths = seeds.write_seeds(target, tmp_path / "seeds")
    said = replay(target, tmp_path, *paths)
    assert len(said) == len(paths)
    assert [text for text in said if re.search(r"error: .*[^]]$", text, flags=re.M)] == []


@pytest.mark.parametrize("path", sorted(KEPT.glob("*/*")), ids=lambda path: path.name)
def test_kept_finding(path, tmp_path):
    assert len(replay(path.parent.name, tmp_path, path)) == 1


@pytest.mark.parametrize("target, seed", [
    ("dump", "full"), ("dump", "gzip"), ("dump", "v8"), ("baseline", "patterns"),
    ("injection", "file"), ("injection", "unclosed"), ("injection", "pipe"),
    ("injection", "compressed"), ("injection", "compressed-pipe"), ("recording", "traced"),
])
def test_cut_at_every_byte(target, seed, tmp_path):
    data = seeds.SEEDS[target]()[seed]
    (tmp_path / seed).write_bytes(data)
    said = replay(target, tmp_path, "--every-prefix", tmp_path / seed)
    assert len(said) == len(data) + 1
    errors = {line for text in said for line in re.findall(r"error: (.*[^]\n])$", text, flags=re.M)}
    unclear = {line for line in errors
               if not re.fullmatch(r"(jit-1\.dump|perf\.data|baseline): .{8,}; .{8,}", line)}
    assert errors and not unclear
    assert "error: " not in said[-1]

"""Real releases of Node inline across files, and stock perf shows the true lines."""

import os
import shutil
from collections import Counter
from pathlib import Path

import pytest

from support import need
from support.perf import record, source_lines
from support.stories import images_of, inject, warnings_in

# No two files have code on the same line, so a line tells its file.
SOURCES = {
    "main.mjs": (1, """import { fold } from './fold.mjs';
import scramble from './scramble.cjs';
function drive(count) {
  let value = 1;
  for (let i = 0; i < count; i++)
    value = fold(scramble(value, i));
  return value;
}
for (let round = 0; round < 800; round++) drive(50000);
"""),
    "scramble.cjs": (11, """module.exports = function scramble(value, i) {
  const product = Math.imul(value, 48271) + i | 0;
  return product % 999983;
};
"""),
    "fold.mjs": (16, """export function fold(value) {
  const high = (value >>> 3) % 8191;
  return high + (value & 1023) % 17;
}
"""),
}


@pytest.mark.parametrize("release", ["node", "node22", "node24", "node26"])
@pytest.mark.slow
def test_lines_of_code_inlined_from_other_files(tmp_path, images, release):
    runtimes = Path(os.environ.get("RUNTIMES", tmp_path))
    node = shutil.which(runtimes / release / "bin" / "node") or need(release)
    file_of_line = {}
    for name, (first, text) in SOURCES.items():
        (tmp_path / name).write_text("\n" * (first - 1) + text)
        file_of_line |= {first + number: name for number in range(text.count("\n"))}
    # On a busy machine, a compiler thread might otherwise finish after the program.
    record(tmp_path / "perf.data", node, "--perf-prof", "--interpreted-frames-native-stack",
           "--no-concurrent-recompilation", "main.mjs", cwd=tmp_path)
    output = tmp_path / "perf.jit.data"
    summary = inject(tmp_path / "perf.data", output, images)
    assert not {"damaged-bytes", "invalid-record", "damaged-lines"} & set(warnings_in(summary))
    only_images = ",".join(image.name for image in images_of(output))
    places = [place for name, place in source_lines(output, "--dsos", only_images)
              if str(tmp_path) in name]
    found = [Path(place).name.split(":") for place in places if place]
    assert [(file, line) for file, line in found if file_of_line.get(int(line)) != file] == []
    samples = Counter(file for file, _ in found)
    assert min(samples["scramble.cjs"], samples["fold.mjs"]) > 0.1 * len(places)
    assert len(found) > 0.7 * len(places)

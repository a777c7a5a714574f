"""What tsc, esbuild and tsx make of TypeScript shows the TypeScript's names and lines."""

import os
import re
import shutil
from collections import Counter
from pathlib import Path

import pytest

from support import jitdump, line_marked, need, run
from support.perf import need_recording, record, source_lines
from support.reports import line_counts, summary
from support.stories import images_of, inject, warnings_in

APP = Path(__file__).parent / "app"
# Each function's file, and the texts of its first and last lines.
FUNCTIONS = {
    "drive": ("main.ts", "function drive", "type Folder"),
    "fold": ("main.ts", "const fold", "const plan"),
    "scramble": ("mixer.ts", "  scramble(", "// the end of scramble"),
}
# On a busy machine, a compiler thread might otherwise finish after the program.
STEADY = "--no-concurrent-recompilation"


@pytest.fixture(autouse=True)
def app(tmp_path, monkeypatch):
    need_recording()
    shutil.copytree(APP, tmp_path / "my src")
    (tmp_path / "tmp").mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))  # for tsx's cache


def lines_of(function):
    file, first, last = FUNCTIONS[function]
    return range(line_marked(APP / file, first), line_marked(APP / file, last) + 1)


def assert_in_report(recording):
    report = summary(recording, "--lines-of", "JS:")
    assert not [name for name in warnings_in(report) if "source-map" in name or "memory" in name]
    hot = Counter()
    for (name, file, line), samples in line_counts(report).items():
        if found := re.fullmatch(r"JS:\W*o?\W+(\w+) .*/my src/(\w+\.ts):(\d+):\d+", name):
            if found[1] not in FUNCTIONS:
                continue
            assert (found[2], int(found[3])) == (FUNCTIONS[found[1]][0], lines_of(found[1])[0])
            assert not line or any(
                file == FUNCTIONS[one][0] and line in lines_of(one) for one in FUNCTIONS
            )
            hot[file, line] += samples
    # The divisions take most of the time. A minifier joins this one to the line before it.
    assert hot["mixer.ts", line_marked(APP / "mixer.ts", "% this")] > 0.1 * hot.total()
    assert sum(hot["main.ts", line] for line in lines_of("fold")) > 0.1 * hot.total()


def assert_in_perf(recording):
    only_images = ",".join(image.name for image in images_of(recording))
    rows = [
        (name, place)
        for name, place in source_lines(recording, "--dsos", only_images)
        if "/my src/" in name
    ]
    assert any(re.search(r"\bdrive .*/my src/main\.ts:9:", name) for name, _ in rows)
    places = Counter(place for _, place in rows)
    division = f"{Path.cwd()}/my src/mixer.ts:{line_marked(APP / 'mixer.ts', '% this')}"
    assert places[division] > 0.1 * len(rows), places


def test_tsc_with_maps_beside_its_output_under_plain_perf():
    run(
        need("tsc"),
        "--sourceMap",
        "--noCheck",
        "--lib",
        "es5",
        "--target",
        "es2022",
        "--module",
        "commonjs",
        "--outDir",
        "out",
        "my src/main.ts",
    )
    record(
        "perf.data",
        need("node"),
        STEADY,
        "--perf-prof",
        "--interpreted-frames-native-stack",
        "out/main.js",
    )
    assert_in_report("perf.data")
    inject("perf.data", "perf.jit.data", "grouped")
    assert_in_perf("perf.jit.data")


@pytest.mark.parametrize(
    "node, output, flags",
    [
        ("node", "out/a.js", ["--minify", "--sourcemap"]),
        ("node26", "out/a.mjs", ["--format=esm", "--sourcemap=inline"]),
    ],
)
@pytest.mark.slow
def test_a_bundle_keeps_its_lines_after_a_rebuild(node, output, flags):
    build = [need("esbuild"), "my src/main.ts", "--bundle", f"--outfile={output}", *flags]
    run(*build)
    jitdump("record", "-q", need(node), STEADY, output)
    assert_in_perf("perf.jit.data")
    main = Path("my src/main.ts")
    main.write_text("console.log(1);\n\n" + main.read_text())
    run(*build)
    assert_in_report("perf.jit.data")
    (raw,) = Path("perf.jit.data.raw").glob("*/perf.data")
    assert_in_report(raw)
    # The map holds the text that ran.
    assert re.search(r" 19 +const high", jitdump("annotate", "-i", raw, "fold").stdout)


NAMED = """function burn(x) { for (let i = 0; i < 3e6; i++) x = (x * 31 + i) % 1000003; return x; }
class Shape {
  constructor() { burn(1); }
  #secret() { return burn(2); }
  async later() { return this.#secret(); }
}
const table = { 7: function seventh() { return burn(3); } };
const holder = {};
holder.assigned = () => burn(4);
function* steps() { yield burn(5); }
const arrow = async x => burn(x);
new Shape().later(), table[7](), holder.assigned(), steps().next(), arrow(6);
"""


def test_minified_functions_of_each_kind_get_their_names_back():
    Path("named.js").write_text(NAMED)
    run(need("esbuild"), "named.js", "--bundle", "--minify", "--sourcemap", "--outfile=out/a.js")
    jitdump("record", "-q", need("node"), "out/a.js")
    names = (
        re.fullmatch(r"JS:o?[~^+*](.+) .*/named\.js:(\d+):\d+", row["name"])
        for row in summary("perf.jit.data")["functions"]
    )
    assert {(found[1], int(found[2])) for found in names if found} >= {
        ("burn", 1),
        ("Shape", 3),
        ("#secret", 4),
        ("later", 5),
        ("seventh", 7),
        ("holder.assigned", 9),
        ("steps", 10),
        ("arrow", 11),
    }


@pytest.mark.parametrize("kind", ["commonjs", "module"])
def test_tsx(kind):
    Path("my src/package.json").write_text(f'{{"type": "{kind}"}}')
    loader = Path(os.path.realpath(need("tsx"))).with_name("loader.mjs")
    jitdump("record", "-q", need("node"), STEADY, "--import", loader, "my src/main.ts")
    assert_in_report("perf.jit.data")
    if kind == "commonjs":
        assert_in_perf("perf.jit.data")

"""Fresh recordings of real runtimes, made as docs/reference/recipes.md says."""

import platform
import shutil
from pathlib import Path

import pytest

from support import need, run
from support.perf import record, source_lines, stacks
from support.runtimes import need_python, remove_perf_maps
from support.stories import images_of, inject

PROGRAMS = Path(__file__).parent / "programs"
PHP_FLAGS = ["opcache.enable_cli=1", "opcache.file_update_protection=0", "opcache.jit=tracing",
             "opcache.jit_buffer_size=64M", "opcache.jit_debug=0x20"]


@pytest.fixture
def profile(tmp_path, images):
    """Returns the output and the JSON. Removes what the runtime left in /tmp."""
    summaries = []

    def record_and_inject(*command, **options):
        shutil.copytree(PROGRAMS, tmp_path, dirs_exist_ok=True)
        record(tmp_path / "perf.data", *command, cwd=tmp_path, **options)
        remove_perf_maps(tmp_path / "perf.data")
        summaries.append(inject(tmp_path / "perf.data", tmp_path / "perf.jit.data", images))
        assert summaries[-1]["dumps"], "the runtime wrote no dump"
        return tmp_path / "perf.jit.data", summaries[-1]

    yield record_and_inject
    for dump in (dump for summary in summaries for dump in summary["dumps"]):
        Path(dump["file"]).unlink()


def places_of(output, summary, function):
    """The lines of a function's samples. It must have most of those in generated code."""
    only_images = ",".join(image.name for image in images_of(output))
    places = [place for name, place in source_lines(output, "--dsos", only_images) if function in name]
    assert len(places) > max(20, 0.5 * summary["samples"]["named"])
    assert summary["samples"]["unnamed"] <= 0.02 * summary["samples"]["named"]
    return places


def share(items, *wanted):
    return sum(item in wanted for item in items) / len(items)


def test_node(profile, tmp_path):
    output, summary = profile(need("node"), "--perf-prof", "--interpreted-frames-native-stack", "app.js")
    assert share(places_of(output, summary, "churn"), f"{tmp_path}/app.js:2") > 0.9
    callers = ["drive" in " ".join(stack[1:3]) for stack in stacks(output) if "churn" in stack[0]]
    assert share(callers, True) > 0.9


@pytest.mark.slow
def test_cpython_with_copied_stacks(profile, reader):
    output, _ = profile(need_python(), "-X", "perf_jit", "app.py", rate=199,
                        flags=("-k", "mono", "--call-graph", "dwarf"))
    calls = [[frame.split(":")[2] for frame in stack if frame.endswith("app.py")]
             for stack in stacks(output, program=reader)]
    hot = [frames for frames in calls if "churn" in frames]
    assert len(hot) > 0.5 * len(calls) and share(hot, ["churn", "drive", "<module>"]) > 0.95


def test_php(profile):
    if "OPcache" not in run(need("php"), "-m").stdout:
        pytest.skip("PHP has no opcache")
    output, summary = profile("php", *(f"-d{flag}" for flag in PHP_FLAGS), "app.php")
    assert set(places_of(output, summary, "$churn$")) == {None}


@pytest.mark.skipif(platform.machine() not in ("x86_64", "aarch64"), reason="Erlang has no JIT here")
def test_erlang(profile, tmp_path):
    run(need("erlc"), "-o", tmp_path, "app.erl", cwd=PROGRAMS)
    output, summary = profile("erl", "+JPperf", "true", "+S", "1", "-noshell", "-s", "app", "main")
    lines = [place and place.rsplit("/")[-1] for place in places_of(output, summary, "app:churn/2")]
    assert share(lines, "app.erl:4", "app.erl:5") > 0.95
    assert ["app:churn/2", "app:drive/0", "app:main/0"] in [stack[:3] for stack in stacks(output)]

"""Real recordings and other projects' files, from the corpus."""

import collections
import re

import pytest

from support import corpus, jitdump
from support.counted import WITH_COUNTS, expected_counts
from support.dump_tools import records
from support.perf import perf, perf_builds, script, source_lines, stacks
from support.recordings import COMPRESSED, COMPRESSED2, Contents
from support.stories import PID, inject, warnings_in

MANGLED = "jit-julia-partial.dump"


@pytest.fixture
def injected(tmp_path, images):
    def inject_recording(name, *flags):
        output = tmp_path / "perf.jit.data"
        return output, inject(corpus(f"recordings/{name}/perf.data"), output, images, "-f", *flags)
    return inject_recording


def readable(recording):
    """The recording, or a plain copy if it is newer than the installed perf."""
    if perf("evlist", "-i", recording, status=None).returncode == 0:
        return recording
    return Contents(recording).write_plain(recording.with_name("plain.data"))


def without_native_files(folder):
    """Options that hide all but the images from perf, which is slow to read node's own symbols."""
    link = folder / "root" / folder.relative_to("/") / "perf.jit.data.images"
    link.parent.mkdir(parents=True)
    link.symlink_to(folder / link.name)
    return "--symfs", folder / "root"


def counts_in_images(recording):
    options = without_native_files(recording.parent)
    rows = re.findall(r"^ *[0-9a-f]+ (.*) \(.*/jit[^/]*\.so\)$",
                      script(recording, *options, "-G", "-F", "ip,sym,dso"), flags=re.M)
    return collections.Counter(rows)


@pytest.mark.parametrize("name", WITH_COUNTS)
def test_a_real_recording_gives_the_expected_counts(injected, name):
    output, summary = injected(name)
    expected = expected_counts(name)
    assert counts_in_images(readable(output)) == expected
    assert summary["samples"]["named"] == sum(expected.values())


def test_a_dump_that_is_cut_early_says_what_it_costs(injected):
    output, summary = injected("dotnet-default-cut")
    assert "cut-tail" in warnings_in(summary)
    assert summary["samples"]["unnamed"] > 10 * sum(counts_in_images(output).values())


@pytest.mark.parametrize("name, functions", [
    ("python315", {"hot_multiply", "<module>"}),
    ("python315-fork", {"only_parent", "only_child", "hot_shared"}),
])
def test_python_functions_appear_in_stacks(injected, name, functions):
    output, _ = injected(name)
    found = {frame.split(":")[2] for stack in stacks(output) for frame in stack if frame[:4] == "py::"}
    assert functions <= found


def test_after_a_python_fork_each_process_has_its_own_function(injected):
    output, _ = injected("python315-fork")
    for pid, own, other in ((30471, "only_parent", "only_child"), (30522, "only_child", "only_parent")):
        text = script(output, "--pid", pid, "-F", "pid,ip,sym")
        assert text.count(own) > 100 and other not in text


@pytest.mark.parametrize("name, function, file, loop", [
    ("lli14", "hot_multiply", "hot.c", range(5, 7)),
    ("lli14", "hot_xorshift", "hot.c", range(11, 15)),
    ("node20-clean-lines", "JS:*hotMultiply", "hot.js", range(5, 6)),
    ("node20-clean-lines", "JS:*hotXorshift", "hot.js", range(10, 12)),
    ("node20", "JS:*hotMultiply", "/srv/app/node20/hot.js", range(5, 6)),
    ("node20", "JS:*hotXorshift", "/srv/app/node20/hot.js", range(10, 12)),
])
@pytest.mark.slow
def test_hot_loops_land_on_their_true_lines(injected, name, function, file, loop):
    output, _ = injected(name)
    places = [place or "" for symbol, place in source_lines(output, *without_native_files(output.parent))
              if symbol.startswith(function)]
    in_loop = [place for place in places if place.endswith(tuple(f"{file}:{line}" for line in loop))]
    assert len(places) > 100 and len(in_loop) >= 0.98 * len(places), collections.Counter(places)


def public_files(pattern):
    try:
        folder = corpus("public")
    except pytest.skip.Exception:
        return ["absent"]
    return [str(path.relative_to(folder)) for path in sorted(folder.rglob(pattern))]


def shown(program, recording):
    data = recording.read_bytes()
    source = {"input": data} if data[8] == 16 else {}
    return perf("script", "-f", "-i", "-" if source else recording, program=program, status=None,
                text=False, **source)


@pytest.mark.parametrize("name", sorted({*public_files("perf.data*"), *public_files("*.data")}))
@pytest.mark.slow
def test_a_public_recording_reads_the_same_after_us(tmp_path, name):
    original = corpus(f"public/{name}")
    to_file, to_pipe = tmp_path / "file.data", tmp_path / "pipe.data"
    inject(original, to_file, "grouped", "-f")
    to_pipe.write_bytes(jitdump("inject", "-f", "-i", original, "-o", "-", text=False,
                                cwd=tmp_path).stdout)
    before = next(filter(lambda pair: pair[1].returncode == 0,
                         ((program, shown(program, original)) for program in perf_builds())), None)
    if not before:
        pytest.skip("no installed perf reads the original")
    program, expected = before
    for output in (to_file, to_pipe):
        after = shown(program, output)
        assert (output.name, after.returncode) == (output.name, 0), after.stderr
        assert after.stdout.splitlines() == expected.stdout.splitlines()


@pytest.mark.parametrize("name", public_files("*compressed*.data"))
def test_a_public_compressed_recording_keeps_its_records(tmp_path, name):
    original = corpus(f"public/{name}")
    inject(original, tmp_path / "out.data", "grouped", "-f")
    before, after = Contents(original), Contents(tmp_path / "out.data")
    assert after.records == before.records
    assert after.stored_kinds & {COMPRESSED, COMPRESSED2} == before.stored_kinds & {COMPRESSED, COMPRESSED2}


@pytest.mark.parametrize("name", [name for name in public_files("*.dump") if MANGLED not in name])
def test_a_public_dump_names_samples_in_its_functions(story, name):
    dump = corpus(f"public/{name}")
    loads = [load for load in records(dump, kind="load") if load["code_size"]]
    start = min(int(load["address"], 16) for load in loads)
    story.now = loads[0]["time"] - 10**7
    process = story.start(arena=0, marker=False, stored=False, memory={"place": start, "size": 2**47})
    story.now = max(load["time"] for load in loads)
    for load in loads[::-max(1, len(loads) // 40)]:
        address = int(load["address"], 16)
        last = [one for one in loads if 0 <= address - int(one["address"], 16) < one["code_size"]][-1]
        process.sample(address, last["name"])
    story.check("-f", "--dump", f"{PID}={dump}")


def test_the_mangled_public_dump_is_refused_with_its_cause(story):
    story.start(marker=False, stored=False).sample(8, None)
    summary = story.check("-f", "--dump", f"{PID}={corpus(f'public/ddprof/{MANGLED}')}", status=1)
    (case,) = warnings_in(summary)["dump-refused"]
    assert MANGLED in case["detail"] and "text" in case["detail"]

"""Real recordings, beside stock perf's reading of them."""

import collections
import os

import pytest

from support import corpus, jitdump, need, run
from support.counted import WITH_COUNTS, expected_counts
from support.perf import leaf_counts, need_recording, perf, record, stacks
from support.reports import folded, self_counts, summary
from support.runtimes import remove_perf_maps
from support.sampler import PROGRAMS, Report
from support.stories import warnings_in

SCRIPT = """
function shuffle(n) {
    const rows = Array.from({length: n}, (_, i) => ({id: i * 7919 % 1009, text: `row ${i}`}));
    return JSON.parse(JSON.stringify(rows)).sort((a, b) => a.id - b.id).length;
}
for (let i = 0; i < ROUNDS; i++) shuffle(1000);
"""


@pytest.mark.parametrize("form", ["raw", "injected"])
@pytest.mark.parametrize("name", WITH_COUNTS)
def test_the_corpus_gives_the_expected_counts(tmp_path, name, form):
    recording = corpus(f"recordings/{name}/perf.data")
    if form == "injected":
        jitdump("inject", "-f", "-i", recording, "-o", recording := tmp_path / "perf.jit.data")
    flags = ["-f", "--no-demangle", "--no-inline"]
    report = summary(recording, *flags)
    counts = self_counts(report, "jit")
    for event in report["events"]:
        if event["samples"] and event["name"] != report["event"]:
            counts += self_counts(summary(recording, *flags, "--event", event["name"]), "jit")
    assert counts == expected_counts(name)


def record_node(folder, *node_flags, rounds=400, **options):
    (folder / "app.js").write_text(SCRIPT.replace("ROUNDS", str(rounds)))
    record(folder / "perf.data", need("node"), *node_flags, "app.js", cwd=folder, **options)
    return folder / "perf.data"


def share_in_common(ours, theirs):
    return (ours & theirs).total() / theirs.total()


def named_frames(samples):
    """perf has one name for all code without a name, and counts a null address as a frame."""
    return collections.Counter(tuple(name for name in stack if name[0] != "[") for stack in samples)


@pytest.fixture(scope="module")
def node(tmp_path_factory):
    return record_node(tmp_path_factory.mktemp("node"), "--perf-prof", rate=1999)


def test_native_names_agree_with_perf(node):
    theirs = leaf_counts(node)
    del theirs[None]
    assert theirs.total() > 100
    # Without the dump, V8's built-in functions keep the names that they have in node itself.
    alone = node.parent / "alone" / "perf.data"
    alone.parent.mkdir()
    alone.write_bytes(node.read_bytes().replace(b"/jit-", b"/not-"))
    ours = self_counts(summary(alone, "--no-inline", "--no-demangle"), "native")
    assert share_in_common(ours, theirs) >= 0.99, theirs - ours


@pytest.mark.parametrize("injector", ["jitdump", "perf"])
def test_whole_stacks_agree_with_perf(node, tmp_path, injector):
    injected = tmp_path / "perf.jit.data"
    (jitdump if injector == "jitdump" else perf)("inject", "--jit", "-i", node, "-o", injected)
    theirs = named_frames(map(reversed, stacks(injected)))
    for recording in (node, injected):
        ours = named_frames(folded(recording, "--no-inline", "--no-demangle").elements())
        assert ours.total() == theirs.total()
        # Where a call is a function's last instruction, perf names the next function.
        assert share_in_common(ours, theirs) >= 0.97, theirs - ours


def test_nodes_copied_stacks_reach_its_start(tmp_path):
    recording = record_node(tmp_path, "--perf-prof", "--perf-prof-unwinding-info", rate=1499,
                            rounds=2000, flags=["-k", "mono", "--call-graph", "dwarf,32768"])
    inside = collections.Counter({stack: count for stack, count in folded(recording).items()
                                  if any("app.js" in name for name in stack)})
    assert inside.total() > 10
    assert sum(count for stack, count in inside.items() if stack[0] == "_start") >= 0.9 * inside.total()


def test_nodes_perf_map(tmp_path):
    recording = record_node(tmp_path, "--perf-basic-prof")
    try:
        ours, theirs = self_counts(summary(recording), "jit"), leaf_counts(recording)
    finally:
        remove_perf_maps(recording)
    assert any("app.js" in name for name in ours)
    assert ours <= theirs


def test_the_kernel_and_the_vdso(tmp_path):
    need_recording()
    source = "#include <time.h>\n#include <unistd.h>\nint main(void) { struct timespec now;" \
             "for (int i = 0; i < 500000; i++) { getppid(); clock_gettime(CLOCK_MONOTONIC, &now); } }"
    run(need("cc"), "-x", "c", "-", "-o", tmp_path / "calls", input=source)
    recording = tmp_path / "perf.data"
    if perf("record", "-N", "-e", "cpu-clock", "-F", 4999, "-g", "-o", recording,
            tmp_path / "calls", status=0 if os.geteuid() == 0 else None).returncode:
        pytest.skip("perf may not see the kernel here")
    report = summary(recording, "--no-inline", "--no-demangle")
    rows = perf("script", "-i", recording, "-G", "-F", "ip,sym,dso").stdout.splitlines()
    assert "binary-missing" not in warnings_in(report)
    theirs = collections.Counter(row.split()[1] for row in rows
                                 if "[kernel.kallsyms]" in row and "[unknown]" not in row)
    if not theirs:
        pytest.skip("perf may not see the kernel here")
    assert share_in_common(self_counts(report, "kernel"), theirs) >= 0.99


def test_vm_states_agree_with_perf(tmp_path):
    recording = tmp_path / "perf.data"
    run(PROGRAMS / "split", recording, "cpu", 600)
    states = {row["name"]: row["total"]["samples"] for row in summary(recording)["states"]}
    assert states == {name: row.samples for name, row in Report(recording, "cgroup").items()}
    chosen = self_counts(summary(recording, "--no-inline", "--state", "collecting", "-t", "worker"))
    assert chosen.most_common(1)[0][0] == "ten" and "sixty" not in chosen
    assert "VM states: " in jitdump("report", "-i", recording).stdout
    assert "compiling" in jitdump("report", "-i", recording, "--state", "absent", status=2).stderr

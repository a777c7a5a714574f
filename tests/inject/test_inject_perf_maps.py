"""Perf maps: every command names the same code, and the output keeps those names."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from support import NOBODY, jitdump, need
from support.perf import leaf_names, need_recording, perf, stacks
from support.recordings import (
    CALLCHAIN,
    KERNEL,
    KERNEL_CONTEXT,
    USER_CONTEXT,
    USUAL_FIELDS,
    Event,
)
from support.reports import folded, self_counts, summary
from support.scripted_jit import container, jit_command
from support.stories import ARENA, Story, inject, warnings_in

# No process has these, so their maps in /tmp are nobody else's.
PID = 6_000_000 + 2 * os.getpid()
CHILD = PID + 1
WALL = 1_500_000_000 * 10**9
CLOCK_DATA, DEFERRED_RECORD, DEFERRED_CONTEXT = 29, 22, 2**64 - 640
UNNAMED = "[unnamed JIT code]"
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can become another user")


def lines(*entries):
    return "".join(f"{ARENA + place:x} {size:x} {name}\n" for place, size, name in entries)


def write_map(folder, *entries, pid=PID):
    path = folder / f"perf-{pid}.map"
    path.write_text(lines(*entries))
    return path


@pytest.fixture
def in_tmp():
    yield Path("/tmp")
    Path(f"/tmp/perf-{PID}.map").unlink(missing_ok=True)


def start(story):
    """Its birth is at WALL, on the calendar."""
    process = story.start(PID, marker=False, stored=False)
    story.recording.features[CLOCK_DATA] = story.recording.pack("2I2Q", 1, 1, WALL, story.now)
    return process


def date(path, seconds_after_birth):
    time = WALL + int(seconds_after_birth * 10**9) + 1
    os.utime(path, ns=(time, time))


def check(recording):
    return json.loads(jitdump("check", "--json", recording, status=None).stdout)


def assert_all_agree(story):
    """Stock perf on the output, and each command on both recordings."""
    unnamed = story.expected.count(None)
    injected = story.check()
    assert injected["samples"]["unnamed"] == unnamed
    counts = {name or UNNAMED: story.expected.count(name) for name in story.expected}
    for recording in (story.input, story.output):
        assert self_counts(summary(recording)) == counts
    assert check(story.output)["unnamed_samples"] == unnamed
    return injected


def test_a_map_names_only_what_no_dump_does(story):
    process = story.start(PID)
    process.run("logged", 0x140)
    for place, name in [(0x100, "wide"), (0x1F0, "wide"), (0x148, "logged"), (0x300, "old"),
                        (0x320, None), (0x500, None)]:
        process.sample(place, name)
    process.map()
    process.sample(0x100, "wide")
    process.sample(0x148, "logged")
    write_map(story.folder, (0x100, 0x100, "wide"), (0x300, 0x40, "old"), (0x320, 0x20, "new"))
    injected = assert_all_agree(story)
    assert "perf-map-ambiguous" in warnings_in(injected) and injected["functions"]["loaded"] == 1


def test_the_output_keeps_its_names_and_takes_none_from_a_later_map(story, in_tmp):
    process = start(story)
    process.sample(0x100, "mine")
    process.sample(0x200, None)
    write_map(in_tmp, (0x100, 0x40, "mine"))
    assert [one["entries"] for one in assert_all_agree(story)["perf_maps"]] == [1]
    assert check(story.input)["unnamed_samples"] == 1
    write_map(in_tmp, (0, 0x1000, "of a later process"))
    assert leaf_names(story.output) == ["mine", None]
    assert self_counts(summary(story.output)) == {"mine": 1, UNNAMED: 1}


@pytest.mark.parametrize("seconds, refusal", [(-0.5, "older"), (0.001, None), (30, "had ended")])
def test_a_map_of_another_process_with_the_pid_lends_no_names(story, in_tmp, seconds, refusal):
    process = start(story)
    process.sample(0x100, None if refusal else "f")
    process.exit()
    date(write_map(in_tmp, (0x100, 0x40, "f")), seconds)
    warnings = warnings_in(assert_all_agree(story))
    assert refusal in str(warnings["perf-map-refused"]) if refusal else not warnings


def test_a_stale_map_that_nothing_needs_is_not_mentioned(story):
    story.start(PID).run("f", 0x100)
    story.recording.features[CLOCK_DATA] = story.recording.pack("2I2Q", 1, 1, WALL, story.now)
    date(write_map(story.folder, (0x100, 0x40, "stale")), -60)
    assert not assert_all_agree(story)["warnings"]


def test_of_two_processes_with_one_pid_only_the_last_has_the_map(story):
    start(story).sample(0x100, None)
    start(story).sample(0x100, "second")
    write_map(story.folder, (0x100, 0x40, "second"))
    assert_all_agree(story)


def test_a_child_has_its_parents_names_for_the_memory_that_it_inherited(story):
    parent = start(story)
    child = parent.fork(CHILD)
    for process in (parent, child):
        process.map(place=0x200000, size=0x1000)
    child.sample(0x100, "inherited")
    child.sample(0x200, "the child's")
    child.sample(0x200000, None)
    parent.sample(0x200, "the parent's")
    parent.sample(0x200000, "after the fork")
    write_map(story.folder, (0x100, 0x40, "inherited"), (0x200, 0x40, "the parent's"),
              (0x200000, 0x40, "after the fork"))
    write_map(story.folder, (0x200, 0x40, "the child's"), pid=CHILD)
    assert_all_agree(story)


@pytest.mark.parametrize("ending", ["", "/", "/data"])
def test_a_map_beside_a_directory_is_found_however_that_is_spelled(story, ending):
    start(story).sample(0x100, "f")
    write_map(story.folder, (0x100, 0x40, "f"))
    assert self_counts(summary(f"{story.write(form='directory')}{ending}")) == {"f": 1}


@pytest.mark.parametrize("text", ["\ufeff{}\n", "{}\r\n", "1 1 a\r{}\r", "\n  {} \t\n\n"])
def test_a_map_as_an_editor_saves_it(story, text):
    start(story).sample(0x100, "f g")
    saved = text.format(f"{ARENA + 0x100:x} 40 f g").encode()
    (story.folder / f"perf-{PID}.map").write_bytes(saved)
    assert not assert_all_agree(story)["warnings"]


@pytest.mark.parametrize("text, cause", [
    ("{} 40 f", "no newline"), ("{},40,f\n", "not START SIZE NAME"), ("{} 40000001 f\n", "1 GiB")])
def test_a_line_that_is_left_out_is_reported(story, text, cause):
    start(story).sample(0x100, None)
    (story.folder / f"perf-{PID}.map").write_text(text.format(f"{ARENA + 0x100:x}"))
    assert cause in str(warnings_in(assert_all_agree(story))["perf-map-refused"])


def test_callers_are_named_from_a_map_even_if_their_call_comes_last(tmp_path, images):
    story = Story(tmp_path, images, Event(USUAL_FIELDS | CALLCHAIN))
    start(story).sample(0x108, "inner",
                        callchain=[USER_CONTEXT, ARENA + 0x108, ARENA + 0x210, ARENA + 0x340])
    write_map(tmp_path, (0x100, 0x40, "inner"), (0x200, 0x40, "middle"), (0x300, 0x40, "outer"))
    story.inject()
    assert stacks(story.output)[0][:2] == ["inner", "middle"]
    assert folded(story.input) == folded(story.output) == {("outer", "middle", "inner"): 1}


def test_every_command_sees_a_deferred_chain(tmp_path, images):
    story = Story(tmp_path, images, Event(USUAL_FIELDS | CALLCHAIN))
    start(story)
    in_kernel, recording = 0xFFFFFFFF81000000, story.recording
    for cookie, place in enumerate([0x108, 0x208], 1):
        recording.sample(PID, in_kernel, story.tick(), mode=KERNEL,
                         callchain=[KERNEL_CONTEXT, in_kernel, DEFERRED_CONTEXT, cookie])
        recording.sideband(DEFERRED_RECORD, recording.words(cookie, 1, ARENA + place), PID,
                           story.tick())
    write_map(tmp_path, (0x100, 0x40, "f"))
    story.inject()
    for path in (story.input, story.output):
        assert folded(path) == {("f", "[kernel]"): 1, (UNNAMED, "[kernel]"): 1}
        assert (check(path)["generated_samples"], check(path)["unnamed_samples"]) == (2, 1)


def test_a_thread_is_listed_under_the_name_that_most_of_its_samples_have(story):
    process = start(story)
    for name, count in [("starting", 1), ("working", 3), ("ending", 2)]:
        story.recording.comm(PID, name, story.tick(), tid=CHILD)
        for place in range(count):
            process.sample(place, None, tid=CHILD)
    (thread,) = summary(story.write())["threads"]
    assert (thread["name"], thread["total"]["samples"]) == ("working", 6)


@pytest.mark.parametrize("user", [None, pytest.param(NOBODY, marks=needs_root)])
def test_record_keeps_a_copy_of_the_map(tmp_path, user):
    need_recording()
    node = [need("node"), "--perf-basic-prof", "--logfile=+"]
    become = [need("setpriv"), f"--reuid={user}"] if user else []
    code = ("function hot(x) { for (let i = 0; i < 1e5; i++) x = x * 3 + i | 0; return x }"
            "for (let i = 0; i < 1500; i++) hot(i)")
    jitdump("record", "-q", "--runtime", "mono", "--", *become, *node, "-e", code, cwd=tmp_path)
    (copy,) = tmp_path.glob("perf.jit.data.raw/*/perf-*.map")
    Path("/tmp", copy.name).unlink()
    (raw,) = tmp_path.glob("perf.jit.data.raw/*/perf.data")
    inject(raw, tmp_path / "again.data", "grouped")
    for output in ("perf.jit.data", "again.data"):
        assert sum("hot" in (name or "") for name in leaf_names(tmp_path / output)) > 10


@needs_root
def test_a_map_that_another_user_made_during_the_run_names_nothing(tmp_path):
    need_recording()
    code = "for (let i = 0, x = 0; i < 2e8; i++) x = x * 3 + i | 0"
    script = (f"echo $$; echo 1000 1000 planted | setpriv --reuid={NOBODY} "
              f"dd status=none of=/tmp/perf-$$.map; exec {need('node')} -e '{code}'")
    done = jitdump("record", "--runtime", "mono", "sh", "-c", script, cwd=tmp_path)
    Path(f"/tmp/perf-{int(done.stdout)}.map").unlink()
    assert "perf-map-refused" in done.stderr and not list(tmp_path.glob("*.raw/*/*.map"))


def test_a_map_is_found_in_a_live_container(tmp_path):
    need_recording()
    script = 'mount -t tmpfs none /tmp && exec "$@"'
    command = [*container("--mount"), "sh", "-c", script, "sh",
               *jit_command("private mapfile=a hold")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          cwd=tmp_path) as outer:
        assert outer.stdout.readline()
        pid = Path(f"/proc/{outer.pid}/task/{outer.pid}/children").read_text().strip()
        for _ in range(50):
            perf("record", "-N", "--no-bpf-event", "-e", "cpu-clock:u", "-p", pid, "-o",
                 tmp_path / "perf.data", "--", "sleep", "0.1")
            if len(leaf_names(tmp_path / "perf.data")) > 20:
                break
        inject(tmp_path / "perf.data", tmp_path / "out.data", "grouped")
        outer.communicate()
    assert "a" in leaf_names(tmp_path / "out.data")


@pytest.mark.parametrize("prefix, stubs", [("[JIT] ", "[JIT] (YJIT's entries and exits)"),
                                           ("", None)])
def test_what_lies_between_yjits_blocks_is_its_stubs(story, prefix, stubs):
    process = story.start(PID, marker=False, stored=False)
    for place, name in [(0x8, stubs), (0x30, f"{prefix}a"), (0x70, stubs), (0x90, f"{prefix}b"),
                        (0x2000, stubs)]:
        process.sample(place, name)
    write_map(story.folder, (0x22, 0x40, f"{prefix}a"), (0x84, 0x40, f"{prefix}b"))
    assert_all_agree(story)


def test_a_map_that_yjit_began_after_a_fork_leaves_earlier_code_alone(story):
    process = story.start(PID, marker=False, stored=False)
    process.sample(0x30, None)
    process.sample(0x210, "[JIT] late")
    write_map(story.folder, (0x200, 0x40, "[JIT] late"))
    assert_all_agree(story)


def test_monos_two_names_for_one_stub_are_no_ambiguity(story):
    process = story.start(PID, marker=False, stored=False)
    process.sample(0x100, "delegate_invoke_has_target")
    write_map(story.folder, (0x100, 0xA, "delegate_invoke_has_target"),
              (0x100, 0xA, "delegate_invoke_impl_has_target"))
    assert not warnings_in(assert_all_agree(story))

"""What holds for every command: one spelling and one meaning for one thing."""

import json
import re
import shutil

import pytest

from support import jitdump
from support.stories import PID, Story

COMMANDS = ["record", "inject", "report", "annotate", "compare", "show", "check", "stats", "diff", "extract"]
WITH_JSON = [command for command in COMMANDS if command != "record"]
FUNCTIONS = 60  # more than any command lists by default


@pytest.fixture
def story(tmp_path, monkeypatch):
    """A recording and its dump, which has one quirk."""
    monkeypatch.chdir(tmp_path)
    story = Story(tmp_path, "grouped")
    process = story.start(version=2)
    for number in range(FUNCTIONS):
        process.run(f"f{number}", 0x100 * (number + 1))
    story.write()
    return story


def operands(command, story):
    (dump,) = story.dumps
    return {"inject": [], "report": ["-i", story.input], "diff": [dump, dump],
            "annotate": ["-i", story.input, "f1"], "compare": [story.input, story.input],
            "extract": ["-o", "images", dump]}.get(command, [dump])


def test_the_overview_lists_every_command():
    assert re.findall(r"^  (\w+)  ", jitdump("--help").stdout, re.MULTILINE) == COMMANDS
    assert jitdump("help", "help").stdout == jitdump("-h").stdout
    assert "unknown option '-V'" in jitdump("-V", status=2).stderr


@pytest.mark.parametrize("command", COMMANDS)
def test_each_help_has_an_example_and_fits_a_wide_terminal(command):
    text = jitdump(command, "--help").stdout
    assert f"jitdump {command}" in text.partition("\nExample:\n")[2]
    assert max(map(len, text.splitlines())) <= 100
    assert jitdump("help", command).stdout == text


def test_a_letter_stands_for_one_option_in_all_commands():
    pairs = {pair for command in COMMANDS
             for pair in re.findall(r"^  -(\w), --([\w-]+)", jitdump(command, "-h").stdout, re.MULTILINE)}
    assert ("q", "quiet") in pairs
    assert len(pairs) == len(dict(pairs)) == len({name for _, name in pairs})


def test_an_option_takes_a_value_in_all_commands_or_in_none():
    pairs = {(name, bool(value)) for command in COMMANDS
             for name, value in re.findall(r"^  .{4}--([\w-]+)( \S)?", jitdump(command, "-h").stdout, re.MULTILINE)}
    assert {("lines", False), ("top", True)} <= pairs
    assert len(pairs) == len(dict(pairs))


@pytest.mark.parametrize("command", ["report", "show", "extract"])
def test_processes_are_chosen_alike(story, command):
    def lists_a_function(*pids):
        choice = [word for pid in pids for word in ("--process", pid)]
        done = jitdump(command, *choice, *operands(command, story), status=None)
        assert done.returncode == 0 or "no sample matches" in done.stderr, done.stderr
        return bool(re.search(r"[ =]f\d+$", done.stdout, re.MULTILINE))

    assert lists_a_function(PID) and lists_a_function(PID, PID + 1) and not lists_a_function(PID + 1)


@pytest.mark.parametrize("command", WITH_JSON)
@pytest.mark.parametrize("flags, status", [([], 0), (["--strict"], 1)])
def test_json_starts_and_ends_alike(story, command, flags, status):
    document = json.loads(jitdump(command, "--json", *flags, *operands(command, story), status=status).stdout)
    fields = list(document)
    assert fields[:2] == ["format", "version"] and fields[-2:] == ["warnings", "passed"]
    assert document["format"] == f"jitdump-{command}"
    assert "version-2" in [warning["name"] for warning in document["warnings"]]
    assert document["passed"] == (status == 0)


@pytest.mark.parametrize("command", WITH_JSON)
def test_quiet_leaves_standard_error_empty(story, command):
    assert jitdump(command, "-q", *operands(command, story)).stderr == ""


@pytest.mark.parametrize("command", [command for command in WITH_JSON if command != "check"])
def test_a_repaired_quirk_is_only_named_unless_it_matters(story, command):
    brief = jitdump(command, *operands(command, story)).stderr
    assert "jitdump: repaired the runtime's quirks (-v explains): [version-2]\n" in brief
    assert "warning" not in brief
    for flag, status in (("-v", 0), ("--strict", 1)):
        full = jitdump(command, flag, *operands(command, story), status=status).stderr
        assert re.search(r"warning: .*offset 4: .* \[version-2\]\n", full)
        assert "The dump is read as version 1" in full


def test_what_was_lost_is_told_in_full_beside_a_repaired_quirk(story):
    (dump,) = story.dumps
    dump.write_bytes(dump.read_bytes()[:-3])
    told = jitdump("inject").stderr
    assert re.search(r"warning: .* \[cut-tail\]\n +The records before the cut", told)
    assert "(-v explains): [version-2]\n" in told


def test_top_0_lists_all(story):
    (dump,) = story.dumps
    (story.folder / "empty").write_text("jitdump-baseline 1\nend\n")
    for words in (["report", "--sort", "self"], ["stats", dump], ["diff", "empty", dump]):
        for top, count in ((0, FUNCTIONS), (3, 3)):
            assert len(re.findall(r" f\d+$", jitdump(*words, "--top", top).stdout, re.MULTILINE)) == count


@pytest.mark.parametrize("words", [["report", "--flamegraph", "--folded"], ["inject", "-o", "-v"],
                                   ["inject", "--image-dir", "--all"]])
def test_a_forgotten_path_does_not_swallow_the_next_option(story, words):
    before = set(story.folder.iterdir())
    assert "needs a value" in jitdump(*words, status=2).stderr
    assert set(story.folder.iterdir()) == before


def test_a_path_may_still_start_with_a_dash(story):
    jitdump("report", "--flamegraph=-a.html", "--pprof", "./-b.gz")
    assert (story.folder / "-a.html").exists() and (story.folder / "-b.gz").exists()


def test_a_value_for_a_flag_that_takes_none():
    assert "'--json' takes no value" in jitdump("inject", "--json=1", status=2).stderr
    assert "unknown option '--jason=1'" in jitdump("inject", "--jason=1", status=2).stderr


@pytest.mark.parametrize("option", [["--dump-dir", "."], ["--dump", "1=x"], ["--max-unnamed", "1"]])
def test_options_for_a_recording_are_refused_with_a_dump(story, option):
    assert "need a recording" in jitdump("check", *option, *story.dumps, status=2).stderr


@pytest.mark.parametrize("option", [["--unwinding"], ["--bytes"], ["--strip", "f"]])
def test_options_for_a_listing_are_refused_with_a_lookup(story, option):
    done = jitdump("show", "--address", "1", "--time", "end", *option, *story.dumps, status=2)
    assert "--time does not go with" in done.stderr


def test_an_empty_cache_variable_means_the_default_cache_to_every_command(story, monkeypatch):
    monkeypatch.setenv("PERF_BUILDID_DIR", "")
    jitdump("inject", "--buildid-cache")
    shutil.rmtree("perf.jit.data.images")
    jitdump("check", "--strict", story.output)
    assert " f0\n" in jitdump("report", "--strict", "--top", 0).stdout


def test_a_missing_dump_is_a_failure_as_a_cause_and_as_a_warning(story):
    for dump in story.dumps:
        dump.unlink()
    document = json.loads(jitdump("check", "--json", story.input, status=1).stdout)
    found = document["processes"][0]["causes"] + document["warnings"]
    assert [(one["name"], one["severity"]) for one in found] == [("dump-missing", "failure")] * 2


def test_a_fatal_fault_in_record_is_not_taken_for_the_status_of_its_command(tmp_path):
    """A mapped input that shrinks arrives as this signal."""
    done = jitdump("record", "--sampler", "--runtime", "none", "sh", "-c", "kill -BUS $PPID",
                   cwd=tmp_path, status=125)
    assert "an input shrank" in done.stderr


def test_record_suggests_no_perf_after_it_did_without(tmp_path):
    done = jitdump("record", "--sampler", "--runtime", "none", "true", cwd=tmp_path)
    assert done.stderr.splitlines()[-1].split() == "next: jitdump report -i perf.jit.data".split()

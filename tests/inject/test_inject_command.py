"""The command's flags, summary and failures."""

import os
import resource
import shutil
import signal

import pytest

from support import jitdump, need, run
from support.perf import leaf_names, perf, source_lines
from support.recordings import FEATURE_BUILD_ID, LOST_SAMPLES
from support.stories import PID, Story, images_of, inject, warnings_in


@pytest.fixture
def story(tmp_path, images):
    story = Story(tmp_path, images)
    process = story.start()
    process.lines(0x100, [(0, 3, "/src/a.js")])
    process.run("hot", 0x100)
    process.sample(0x100, "hot")
    process.run("warm", 0x200)
    process.load("cold", 0x300)
    process.sample(0x800, None)
    story.process = process
    return story


def in_folder(story, *flags, **options):
    return jitdump("inject", "--images", story.images, *flags, cwd=story.folder, **options)


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_without_arguments_it_ends_with_a_summary_and_the_next_command(story):
    story.write()
    done = in_folder(story)
    assert done.stdout == "" and leaf_names(story.output) == story.expected
    for fact in ("1 of 1 found", "3 loaded, 2 written", "3 named, 1 unnamed"):
        assert fact in done.stderr
    assert done.stderr.endswith("perf report -i perf.jit.data\n")
    assert in_folder(story, "-q").stderr == ""


def test_the_json_summary(story):
    summary = story.check()
    dump = str(story.folder / f"jit-{PID}.dump")
    assert summary.items() >= {
        "format": "jitdump-inject", "version": 1, "input": str(story.input),
        "output": str(story.output), "images": len(images_of(story.output)),
        "image_directory": str(images_of(story.output)[0].parent),
        "functions": {"loaded": 3, "written": 2},
        "samples": {"total": 4, "named": 3, "unnamed": 1, "in_doubt": 0},
        "hottest": [{"name": "hot", "samples": 2}, {"name": "warm", "samples": 1}],
        "warnings": [],
    }.items()
    assert summary["dumps"] == [{"pid": PID, "command": "jit", "state": "used", "recorded_path": dump,
                                 "file": dump, "loads": 3, "moves": 0, "clock": "same"}]


def test_samples_that_a_filter_dropped_are_not_lost(story):
    dropped_by_filter = 1 << 15
    for count, misc in ((5, 0), (700, dropped_by_filter)):
        story.recording.sideband(LOST_SAMPLES, story.recording.words(count), PID, story.tick(), misc=misc)
    assert story.inject()["lost"] == 5


def test_all_functions_one_to_an_image_are_named_as_perf_names_them(story):
    story.check("--all", "--images", "function")
    assert [image.name for image in images_of(story.output)] == [f"jitted-{PID}-{n}.so" for n in (1, 2, 3)]


def test_the_class_can_be_overridden(story):
    story.check("--class", "32")
    assert {image.read_bytes()[4] for image in images_of(story.output)} == {1}


@pytest.mark.parametrize("flags", [
    "-j -i perf.data -o out -f -v -b", "-jfvb -iperf.data -oout",
    "--jit --input perf.data --output out --force --verbose --build-ids",
    "--jit --input=perf.data --output=out --buildid-all", "-j -vvv -o out",
])
def test_perf_injects_command_lines(story, flags):
    story.write()
    in_folder(story, *flags.split())
    assert leaf_names(story.folder / "out") == story.expected


@pytest.mark.parametrize("flag, listed", [("-b", ["sampled"]), ("--buildid-all", ["idle", "sampled"])])
def test_build_ids_of_native_files(story, flag, listed):
    for number, name in enumerate(("sampled", "idle")):
        shutil.copy(need("true"), story.folder / name)
        story.process.map(story.folder / name, 0x200000 + 0x10000 * number, 0x1000)
    story.process.sample(0x200000, None)
    story.inject(flag)
    table = dict(row.split()[::-1] for row in perf("buildid-list", "-i", story.output).stdout.splitlines())
    assert sorted(table) == sorted(map(str, [*(story.folder / name for name in listed),
                                             *images_of(story.output)]))
    for file, build_id in table.items():
        assert build_id in run(need("readelf"), "-n", file).stdout


@pytest.mark.parametrize("has_table", [False, True], ids=["no-table", "table"])
def test_perf_archive_carries_the_images_to_another_machine(story, tmp_path_factory, has_table):
    need("bzip2")
    if has_table:
        story.recording.features[FEATURE_BUILD_ID] = b""
    story.inject("--buildid-cache")
    perf("archive", story.output.name, cwd=story.folder)
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    (elsewhere / ".debug").mkdir()
    run("tar", "xf", f"{story.output}.tar.bz2", "-C", elsewhere / ".debug")
    moved = shutil.move(story.output, elsewhere)
    shutil.rmtree(f"{story.output}.images")
    shutil.rmtree(f"{os.environ['HOME']}/.debug")
    os.environ["HOME"] = str(elsewhere)
    assert leaf_names(moved) == story.expected
    assert source_lines(moved)[0] == ("hot", "/src/a.js:3")


@pytest.mark.parametrize("variable, settings", [
    ("HOME", "[buildid]\n\tdir = {0}/my cache\n"),
    ("HOME", '[report]\ndir = {0}/a\n# [buildid]\n[BuildID] dir="{0}/b"\n  dir = "{0}/c; d" # why'),
    ("PERF_CONFIG", "[buildid]\r\ndir = {0}/my \t cache ; why\r\ndirs = {0}/e\r\n"),
], ids=["plain", "last wins", "named file"])
def test_the_cache_is_where_perfs_settings_put_it(story, tmp_path, monkeypatch, variable, settings):
    (tmp_path / ".perfconfig").write_text(settings.format(tmp_path))
    monkeypatch.setenv(variable, str(tmp_path if variable == "HOME" else tmp_path / ".perfconfig"))
    story.inject("--buildid-cache")
    shutil.rmtree(f"{story.output}.images")
    assert leaf_names(story.output) == story.expected
    assert " hot  " in jitdump("report", "-i", story.output).stdout


@pytest.mark.parametrize("form", ["file", "pipe"])
def test_injecting_the_output_changes_nothing(story, form):
    story.inject(form=form)
    again = story.folder / "again.data"
    summary = inject(story.output, again, story.images)
    assert again.read_bytes() == story.output.read_bytes()
    assert list(warnings_in(summary)) == ["no-jit"] and summary["samples"]["named"] == 3


def test_later_runs_take_nothing_from_earlier_profiles(story):
    story.check()
    first = list(story.expected)
    copy = shutil.copy(story.output, story.folder / "copy.data")
    story.process.run("later", 0x400)
    story.check()
    assert leaf_names(f"{story.output}.old") == first
    story.check()
    assert leaf_names(copy) == first and leaf_names(f"{story.output}.old") == story.expected


def test_a_renamed_profile_finds_its_images_after_the_folder_moves(story, tmp_path_factory):
    story.check()
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    shutil.move(story.output, elsewhere / "before.data")
    shutil.move(f"{story.output}.images", elsewhere)
    assert " hot  " in jitdump("report", "-i", elsewhere / "before.data").stdout


def test_an_input_is_not_replaced_by_the_old_output(story):
    story.inject()
    story.input.rename(f"{story.output}.old")
    assert_fails_cleanly(story, ["-i", "perf.jit.data.old"], "perf.jit.data.old", "is the input")


def test_the_room_that_runs_take_is_mentioned_past_a_gigabyte(story):
    story.write()
    ballast = story.folder / "perf.jit.data.raw" / "run-000000" / "below" / "ballast"
    ballast.parent.mkdir(parents=True)
    with open(ballast, "wb") as file:
        os.posix_fallocate(file.fileno(), 0, 100_000_000)
    try:
        for number in range(8):
            os.link(ballast, ballast.with_name(str(number)))
        assert " GB" not in in_folder(story).stderr
        for name in ("a", "b", "c"):
            os.link(ballast, ballast.with_name(name))
        said = in_folder(story).stderr
        assert "take 1.2 GB" in said and "perf.jit.data.raw (1.2 GB)" in said and "delete" in said
        assert in_folder(story, "-q").stderr == ""
    finally:
        shutil.rmtree(ballast.parent)


def test_outputs_that_share_an_image_directory_keep_their_own_images(story):
    story.write()
    for name in ("a.data", "b.data", "b.data"):
        in_folder(story, "-o", name, "--image-dir", "images")
    assert len(list((story.folder / "images").iterdir())) == 3
    assert leaf_names(story.folder / "a.data") == leaf_names(story.folder / "b.data") == story.expected


def assert_fails_cleanly(story, flags, *phrases, **options):
    """An earlier output and its images stay as they were, and nothing is added."""
    before = contents(story.folder)
    done = in_folder(story, *flags, status=2, **options)
    assert all(phrase in done.stderr for phrase in phrases), done.stderr
    assert done.stdout == "" and contents(story.folder) == before


@pytest.mark.parametrize("make, cause", [
    (lambda path, data: None, "No such file"),
    (lambda path, data: path.write_bytes(b""), "empty"),
    (lambda path, data: path.write_bytes(data[:50]), "cut short"),
    (lambda path, data: path.write_bytes(data[:400]), "cut short"),
    (lambda path, data: path.write_bytes(data[:-1]), "cut short"),
    (lambda path, data: path.write_text("# a text file\n" * 20), "is not a recording"),
    (lambda path, data: shutil.copy(path.with_name(f"jit-{PID}.dump"), path), "it is a dump"),
    (lambda path, data: path.mkdir(), "directory"),
], ids=["missing", "empty", "cut-header", "cut-records", "cut-features", "text", "dump", "directory"])
def test_a_bad_input(story, make, cause):
    story.inject()
    make(story.folder / "bad.data", story.input.read_bytes())
    assert_fails_cleanly(story, ["-i", "bad.data"], "bad.data", cause)


def test_a_damaged_record_is_located(story):
    story.inject()
    record = story.recording.records[-1]
    data = story.input.read_bytes()
    story.input.write_bytes(data.replace(record, record[:6] + bytes(2) + record[8:]))
    assert_fails_cleanly(story, [], "perf.data", str(data.index(record)))


@pytest.mark.parametrize("output, cause", [
    ("absent/out.data", "No such file"), (".", "directory"),
    ("perf.data", "is the input"), ("./hard-link", "is the input"), ("link", "is the input"),
    (f"jit-{PID}.dump", "one of the dumps"),
])
def test_an_output_that_cannot_be_written(story, output, cause):
    story.inject()
    os.link(story.input, story.folder / "hard-link")
    os.symlink("perf.data", story.folder / "link")
    assert_fails_cleanly(story, ["-o", output], output, cause)


def test_an_output_inside_a_directory_recording(story):
    story.inject(form="directory")
    assert_fails_cleanly(story, ["-o", "perf.data/data.0"], "data.0", "is the input")


@pytest.mark.parametrize("limit, file", [(100, ".so"), (8000, "perf.jit.data")])
def test_a_write_that_fails_half_way(story, limit, file):
    def restrict():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    for _ in range(300):
        story.process.sample(0x100, "hot")
    story.inject()
    assert_fails_cleanly(story, [], file, "too large", preexec_fn=restrict)


@pytest.mark.parametrize("flags", [["--images", "many"], ["--dump", "jit-1.dump"], ["--dump", "x=y"],
                                   ["--json", "-o", "-"], ["perf.data"], ["--itrace"], ["-o"]])
def test_a_wrong_command_line(story, flags):
    story.write()
    assert_fails_cleanly(story, flags, flags[0], "--help")


@pytest.mark.parametrize("owned", ["perf.data", f"jit-{PID}.dump"])
def test_another_users_file_needs_force(story, owned):
    """As in perf, only files of one's own and of root are read unasked."""
    if os.geteuid():
        pytest.skip("only root can give a file away")
    story.write()
    os.chown(story.folder / owned, 12345, 12345)
    done = in_folder(story, status=None)
    assert done.returncode in (1, 2) and owned in done.stderr and "-f" in done.stderr
    in_folder(story, "-f")
    assert leaf_names(story.output) == story.expected

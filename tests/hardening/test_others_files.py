"""Recordings and dumps that someone else wrote, in a directory where they can plant things."""

import os
import stat

import pytest

from support import jitdump
from support.perf import leaf_names
from support.stories import PID, Story
from support.tracing import traced

STRANGER = 54321
DUMP = f"jit-{PID}.dump"
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give files away")


@pytest.fixture
def story(tmp_path):
    """The run is in shared/. Nothing in private/ may change."""
    for name, mode in (("shared", 0o1777), ("private", 0o700)):
        (tmp_path / name).mkdir()
        (tmp_path / name).chmod(mode)
    story = Story(tmp_path / "shared", "grouped")
    story.private = tmp_path / "private"
    (story.private / "secret").write_text("secret")
    story.process = story.start()
    story.process.run("f", 0)
    story.write()
    yield story
    assert {path.name: path.read_text() for path in story.private.iterdir()} == {"secret": "secret"}


def inject(story, *flags, status=0, **options):
    return jitdump("inject", "-i", story.input, "-o", story.output, *flags, status=status, timeout=60,
                   **options).stderr


def give_away(path):
    if os.geteuid() == 0:
        os.lchown(path, STRANGER, STRANGER)


def plant(kind, path, target):
    path.unlink(missing_ok=True)
    if kind == "fifo":
        os.mkfifo(path)
    elif kind == "link":
        path.symlink_to(target)
    else:
        try:
            os.mknod(path, stat.S_IFCHR | 0o666, os.stat("/dev/zero").st_rdev)
        except PermissionError:
            pytest.skip("may not make a device here")
    give_away(path)


@as_root
@pytest.mark.parametrize("command", ["inject", "report", "check"])
@pytest.mark.parametrize("which", ["perf.data", DUMP])
def test_a_strangers_file_needs_force(story, command, which):
    give_away(story.folder / which)
    words = {"inject": ("-o", story.output, "-i"), "report": ("-i",), "check": ()}[command]
    done = jitdump(command, *words, story.input, status=2 if which == "perf.data" else 1)
    assert f"is owned by user {STRANGER}, not by you or root; use -f" in done.stdout + done.stderr
    done = jitdump(command, "-f", *words, story.input, status=None)
    assert "is owned" not in done.stdout + done.stderr and 0 <= done.returncode <= (command == "check")


@as_root
def test_a_strangers_part_of_a_directory_needs_force(story):
    story.input.unlink()
    story.write(form="directory")
    give_away(story.input / "data.2")
    assert "data.2: is owned by user" in inject(story, status=2)
    inject(story, "-f")


@as_root
def test_a_strangers_fifo_as_the_recording_does_not_block(story):
    plant("fifo", story.input, None)
    assert "use -f" in inject(story, status=2)


@pytest.mark.parametrize("kind", ["fifo", "device", pytest.param("link", marks=as_root)])
@pytest.mark.parametrize("name", [DUMP, f"{DUMP}.gz", f"below/{DUMP}"])
def test_a_trap_in_place_of_the_dump(story, tmp_path, kind, name):
    (story.folder / DUMP).rename(tmp_path / "elsewhere")
    (story.folder / "below").mkdir()
    plant(kind, story.folder / name, tmp_path / "elsewhere")
    assert "name a regular file" in inject(story, "-f", status=1)
    assert leaf_names(story.output) == [None]


@pytest.mark.parametrize("kind", ["fifo", "device", pytest.param("link", marks=as_root)])
@pytest.mark.parametrize("name", ["data", "data.0"])
def test_a_trap_in_a_directory_recording(story, kind, name):
    story.input.unlink()
    story.write(form="directory")
    plant(kind, story.input / name, story.private / "secret")
    assert "name a regular file" in inject(story, "-f", status=2)


@pytest.mark.parametrize("kind", ["fifo", "device"])
def test_a_mapped_file_that_is_a_trap_is_never_opened(story, tmp_path, kind):
    plant(kind, story.folder / "trap.so", None)
    story.process.map(story.folder / "trap.so", place=0x1000, size=0x1000)
    story.process.sample(0x1008, None)
    story.write()
    for words in (("inject", "--buildid-all", "-o", story.output), ("report",)):
        jitdump(*words, "-f", "-i", story.input, timeout=60)
        _, calls = traced(tmp_path / "calls", ("-f", "-e", "trace=openat"), (*words, "-i", story.input))
        opens = [line for line in calls if "trap.so" in line]
        assert opens and all("O_PATH" in line for line in opens)


@pytest.mark.parametrize("target", ["secret", "new", "."])
def test_a_link_at_the_output_is_replaced(story, target):
    plant("link", story.output, story.private / target)
    inject(story)
    assert not story.output.is_symlink() and leaf_names(story.output) == ["f"]


def test_a_hard_link_at_the_output_is_replaced(story):
    os.link(story.private / "secret", story.output)
    inject(story)
    assert story.output.stat().st_nlink == 1


@as_root
@pytest.mark.parametrize("kind", ["fifo", "device"])
def test_a_strangers_fifo_or_device_at_the_output_is_replaced(story, kind):
    plant(kind, story.output, None)
    inject(story)
    assert story.output.is_file()


@pytest.mark.parametrize("kind", ["link", "fifo"])
def test_a_trap_in_place_of_the_images_directory(story, kind):
    plant(kind, story.folder / "perf.jit.data.images", story.private)
    assert "not a directory" in inject(story, "-f", status=2)
    assert not story.output.exists()


@as_root
def test_a_strangers_images_directory_is_refused(story):
    (story.folder / "perf.jit.data.images").mkdir()
    give_away(story.folder / "perf.jit.data.images")
    assert f"is owned by user {STRANGER}" in inject(story, "-f", status=2)


@pytest.mark.parametrize("target", ["secret", "new", "."])
def test_a_link_in_place_of_the_old_output_is_replaced(story, target):
    inject(story)
    old = story.folder / "perf.jit.data.old"
    plant("link", old, story.private / target)
    inject(story)
    assert not old.is_symlink() and leaf_names(old) == ["f"]


@pytest.mark.parametrize("kind", ["link", "fifo", "device", pytest.param("file", marks=as_root)])
def test_only_our_own_files_are_taken_for_unfinished_outputs(story, tmp_path, kind):
    traced(tmp_path / "calls", ("-e", "inject=?rename,?renameat,?renameat2:signal=KILL"),
           ("inject", "-i", story.input, "-o", story.output))
    (unfinished,) = story.folder.glob(".jitdump-*")
    if kind == "file":
        give_away(unfinished)
    else:
        plant(kind, unfinished, story.private / "secret")
    inject(story)
    assert os.path.lexists(unfinished)


def test_extract_replaces_links(story):
    plant("link", story.folder / f"jitted-{PID}-1.so", story.private / "secret")
    jitdump("extract", "-o", story.folder, story.folder / DUMP)
    assert (story.folder / f"jitted-{PID}-1.so").read_bytes()[:4] == b"\x7fELF"


def test_names_and_paths_never_choose_where_we_write(story, tmp_path, images):
    escape = "../../../private/secret"
    story.process.lines(0x100, [(0, 1, str(story.private / "secret")), (8, 2, escape)])
    story.process.run(escape, 0x100)
    story.process.map(story.private / "jitted-1-1.so", place=0x1000, size=0x1000)
    other = story.start(PID + 1, recorded=f"{story.private}/../private/jit-{PID + 1}.dump")
    other.run(str(story.private / "new"), 0)
    story.write()
    before = set(tmp_path.rglob("*"))
    inject(story, "--all", "--images", images, "--buildid-all", "--buildid-cache")
    assert all(str(path).startswith(str(story.output)) for path in set(tmp_path.rglob("*")) - before)


def readers(path):
    return path.stat().st_mode & 0o044


@pytest.mark.parametrize("recording, dump, allowed", [(0o600, 0o644, 0), (0o644, 0o600, 0),
                                                      (0o644, 0o640, 0o040), (0o604, 0o644, 0),
                                                      (0o644, 0o666, 0o044)], ids=oct)
def test_outputs_are_no_more_readable_than_inputs(story, recording, dump, allowed):
    story.input.chmod(recording)
    (story.folder / DUMP).chmod(dump)
    before = set(story.folder.rglob("*"))
    inject(story, "--buildid-cache", umask=0)
    jitdump("report", "-i", story.input, "--flamegraph", story.folder / "flames", "--pprof",
            story.folder / "pprof", umask=0)
    made = set(story.folder.rglob("*")) - before
    cached = [path for path in story.folder.joinpath(os.environ["HOME"]).rglob("elf")]
    assert len(made) == 7 and cached
    assert {(readers(path), path.stat().st_mode & 0o022) for path in [*made, *cached]} == {(allowed, 0)}


def test_what_is_made_from_a_private_dump_is_private(story):
    (story.folder / DUMP).chmod(0o600)
    jitdump("extract", "-o", story.folder / "images", story.folder / DUMP, umask=0)
    jitdump("diff", "--save-baseline", story.folder / "baseline", story.folder / DUMP, umask=0)
    made = [story.folder / "baseline", story.folder / "images", *(story.folder / "images").iterdir()]
    assert [readers(path) for path in made] == [0, 0, 0]


@as_root
def test_another_groups_input_is_not_opened_to_ours(story):
    story.input.chmod(0o640)
    os.chown(story.input, 0, STRANGER)
    inject(story, umask=0)
    assert readers(story.output) == 0

import resource

import pytest

from support import jitdump, need, run
from support.dump_tools import tool
from support.dumps import EM_386, EM_S390, Dump

CODE = b"\x55\x48\x89\xe5\x5d\xc3"


@pytest.fixture
def path(tmp_path):
    dump = Dump(pid=7)
    dump.debug(0x1000, [(0x1000, 3, "a.toy"), (0x1004, 9, "a.toy")])
    dump.unwind_x86_64(len(CODE), b"\x41\x0e\x10")
    dump.load("fib", 0x1000, CODE)
    dump.load("../twin", 0x2000, 5000, index=1)
    dump.load("nothing", 0x9000, 0)
    return dump.write(tmp_path)


def files(folder):
    return sorted(file.name for file in folder.iterdir())


def test_objdump_and_readelf_see_the_code_lines_and_frames(path, tmp_path):
    result = tool("extract", path, "-o", tmp_path / "out")
    assert [(one["file"], one["name"], one["address"]) for one in result["images"]] == [
        ("jitted-7-1.so", "fib", "0x1000"), ("jitted-7-1-2.so", "../twin", "0x2000")]
    assert files(tmp_path / "out") == ["jitted-7-1-2.so", "jitted-7-1.so"]
    image = tmp_path / "out" / "jitted-7-1.so"
    listing = run(need("objdump"), "-dl", image, status=None)
    if "architecture UNKNOWN" in listing.stderr or "not recognized" in listing.stderr:
        pytest.skip("this objdump does not know x86-64")
    assert all(part in listing.stdout for part in ("<fib>:", "a.toy:3", "push", "a.toy:9", "ret"))
    assert "DW_CFA_def_cfa_offset: 16" in run(need("readelf"), "-wf", image).stdout


def test_gdb_finds_the_line(path, tmp_path):
    jitdump("extract", "--name", "fib", path, "-o", tmp_path / "out")
    assert files(tmp_path / "out") == ["jitted-7-1.so"]
    done = run(need("gdb"), "-nx", "-batch", "-ex", "info line *(fib+4)",
               tmp_path / "out" / "jitted-7-1.so")
    assert 'Line 9 of "a.toy"' in done.stdout


@pytest.mark.parametrize("header, options, identity", [
    ({"machine": EM_386}, [], b"\1\1"), ({"machine": EM_S390, "order": ">"}, [], b"\2\2"),
    ({"machine": EM_S390, "order": ">"}, ["--class", "32"], b"\1\2"),
])
def test_images_are_the_targets(tmp_path, header, options, identity):
    dump = Dump(pid=7, **header)
    dump.load("f", 0x1000)
    jitdump("extract", *options, dump.write(tmp_path / "d.gz"), "-o", tmp_path)
    assert (tmp_path / "jitted-7-1.so").read_bytes()[4:6] == identity


def test_a_link_in_the_way_is_replaced_not_followed(path, tmp_path):
    (tmp_path / "victim").write_text("mine")
    (tmp_path / "jitted-7-1.so").symlink_to("victim")
    path.chmod(0o600)
    jitdump("extract", path, "-o", tmp_path)
    assert (tmp_path / "victim").read_text() == "mine"
    assert (tmp_path / "jitted-7-1.so").lstat().st_mode & 0o170077 == 0o100000


def test_a_failed_write_leaves_nothing(path, tmp_path):
    done = jitdump("extract", path, "-o", tmp_path / "out", status=2,
                   preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)))
    assert "jitted-7-1-2.so" in done.stderr and not (tmp_path / "out").exists()

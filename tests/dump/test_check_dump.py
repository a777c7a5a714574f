import pytest

from support import corpus, jitdump
from support.dump_tools import findings, names, tool
from support.dumps import Dump

V8 = {"line-bias", "header-clock", "misplaced-lines"}
NODE_20 = V8 | {"damaged-file-name"}


@pytest.mark.parametrize("name, expected, status", [
    ("recordings/node20/jit-18951.dump", NODE_20, 0),
    ("recordings/node20-clean-lines/jit-17865.dump", V8, 0),
    ("recordings/node20-reuse/jit-23011.dump", V8 | {"unwind-overlap"}, 0),
    ("recordings/node20-sigkill/jit-22365.dump", NODE_20 | {"cut-tail"}, 1),
    ("recordings/node20-workers/jit-21381.dump", NODE_20 | {"repeated-load"}, 0),
    ("recordings/dotnet/jit-6414.dump", set(), 0),
    ("recordings/dotnet-arch-ts/jit-7591.dump", {"counter-time"}, 0),
    ("recordings/dotnet-default-cut/jit-6335.dump", {"cut-tail"}, 1),
    ("recordings/erlang/jit-23646.dump", {"invalid-tid", "line-outside-code"}, 0),
    ("recordings/java/jit-5934.dump", set(), 0),
    ("recordings/lli14/jit-23797.dump", {"line-bias", "vma-mismatch"}, 0),
    ("recordings/php/jit-5534.dump", set(), 0),
    ("recordings/php-fork/jit-5644.dump", {"after-close", "foreign-pid"}, 0),
    ("recordings/python315/jit-30211.dump", {"header-clock"}, 0),
    ("recordings/python315-fork/jit-30471.dump",
     {"header-clock", "damaged-bytes", "repeated-index", "time-order"}, 1),
    ("public/parca-testdata/jitlink.dump", {"debug-order", "line-bias", "unwind-unmapped"}, 0),
    ("public/ddprof/jit-simple-julia.dump", {"line-bias", "vma-mismatch"}, 0),
    ("public/ddprof/jit-dotnet-partial.dump", {"cut-tail"}, 1),
])
def test_the_defects_of_real_runtimes(name, expected, status):
    checked = tool("check", corpus(name), status=status)
    assert {finding["name"] for finding in checked["warnings"] + checked["allowed"]} == expected


@pytest.mark.parametrize("name", ["node20/jit-18951.dump", "node20-clean-lines/jit-17865.dump"])
def test_misplaced_lines_are_found_but_fail_no_strict_check(name):
    allowed = "line-bias,header-clock,damaged-file-name"
    found = tool("check", "--strict", "--allow", allowed, corpus(f"recordings/{name}"))
    assert "misplaced-lines" in [finding["name"] for finding in found["allowed"]]


def test_what_follows_cpythons_damage_is_recovered():
    path = corpus("recordings/python315-fork/jit-30471.dump")
    assert findings(path)["damaged-bytes"] == [51588]
    assert names(path, "--name", "only_parent")


def test_a_dump_that_was_converted_as_text_is_refused():
    done = jitdump("check", corpus("public/ddprof/jit-julia-partial.dump"), status=2)
    assert "text conversion" in done.stderr


def loads_at(*times, spacing=0x100):
    return lambda dump: [dump.load(f"f{n}", 0x1000 + spacing * n, time=time)
                         for n, time in enumerate(times)]


def moved(*fields, **options):
    return lambda dump: (dump.load("f", 0x1000, time=2001), dump.move(1, *fields, **options))


def unwound(neighbour, **options):
    return lambda dump: (dump.unwind_x86_64(16, **options), dump.load("f", 0x1000),
                         dump.load("neighbour", neighbour))


def without_header(dump):
    model = Dump()
    model.unwind_x86_64(16, align=1)
    dump.unwind(bytes(model.data[80:-20]), header=b"")
    dump.load("f", 0x1000)


@pytest.mark.parametrize("finding, header, fill", [
    ("wall-clock-time", {}, loads_at(1_700_000_000_000_000_001)),
    ("zero-time", {}, loads_at(0)),
    ("header-clock", {"time": 1_700_000_000_000_000}, loads_at(5001)),
    ("coarse-clock", {}, loads_at(*range(2000, 12_000, 1000))),
    ("counter-time", {"flags": 1}, loads_at(1_700_000_000_000_000_001)),
    ("time-order", {}, loads_at(3001, 2001)),
    ("time-order", {}, loads_at(2001, 2001, spacing=0)),
    ("time-order", {}, moved(0x1000, 0x2000, 16, time=1500)),
    ("stale-move", {}, moved(0x1800, 0x2000, 16)),
    ("resized-move", {}, moved(0x1000, 0x2000, 32)),
    ("no-machine", {"machine": 0}, loads_at(2001)),
    ("foreign-pid", {}, lambda dump: dump.load("f", 0x1000, pid=5)),
    ("invalid-tid", {}, lambda dump: dump.load("f", 0x1000, tid=1 << 31)),
    ("vma-mismatch", {}, lambda dump: dump.load("f", 0x1000, vma=0)),
    ("empty-name", {}, lambda dump: dump.load("", 0x1000)),
    ("repeated-load", {}, lambda dump: [dump.load("f", 0x1000, tid=tid) for tid in (1, 2)]),
    ("unwind-overlap", {}, unwound(0x1010)),
    ("unwind-unmapped", {}, unwound(0x1010, mapped_size=0)),
    ("unwind-without-header", {}, without_header),
    ("unpaired-record", {}, lambda dump: dump.unwind()),
    ("unknown-count", {}, lambda dump: dump.entry_counts([(0x1000, 4, 9)])),
    (None, {}, unwound(0x1100)),
    (None, {}, moved(0x1000, 0x2000, 16)),
    (None, {}, loads_at(2001, 2002, spacing=0)),
    (None, {}, lambda dump: None),
])
def test_each_quirk_is_found_alone_and_fails_only_when_strict(tmp_path, finding, header, fill):
    dump = Dump(**header)
    fill(dump)
    path = dump.write(tmp_path)
    assert list(findings(path, status=0)) == ([finding] if finding else [])
    jitdump("check", "--strict", path, status=1 if finding else 0)


def test_invalid_unwinding_data_is_damage(tmp_path):
    dump = Dump()
    offset = dump.unwind(b"\x30\0\0\0" + b"\x77" * 60)
    dump.load("f", 0x1000)
    assert findings(dump.write(tmp_path), status=1) == {"bad-unwind-data": [offset]}


def test_a_name_with_another_pid(tmp_path):
    assert list(findings(Dump(pid=5).write(tmp_path / "jit-6.dump"))) == ["misnamed-dump"]


def test_a_producer_record_allows_what_a_caller_may_choose(tmp_path):
    dump = Dump(flags=1)
    dump.producer()
    unwound(0x1010, mapped_size=0)(dump)
    result = tool("check", "--strict", dump.write(tmp_path))
    assert [one["name"] for one in result["allowed"]] == ["counter-time", "unwind-unmapped"]


@pytest.fixture
def flawed(tmp_path):
    dump = Dump(version=2)
    dump.load("f", 0x1000, vma=0)
    dump.raw(b"\x02\0\0")
    return dump.write(tmp_path)


def test_findings_are_allowed_by_name(flawed):
    jitdump("check", "--allow", "version-2,vma-mismatch", flawed, status=1)
    jitdump("check", "--allow", "cut-tail", flawed)
    jitdump("check", "--strict", "--allow", "cut-tail,version-2", flawed, status=1)
    done = jitdump("check", "--strict", "--allow", "cut-tail,version-2", "--allow", "vma-mismatch",
                   flawed)
    assert "allowed: cut-tail (1)" in done.stdout


def test_an_unknown_name_to_allow_is_pointed_out_but_fails_nothing(flawed):
    words = ["check", "--strict", "--allow", "cut-tail,version-2,vma-mismatch,cut-tale,", flawed]
    (warning,) = jitdump(*words).stderr.splitlines()
    assert "no finding is named 'cut-tale'" in warning
    assert jitdump(*words, "-q").stderr == ""


def test_a_finding_says_what_perf_does_and_what_we_do(flawed):
    lines = jitdump("check", flawed, status=1).stdout.splitlines()
    assert lines[0].startswith(f"{flawed}: offset 114: damage: ")
    assert [line.split(":")[0].strip() for line in lines[1:4]] == ["perf inject", "jitdump", "remedy"]
    assert lines[-1] == f"{flawed}: failed, with 1 fault and 2 quirks"


def test_several_dumps_pass_only_together(flawed, tmp_path):
    sound = Dump(pid=5).write(tmp_path)
    assert jitdump("check", "-q", sound, sound).stdout == ""
    assert "2 dumps: failed" in jitdump("check", "-q", sound, flawed, status=1).stdout
    assert "absent" in jitdump("check", sound, tmp_path / "absent", status=2).stderr

"""A real JIT under real perf: what the kernel really reports, rather than what we think it does."""

import os
import shlex
import subprocess

import pytest

from support import JITDUMP, need, run
from support.perf import need_recording, perf, record
from support.scripted_jit import RATE, assert_named, container, jit_command, record_jit
from support.stories import inject, warnings_in

REUSE = "private load=a1 run=a1 load=a2 run=a2 load=b run=b"


@pytest.fixture
def check(tmp_path, images):
    def inject_and_check(words, *flags):
        summary = inject(tmp_path / "perf.data", tmp_path / "perf.jit.data", images, *flags)
        assert_named(tmp_path / "perf.jit.data", words)
        return summary
    return inject_and_check


@pytest.mark.parametrize("flags", [(), ("-d",)], ids=["code-mappings", "all-mappings"])
@pytest.mark.parametrize("memory", ["private", "shared", "memfd", "file"])
def test_memory_is_protected_grows_and_is_inherited(tmp_path, check, memory, flags):
    words = (f"{memory} load=a load=b load=c load=d run=a protect run=b grow run=c load=a2 run=a2 "
             "fork protect run=d load=e run=e exit load=e2 run=e2")
    record_jit(tmp_path, words, *flags)
    assert not check(words)["warnings"]


@pytest.mark.parametrize("memory, parent_sees", [("private", "a"), ("shared", "a2"), ("memfd", "a2")])
def test_what_a_child_loads_reaches_its_parent_only_in_shared_memory(tmp_path, check, memory,
                                                                     parent_sees):
    words = f"{memory} load=a fork load=a2 run=a2 exit run={parent_sees}"
    record_jit(tmp_path, words)
    check(words)


def test_an_exec_at_the_same_addresses(tmp_path, check):
    same_addresses = [need("setarch"), "--addr-no-randomize"]
    if run(*same_addresses, "true", status=None).returncode:
        pytest.skip("addresses cannot be fixed here")
    words = "private load=a run=a exec private load=a2 run=a2 fork exec private load=a3 run=a3"
    record_jit(tmp_path, words, wrapper=same_addresses)
    check(words)


@pytest.mark.parametrize("flags", ["-z", "--threads", "--threads -z", "--buildid-mmap", "--per-thread -T",
                                   "--call-graph dwarf,1024", "-e page-faults:u -g", "--no-buffering",
                                   "--sample-identifier --sample-cpu -W -s", "--overwrite"])
@pytest.mark.slow
def test_perf_records_options(tmp_path, check, flags):
    record_jit(tmp_path, REUSE, *flags.split())
    check(REUSE)


def test_without_k_mono(tmp_path, check):
    words = "private load=a run=a load=b run=b"
    record(tmp_path / "perf.data", *jit_command(words), flags=(), rate=RATE, cwd=tmp_path)
    assert list(warnings_in(check(words))) == ["clock-estimated"]


@pytest.mark.parametrize("compress", ["", "-z"])
def test_from_perf_record_through_us_to_perf_report(tmp_path, images, compress):
    need_recording()
    pipeline = (f'perf record -N -k mono -e cpu-clock:u -F {RATE} {compress} -o - -- "$@" | '
                f'"$0" inject --images {images} -i - -o - | perf report -i - --stdio --sort comm,sym')
    report = run("bash", "-o", "pipefail", "-c", pipeline, JITDUMP, *jit_command(REUSE), cwd=tmp_path)
    rows = {(row[1], row[3]) for row in map(str.split, report.stdout.splitlines()) if "[.]" in row}
    assert rows >= {("a1", "a1"), ("a2", "a2"), ("b", "b")}


def test_two_exited_containers_at_once(tmp_path, check):
    scripts = ["private load=a run=a fork load=b run=b exit load=b2 run=b2", "private load=a3 run=a3"]
    both = " & ".join(shlex.join(map(str, container() + jit_command(words))) for words in scripts)
    record(tmp_path / "perf.data", "sh", "-c", f"{both}; wait", rate=RATE, cwd=tmp_path)
    assert len(list(tmp_path.rglob("jit-1.dump"))) == 2
    for dump in list(tmp_path.rglob("jit-1.dump")):
        os.renames(dump, tmp_path / "collected" / dump.parent.name[::-1] / dump.name)
    assert not check(" ".join(scripts))["warnings"]


def test_attaching_to_a_container_whose_dump_only_it_can_see(tmp_path, tmp_path_factory, check):
    need_recording()
    hidden = tmp_path_factory.mktemp("hidden")
    start = f'mount -t tmpfs -o exec none {hidden} && cd {hidden} && exec "$@"'
    command = [*container("--mount"), "sh", "-c", start, "sh", *jit_command("private load=a hold")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as outer:
        assert outer.stdout.readline() == b"1\n"
        pid = run(need("pgrep"), "-P", outer.pid).stdout.strip()
        perf("record", "-N", "-k", "mono", "-e", "cpu-clock:u", "-F", RATE, "-p", pid,
             "-o", tmp_path / "perf.data", "--", "sleep", "0.3")
        assert not list(hidden.iterdir())
        (dump,) = check("run=a")["dumps"]
    assert dump["file"].startswith(f"/proc/{pid}/root/")

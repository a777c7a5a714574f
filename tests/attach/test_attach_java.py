"""record -p on a JVM that has neither an agent nor frame pointers."""

import itertools
import os
import platform
import re
import shutil
import signal
from pathlib import Path

import pytest

from support import need, run
from support.perf import leaf_counts, perf
from support.reports import CUT, folded
from support.running import (
    Recorder,
    Service,
    children_of,
    home_of_nobody,
    in_container,
    record_work,
)
from support.runtimes import needs_plain_jvm_agent, newest_java

pytestmark = [needs_plain_jvm_agent,
              pytest.mark.skipif(platform.machine() != "x86_64",
                                 reason="the agent knows the frames of x86-64 only")]
CALLERS = {"serve": {"main"}, "step": {"serve"}, "descends": {"step", "descends"},
           "leaf": {"descends"}, "fails": {"catches"}, "tiny": {"interpreted"},
           **{name: {"step"} for name in ("dispatches", "allocates", "catches", "interpreted")},
           **{name: {"dispatches"} for name in ("round", "square", "oval")}}
# These only keep the methods' frames apart.
OPTIONS = [f"-XX:CompileCommand={command}" for command in (
    "quiet", "dontinline,Service::*", "exclude,Service::interpreted")]


@pytest.fixture(scope="module")
def classes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("classes")
    run(
        need("javac"),
        "-J-XX:TieredStopAtLevel=1",
        "-d",
        folder,
        Path(__file__).with_name("Service.java"),
    )
    return folder


def service_command(classes, rounds=50_000, java=None):
    return [java or need("java"), *OPTIONS, "-cp", classes, "Service", rounds]


def assert_callers_are_right(recording):
    whole = cut = 0
    for stack, count in folded(recording).items():
        methods = [name[1] for frame in stack if (name := re.match(r"Service\.(\w+)\(", frame))]
        for caller, callee in itertools.pairwise(methods):
            assert caller in CALLERS[callee], stack
        if methods and CUT in stack:
            cut += count
        elif methods:
            assert methods[0] == "main", stack
            assert "leaf" not in methods or methods.count("descends") == 31, stack
            whole += count
    assert whole > 20 and cut < whole / 3


def leftovers(service):
    return [*re.findall(r"\S+\.dump\b", service.maps()),
            *Path(f"/proc/{service.pid}/root/tmp").glob(f"jitdump-{service.pid}-*"),
            *Path(f"/proc/{service.pid}/root/tmp").glob(f".attach_pid{service.pid}")]


@pytest.mark.parametrize("newest", [False, True], ids=["installed", "jdk25"])
def test_callers_are_right_and_a_second_visit_adds_nothing(classes, tmp_path, newest):
    with Service(*service_command(classes, java=newest_java() if newest else None)) as service:
        for _ in range(2):
            recorder = record_work(tmp_path, service)
            assert not leftovers(service)
            assert_callers_are_right(recorder.recording)
        assert len(set(re.findall(r"\S+/libjitdump-jvm.so", service.maps()))) == 1
        assert service.end() == "" and service.process.returncode == 0
    assert leaf_counts(recorder.recording)["Service.leaf(long)"]


@pytest.mark.parametrize("collector, arguments, owner", [
    ("Serial", [], "work(boolean, int)"),
    ("G1", [], "loops(long, int)"),
    ("G1", ["straight"], "work(boolean, int)"),
])
def test_code_without_positions_is_not_charged_to_the_next_inlined_method(
        classes, tmp_path, collector, arguments, owner):
    with Service(need("java"), *OPTIONS[:2], "-XX:CompileCommand=dontinline,Inlining::work",
                 f"-XX:+Use{collector}GC", "-Xbatch", "-cp", classes, "Inlining",
                 *arguments) as service:
        stacks = folded(record_work(tmp_path, service).recording)
    owned = sum(count for stack, count in stacks.items() if f"Inlining.{owner}" in stack)
    calls = sum(count for stack, count in stacks.items() if stack[-1] == "Inlining.calls(long)")
    assert owned > 20 and calls < owned / 4, stacks


def test_logging_ends_when_jitdump_is_killed_and_when_its_guardian_is_too(classes, tmp_path):
    with Service(*service_command(classes, 100)) as service:
        with Recorder(tmp_path, "-p", service.pid) as recorder:
            assert leftovers(service)
            os.killpg(recorder.process.pid, signal.SIGKILL)
            recorder.wait()
        assert not leftovers(service)

        with Recorder(tmp_path, "-p", service.pid) as recorder:
            dump, *_, folder = leftovers(service)
            [guardian] = (pid for pid in children_of(recorder.process.pid) if os.getsid(pid) == pid)
            os.kill(guardian, signal.SIGKILL)
            os.killpg(recorder.process.pid, signal.SIGKILL)
            recorder.wait()
        for _ in range(100_000):
            if dump not in service.maps():
                break
            service.work()
        assert leftovers(service) == [folder]
        shutil.rmtree(folder)


def test_in_a_container(classes, tmp_path):
    with in_container(classes, *service_command(".")) as service:
        recorder = record_work(tmp_path, service)
        assert not leftovers(service)
    assert_callers_are_right(recorder.recording)


def test_as_an_ordinary_user(classes):
    with home_of_nobody() as (home, as_nobody):
        if perf("record", "-N", "-e", "cpu-clock:u", "-o", home / "p", "true", status=None,
                **as_nobody).returncode:
            pytest.skip("an ordinary user may not record here")
        shutil.copy(classes / "Service.class", home)
        with Service(*service_command(home), cwd=home, **as_nobody) as service:
            recorder = record_work(home, service, program=home / "bin" / "jitdump", **as_nobody)
            assert not leftovers(service)
    assert "Service.leaf(long)" in recorder.messages

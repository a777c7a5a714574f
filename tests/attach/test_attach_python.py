"""record -p on a CPython that was started with no flag for perf."""

import collections
import os
import platform
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support import BUILD, need
from support.live import (
    is_logging,
    kill_with_guardians,
    needs_plain_agents,
    needs_tracing,
    shared_cache,  # noqa: F401
    tell,
)
from support.perf import stacks
from support.reports import CUT, folded, own_shares
from support.running import Recorder, Service, in_container, record_work

pytestmark = [needs_plain_agents, needs_tracing, pytest.mark.usefixtures("shared_cache")]
SOURCE = Path(__file__).with_name("service.py")
CHAIN = "main Server.__init__ serve respond steps spin"


def start(*words, python="python3.14", flags=(), **options):
    return Service(need(python), *flags, SOURCE, *words, **options)


def chains_to_spin(recording):
    chains = collections.Counter()
    for stack, count in folded(recording).items():
        names = [frame.split(":")[2] for frame in stack if frame.startswith("py::")]
        if "spin" in names:
            assert CUT not in stack and not any("deleted" in frame for frame in stack), stack
            chains[" ".join(names)] += count
    assert chains.total() > 5
    return set(chains)


def leave_a_call_unfinished(folder, service):
    """One that began in a recording, which is over by the time this returns."""
    with Recorder(folder, "-p", service.pid):
        tell(service, "nested()", answer="ready\n")
    while is_logging(service):
        service.work()


def test_stacks_have_the_calls_that_began_earlier_on_each_visit(tmp_path):
    with start() as service:
        for _ in range(2):
            recorder = record_work(tmp_path, service)
            service.work()
            assert chains_to_spin(recorder.recording) == {f"<module> {CHAIN}"}
        assert len(set(re.findall(r"\S+/libjitdump-python.so", service.maps()))) == 1
        assert service.end() == "" and service.process.returncode == 0
    assert any("py::main" in frame for stack in stacks(recorder.recording) for frame in stack)


def test_calls_from_an_earlier_recording_and_from_between_are_named_once(tmp_path):
    with start() as service:
        leave_a_call_unfinished(tmp_path, service)
        tell(service, "nested()", answer="ready\n")
        recorder = record_work(tmp_path, service)
    again = "serve <module> nested " * 2 + "serve"
    assert chains_to_spin(recorder.recording) == {"<module> " + CHAIN.replace("serve", again)}


@pytest.mark.skipif(platform.machine() != "x86_64", reason="deep stacks are whole on x86-64 only")
def test_a_stack_that_is_too_deep_to_copy_has_all_its_python_calls(tmp_path):
    with start() as service, Recorder(tmp_path, "-p", service.pid) as recorder:
        tell(service, "descend(300)")
    deep = CHAIN.replace("respond steps ", "<module> " + "descend " * 301)
    assert chains_to_spin(recorder.recording) == {f"<module> {CHAIN}", f"<module> {deep}"}


def test_a_thread_switches_on_while_the_main_one_is_blocked(tmp_path):
    with start("thread") as service:
        (chain,) = chains_to_spin(record_work(tmp_path, service).recording)
    assert chain == f"Thread._bootstrap Thread._bootstrap_inner Thread.run {CHAIN}"


def test_deep_recursion_and_forks_work_as_before(tmp_path):
    with start() as service:
        with Recorder(tmp_path, "-p", service.pid) as recorder:
            tell(service, "sys.setrecursionlimit(10**6); descend(200_000)")
            tell(service, "fork()")
        assert service.end() == "" and service.process.returncode == 0
    assert any("py::spin" in frame for stack in folded(recorder.recording) for frame in stack)


def test_calls_past_the_hook_do_not_count_as_their_callers(tmp_path):
    with start() as service, Recorder(tmp_path, "-p", service.pid) as recorder:
        tell(service, "sys.setrecursionlimit(10**6); [descend(20_000) for _ in range(5)]")
    own = own_shares(recorder.recording)
    assert own["[unnamed Python calls]"] > max(3 * own["descend"], 0.4)


def test_nor_do_those_that_another_thread_makes_meanwhile(tmp_path):
    with start() as service, Recorder(tmp_path, "-p", service.pid) as recorder:
        tell(service, "beside_a_deep_call()")
    own = own_shares(recorder.recording)
    assert own["[unnamed Python calls]"] > 0.5 and own["beside_a_deep_call.<locals>.caller"] < 0.02


def test_nor_do_they_if_the_dump_has_no_room_to_say_so(tmp_path):
    with start() as service, Recorder(tmp_path, "-p", service.pid) as recorder:
        tell(service, "beside_a_deep_call(has_room=False)")
    own = own_shares(recorder.recording)
    assert own["[unnamed JIT code]"] > 0.5 and own["beside_a_deep_call.<locals>.caller"] < 0.02


def test_nor_do_those_that_began_between_two_recordings(tmp_path):
    with start() as service:
        leave_a_call_unfinished(tmp_path, service)
        tell(service, "loop_until_signalled()", answer="ready\n")
        with Recorder(tmp_path, "-p", service.pid) as recorder:
            time.sleep(0.3)
        service.process.send_signal(signal.SIGUSR1)
    own = own_shares(recorder.recording)
    assert own["[unnamed Python calls]"] > 0.8 and own["serve"] < 0.05


def test_what_a_signal_handler_raises_as_the_agent_loads_reaches_the_program(tmp_path):
    preloaded = {**os.environ, "LD_PRELOAD": str(BUILD / "tests/attach/signal_in_dlopen.so")}
    with start(env=preloaded, stderr=subprocess.STDOUT) as service:
        tell(service, "work_until_signalled()", answer="ready\n")
        with Recorder(tmp_path, "-p", service.pid) as recorder:
            assert service.process.stdout.readline() == b"done\n"
            service.work()
        assert service.end() == ""
    assert f"<module> {CHAIN}" in chains_to_spin(recorder.recording)


def test_a_process_that_never_woke_runs_nothing_later(tmp_path):
    with start(stderr=subprocess.STDOUT) as service:
        with Recorder(tmp_path, "-p", service.pid):
            pass
        service.work()
        assert service.end() == ""


@pytest.mark.parametrize("python, flags, reason", [
    ("python3.12", [], "before 3.14"),
    ("python3.14", ["-X", "disable-remote-debug"], "remote execution is off")])
def test_one_that_cannot_be_entered_is_recorded_without_names(tmp_path, python, flags, reason):
    with start(python=python, flags=flags) as service:
        recorder = record_work(tmp_path, service)
        assert reason in recorder.messages and "libjitdump" not in service.maps()
    assert stacks(recorder.recording)


def test_logging_ends_when_all_of_jitdump_is_killed(tmp_path):
    with start(env={**os.environ, "TMPDIR": str(tmp_path)}) as service:
        with Recorder(tmp_path, "-p", service.pid) as recorder:
            service.work()
            assert is_logging(service)
            kill_with_guardians(recorder)
        assert any(service.work() or not is_logging(service) for _ in range(100))


def test_in_a_container(tmp_path):
    (tmp_path / "files").mkdir()
    shutil.copy(SOURCE, tmp_path / "files")
    with in_container(tmp_path / "files", need("python3.14"), "service.py") as service:
        recorder = record_work(tmp_path, service)
        assert os.listdir(f"/proc/{service.pid}/root/tmp") == ["service.py"]
    assert chains_to_spin(recorder.recording) == {f"<module> {CHAIN}"}

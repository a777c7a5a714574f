"""record -p on any process: what it keeps, and what it does when things go wrong."""

import os
import platform
import shutil
import signal
from pathlib import Path

import pytest

from support import BUILD, JITDUMP, jitdump, run
from support.perf import leaf_counts, perf_builds
from support.reports import self_counts, summary
from support.running import Recorder, Service, home_of_nobody, in_container, read_line, record_work
from support.sampler import PROGRAMS

pytestmark = pytest.mark.skipif(platform.machine() not in ("x86_64", "aarch64"),
                                reason="the service has no code for this CPU")
SERVICE = BUILD / "tests" / "attach" / "service"
FAILED = 125
ENOUGH = 10  # samples; the work gives about 70


def refusal(folder, pid):
    done = jitdump("record", "-p", pid, cwd=folder, status=FAILED)
    assert not list(folder.glob("perf.jit.data*"))
    return done.stderr


@pytest.fixture
def mock_jvm(tmp_path):
    """Gives the command for a service that looks like a JVM."""
    (tmp_path / "libjvm.so").write_bytes(b"\0")
    return lambda *words: Service(SERVICE, "jvm", *words, cwd=tmp_path)


def test_a_dump_and_a_perf_map_are_copied_and_left_alone(tmp_path):
    with Service(SERVICE, "dump", cwd=tmp_path) as dumper, Service(SERVICE, "map") as mapper:
        perf_map = Path(f"/tmp/perf-{mapper.pid}.map")
        try:
            [dump] = tmp_path.glob("**/jit-*.dump")
            before = {file.name: file.read_bytes() for file in (dump, perf_map)}
            recorder = record_work(tmp_path, dumper, mapper)
            assert {file.name: file.read_bytes() for file in (dump, perf_map)} == before
        finally:
            perf_map.unlink()
        dumper.work()
    assert recorder.messages.count("is left alone") == 2
    [raw] = (tmp_path / "perf.jit.data.raw").iterdir()
    assert {file.name: file.read_bytes() for file in raw.glob("*-*.*")} == before
    for service in dumper, mapper:
        assert self_counts(summary(recorder.recording, "--process", service.pid))["hot"] > ENOUGH


def test_the_perf_map_of_an_earlier_process_gives_no_names(tmp_path):
    with Service(SERVICE) as service:
        perf_map = Path(f"/tmp/perf-{service.pid}.map")
        try:
            perf_map.write_text(f"{service.greeting.strip()} 10 stale\n")
            os.utime(perf_map, (1e9, 1e9))
            recorder = record_work(tmp_path, service)
            assert "stale" not in self_counts(summary(recorder.recording))
        finally:
            perf_map.unlink()


def test_two_containers_that_end_during_the_recording(tmp_path):
    files = tmp_path / "files"
    files.mkdir()
    shutil.copy(SERVICE, files)
    with (
        in_container(files, "./service", "dump") as one,
        in_container(files, "./service", "map") as two,
        Recorder(tmp_path, "-p", one.pid, "-p", two.pid) as recorder,
    ):
        for service in one, two:
            service.work()
            service.end()
        assert recorder.wait() == 0, recorder.messages
    assert recorder.messages.count("has ended") == 2
    for service in one, two:
        counts = self_counts(summary(recorder.recording, "--process", service.pid))
        assert counts["hot"] > ENOUGH and counts["native_work"]
    assert {"hot", "native_work"} <= set(leaf_counts(recorder.recording))


@pytest.mark.parametrize("program", perf_builds(), ids=os.path.basename)
def test_threads_that_come_and_go_are_sampled(tmp_path, program):
    (tmp_path / "perf").symlink_to(shutil.which(program) or "absent")
    with Service(SERVICE, "dump", "churn", cwd=tmp_path) as service:
        recorder = record_work(tmp_path, service,
                               env={**os.environ, "PATH": f"{tmp_path}:{os.environ['PATH']}"})
    assert self_counts(summary(recorder.recording))["hot"] > ENOUGH


def test_the_duration_ends_the_recording_and_not_the_process(tmp_path):
    with Service(SERVICE) as service:
        done = jitdump("record", "-p", service.pid, "--delay", 0.01, "-d", 0.01, cwd=tmp_path)
        service.work()
    assert "recording for 0.01 s" in done.stderr and (tmp_path / "perf.jit.data").exists()


def test_a_pid_that_is_no_process(tmp_path):
    assert "no such process" in refusal(tmp_path, 2 ** 31 - 1)
    with Service(SERVICE, "churn") as service:
        threads = sorted(set(map(int, os.listdir(f"/proc/{service.pid}/task"))) - {service.pid},
                         key=lambda id: (id - service.pid) % 2 ** 22)
        assert "is a thread" in refusal(tmp_path, threads[0])


def test_a_stopped_process_is_not_touched(tmp_path, mock_jvm):
    with mock_jvm("handles") as service:
        os.kill(service.pid, signal.SIGSTOP)
        os.waitid(os.P_PID, service.pid, os.WSTOPPED)
        assert "is stopped" in refusal(tmp_path, service.pid)
        assert service.end() == ""


def test_no_signal_goes_to_a_process_that_does_not_handle_it(tmp_path, mock_jvm):
    with mock_jvm() as service:
        assert "none was sent" in record_work(tmp_path, service).messages
    assert service.process.returncode == 0


def test_a_jvm_that_forbids_attaching_gets_no_signal(tmp_path, mock_jvm):
    (tmp_path / "options").write_text("-XX:+DisableAttachMechanism\n")
    with mock_jvm("handles", "@options") as service:
        assert "DisableAttachMechanism" in record_work(tmp_path, service).messages
        assert service.end() == ""


@pytest.mark.slow
@pytest.mark.sanitized
def test_a_hung_process(tmp_path, mock_jvm):
    with mock_jvm("handles") as service:
        assert "does not answer" in refusal(tmp_path, service.pid)
        # Without it, a JVM that gets to the signal later would print all its threads.
        Path(f"/tmp/.attach_pid{service.pid}").unlink()
        assert service.end() == "quit\n"
    assert not list(Path("/tmp").glob(f"jitdump-{service.pid}-*"))


def test_a_process_that_ends_while_it_is_asked(tmp_path, mock_jvm):
    with mock_jvm("handles") as service:
        recorder = Recorder(tmp_path, "-p", service.pid)
        assert read_line(service.process.stdout) == "quit\n"
    assert recorder.wait() == FAILED
    assert "has ended" in recorder.messages or "does not answer" in recorder.messages
    Path(f"/tmp/.attach_pid{service.pid}").unlink(missing_ok="has ended" in recorder.messages)


def test_where_perf_is_forbidden_the_process_is_not_touched(tmp_path, mock_jvm):
    if run(PROGRAMS / "deny_perf", "true", status=None).returncode:
        pytest.skip("seccomp filters are not available")
    with mock_jvm("handles") as service:
        done = run(PROGRAMS / "deny_perf", JITDUMP, "record", "-p", service.pid, cwd=tmp_path,
                   status=FAILED)
        assert "left untouched" in done.stderr and "perf_event_paranoid" in done.stderr
        assert service.end() == ""


def test_another_users_process_is_refused():
    if os.geteuid() != 0:
        pytest.skip("only root can be two users")
    with Service(SERVICE) as service, home_of_nobody() as (home, as_nobody):
        done = run(home / "bin" / "jitdump", "record", "-p", service.pid, cwd=home, status=FAILED,
                   **as_nobody)
    assert "run jitdump as root" in done.stderr


@pytest.mark.parametrize("words, complaint", [
    ("-p 1 true", "takes the place of a command"), ("-p 1 --sampler", "needs perf"),
    ("--inspector true", "only for -p"), ("-p 0", "--process"), ("-p 1 -d 0", "at least"),
    ("-p 1 -d 5s", "takes seconds"), ("--delay -1 true", "takes seconds")])
def test_wrong_usage(tmp_path, words, complaint):
    done = jitdump("record", *words.split(), cwd=tmp_path, status=None)
    assert done.returncode and complaint in done.stderr

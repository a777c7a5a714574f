"""What the manuals allow a system to do, and a developer's machine seldom does."""

import re
import signal

import pytest

from support import JITDUMP, ROOT, need, run
from support.sampler import PRELOAD
from support.scripted_jit import container
from support.tracing import traced, traced_environment

STORED = ROOT / "tests/data/recordings/php"
DUMP = STORED / "jit-30423.dump"


def inject(output):
    return ["inject", "-f", "-i", STORED / "perf.data", "--dump", f"30423={DUMP}", "-o", output]


def in_shell(script, *arguments, **options):
    return run("sh", "-c", script, JITDUMP, *arguments, **options)


def test_a_closed_input_is_not_taken_for_an_empty_one():
    done = in_shell('"$0" show - <&-', status=2)
    assert "standard input: cannot read: Bad file descriptor" in done.stderr


def test_a_closed_output_is_not_taken_for_a_file_of_ours(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    done = in_shell('cat "$1" | "$0" inject -i - -o - >&-', STORED / "perf.data", status=2)
    assert re.search("standard output: cannot .*: Bad file descriptor", done.stderr)


def test_no_file_gets_the_number_of_a_closed_stream(tmp_path):
    script = 'exec "$@" <&- >&- 2>&-'
    run(need("strace"), "-o", tmp_path / "calls", "-e", "trace=openat", "sh", "-c", script, "sh",
        JITDUMP, *inject(tmp_path / "out"), env=traced_environment())
    ours = [line for line in (tmp_path / "calls").read_text().splitlines()
            if str(tmp_path) in line or str(STORED) in line]
    assert ours and not [line for line in ours if re.search("= [012]$", line)]


@pytest.mark.parametrize("command", ["show", "stats", "check"])
def test_a_full_output_is_reported_with_its_own_cause(command, tmp_path):
    """The warning about the cut comes between the failure and its report."""
    (tmp_path / "cut.dump").write_bytes(DUMP.read_bytes()[:3000])
    done = in_shell('"$0" "$@" >/dev/full', command, tmp_path / "cut.dump", status=2)
    assert "standard output: cannot write: No space left on device" in done.stderr


def test_the_first_process_of_a_container_can_be_stopped(tmp_path):
    """The kernel drops the signals for which it has no handler, even its own."""
    (tmp_path / "run").mkdir()
    run(need("strace"), "-f", "-o", tmp_path / "calls", "-e", "inject=mkdirat:signal=TERM",
        *container("--kill-child"), JITDUMP, *inject(tmp_path / "run/out"),
        env=traced_environment(), status=128 + signal.SIGTERM, timeout=60)
    assert not list((tmp_path / "run").iterdir())


@pytest.mark.parametrize("trap", ["trap '' PIPE XFSZ HUP", ":"])
def test_a_recorded_command_ignores_what_it_would_ignore_anyway(trap, tmp_path):
    look = "grep SigIgn /proc/self/status"
    done = in_shell(f'{trap}; {look}; "$0" record -q --sampler -- {look}', cwd=tmp_path)
    # Signals 32 and 33 are the C library's own, which it takes over when a thread starts.
    alone, recorded = (int(line.split()[1], 16) & ~(3 << 31) for line in done.stdout.splitlines())
    assert recorded == alone


def test_there_is_room_for_the_most_cpus_that_linux_has(tmp_path):
    _, calls = traced(tmp_path / "calls", ["-e", "trace=sched_getaffinity"], inject(tmp_path / "out"))
    sizes = re.findall(r"sched_getaffinity\(0, (\d+)", "".join(calls))
    assert sizes and min(map(int, sizes)) * 8 >= 8192


def test_inputs_are_mapped_in_the_way_that_every_fuse_file_system_allows(tmp_path):
    _, calls = traced(tmp_path / "calls", ["-f", "-y", "-e", "trace=mmap,?mmap2"],
                      inject(tmp_path / "out"))
    mappings = [line for line in calls if str(STORED) in line]
    assert mappings and all("MAP_PRIVATE" in line for line in mappings)


def test_the_sampler_never_tries_to_write_past_the_file_size_limit(tmp_path):
    """On the BSDs, the signal for that would end the host."""
    script = f"ulimit -f 4; LD_PRELOAD={PRELOAD} JITSAMPLER_MODE=wall exec sleep 0.3"
    run(need("strace"), "-f", "-o", tmp_path / "calls", "-e", "trace=pwrite64", "sh", "-c", script,
        cwd=tmp_path)
    calls = (tmp_path / "calls").read_text()
    assert "pwrite64" in calls and "EFBIG" not in calls

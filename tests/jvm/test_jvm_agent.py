"""The JVM agent in a real JVM, judged by stock perf."""

import collections
import os
import re
import subprocess
from pathlib import Path

import pytest

from support import BUILD, SANITIZED, jitdump, line_marked, need, run
from support.images import ADDR2LINES, assert_well_formed, source_frames, symbols
from support.perf import leaf_counts, perf, record, source_stacks
from support.runtimes import JVM_AGENT as AGENT

SOURCE = Path(__file__).with_name("Hot.java")
CHURN = "demo.Hot.churn(long, int[][], String)"
pytestmark = pytest.mark.skipif(not AGENT.exists(), reason="the agent needs a JDK to be built")


def place_of(comment):
    return f"Hot.java:{line_marked(SOURCE, '// ' + comment)}"


@pytest.fixture(scope="module")
def java(tmp_path_factory):
    """Gives the command that runs Hot with these options of the JVM."""
    classes = tmp_path_factory.mktemp("classes")
    run(need("javac"), "-d", classes, SOURCE)
    launcher = [need("java")]
    if SANITIZED:  # the JVM handles its own faults, and frees little
        runtime = [line.split()[2] for line in run("ldd", AGENT).stdout.splitlines()
                   if "libasan" in line] or pytest.skip("this sanitizer cannot run in a JVM")
        launcher = ["env", f"LD_PRELOAD={runtime[0]}", "ASAN_OPTIONS=handle_segv=0:detect_leaks=0",
                    *launcher]

    def command(*options, rounds=0):
        return [*launcher, "-Xbatch", "-XX:+UseSerialGC", "-XX:+PreserveFramePointer",
                "-XX:CompileCommand=quiet", "-XX:CompileCommand=dontinline,demo.Hot::churn",
                *options, "-cp", str(classes), "demo.Hot", str(rounds)]

    return command


@pytest.fixture(scope="module")
def recording(java, tmp_path_factory):
    path = tmp_path_factory.mktemp("java") / "perf.data"
    done = record(path, *java(f"-agentpath:{AGENT}=verbose", rounds=700), rate=499,
                  cwd=path.parent, flags=["-k", "mono", "--call-graph", "dwarf,2048"])
    assert "jitdump agent" not in done.stderr
    return path


@pytest.fixture
def injected(recording, images, tmp_path):
    output = tmp_path / "perf.jit.data"
    jitdump("inject", "--strict", "--images", images, "-i", recording, "-o", output)
    return output


def logged_names(folder):
    """Every name in the dump under `folder`."""
    (dump,) = folder.glob("*/jit-*.dump")
    jitdump("check", "--strict", dump)
    return jitdump("show", dump).stdout


@pytest.mark.slow
def test_the_hot_method_shows_under_its_callers(injected):
    flags = ["--inline", "--max-stack", 4, "--symbols", "file://" + str(injected.parent / "names")]
    (injected.parent / "names").write_text(CHURN + "\n")
    samples = source_stacks(injected, *flags)
    (hottest, count), = collections.Counter(tuple(frames[:3]) for frames in samples).most_common(1)
    assert hottest == (("demo.Hot.mix(long)", place_of("the hot line"), True),
                       ("demo.Hot.stir(long)", place_of("calls mix"), True),
                       (CHURN, place_of("calls stir"), False))
    assert count > 50
    assert sum(frames[3].name == "demo.Hot.main(String[])" for frames in samples
               if len(frames) > 3) > 50

    report = perf("report", "-i", injected, "--stdio", "--inline", "--no-children", "--max-stack", 3,
                  "-g", "folded,0,callee").stdout
    assert f"demo.Hot.mix(long) (inlined);demo.Hot.stir(long) (inlined);{CHURN}" in report


def test_stock_inject_names_the_methods_too(recording, tmp_path):
    perf("inject", "--jit", "-i", recording, "-o", tmp_path / "stock.data")
    jitdump("inject", "-i", recording, "-o", tmp_path / "ours.data")
    stock, ours = (leaf_counts(tmp_path / name) for name in ("stock.data", "ours.data"))
    assert stock.most_common(1)[0][0] == CHURN
    assert stock[CHURN] == ours[CHURN]


def test_three_addr2lines_agree_on_the_jdks_own_methods(recording, tmp_path):
    jitdump("inject", "--all", "-i", recording, "-o", tmp_path / "out")
    seen = set()
    for image in tmp_path.glob("*.images/*/*.so"):
        assert_well_formed(image)
        addresses = [at + i for name, (at, size) in symbols(image).items() if name.endswith(")")
                     and "." in name for i in range(0, size, 16)]
        gnu, llvm, elfutils = (source_frames(program, image, addresses) for program in ADDR2LINES)
        assert gnu == llvm == elfutils
        seen.update(frame[:2] for frames in gnu for frame in frames[1:])
    assert ("java.lang.String.hashCode()", "java/lang/String.java") in seen


def test_names_are_readable(java, tmp_path):
    run(*java(f"-agentpath:{AGENT}={tmp_path}"))
    names = logged_names(tmp_path)
    for name in (CHURN, "demo.Hot.\U0001d49cbc(byte, char, double, float, short, boolean)",
                 "java.lang.Object.<init>()", "Interpreter", "I2C/C2I adapters"):
        assert name in names


def test_code_is_logged_as_of_before_its_event(java, tmp_path):
    run(*java(f"-agentpath:{AGENT}={tmp_path}"))
    times = [int(time) for time in re.findall(r" load .*? time=(\d+)", logged_names(tmp_path))]
    assert times == sorted(times)
    # Code that comes soon after the dump is opened, or after an unload, goes back to that moment.
    assert len(set(times)) < len(times)


@pytest.mark.alone
def test_an_unloaded_method_is_removed_as_of_before_its_memory_was_freed(java, tmp_path):
    run(need("javac"), "-d", tmp_path, SOURCE.with_name("Unload.java"))
    *launcher, _, _, _ = java(f"-agentpath:{AGENT}={tmp_path}")
    collected = int(run(*launcher, tmp_path, "Unload").stdout)
    (dump,) = tmp_path.glob("jitted-*/jit-*.dump")
    pattern = r" removal .* time=(\d+) .*\n.* name=Unload\$Doomed"
    (removed,) = map(int, re.findall(pattern, jitdump("show", dump).stdout))
    assert collected - 100_000_000 <= removed < collected


def test_classes_with_no_debug_information_keep_their_names(java, tmp_path):
    run(need("javac"), "-g:none", "-d", tmp_path / "classes", SOURCE)
    command = java(f"-agentpath:{AGENT}=verbose")
    command[command.index("-cp") + 1] = tmp_path / "classes"
    assert run(*command, cwd=tmp_path).stderr == ""
    names = logged_names(tmp_path)
    assert CHURN in names and "Hot.java" not in names


def test_classes_with_an_empty_file_name_keep_their_names(java, tmp_path):
    (tmp_path / "Hot.java").write_text(SOURCE.read_text().replace("package demo;", ""))
    run(need("javac"), tmp_path / "Hot.java")
    compiled = tmp_path / "Hot.class"
    compiled.write_bytes(compiled.read_bytes().replace(b"\0\x08Hot.java", b"\0\0"))
    command = java(f"-agentpath:{AGENT}=verbose")
    command[command.index("-cp") + 1:] = tmp_path, "Hot", "0"
    assert run(*command, cwd=tmp_path).stderr == ""
    assert "name=Hot.mix(long)" in logged_names(tmp_path)


def test_a_jvm_that_offers_only_what_jvmti_requires(java, tmp_path):
    folder = tmp_path / "\U0001d49c"
    folder.mkdir()
    options = os.fsdecode(os.fsencode(tmp_path) + "/\ud835\udc9c".encode(errors="surrogatepass"))
    run(*java(f"-agentpath:{BUILD}/tests/jvm/other_jvm.so={options}"),
        env={**os.environ, "AGENT": str(AGENT)})
    names = logged_names(folder)
    assert CHURN in names and "Hot.java" not in names


def test_attaching_names_code_that_is_already_running(java, tmp_path):
    with subprocess.Popen(java(rounds=100_000), stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          cwd=tmp_path) as jvm:
        try:
            assert jvm.stdout.readline() == b"warm\n"
            for options, code in ("unknown", -1), (f"verbose,{tmp_path}", 0), (tmp_path, 0):
                done = run(need("jcmd"), jvm.pid, "JVMTI.agent_load", AGENT, options)
                assert f"return code: {code}" in done.stdout
            record(tmp_path / "perf.data", "sleep", 1, flags=["-k", "mono", "-p", jvm.pid])
        finally:
            jvm.communicate(b"x")
    assert jvm.returncode == 0
    assert "Interpreter" in logged_names(tmp_path)
    jitdump("inject", "--strict", cwd=tmp_path)
    counts = leaf_counts(tmp_path / "perf.jit.data")
    assert counts[CHURN] > 0.8 * sum(counts.values())


@pytest.mark.parametrize("options, cause", [("verbose,relative", "absolute path"),
                                            ("verbosely,verbose", "absolute path"),
                                            (f"verbose,{os.devnull}", os.devnull)])
def test_a_failure_is_one_line_and_the_program_runs(java, tmp_path, options, cause):
    done = run(*java(f"-agentpath:{AGENT}={options}"), cwd=tmp_path)
    assert done.stdout == "warm\ndone\n"
    (line,) = done.stderr.splitlines()
    assert line.startswith("jitdump agent: ") and cause in line


@pytest.mark.parametrize("options", ["relative", f"{os.devnull},verbose"])
def test_a_failure_is_silent_unless_messages_were_asked_for(java, tmp_path, options):
    done = run(*java(f"-agentpath:{AGENT}={options}"), cwd=tmp_path)
    assert (done.stdout, done.stderr) == ("warm\ndone\n", "")
    assert not any(tmp_path.iterdir())


def test_only_the_entry_points_are_exported():
    names = run(need("nm"), "-D", "--defined-only", "--format=just-symbols", AGENT).stdout.split()
    assert names == ["Agent_OnAttach", "Agent_OnLoad", "Agent_OnUnload"]

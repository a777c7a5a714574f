"""What the agent does about hidden classes and virtual threads, on an old JDK and a new one."""

import re
from pathlib import Path

import pytest

from support import jitdump, need, run
from support.runtimes import JVM_AGENT, needs_plain_jvm_agent, newest_java

pytestmark = needs_plain_jvm_agent
TRANSITIONS = "DoJVMTIVirtualThreadTransitions"


@pytest.fixture(scope="module")
def classes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("classes")
    run(need("javac"), "-d", folder, Path(__file__).with_name("Hidden.java"))
    return folder


def logged_names(java, classes, folder, *arguments):
    folder.mkdir()
    done = run(java, "-Xbatch", "-XX:TieredStopAtLevel=1", f"-agentpath:{JVM_AGENT}={folder}",
               "-cp", classes, "Hidden", *arguments)
    assert (done.stdout, done.stderr) == ("", "")
    (dump,) = folder.glob("*/jit-*.dump")
    return set(re.findall(r" load .*? name=(.*)", jitdump("show", dump).stdout))


@pytest.mark.parametrize("newest", [False, True], ids=["installed", "jdk25"])
def test_a_hidden_class_has_one_name_of_its_own_in_every_run(classes, tmp_path, newest):
    java = newest_java() if newest else need("java")
    first = logged_names(java, classes, tmp_path / "first")
    second = logged_names(java, classes, tmp_path / "second", "reversed")
    for names in first, second:
        assert not [name for name in names if re.search(r"0x[0-9a-f]{8}.*\(", name)]
        lambdas = {re.sub(r"step\$\d", "step$N", name) for name in names if "Hidden$$" in name}
        assert lambdas == {
            "Hidden$$Lambda[Hidden.lambda$step$N(int)].applyAsInt(int)",
            "Hidden$$Lambda[Hidden.lambda$step$N(int, int)].applyAsInt(int)",
            "Hidden$$Lambda[Hidden.twice(int)].apply(Object)",
            "Hidden$$Lambda[Hidden.twice(String)].apply(Object)"}
    pattern = re.compile(r"Hidden\$Template\[[0-9a-f]{8}\]\.applyAsInt\(int\)")
    defined = set(filter(pattern.fullmatch, first))
    assert len(defined) == 2 and defined == set(filter(pattern.fullmatch, second))


@pytest.mark.parametrize("options, expected", [
    ([], "false"),
    ([f"-XX:+{TRANSITIONS}"], "true"),
    (["-agentpath:./other.so"], "true"),
])
def test_virtual_threads_report_to_jvmti_only_for_others(tmp_path, options, expected):
    run(need("gcc"), "-shared", "-o", tmp_path / "other.so", "-x", "c", "-",
        input="int Agent_OnLoad(void) { return 0; }")
    done = run(newest_java(), f"-agentpath:{JVM_AGENT}", "-XX:+UnlockExperimentalVMOptions",
               *options, "-XX:+PrintFlagsFinal", "-version", cwd=tmp_path)
    assert re.search(TRANSITIONS + r" += (\w+)", done.stdout)[1] == expected

"""What followed the last release's docs still works."""

import json
import re
import shutil
from pathlib import Path

import pytest

from support import need

HERE = Path(__file__).parent
BUILD_TOYJIT = "cc -o toyjit *.c $(pkg-config --cflags --libs jitwriter)"


@pytest.fixture(params=["built then", "built today"])
def builder(request, released, today):
    return released if request.param == "built then" else today


def test_the_example_jit_runs_against_todays_library(builder, today, documented):
    builder.shell(BUILD_TOYJIT)
    assert str(today.prefix) in today.shell("ldd toyjit")
    shown = today.shell(documented("examples/README.md", "perf annotate"))
    assert "toy:next_random (inlined)" in shown and "demo.toy:" in shown
    today.shell("jitdump check --strict jitted-*/jit-*.dump")


def test_the_example_jit_builds_with_cmake(today):
    need("cmake")
    today.shell(
        f"export CMAKE_PREFIX_PATH={today.prefix}; cmake -B build && cmake --build build\n"
        "build/toyjit demo.toy 1; jitdump check --strict jitted-*/jit-*.dump"
    )


@pytest.mark.parametrize(
    "page, source, expected",
    [
        ("docs/writer.md", "countdown.c", r"\.so +\[\.\] countdown"),
        ("docs/sampler.md", "example.c", r"% +compiling +\[\.\] "),
    ],
)
def test_a_librarys_first_program(builder, today, folder, documented, page, source, expected):
    (folder / source).write_text(documented(page, "int main"))
    compilation, rest = documented(page, f" {source} ").split("\n", 1)
    builder.shell(compilation)
    assert re.search(expected, today.shell(rest))


def test_the_hooks(builder, today, folder, documented):
    (folder / "runtime.c").write_text(
        documented("docs/hooks.md", "runtime_start")
        + """
        int main(void) { runtime_start(); runtime_compiled("hooked", (void *)main, 4); }"""
    )
    builder.shell("cc -include string.h -I/usr/local/include runtime.c -o runtime")
    assert "hooked" in today.shell(documented("docs/hooks.md", "LD_PRELOAD"))


@pytest.mark.parametrize(
    "page, text, then",
    [
        ("README.md", "perf record", ""),
        ("README.md", "--flamegraph", "test -s app.html"),
        ("docs/inject.md", "-o -", ""),
        ("docs/record.md", "# or: jitdump report", ""),
        ("docs/report.md", "--lines-of", "test -s flame.html"),
        ("docs/recipes.md", "--interpreted-frames", "jitdump inject --images function"),
        ("docs/sampler.md", "LD_PRELOAD", "perf report -i perf.jit.data"),
    ],
)
def test_commands_that_profile_node(today, folder, documented, page, text, then):
    need("node")
    shutil.copy(HERE / "app.js", folder)
    shown = today.shell(f"exec 2>&1\n{documented(page, text)}{then}")
    if (folder / "perf.jit.data").exists():
        shown = today.shell("perf report -i perf.jit.data")
    assert re.search(r"JS:\*'?parse", shown)


def test_commands_that_export_a_profile(today, folder, documented):
    need("node")
    shutil.copy(HERE / "app.js", folder)
    today.shell(documented("docs/record.md", "page-faults"))
    assert "page-faults" in today.shell("jitdump report")
    today.shell(documented("docs/inject.md", "node --perf-prof app.js"))
    today.shell(documented("docs/report.md", "--pprof").split("&&")[0])
    assert "parse" in today.shell("gzip -dc profile.pb.gz")
    today.shell(documented("docs/inject.md", "perf archive").split("perf archive")[0])
    assert "jitgroup" in today.shell("find ~/.debug")


@pytest.mark.parametrize("text", ["jitdump record", "-agentpath"])
def test_commands_that_profile_java(today, documented, text):
    need("javac")
    today.shell(f"javac -d . {HERE}/App.java; jar -cfe app.jar App App.class")
    today.shell(documented("docs/java.md", text))
    assert "App.parse(int)" in today.shell("perf report -i perf.jit.data")


def test_the_commands_for_ci(released, today, documented):
    """Its baseline and its golden file were saved by the release."""
    released.shell(f"{BUILD_TOYJIT}; mkdir ci; mv toyjit my-runtime; mv demo.toy ci/workload.js")
    saving = documented("docs/ci.md", "--save-baseline")
    golden = documented("docs/ci.md", "--normalise")
    find_dump = "DUMP=$(find dumps -name 'jit-*.dump')\n"
    released.shell(f"{saving}{find_dump}{golden.split('|')[0]} >ci/expected.txt; rm -r dumps")
    job = documented("docs/ci.md", "runs-on")
    steps = re.findall(r"(?:mkdir|JITDUMPDIR|jitdump (?:check|diff))(?:.*\\\n)*.*", job)
    assert len(steps) == 4
    today.shell(
        "\n".join(["GITHUB_STEP_SUMMARY=summary", *steps[:2], find_dump, *steps[2:], golden])
    )
    today.shell(f"rm -r dumps; {saving}{documented('docs/ci.md', '--max-unnamed')}")


@pytest.mark.parametrize("node", ["node", "node22", "node24"])
def test_a_strict_check_that_passed_still_does(released, today, folder, node):
    shutil.copy(HERE / "app.js", folder)
    released.shell(f"{need(node)} --perf-prof app.js")
    found = json.loads(released.shell("jitdump check --json jit-*.dump || true"))["warnings"]
    command = f"jitdump check --strict --allow {','.join(one['name'] for one in found)} jit-*.dump"
    assert "passed" in released.shell(command) and "passed" in today.shell(command)


def test_every_command_and_option_is_still_there(released, today):
    commands = re.findall(r"^  ([a-z]+)  ", released.shell("jitdump --help"), re.MULTILINE)
    assert "inject" in commands
    for command in commands:
        before, now = (
            set(re.findall(r"(?<![\w-])--?[a-zA-Z][\w-]*", one.shell(f"jitdump {command} --help")))
            for one in (released, today)
        )
        assert before <= now, command


def test_every_warning_keeps_its_name(released, today):
    before, now = (
        set(
            re.findall(
                r"^#+ `([a-z0-9-]+)`",
                one.shell("find /usr/local -name '*warnings.md' -exec cat {} +"),
                re.MULTILINE,
            )
        )
        for one in (released, today)
    )
    assert before and before - now == {"no-demangler"}  # the changelog has it


def test_every_installed_file_is_still_there(released, today):
    before, now = (
        set(one.shell("cd /usr/local; find bin include lib share/man").split())
        for one in (released, today)
    )
    # Programs find a library by its soname, which is a link to the file of one release.
    assert {path for path in before if not re.search(r"\.so\.\d+\.", path)} <= now

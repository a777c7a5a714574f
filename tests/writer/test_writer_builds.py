"""The ways to build with libjitwriter, and ThreadSanitizer's view of it."""

import re
import shutil

import pytest

from support import BUILD, ROOT, SANITIZED, need, run
from writer.programs import COPY_IN, NATIVE, SOURCES

pytestmark = pytest.mark.skipif(SANITIZED,
                                reason="these make their own builds, as in the plain run")

STRICT = ["-Wall", "-Wextra", "-pedantic-errors", "-Werror"]
DECLARED = sorted(
    re.findall(r"^JITWRITER_API .*?(\w+)\(", (BUILD / "include" / "jitwriter.h").read_text(), re.M))


@pytest.mark.parametrize("compiler, language, standard", [("gcc", "c", "c99"),
                                                          ("clang", "c", "c99"),
                                                          ("g++", "c++", "c++11"),
                                                          ("clang++", "c++", "c++20")])
def test_the_headers_suit_c99_and_cpp(compiler, language, standard, tmp_path):
    source = """
        #include <jithooks.h>
        #include <jitwriter.h>
        int main(void) { return jithooks_profiler_is_present() + jitwriter_close(NULL); }\n"""
    run(need(compiler), f"-std={standard}", *STRICT, f"-I{BUILD}/include", "-x", language, "-",
        f"-L{BUILD}/lib", "-ljitwriter", "-ldl", "-o", tmp_path / "program", input=source)
    NATIVE.run(tmp_path / "program", env={"LD_LIBRARY_PATH": BUILD / "lib"})


def test_the_shared_library_exports_the_header_and_needs_only_libc():
    library = BUILD / "lib" / "libjitwriter.so"
    exported = run("nm", "-D", "-j", "--defined-only", library).stdout.split()
    newer = ("jitwriter_add_object", "jitwriter_add_source", "jitwriter_remove",
             "jitwriter_remove_since", "jitwriter_listen", "jitwriter_stop_listening")
    assert set(exported) == {"JITWRITER_1.0", "JITWRITER_1.1",
                             *(f"{name}@@JITWRITER_1.{int(name in newer)}" for name in DECLARED)}
    dynamic = run("readelf", "-d", library).stdout
    assert "soname: [libjitwriter.so.1]" in dynamic
    assert all(
        re.match(r"libc\.|libpthread\.|ld-", name)
        for name in re.findall(r"library: \[(.*)\]", dynamic))


def test_the_static_library_keeps_to_its_prefix():
    names = run("nm", "-g", "-j", "--defined-only", BUILD / "lib" / "libjitwriter.a").stdout.split()
    assert {name.split("_")[0] for name in names if not name.endswith(":")} == {"jitw", "jitwriter"}


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_two_files_are_all_that_the_copy_in_build_needs(compiler, tmp_path):
    for name in "jitwriter.c", "jitwriter.h":
        shutil.copy(COPY_IN.parent / name, tmp_path)
    run(need(compiler), "-std=c11", *STRICT, "-c", "jitwriter.c", cwd=tmp_path)
    assert run("nm", "-g", "-j", "--defined-only",
               tmp_path / "jitwriter.o").stdout.split() == DECLARED


@pytest.fixture(scope="module")
def sanitized(tmp_path_factory):
    """Builds and runs a test program under ThreadSanitizer, with the library and hooks in it."""
    folder = tmp_path_factory.mktemp("thread-sanitizer")
    flags = ["-fsanitize=thread", "-O1", "-g"]
    # Its memory layout cannot cope with the address randomisation of recent kernels.
    launcher = [need("setarch"), "-R"]
    probe = run("cc", *flags, "-x", "c", "-", "-o", folder / "probe", input="int main(void) {}",
                status=None)
    if probe.returncode or run(*launcher, folder / "probe", status=None).returncode:
        pytest.skip("ThreadSanitizer does not work here")
    parts = [
        NATIVE.build(folder / f"{source.stem}.o", "-c", *flags, source, warnings=()) for source in
        [COPY_IN, SOURCES / "host_unix.c", *(ROOT / "libjitwriter" / "hooks").glob("*.c")]
    ]

    def build_and_run(name, *arguments, cwd):
        if not (folder / name).exists():
            NATIVE.build(folder / name, *flags, "-rdynamic", SOURCES / f"{name}.c", *parts, "-ldl")
        return run(*launcher, folder / name, *arguments, cwd=cwd)
    return build_and_run


@pytest.mark.parametrize("command", [
    "storm write 0", "calls messages", "calls pausing-threads", "processes fork-while-writing",
    "busy_hooks threads"
])
@pytest.mark.slow
def test_thread_sanitizer_is_clean(sanitized, command, mode, tmp_path):
    assert sanitized(*command.split(), cwd=tmp_path).stderr == ""

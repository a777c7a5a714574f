"""Where `make install` puts things, and that `make uninstall` takes them away."""

import os

from support import need, run


def files_under(root):
    return {str(path.relative_to(root)) for path in root.rglob("*") if not path.is_dir()}


def test_staged_install_and_uninstall(user, source):
    stage = user.home / "stage"
    variables = (f"DESTDIR={stage}", "PREFIX=/opt/r&d", "LIBDIR=/opt/r&d/lib64")
    before = files_under(source)
    user.run("sh", "-c", 'umask 077; make install "$@"', "-", *variables, cwd=source)
    assert files_under(source) == before

    prefix = stage / "opt" / "r&d"
    version = run(prefix / "bin" / "jitdump", "--version").stdout.split()[1]
    expected = {"share/bash-completion/completions/jitdump", "share/zsh/site-functions/_jitdump",
                "share/man/man1/jitdump-inject.1", "lib/jitdump/libjitsampler-preload.so",
                "lib/jitdump/libjitdump-v8.so", "lib/jitdump/libjitdump-python.so"}
    for name in ("jitwriter", "jitsampler"):
        expected |= {f"include/{name}.h", f"lib64/lib{name}.a", f"lib64/cmake/{name}/{name}-config.cmake"}
        assert os.readlink(prefix / f"lib64/lib{name}.so.1") == f"lib{name}.so.{version}"
        assert f"[lib{name}.so.1]" in run("readelf", "-d", prefix / f"lib64/lib{name}.so").stdout
        settings = (prefix / f"lib64/pkgconfig/{name}.pc").read_text()
        assert settings.startswith("prefix=/opt/r&d\nlibdir=${prefix}/lib64\n")
    assert expected <= files_under(prefix)
    assert len(files_under(stage)) == len(files_under(prefix))
    for path in stage.rglob("*"):
        assert path.stat().st_mode & 0o777 in (0o644, 0o755), path
        assert path.is_dir() or bytes(stage) not in path.read_bytes(), path

    user.run("touch", prefix / "share/man/man1/jitdump-other.1")
    user.make(source, "uninstall", *variables)
    assert files_under(prefix) == {"share/man/man1/jitdump-other.1"}
    assert not (prefix / "lib/jitdump").exists() and not (prefix / "share/doc/jitdump").exists()


def test_a_relative_prefix_is_refused(user, source):
    assert "absolute" in user.make(source, "install", "PREFIX=here", status=2).stderr
    assert not (source / "here").exists()


def test_every_compilation_and_link_has_the_users_flags(user, source):
    flags = ("CC=their-cc", "CPPFLAGS=-DTHEIRS", "CFLAGS=-Otheirs", "LDFLAGS=-Ltheirs")
    plan = user.make(source, "-n", "BUILD=elsewhere", *flags).stdout.replace("\\\n", "")
    commands = [line.split() for line in plan.splitlines() if " -o " in line]
    assert len(commands) > 50
    for words in commands:
        own = "-DTHEIRS" if "-c" in words else "-Ltheirs"
        assert words[0] == "their-cc" and "-Otheirs" in words and own in words, words


def test_the_archive_is_reproducible(checkout, archive, tmp_path):
    run(need("make"), "-C", checkout, f"BUILD={tmp_path}", "dist")
    assert (tmp_path / archive.name).read_bytes() == archive.read_bytes()

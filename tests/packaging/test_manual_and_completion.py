"""The manual pages and the completion know every command, option and function."""

import os
import pty
import re
import select
import shlex
import subprocess

import pytest

from support import need, run


@pytest.fixture(scope="module")
def helps(from_archive):
    """Each command's --help."""
    jitdump = from_archive / "bin" / "jitdump"
    names = re.findall(r"^  (\w+)  ", run(jitdump, "--help").stdout, re.MULTILINE)
    assert {"inject", "record", "report"} <= set(names)
    return {name: run(jitdump, name, "--help").stdout for name in names}


def long_options(help_text):
    return set(re.findall(r"^  (?:-., |    )(--[\w-]+)", help_text, re.MULTILINE))


def rendered(prefix, page):
    text = run(need("mandoc"), "-T", "ascii", "-O", "width=300", f"man{page[-1]}/{page}",
               cwd=prefix / "share" / "man").stdout
    return re.sub(".\b", "", text)


def test_pages_are_valid(from_archive):
    pages = [page for page in from_archive.glob("share/man/*/*")
             if not page.read_text().startswith(".so ")]
    assert len(pages) > 10
    run(need("mandoc"), "-T", "lint", "-W", "warning", *pages)


def test_a_commands_page_has_every_word_of_its_help(from_archive, helps):
    for name, text in helps.items():
        assert f"jitdump-{name}(1)" in rendered(from_archive, "jitdump.1")
        body = text.split("\n", 3)[3]
        words = set(body.split()) - {"Options:", "Example:"}
        assert words <= set(rendered(from_archive, f"jitdump-{name}.1").split())


@pytest.mark.parametrize("library", ["jitwriter", "jitsampler"])
def test_every_exported_function_has_a_page(from_archive, library):
    symbols = run("nm", "-D", "--defined-only", from_archive / "lib" / f"lib{library}.so").stdout
    functions = re.findall(r" T (jit\w+)", symbols)
    assert len(functions) > 5
    for function in functions:
        assert f"{function}(" in rendered(from_archive, f"{function}.3")


def test_a_librarys_page_has_every_comment_of_its_header(from_archive):
    for header in from_archive.glob("include/*.h"):
        public = re.sub(r"(/\*[^\n]*\n)?static [^\n]*_private_.*?\n}", "", header.read_text(),
                        flags=re.DOTALL)
        comments = " ".join(re.findall(r"/\*(.*?)\*/", public, re.DOTALL))
        page = rendered(from_archive, f"{header.stem}.3")
        assert set(comments.split()) - {"*"} <= set(page.split())


def complete_in_bash(prefix, words, folder):
    script = f"""
        source {prefix}/share/bash-completion/completions/jitdump
        COMP_WORDS=(jitdump {shlex.join(words)}) COMP_CWORD={len(words)}
        _jitdump
        echo "${{COMPREPLY[@]}}"
    """
    done = run(need("bash"), "-c", script, cwd=folder)
    assert done.stderr == ""
    return set(done.stdout.split())


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "some-folder").mkdir()
    (tmp_path / "some-file").touch()
    return tmp_path


def test_bash_offers_every_option(from_archive, helps, folder):
    assert set(helps) <= complete_in_bash(from_archive, [""], folder)
    for name, text in helps.items():
        assert complete_in_bash(from_archive, [name, "--"], folder) == long_options(text)


@pytest.mark.parametrize("words, offers", [
    (["inject", "--images", ""], {"grouped", "function"}),
    (["inject", "--images", "=", "f"], {"function"}),
    (["inject", "--dump-dir", "so"], {"some-folder"}),
    (["inject", "-i", "so"], {"some-folder", "some-file"}),
    (["show", "some-fi"], {"some-file"}),
    (["record", "-o", "x", "--sampler", "--", "readel"], {"readelf"}),
    (["record", "readel"], {"readelf"}),
    (["record", "node", "--sampl"], set()),
    (["record", "--", "node", "some-fi"], {"some-file"}),
])
def test_bash_offers_values(from_archive, folder, words, offers):
    assert complete_in_bash(from_archive, words, folder) == offers


def complete_in_zsh(prefix, typed, folder):
    """Types the line and a tab into a real shell, and returns what the line has become."""
    (folder / ".zshrc").write_text(f"""
        fpath=({prefix}/share/zsh/site-functions $fpath)
        autoload compinit; compinit -u -D
        show() {{ print -r "<<<$BUFFER>>>" }}; zle -N show; bindkey '^T' show
        PS1='ready> '
    """)
    terminal, theirs = pty.openpty()
    shell = subprocess.Popen([need("zsh"), "-d", "-i"], stdin=theirs, stdout=theirs, stderr=theirs,
                             cwd=folder, env={**os.environ, "ZDOTDIR": str(folder), "TERM": "dumb"},
                             start_new_session=True)

    def read_until(pattern):
        screen = ""
        while not re.search(pattern, screen):
            assert select.select([terminal], [], [], 60)[0], screen
            screen += os.read(terminal, 4096).decode()
        return re.search(pattern, screen)

    try:
        read_until("ready> ")
        os.write(terminal, f"jitdump {typed}\t\x14".encode())
        return read_until("<<<jitdump (.*)>>>")[1].strip()
    finally:
        shell.kill()
        shell.wait()
        os.close(terminal)
        os.close(theirs)


@pytest.mark.parametrize("typed, completed", [
    ("inj", "inject"),
    ("inject --images fu", "inject --images function"),
    ("inject --dump-dir so", "inject --dump-dir some-folder/"),
    ("show some-fi", "show some-file"),
    ("record --sampler -- readel", "record --sampler -- readelf"),
])
def test_zsh_completes(from_archive, folder, typed, completed):
    assert complete_in_zsh(from_archive, typed, folder) == completed


def test_zsh_can_parse_every_commands_options(from_archive, helps, folder):
    for name in helps:
        assert complete_in_zsh(from_archive, f"{name} --hel", folder) == f"{name} --help"

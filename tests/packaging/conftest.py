"""Builds from the archive, the package and a clone, as a user who is not root."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest

from support import NOBODY, ROOT, need, run


class User:
    """Whoever runs the tests or, in place of root, nobody. `home` is theirs."""

    def __init__(self, home):
        self.home = home
        nobody = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
        self.identity = nobody if os.geteuid() == 0 else {}

    def own(self, path):
        if self.identity:
            run("chown", "-hR", f"{NOBODY}:{NOBODY}", path)

    def run(self, *command, cwd=None, status=0, **variables):
        variables = {"HOME": str(self.home), "PATH": os.environ["PATH"], **variables}
        return run(*command, cwd=cwd or self.home, status=status, timeout=900, env=variables,
                   **self.identity)

    def make(self, source, *arguments, **options):
        return self.run(need("make"), f"-j{os.cpu_count()}", *arguments, cwd=source, **options)

    def unpack(self, archive, name):
        (self.home / name).mkdir()
        run("tar", "-xf", archive, "-C", self.home / name)
        self.own(self.home / name)
        (source,) = (self.home / name).iterdir()
        return source


@pytest.fixture(scope="session")
def user():
    # pytest's own folders are closed to other users.
    with tempfile.TemporaryDirectory(prefix="jitdump-packaging-") as home:
        user = User(Path(home))
        user.own(home)
        yield user


@pytest.fixture(scope="session")
def checkout():
    if not (ROOT / ".git").exists():
        pytest.skip("this tree is not a git checkout")
    return ROOT


@pytest.fixture(scope="session")
def archive(checkout, tmp_path_factory):
    build = tmp_path_factory.mktemp("dist")
    run(need("make"), "-C", checkout, f"BUILD={build}", "dist")
    (archive,) = build.glob("jitdump-*.tar.gz")
    return archive


@pytest.fixture(scope="session")
def source(user, archive):
    """The unpacked archive, built."""
    source = user.unpack(archive, "source")
    user.make(source)
    return source


@pytest.fixture(scope="session")
def from_archive(user, source):
    """The prefix. A test that uses it hides the source first."""
    user.make(source, "install", f"PREFIX={user.home}/from-archive")
    return user.home / "from-archive"


@pytest.fixture(scope="session")
def from_clone(user, checkout):
    """The prefix, which has a space in its name, with LIBDIR=lib64."""
    clone, prefix = user.home / "clone", user.home / "from a clone"
    run(need("git"), "clone", "-q", checkout.as_uri(), clone)
    user.own(clone)
    user.make(clone, "install", f"PREFIX={prefix}", f"LIBDIR={prefix}/lib64", "CFLAGS=-O1")
    shutil.rmtree(clone)
    return prefix


@pytest.fixture(scope="session")
def package(user, archive):
    need("dpkg-shlibdeps")
    source = user.unpack(archive, "package-source")
    user.make(source, "deb")
    (built,) = (source / "build").glob("jitdump_*.deb")
    package = built.rename(user.home / built.name)
    shutil.rmtree(source)
    return package

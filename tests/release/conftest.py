"""The last release and today's build, each installed by `make test-release`."""

import os
import re
import shutil
from pathlib import Path

import pytest

from support import run
from support.perf import need_recording

TREE = Path(os.environ["JITDUMP_RELEASE"])


class Installation:
    def __init__(self, prefix, folder):
        self.prefix = prefix
        self.folder = folder

    def shell(self, script):
        """Runs commands as a user who has only this installation would."""
        environment = {
            **os.environ,
            "PATH": f"{self.prefix}/bin:{os.environ['PATH']}",
            "PKG_CONFIG_PATH": f"{self.prefix}/lib/pkgconfig",
            "LD_LIBRARY_PATH": f"{self.prefix}/lib",
            "PAGER": "cat",
        }
        output = self.folder.parent / "output"  # perf would write its recording into a pipe
        script = f"exec >{output}\n" + script.replace("/usr/local", str(self.prefix))
        run("bash", "-e", "-o", "pipefail", "-c", script, cwd=self.folder, env=environment)
        return output.read_text(errors="replace")


@pytest.fixture
def folder(tmp_path):
    """A copy of the release's examples."""
    need_recording()
    return shutil.copytree(TREE / "examples", tmp_path / "work")


@pytest.fixture
def released(folder):
    return Installation(TREE / "installed", folder)


@pytest.fixture
def today(folder):
    return Installation(TREE / "successor", folder)


@pytest.fixture
def documented():
    """Gives the first block of a released page that holds some text."""

    def find(page, text):
        blocks = re.findall(
            r"^```\w*\n(.*?)^```", (TREE / page).read_text(), re.MULTILINE | re.DOTALL
        )
        return next(block for block in blocks if text in block)

    return find

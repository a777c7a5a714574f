"""The job in docs/ci.md, run as it stands there."""

import os
import re
import shutil
import textwrap

import pytest

from support import BUILD, ROOT, run
from writer.programs import NATIVE, program_for

PAGE = (ROOT / "docs" / "ci.md").read_text()
SAVE_BASELINE = re.search(r"First store one.*?```sh\n(.*?)```", PAGE, re.DOTALL)[1]
WORKFLOW = re.search(r"```yaml\n(.*?)```", PAGE, re.DOTALL)[1]
STEPS = [textwrap.dedent(block) or line
         for block, line in re.findall(r"run: (?:\|\n((?: {10}.*\n)+)|(.*))", WORKFLOW)]


@pytest.mark.parametrize("behaviour, failing_command", [
    ("the-same", None), ("logs-again", None), ("logs-again-on-a-thread", None),
    ("makes-no-dump", "check"), ("logs-nothing", "diff"), ("grows", "diff"),
    ("loses-lines", "diff"), ("loses-inlining", "diff"),
])
def test_the_job(tmp_path, behaviour, failing_command):
    (tmp_path / "ci").mkdir()
    (tmp_path / "Makefile").write_text("all:\n")
    (tmp_path / "my-runtime").symlink_to(program_for(NATIVE, "ci_runtime"))
    environment = {**os.environ, "PATH": f"{BUILD}/bin:{os.environ['PATH']}", "MAKEFLAGS": "",
                   "GITHUB_STEP_SUMMARY": "summary"}
    run("bash", "-ec", SAVE_BASELINE, cwd=tmp_path, env=environment)
    shutil.rmtree(tmp_path / "dumps")

    environment["BEHAVIOUR"] = behaviour
    installing, *steps = STEPS
    assert "apt-get" in installing and len(steps) == 3
    failed = None
    for step in steps:
        if run("bash", "-ec", step, cwd=tmp_path, env=environment, status=None).returncode:
            failed = step.split()[1]
            break
    assert failed == failing_command

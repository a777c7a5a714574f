"""Under .ci/run, which sets JITDUMP_CI, a skip fails unless .ci/expected-skips.txt lists it."""

import os

import pytest

from support import ROOT

LIST = ".ci/expected-skips.txt"


def fail_if_unexpected(report):
    circumstances = os.environ.get("JITDUMP_CI", "").split()
    if not circumstances or not report.skipped or hasattr(report, "wasxfail"):
        return
    path, line, reason = report.longrepr
    rows = (row.split(maxsplit=1) for row in (ROOT / LIST).read_text().splitlines() if row)
    if not any(row[0] in circumstances and row[1] in reason for row in rows):
        report.outcome = "failed"
        report.longrepr = f"{path}:{line}: {reason}\n{LIST} does not expect this skip."


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    fail_if_unexpected((yield).get_result())


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_make_collect_report():
    fail_if_unexpected((yield).get_result())

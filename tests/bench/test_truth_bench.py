"""The suite of known costs tells a wrong profile from a right one."""

import sys

import pytest

from support import JITDUMP, ROOT, need

sys.path.append(str(ROOT))
from bench.truth import plan, table
from bench.truth.measure import Way, build_program, measure
from bench.truth.runtimes import RUNTIMES


def test_a_total_counts_each_stack_once_and_misses_are_marked():
    truth = plan.spent("noise\nspent deep 300\nspent seldom 400\nspent deep 300\n")
    stacks = plan.read_folded("a;JS:~cost_deep x;JS:*cost_deep x;spin 580\n"
                              "[cut stack];spin 50\na;cost_seldom 350\nstart-up 9000\n")
    errors = {"node20": {"user": plan.errors(truth, stacks)}}
    assert errors["node20"]["user"] == {"deep": -2, "seldom": -5}
    assert table.by_function(errors)[-1] == "| Node 20 | - | 2.0 | **5.0** | - | - | --cpu-prof |"
    assert table.misses(errors) == ["MISSED Node 20, seldom: user -5.0"]


@pytest.mark.alone
@pytest.mark.slow
@pytest.mark.sanitized
def test_a_real_profile_without_callers_fails(tmp_path, monkeypatch):
    """These functions spend their time in a callee, and each has about a fifth of the run."""
    need("node")
    monkeypatch.setattr("os.geteuid", lambda: 1000)  # so that it stays the user who owns tmp_path
    node = RUNTIMES["node20"]
    built = build_program(node, tmp_path / "built")
    whole, flat = (
        measure(JITDUMP, node, built, Way(flags=("--sampler", *flags)), tmp_path / name, 0.6)
        for name, flags in (("whole", ()), ("flat", ("--call-graph=none",))))
    for function in "deep", "seldom":
        assert flat[function] < -10 < whole[function] < 10
    assert "MISSED Node 20, deep" in "".join(table.misses({"node20": {"user-sampler": flat}}))

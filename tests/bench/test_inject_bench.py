"""The benchmark's made-up inputs mean what they claim to stock perf, and its verdicts are right."""

import collections
import sys

import pytest

from support import ROOT, need
from support.perf import leaf_counts, perf

sys.path.append(str(ROOT))
from bench.inject import synthetic
from bench.inject.cases import Target
from bench.inject.measure import Cost, Failed, fresh_place
from bench.inject.repeat import repeat
from bench.inject.results import verdict
from bench.inject.workloads import Workload


def methods_by_stock_perf(folder):
    perf("inject", "--jit", "-i", "perf.data", "-o", "out.data", cwd=folder)
    counts = leaf_counts(folder / "out.data")
    return collections.Counter({name: n for name, n in counts.items() if name and "method_" in name})


@pytest.mark.parametrize("stride", [0, 64])
def test_every_hundredth_load_is_sampled(tmp_path, stride):
    synthetic.many_loads(tmp_path, 300, stride)
    assert methods_by_stock_perf(tmp_path) == {"method_0": 1, "method_100": 1, "method_200": 1}


def test_children_share_the_same_samples(tmp_path):
    counts = []
    for children in (1, 7):
        folder = tmp_path / str(children)
        folder.mkdir()
        synthetic.prefork(folder, 100, children)
        counts.append(methods_by_stock_perf(folder))
    assert counts[0] == counts[1] and counts[0].total() == 200


def test_a_repeat_has_each_load_and_sample_again(tmp_path):
    synthetic.many_loads(tmp_path, 200, 0)
    once, thrice = Workload(tmp_path), tmp_path / "thrice"
    thrice.mkdir()
    repeat(once.recording, once.dump, thrice, 3)
    assert methods_by_stock_perf(thrice) == {"method_0": 3, "method_100": 3}
    assert len(list(thrice.glob("jitted-*.so"))) == 600


@pytest.mark.parametrize("peer_seconds, stopped, word", [
    (60, False, "met"), (40, False, "MISSED"), (60, True, "met"), (40, True, "unknown"),
])
def test_verdicts(peer_seconds, stopped, word):
    results = {"ours": [Cost(seconds, 0, 0, 0, 0, False) for seconds in (9, 1, 0.5)],
               "peer": [Cost(peer_seconds, 0, 0, 0, 0, stopped)]}
    assert verdict(Target("seconds", 1 / 50, "peer"), results)[0] == word
    assert verdict(Target("seconds", 1 / 50, "absent"), results)[0] == "unknown"
    assert verdict(Target("seconds", 0.9), results)[0] == "MISSED"


def test_a_run_is_counted_limited_and_cleared_away(tmp_path, monkeypatch):
    need("time")
    monkeypatch.setattr("os.sync", lambda: None)
    with fresh_place(tmp_path, Workload(tmp_path)) as place:
        script = f"head -c 409600 /dev/urandom >a; ln a ~/b; touch {tmp_path}/jitted-1-1.so"
        cost = place.run(("sh", "-c", script), 60)
        assert cost.files == 3 and cost.disk < 2 * 409600
        assert place.run(("sleep", "60"), 0.1).stopped
        with pytest.raises(Failed):
            place.run(("false",), 60)
    assert not list(tmp_path.iterdir())

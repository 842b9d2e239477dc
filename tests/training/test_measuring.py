from types import SimpleNamespace

import pytest

from mlgo._training.learning import measuring


@pytest.mark.parametrize(
    ("files", "budget", "share", "runs"),
    [
        ([], 120, 1, [(None, 120), (400, "90.000"), (800, "60.000")]),
        ([], 900, 1, [(None, 900), (400, "870.000"), (800, "840.000"), (1600, "810.000")]),
        ([], 120, 0.5, [(None, 120)]),
        ([], None, 1, [(None, None)]),
        (["s.csv"], 120, 1, [(None, 120)]),
    ],
)
def test_a_budget_that_outlasts_the_search_widens_the_spread(
    monkeypatch, files, budget, share, runs
):
    made = []

    def tune(_, budget, spread=None):
        made.append((spread, budget))
        best = [{"m": m, "n": 1, "k": 1, "b": 1} for m in range(spread or 200)]
        return {"best": best, "budget_seconds": budget, "search": {"share": share}}

    monkeypatch.setattr(measuring, "time", SimpleNamespace(monotonic=lambda: 30 * len(made)))
    report = measuring.measure(SimpleNamespace(tune=tune), files, budget=budget)
    assert made == runs
    assert (len(report["best"]), report["budget_seconds"]) == (runs[-1][0] or 200, budget)

"""Whatever is asked of small random networks, the answer is sound or a clear refusal."""

import json
import warnings

import numpy as np
import pytest

import backtrail as bt

SPREADS = [
    None,
    None,
    bt.Spread("normal(1, 0.3)"),
    bt.Spread("exponential(50)", 0.4),
    bt.Spread("geometric(2)", 0.8, infectious="geometric(3)"),
    bt.Spread("fixed(1)", "unknown"),
    bt.Spread("lognormal(0.01, 0.02)", 0.5, attempts="repeated"),
    bt.Spread("unknown", infectious="exponential(2)", lag="gamma(1, 0.5)"),
]


def random_question(seed):
    rng = np.random.default_rng(seed)

    def any_of(*choices):
        return choices[rng.integers(len(choices))]

    n, meaning = any_of(1, 2, 5, 12, 45), any_of(None, None, "flow", "delay", "probability")
    links = [(*rng.integers(n, size=2).tolist(), rng.uniform(0.05, 1)) for _ in range(any_of(1, n, 3 * n))]
    network = bt.Network.from_links(
        links, directed=any_of(False, True), weights=meaning or "ignore", nodes=range(n)
    )
    kinds = any_of([0], [0, 1], [0, 1, 2, 3, 4, 5], [1, 2], [1, 5])
    times = {}
    for node in rng.permutation(n)[: rng.integers(1, n + 1)].tolist():
        time = rng.uniform(0, 5)
        times[node] = (time, None, True, (time, time + 1), (None, time), float(round(time)))[any_of(*kinds)]
    readings = bt.Readings(times, as_of=any_of(None, 6.0, 1e6), unlisted=any_of("unwatched", "unreported"))
    options = {
        "spread": any_of(*SPREADS),
        "sources": any_of(None, None, 1, 2, "auto"),
        "start": any_of(None, None, None, -1.0),
        "prior": any_of(None, None, None, {0: 1.0}),
        "robust": any_of(True, True, False),
        "method": any_of("bayes", "bayes", "simulated"),
    }
    return network, readings, options


def check(seed):
    network, readings, options = random_question(seed)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        try:
            found = bt.locate(network, readings, effort=0.3, **options)
        except bt.InputError as refusal:
            reasons = ("No watched node", "sources can be at most")
            assert str(refusal).startswith(reasons)  # noqa: PT017
            return
        json.dumps(found.to_dict(), allow_nan=False)
        assert 0 <= found.probabilities.min() <= found.probabilities.max() <= 1
        assert options["sources"] not in (None, 1) or found.probabilities.sum() == pytest.approx(1)
        assert options["prior"] is None or found.best == 0
        assert found.reached.sum() >= 1 - 1e-9


@pytest.mark.parametrize("seed", range(60))
def test_the_answer_is_sound_or_a_clear_refusal(seed):
    check(seed)

"""Many outbreaks on one network."""

import networkx as nx
import pytest

import backtrail as bt
from backtrail.location import batch as batch_module

NETWORK = bt.Network.from_networkx(nx.grid_2d_graph(5, 5))
SPREAD = bt.Spread("normal(1, 0.3)")


@pytest.fixture(scope="module")
def outbreaks():
    runs = bt.simulate(NETWORK, SPREAD, runs=3)
    return {f"case {run}": runs.readings(0.4, run=run) for run in range(3)} | {"quiet": {(0, 0): None}}


@pytest.mark.parametrize("method", ["bayes", "pearson"])
def test_each_outbreak_gets_the_answer_that_locate_gives(outbreaks, method):
    batch = bt.locate_many(NETWORK, outbreaks, spread=SPREAD, method=method, top=4, seed=3)
    assert list(batch) == list(outbreaks)
    for record in batch.to_dict()["outbreaks"][:3]:
        name = record["outbreak"]
        alone = bt.locate(NETWORK, outbreaks[name], spread=SPREAD, method=method, seed=3)
        assert record["candidates"] == alone.to_dict()["candidates"][:4]
        assert batch.best[name] == alone.best
        assert batch[name].to_dict() == alone.to_dict()


def test_an_outbreak_that_cannot_be_located_is_reported_everywhere(outbreaks):
    batch = bt.locate_many(NETWORK, outbreaks, method="pearson", top=2)
    assert list(batch.refused) == ["quiet"]
    assert "Not located: 1" in " ".join(batch.summary())
    frame = batch.to_frame()
    assert frame["outbreak"].to_list() == ["case 0"] * 2 + ["case 1"] * 2 + ["case 2"] * 2 + ["quiet"]
    assert frame["node"][-1] is None
    assert frame["note"][-1] == batch.refused["quiet"] == batch.to_dict()["outbreaks"][-1]["refused"]


def test_a_batch_resumes_only_with_the_same_readings(outbreaks, tmp_path, monkeypatch):
    options = {"spread": SPREAD, "checkpoint": tmp_path / "parts"}
    first = bt.locate_many(NETWORK, outbreaks, **options)
    monkeypatch.setattr(batch_module, "locate", None)
    again = bt.locate_many(NETWORK, outbreaks, **options)
    assert again.to_dict() == first.to_dict()
    assert again.to_frame().equals(first.to_frame())
    with pytest.raises(bt.InputError, match="another job"):
        bt.locate_many(NETWORK, outbreaks | {"quiet": {(0, 0): 1.0}}, **options)


@pytest.mark.parametrize(
    ("given", "options", "message"),
    [
        ({}, {}, "no outbreaks"),
        ("cases.csv", {}, "read_outbreaks"),
        ([{(0, 0): 1.0}, {(9, 9): 1.0}], {}, "not in the network"),
        ([{(0, 0): 1.0}], {"method": "baeys"}, "Did you mean 'bayes'"),
    ],
)
def test_bad_batches_are_refused(given, options, message):
    with pytest.raises(bt.InputError, match=message):
        bt.locate_many(NETWORK, given, **options)

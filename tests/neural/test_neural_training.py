"""The layers against plain PyTorch, and the `train` verb."""

import json
from datetime import datetime, timedelta
from functools import cache

import networkx as nx
import numpy as np
import pytest
from neural.neural_twins import LINKS, MONITORS, NETWORK, READINGS, SPREAD, TIMES, VIA
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import random_array

import backtrail as bt
from backtrail.cli import main
from backtrail.location.neural.extra import nets
from backtrail.location.neural.samples import Simulator

torch = pytest.importorskip("torch")

from backtrail.location.neural.nets import autoencoder, fitting, gcn_msl, layers, nn_dccf  # noqa: E402
from backtrail.location.neural.settings import DccfSettings, GcnSettings, Settings  # noqa: E402

FORMS = {"gcn-msl": ("gcn-msl", {}), "nn-dccf": ("nn-dccf", {}), "literal": ("nn-dccf", {"literal": True})}


def quick(form, network=NETWORK, **given):
    method, settings = FORMS[form]
    usual = {"spread": SPREAD, "monitors": MONITORS, "samples": 60, "epochs": 1}
    return bt.train(network, method, **usual | settings | given)


@cache
def trained(form):
    return quick(form, samples=2000, epochs=4, batch=64)


def scores(model, readings=READINGS, **options):
    return bt.locate(NETWORK, readings, method=model, **options).estimate.scores


def test_the_sparse_product_and_its_gradient_match_dense_ones():
    matrix = random_array((7, 5), density=0.3, format="csr", dtype=np.float32, rng=0)
    values = layers.random_weights(np.random.default_rng(0), 5, 3, 1.0)
    ours, plain = layers.SparseMatrix(matrix) @ values, torch.tensor(matrix.toarray()) @ values
    torch.testing.assert_close(ours, plain)
    torch.testing.assert_close(*(torch.autograd.grad(each.square().sum(), values) for each in (ours, plain)))


def test_batched_convolutions_match_equation_four():
    graph = nx.gnm_random_graph(9, 14, seed=1)
    loops = nx.to_numpy_array(graph) + np.eye(9)
    smoothing = torch.tensor(loops / np.sqrt(np.outer(loops.sum(0), loops.sum(0))), dtype=torch.float32)
    gcn = gcn_msl.Gcn(GcnSettings(), np.random.default_rng(0)).eval()
    features = layers.random_weights(np.random.default_rng(1), 9, 12, 1.0).view(9, 3, 4)
    batched = gcn(gcn_msl.smoothing_matrix(bt.Network.from_networkx(graph)), features)
    for spread, values in enumerate(features.unbind(1)):
        for layer in gcn.convolutions:
            values = (smoothing @ values @ layer.weight.T + layer.bias).relu()
        torch.testing.assert_close(
            batched[spread], gcn.output(gcn.hidden(values).relu())[:, 0].log_softmax(0)
        )


def test_the_encoder_is_pytorchs_lstm_on_one_hot_nodes():
    encoder, plain = autoencoder.Encoder(6, 5, np.random.default_rng(0)), torch.nn.LSTM(7, 5, bias=False)
    plain.load_state_dict({"weight_ih_l0": encoder.inputs.T, "weight_hh_l0": encoder.lstm.recurrent.weight})
    steps = torch.tensor([[3, 1], [6, 2], [2, 0]])
    expected = plain(torch.nn.functional.one_hot(steps, 7).float())[0].detach()
    expected[2, 1] = 0
    torch.testing.assert_close(encoder(steps), expected)


def test_the_shared_layer_is_the_padded_layer_with_tied_weights():
    settings, rng = DccfSettings(paths=6, code=2, width=3), np.random.default_rng(0)
    shared, padded = nn_dccf.SharedLayer(2, settings, rng), nn_dccf.PaddedLayer(2, settings, rng)
    tied = torch.einsum("cw,aw->wac", shared.weight, shared.scales)[:, :, None].expand(3, 2, 6, 4)
    padded.dense.weight.data = tied.flatten(1)
    rows = random_array((8, 6), density=0.5, format="csr", rng=0).astype(bool)
    codes = layers.random_weights(rng, 6, 4, 1.0).detach()
    codes[0] = 0
    torch.testing.assert_close(shared(rows, codes), padded(rows, codes))


def test_training_stops_early_and_keeps_the_best_epoch():
    module, seen = layers.Dense(1, 1, np.random.default_rng(0)), []

    def judge(samples):
        if not module.training:
            seen.append(module.bias.item())
        return module.bias.sum(), torch.tensor(1.0 if len(seen) == 2 else 0.5)

    history = fitting.fit("test", module, judge, 20, Settings(epochs=9, patience=2), np.random.default_rng(0))
    assert len(history) == 4
    assert module.bias.item() == seen[1] != seen[-1]


@pytest.mark.parametrize(("form", "floor"), [("gcn-msl", 0.7), ("nn-dccf", 0.9), ("literal", 0.3)])
def test_a_model_finds_sources_far_more_often_than_chance(form, floor):
    found = bt.evaluate(NETWORK, {form: trained(form)}, spread=SPREAD, monitors=MONITORS, directions=True)
    assert found.value(form) > floor


@pytest.mark.parametrize("form", FORMS)
def test_the_seed_alone_decides_the_model(form, monkeypatch):
    state, threads = torch.get_rng_state(), torch.get_num_threads()
    first = scores(quick(form))
    monkeypatch.setenv("BACKTRAIL_THREADS", "3")
    assert_array_equal(scores(quick(form, bt.Network.from_links(LINKS[::-1]))), first)
    assert (scores(quick(form, seed=1)) != first).any()
    assert torch.equal(torch.get_rng_state(), state)
    assert torch.get_num_threads() == threads


class OneDevice(torch.overrides.TorchFunctionMode):
    """Fails, as a GPU would, when an operation mixes devices."""

    def __torch_function__(self, function, types, args=(), kwargs=None):
        tensors = [given for given in [*args, *(kwargs or {}).values()] if isinstance(given, torch.Tensor)]
        assert len({tensor.device for tensor in tensors if tensor.ndim}) <= 1, function
        return function(*args, **kwargs or {})


@pytest.mark.parametrize("form", FORMS)
def test_a_training_step_keeps_every_tensor_on_the_device(form, monkeypatch):
    def one_step(stage, module, judge, *_):
        with OneDevice():
            loss, _ = judge(np.arange(4))
            loss.backward()
        return [loss.device.type]

    card = trained(form).card
    learner = nets(card.method).build(card).to("meta")  # A device with shapes but no values.
    for module in (autoencoder, gcn_msl, nn_dccf):
        monkeypatch.setattr(module, "fit", one_step)
    simulator = Simulator(NETWORK, SPREAD, np.random.default_rng(0))
    assert learner._learn(simulator, torch.device("meta")) == ["meta", "meta"]


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
@pytest.mark.parametrize("form", FORMS)
def test_a_model_trained_on_a_gpu_answers_on_the_cpu(form):
    assert np.isfinite(scores(quick(form, device="cuda"))).all()


@pytest.mark.parametrize("form", FORMS)
def test_awkward_networks_and_spreads_train(form):
    links = [("a", "b", 5.0), ("b", "c", 1.0), ("c", "a", 2.0), ("x", "y", 1.0)]
    network = bt.Network.from_links(links, directed=True, weights="flow", nodes=["alone"])
    spread = bt.Spread("gamma(2, 1)", "unknown", infectious="exponential(9)", lag="exponential(1)")
    model = quick(form, network, spread=spread, monitors=0.5)
    readings = dict.fromkeys(model.monitors or "abc") | {"a": 3.0}
    assert np.isfinite(bt.locate(network, readings, method=model).estimate.scores).all()


def test_the_start_is_used_only_by_a_model_trained_for_it():
    assert (scores(trained("gcn-msl"), start=10) != scores(trained("gcn-msl"), start=9)).any()
    blind = bt.locate(NETWORK, READINGS, method=quick("gcn-msl", start="unknown"), start=10)
    assert any("cannot use the start" in line for line in blind.summary())
    with pytest.raises(bt.InputError, match="needs the start time"):
        scores(quick("gcn-msl", start="known"))


def test_timestamps_are_converted_to_the_unit_of_the_training():
    model = quick("gcn-msl", spread=bt.Spread("normal(1, 0.25)", unit="hours"))
    stamps = {node: time and datetime(2020, 3, 1) + timedelta(hours=time) for node, time in TIMES.items()}
    assert_allclose(scores(model, stamps), scores(model, TIMES), atol=1e-4)
    with pytest.raises(bt.InputError, match="needs a unit"):
        scores(trained("gcn-msl"), stamps)


@pytest.mark.parametrize(
    ("readings", "options", "note"),
    [
        ({"n2": 1.0}, {}, "not the monitors"),
        (TIMES | {"n3": 40.0}, {}, "run on for longer"),
        (TIMES, {"spread": bt.Spread(5)}, "stated spread differs"),
        (TIMES, {"prior": {"n1": 1}}, "cannot use the prior"),
    ],
)
def test_gcn_msl_says_when_a_query_is_unlike_its_training(readings, options, note):
    assert note in " ".join(bt.locate(NETWORK, readings, method=trained("gcn-msl"), **options).summary())
    assert note not in " ".join(bt.locate(NETWORK, TIMES, method=trained("gcn-msl")).summary())


@pytest.mark.parametrize(
    ("readings", "message"),
    [
        (bt.Readings(TIMES | {"n2": None}, via=VIA), "'n2' is not one of them"),
        ({"n0": 1.0}, "'n1' has no reading"),
        (TIMES, "no via"),
        (dict.fromkeys(MONITORS, True), "needs arrival times"),
    ],
)
def test_nn_dccf_refuses_readings_that_it_cannot_use(readings, message):
    with pytest.raises(bt.InputError, match=message):
        scores(trained("nn-dccf"), readings)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"epoch": 3}, "Did you mean 'epochs'"),
        ({"epochs": 0}, "at least 1"),
        ({"learning_rate": "fast"}, "learning_rate"),
        ({"cut_offs": (3, 1)}, "cut_offs"),
        ({"features": "time"}, "features must list"),
        ({"monitors": 30}, "share"),
        ({"monitors": []}, "empty"),
        ({"monitors": ["nobody"]}, "not in the network"),
        ({"device": "abacus"}, "device 'abacus'"),
        ({"device": "cuda:99"}, "device 'cuda:99'"),
        ({"spread": bt.Spread("unknown")}, "cannot be 'unknown'"),
        ({"network": nx.path_graph(10_001)}, "bayes"),
        ({"network": nx.empty_graph(3)}, "no links"),
        ({"network": nx.path_graph(900), "monitors": [0], "cut_offs": (0.1, 0.1)}, "reached a monitor"),
    ],
)
def test_bad_requests_are_refused(given, message):
    with pytest.raises(bt.InputError, match=message):
        quick("gcn-msl", **given)


@pytest.mark.parametrize("method", ["gcn-msl", "nn-dccf"])
def test_a_name_without_a_model_says_how_to_train_one(method):
    with pytest.raises(bt.InputError, match=f"backtrail train NETWORK --method {method}"):
        scores(method)


@pytest.mark.parametrize("method", ["gcn-msl", "nn-dccf"])
def test_the_command_line_trains_a_model_that_locate_takes(method, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    files = {
        "links.csv": ["source,target", *map(",".join, LINKS)],
        "monitors.csv": ["node", *MONITORS],
        "seen.csv": ["node,time,via", *(f"{node},{TIMES[node] or ''},{VIA.get(node, '')}" for node in TIMES)],
    }
    for name, lines in files.items():
        (tmp_path / name).write_text("\n".join(lines))
    train = f"train links.csv --method {method} --monitors monitors.csv --delay normal(1,0.25) --samples 60"
    assert main(f"{train} --out links.csv".split()) == 2
    assert main(f"{train} --epochs 1 --out model.safetensors".split()) == 0
    assert "validation_accuracy" in capsys.readouterr().out
    assert main(["locate", "links.csv", "seen.csv", "--method", "model.safetensors", "--json"]) == 0
    best = json.loads(capsys.readouterr().out)["candidates"][0]
    assert "probability" not in best
    assert best["score"] == pytest.approx(scores(quick(method)).max())

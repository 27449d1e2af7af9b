"""Saved models. Those in models/ pin format 1: they must go on loading, and giving the same answers."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from neural.neural_twins import LINKS, MONITORS, NETWORK, READINGS
from numpy.testing import assert_allclose, assert_array_equal

import backtrail as bt
from backtrail.location.neural import files

pytest.importorskip("torch")
safetensors = pytest.importorskip("safetensors.numpy")

MODELS = Path(__file__).parent / "models"
SCORES = json.loads((MODELS / "scores.json").read_text())


@pytest.fixture(params=SCORES)
def path(request):
    return MODELS / f"{request.param}.safetensors"


def scores(model, network=NETWORK, **options):
    return bt.locate(network, READINGS, method=model, **options).estimate.scores


def test_models_of_format_one_give_the_answers_that_they_always_did(path):
    model = bt.load_model(path)
    assert_allclose([scores(model), scores(model, start=10)], SCORES[path.stem], atol=1e-3)
    assert model.monitors == MONITORS


def test_saving_and_loading_lose_nothing(path, tmp_path):
    model = bt.load_model(path)
    model.save(tmp_path / "copy.safetensors")
    copy = bt.load_model(tmp_path / "copy.safetensors")
    assert_array_equal(scores(copy), scores(model))
    assert copy.to_dict() == model.to_dict()


def test_a_model_can_be_sent_to_a_worker_process(path):
    model = bt.load_model(path)
    expected = scores(model)
    assert_array_equal(scores(pickle.loads(pickle.dumps(model))), expected)


def test_the_same_network_in_another_order_is_accepted(path):
    model, shuffled = bt.load_model(path), bt.Network.from_links([link[::-1] for link in LINKS[::-1]])
    assert_array_equal(scores(model, shuffled), scores(model))


@pytest.mark.parametrize("links", [LINKS[:-1], [*LINKS[:-1], ("n3", "n11")]])
def test_another_network_is_refused(path, links):
    with pytest.raises(bt.InputError, match="trained on another network"):
        scores(bt.load_model(path), bt.Network.from_links(links))


DAMAGE = {
    "empty": lambda whole: b"",
    "cut short": lambda whole: whole[:-10],
    "one bit of a weight": lambda whole: whole[:-1] + bytes([whole[-1] ^ 1]),
    "a setting": lambda whole: whole.replace(b'seed\\": 0', b'seed\\": 1'),
    "text": lambda whole: b"source,target\na,b\n",
    "foreign": lambda whole: safetensors.save({"weight": np.ones(3)}),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_file_is_refused(path, damage, tmp_path):
    (tmp_path / "bad").write_bytes(DAMAGE[damage](path.read_bytes()))
    with pytest.raises(bt.InputError, match="bad is damaged"):
        bt.load_model(tmp_path / "bad")


def test_weights_that_do_not_fit_the_settings_are_refused(path, tmp_path):
    about, weights = files.read_model(path)
    about["card"]["settings"]["width"] += 1
    files.write_model(tmp_path / "bad", about, weights, ())
    with pytest.raises(bt.InputError, match="bad is damaged"):
        bt.load_model(tmp_path / "bad")


def test_a_later_format_asks_for_an_upgrade(path, tmp_path):
    (tmp_path / "later").write_bytes(
        path.read_bytes().replace(b'format_version\\": 1', b'format_version\\": 2')
    )
    with pytest.raises(bt.InputError, match="Upgrade backtrail"):
        bt.load_model(tmp_path / "later")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(bt.InputError, match=r"no model file .*absent"):
        bt.load_model(tmp_path / "absent")

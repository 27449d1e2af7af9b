import math
import pickle
import random

import numpy as np
import pytest
from formats.contents import links

from backtrail import InputError, Network

MERGE = {"flow": sum, "delay": min, "probability": lambda chances: 1 - math.prod(1 - p for p in chances)}


def random_rows(seed):
    draw = random.Random(seed)
    return [(draw.choice("abcde"), draw.choice("abcde"), draw.uniform(0.01, 1)) for _ in range(30)]


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("meaning", MERGE)
@pytest.mark.parametrize("seed", range(5))
def test_repeats_merge_as_a_plain_loop_does(seed, meaning, directed):
    rows, listed = random_rows(seed), {}
    for tail, head, value in rows:
        if tail != head:
            listed.setdefault((tail, head) if directed else tuple(sorted((tail, head))), []).append(value)
    network = Network.from_links(rows, directed=directed, weights=meaning)
    assert links(network) == pytest.approx({link: MERGE[meaning](values) for link, values in listed.items()})
    assert network.self_loops == sum(tail == head for tail, head, _ in rows)
    assert network.n_links + network.repeats + network.self_loops == len(rows)


@pytest.mark.parametrize("meaning", [*MERGE, "ignore"])
def test_neither_row_order_nor_when_the_meaning_is_given_matters(meaning):
    rows = random_rows(0)
    at_once = Network.from_links(rows, weights=meaning)
    later = Network.from_links(rows[::-1]).with_weights("flow").with_weights(meaning)
    assert (links(later), later.notes, later.fingerprint) == (
        links(at_once),
        at_once.notes,
        at_once.fingerprint,
    )


def test_a_network_listed_both_ways_alike_is_not_doubled():
    rows = [("a", "b", 0.5), ("b", "a", 0.5)]
    for meaning in MERGE:
        assert links(Network.from_links(rows, weights=meaning)) == {("a", "b"): 0.5}


def test_direction_can_wait_for_the_meaning():
    network = Network.from_links([("a", "b", 2), ("b", "a", 3)], directed=None)
    assert network.with_weights("flow").directed
    assert not network.with_weights("ignore").directed
    with pytest.raises(InputError, match="--directed or --undirected"):
        network.with_weights("delay")


def test_bare_weights_are_never_guessed():
    with pytest.raises(InputError, match="--weights"):
        Network.from_links([("a", "b", 2)]).known_weights()
    ones = Network.from_links([("a", "b", 1), ("a", "b", 1)])
    assert ones.known_weights() is None
    assert ones.with_weights("flow").known_weights().tolist() == [2]


def test_a_link_with_no_flow_is_left_out_but_its_nodes_stay():
    network = Network.from_links([("a", "b", 2), ("b", "c", 0)], weights="flow")
    assert (network.n_nodes, network.n_links, network.notes) == (3, 1, ("Left out 1 link with no flow.",))


@pytest.mark.parametrize(
    ("rows", "weights", "message"),
    [
        ([("a", "b", -1)], "flow", "'a' to 'b': the weight is -1.*negative"),
        ([("a", "b", 0)], "delay", "above 0"),
        ([("a", "b", 1.5)], "probability", "from 0 to 1"),
        ([("a", "b", math.nan)], None, "missing"),
        ([("a", "b", math.inf)], "flow", "finite"),
        ([("a", "b", "heavy")], None, "must be a number"),
        ([("a", "b")], "flow", "no weights"),
        ([("a", "b", 2)], "flows", "Did you mean 'flow'"),
        ([("a", "b"), ("b", "c", 2)], None, "must all be"),
        ([("a",)], None, "must all be"),
        (["ab"], None, "must all be"),
        ([1, 2], None, "must all be"),
        ([(["a"], "b")], None, "hashable"),
        ([("a", None)], None, "missing"),
        ([], None, "no nodes"),
    ],
)
def test_bad_links(rows, weights, message):
    with pytest.raises(InputError, match=message):
        Network.from_links(rows, weights=weights)


@pytest.mark.parametrize(
    "arrays", [("ab", [0], [2]), ("ab", [-1], [1]), ("ab", [0.5], [1]), ("ab", [0], [1, 1]), ("aa", [0], [1])]
)
def test_bad_arrays(arrays):
    with pytest.raises(InputError):
        Network.from_arrays(*arrays)


@pytest.mark.parametrize("directed", [False, True])
def test_links_can_be_looked_up(directed):
    network = Network.from_links([row[:2] for row in random_rows(1)[:8]], directed=directed, nodes=["lone"])
    matrix = network.matrix().toarray()
    numbered = network.matrix(network.arc_links + 1.0).toarray()
    for tail, head in np.ndindex(matrix.shape):
        assert network.links_between(tail, head) == numbered[tail, head] - 1
    indptr, nodes, _ = network.incoming
    for node in range(network.n_nodes):
        assert nodes[indptr[node] : indptr[node + 1]].tolist() == np.flatnonzero(matrix[:, node]).tolist()


def test_a_network_without_links():
    network = Network.from_links([], nodes=["b", "a"], directed=None)
    assert (network.labels, network.degrees.tolist(), network.outgoing.indptr.tolist()) == (
        ("a", "b"),
        [0, 0],
        [0] * 3,
    )
    with pytest.raises(InputError, match="no link"):
        network.link_of("a", "b")


def test_what_is_cached_is_not_sent_to_workers():
    network = Network.from_links(random_rows(2))
    before = pickle.dumps(network)
    network.with_weights("flow"), network.incoming, network.index.find("a")
    assert len(pickle.dumps(network)) == len(before)
    assert pickle.loads(before).with_weights("delay").fingerprint == network.with_weights("delay").fingerprint

import json
from datetime import date

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import entropy, norm

import backtrail as bt
from backtrail.cli import main
from backtrail.placement import information

STEADY = bt.Spread("normal(1, 0.1)")
FORK = bt.Network.from_links([("a", "b"), ("b", "c"), ("c", "left"), ("c", "right"), ("a", "tail")])
EITHER = {"left": 1, "right": 1}


@pytest.fixture(scope="module")
def undecided():
    return bt.locate(FORK, {"a": 10.0}, spread=STEADY, prior=EITHER)


def test_mutual_information_matches_an_integral():
    chances, gaps = np.array([0.3, 0.7]), [0, 1, 2, 40]
    noise = np.random.default_rng(0).normal(size=(2, len(gaps), 20_000))
    readings = (noise + np.array([[0] * len(gaps), gaps])[..., None]).astype("f4")
    grid = np.linspace(-8, 48, 5000)
    parts = [np.array([norm.pdf(grid), norm.pdf(grid - gap)]) for gap in gaps]
    exact = [entropy(chances @ part, base=2) - entropy(part[0], base=2) for part in parts]
    assert_allclose(information.mutual_information(readings, chances), exact, atol=0.02)


def test_moved_lanes_follow_the_conditional_normal():
    known, rest = np.random.default_rng(0).normal(size=(2, 1, 20_000)).astype("f4")
    moved = information._moved(2 * known + rest, np.r_[known - 1.5, np.ones_like(known)])
    assert moved.mean() == pytest.approx(3 / (1 + information._RIDGE), abs=0.03)
    assert moved.std() == pytest.approx(1, abs=0.03)


def test_sampled_sources_stand_for_the_rest():
    probabilities = np.r_[0.5, np.full(500, 0.001)]
    sources, chances = information._likely_sources(probabilities)
    assert sources[0] == 0
    assert chances[0] == pytest.approx(0.5, abs=0.02)


def test_only_a_check_that_splits_the_candidates_gains_a_bit(undecided):
    checks = bt.place(FORK, given=undecided)
    assert set(checks.nodes[:2]) == set(EITHER)
    assert "a" not in checks.nodes
    assert checks.doubt == pytest.approx(1, abs=0.02)
    assert_allclose(checks.gains, [1, 1, 0, 0, 0], atol=0.1)


def test_checks_obey_exclusions_and_costs(undecided):
    assert bt.place(FORK, 1, given=undecided, exclude=["left"]).nodes == ["right"]
    costs = dict.fromkeys(FORK.labels, 1) | {"right": 2}
    assert bt.place(FORK, 3, given=undecided, costs=costs).nodes == ["left", "right"]


def test_a_node_not_yet_reached_tells_nothing():
    line = nx.path_graph(12)
    found = bt.locate(line, bt.Readings({3: 5.0}, as_of=5.5), spread=STEADY, prior={1: 1, 5: 1})
    frame = bt.place(line, 11, given=found).to_frame()
    gains = dict(frame.select("node", "gain_bits").rows())
    assert gains[11] == 0
    assert gains[6] > 0.9


def test_a_settled_question_needs_no_check():
    found = bt.locate(FORK, {"a": 10.0}, spread=STEADY, prior={"left": 1})
    assert bt.place(FORK, given=found).summary()[0].startswith("No one check")


@pytest.mark.parametrize(
    ("readings", "spread"),
    [
        (bt.Readings({4: True, 5: True, 15: True, 32: False, 2: False}), None),
        (bt.Readings({4: date(2020, 3, 1), 1: date(2020, 3, 5), 32: None}, as_of="2020-03-06"), None),
        (bt.Readings({4: 1.0, 5: 1.5, 1: 3.0}, unlisted="unreported"), None),
        (bt.Readings({4: 1.0, 1: (None, 3.0), 32: None}, as_of=4), bt.Spread("gamma(1, 0.5)", 0.5)),
    ],
    ids=["snapshot", "dates", "case list", "failing links"],
)
def test_all_kinds_of_readings_get_a_useful_check(readings, spread, monkeypatch):
    club = bt.Network.from_links(nx.karate_club_graph().edges())
    found = bt.locate(club, readings, spread=spread)
    checks = bt.place(club, given=found)
    assert 0.02 < checks.gains[0] <= checks.doubt + 0.05
    assert (np.diff(checks.gains) <= 0).all()
    monkeypatch.setenv("BACKTRAIL_THREADS", "3")
    assert bt.place(club, given=found).to_dict() == checks.to_dict()


def test_only_the_nearby_part_of_a_long_network_is_simulated(monkeypatch):
    monkeypatch.setattr(information, "_NEARBY", 20)
    line = bt.Network.from_links([(i, i + 1, 1 + i % 3) for i in range(300)], weights="delay")
    found = bt.locate(line, {150: 9.0}, spread=STEADY, prior={147: 1, 153: 1})
    checks = bt.place(line, 3, given=found)
    assert all(135 < node < 165 for node in checks.nodes)
    assert checks.gains.min() > 0.9


def test_suggested_checks_settle_sooner_than_random_ones():
    graph, spread = nx.random_labeled_tree(80, seed=1), bt.Spread("normal(1, 0.25)")
    generator, counts = np.random.default_rng(0), {"suggested": 0, "random": 0}
    for source in range(10, 16):
        tree = nx.bfs_tree(graph, source)
        nx.set_edge_attributes(tree, {link: generator.normal(1, 0.25) for link in tree.edges}, "weight")
        times = nx.single_source_dijkstra_path_length(tree, source)
        for habit in counts:
            read = [0, 1, 2]
            while True:
                found = bt.locate(graph, {v: times[v] for v in read}, spread=spread, method="simulated")
                if found.probability(source) >= 0.9 or len(read) > 30:
                    break
                unread = np.setdiff1d(range(80), read)
                suggested = habit == "suggested"
                read += (
                    bt.place(graph, 1, given=found).nodes if suggested else [int(generator.choice(unread))]
                )
                counts[habit] += 1
    assert 2 * counts["suggested"] < counts["random"]


def test_what_does_not_apply_is_refused(undecided):
    with pytest.raises(bt.InputError, match="another network"):
        bt.place(nx.path_graph(4), given=undecided)
    with pytest.raises(bt.InputError, match="goal does not apply"):
        bt.place(FORK, given=undecided, goal="early")
    with pytest.raises(bt.InputError, match=r"only ranks the nodes|scores, not probabilities"):
        bt.place(FORK, given=bt.locate(FORK, {"a": 1, "c": 2}, method="jordan"))


def test_the_command_ranks_checks_from_readings(tmp_path, capsys):
    links, readings = tmp_path / "links.csv", tmp_path / "readings.csv"
    links.write_text("a,b\nb,c\nc,d\nd,e\n")
    readings.write_text("node,time\na,10\nc,8\n")
    assert main(["place", links, "--readings", readings, "--delay", "normal(1, 0.1)", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["nodes"] == ["e", "d", "b"]

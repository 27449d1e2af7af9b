import json

import networkx as nx
import numpy as np
import pytest
from placement import placement_twins as twins

import backtrail as bt
from backtrail.cli import main
from backtrail.placement import GOALS, METHODS, simulated

STEADY = bt.Spread("normal(1, 0.25)")
TREE = nx.random_labeled_tree(60, seed=3)
EVERY_WAY = [("search", "early"), *((method, "source") for method in METHODS)]

AWKWARD = {
    "one node": (nx.empty_graph(1), {}),
    "no links": (nx.empty_graph(4), {}),
    "two parts": (nx.disjoint_union(nx.path_graph(3), nx.cycle_graph(4)), {}),
    "one way": (nx.path_graph(5, nx.DiGraph), {}),
    "fixed delays": (nx.path_graph(5), {"spread": bt.Spread(2)}),
    "nothing spreads": (nx.path_graph(5), {"spread": STEADY, "read_at": 1e-6}),
    "recovery": (nx.cycle_graph(6), {"spread": bt.Spread("exponential(1)", infectious="exponential(1)")}),
    "all unknown": (nx.cycle_graph(6), {"spread": bt.Spread("unknown", "unknown", lag="unknown")}),
    "flows": (bt.Network.from_links([(0, 1, 50), (1, 2, 1), (2, 0, 7)], weights="flow"), {}),
    "chances": (bt.Network.from_links([(0, 1, 0.5), (1, 2, 0.1)], weights="probability"), {}),
}


@pytest.mark.parametrize(("method", "goal"), EVERY_WAY)
class TestEveryMethod:
    def test_it_obeys_the_limits_and_spends_the_budget(self, method, goal):
        costs = {node: 1 + node % 3 for node in TREE}
        limits = {"existing": [1, 2], "exclude": range(2, 20), "costs": costs}
        plan = bt.place(TREE, 11, spread=STEADY, method=method, goal=goal, effort=0.2, **limits)
        assert len(set(plan.nodes)) == len(plan.nodes)
        assert set(plan.nodes) <= {0, *range(20, 60)}
        assert plan.existing == [1, 2]
        assert plan.cost == sum(costs[node] for node in plan.nodes)
        assert 9 <= plan.cost <= 11

    def test_threads_change_nothing(self, method, goal, monkeypatch):
        answers = []
        for threads in "13":
            monkeypatch.setenv("BACKTRAIL_THREADS", threads)
            answers.append(bt.place(TREE, "10%", spread=STEADY, method=method, goal=goal).to_dict())
        assert answers[0] == answers[1]
        assert len(answers[0]["nodes"]) == 6

    @pytest.mark.parametrize("name", AWKWARD)
    def test_it_serves_awkward_networks(self, method, goal, name):
        network, options = AWKWARD[name]
        for budget in (1, "100%"):
            plan = bt.place(network, budget, method=method, goal=goal, effort=0.05, **options)
            assert len(set(plan.nodes)) == (1 if budget == 1 else plan.network.n_nodes)
            json.dumps(plan.to_dict(), allow_nan=False)
        assert plan.curve["noticed"][-1] > 0.99


def test_search_names_the_source_better_than_every_rule():
    plans = {method: bt.place(TREE, 8, spread=STEADY, method=method) for method in METHODS}
    ours = plans.pop("search")
    assert ours.accuracy > 1.1 * max(plan.accuracy for plan in plans.values())


def test_search_notices_sooner_than_every_rule():
    plans = {method: bt.place(TREE, 6, spread=STEADY, method=method, goal="early") for method in METHODS}
    distances = {method: twins.mean_distance(TREE, plan.nodes) for method, plan in plans.items()}
    assert distances.pop("search") <= min(distances.values())


def test_the_promised_accuracy_is_about_what_locate_gets():
    plan = bt.place(TREE, 10, spread=STEADY)
    cases = bt.simulate_cases(TREE, STEADY, cases=150, monitors=plan.nodes, seed=1)
    ranks = [bt.locate(TREE, c.readings, spread=STEADY, method="simulated").rank(c.source) for c in cases]
    assert np.mean(np.equal(ranks, 1)) == pytest.approx(plan.accuracy, abs=0.12)


def test_the_rules_follow_their_definitions():
    graph = nx.barabasi_albert_graph(50, 2, seed=2)
    hubs = sorted(graph, key=lambda node: -graph.degree[node])
    between = nx.betweenness_centrality(graph)
    assert bt.place(graph, 5, method="degree").nodes == hubs[:5]
    assert bt.place(graph, 5, method="betweenness").nodes == sorted(graph, key=between.get, reverse=True)[:5]
    assert bt.place(graph, 5, method="areas").nodes == [hubs[0], *sorted(graph[hubs[0]])[:4]]
    medians = []
    for _ in range(5):
        medians.append(min(graph, key=lambda node: twins.mean_distance(graph, [*medians, node])))
    assert bt.place(graph, 5, method="k-median").nodes == medians


@pytest.mark.parametrize("goal", GOALS)
def test_monitors_go_where_the_prior_is(goal):
    plan = bt.place(nx.path_graph(40), 2, goal=goal, spread=STEADY, prior=dict.fromkeys(range(30, 36), 1))
    assert min(plan.nodes) >= 28


def test_new_monitors_complete_the_existing():
    assert bt.place(nx.path_graph(9), 1, spread=STEADY, existing=[0]).nodes == [8]
    assert bt.place(nx.path_graph(9), 1, spread=STEADY, existing=[0], exclude=[8]).nodes == [7]


def test_monitors_that_are_read_early_move_inwards():
    plan = bt.place(nx.path_graph(21), 2, spread=STEADY, read_at=3.5)
    assert min(plan.nodes) > 0
    assert max(plan.nodes) < 20


def test_cheap_monitors_win_over_one_that_is_dear():
    costs = dict.fromkeys(range(21), 1) | {10: 3}
    assert len(bt.place(nx.path_graph(21), 3, goal="early", spread=STEADY, costs=costs).nodes) == 3


def test_the_unit_of_time_changes_nothing_much():
    plans = [bt.place(TREE, 8, spread=bt.Spread(f"gamma({t}, {t / 4})")) for t in (2**-12, 2**20)]
    assert plans[0].accuracy == pytest.approx(plans[1].accuracy, abs=0.03)


def test_a_sample_of_candidates_serves_a_large_network(monkeypatch):
    monkeypatch.setattr(simulated, "_CELLS", 1)
    graph = nx.barabasi_albert_graph(400, 1, seed=0)
    plan = bt.place(graph, 1, goal="early", spread=STEADY, effort=0.2)
    assert plan.nodes == nx.barycenter(graph)


def test_naming_rations_its_candidates_by_the_monitors(monkeypatch):
    monkeypatch.setattr(simulated, "_PLENTY", 1)  # So 128 of the 400 nodes.
    plan = bt.place(nx.path_graph(400), 2, spread=STEADY, effort=0.2)
    assert min(plan.nodes) < 40
    assert max(plan.nodes) > 360


def test_the_curve_matches_mathematics():
    star = nx.star_graph(9)  # Only the hub is watched, and a leaf reaches it by time 1 with chance 1 - 1/e.
    curve = bt.place(star, 1, method="degree", spread=bt.Spread("exponential(1)"), read_at=1).curve
    noticed = 0.1 + 0.9 * (1 - 1 / np.e)
    assert curve["noticed"][0] == pytest.approx(noticed, abs=0.04)
    assert curve["detection_time"][0] == pytest.approx(0.9 * (1 - 2 / np.e) / noticed, abs=0.03)


def test_needed_reads_the_curve():
    plan = bt.place(nx.path_graph(9), 3, spread=bt.Spread("normal(1, 0.05)"))
    assert plan.curve["accuracy"].to_list() == pytest.approx([1 / 9, 1, 1], abs=0.02)
    assert plan.needed(0.8) == 2
    assert bt.place(TREE, 2, method="degree").needed(0.8) is None
    with pytest.raises(bt.InputError, match=r"such as 0\.9"):
        plan.needed(80)


def test_a_long_curve_is_measured_at_some_counts():
    plan = bt.place(nx.path_graph(200), 150, method="random", spread=STEADY, existing=[3, 4], effort=0.1)
    counts = plan.curve["monitors"]
    assert (counts[0], counts[-1]) == (2, 152)
    assert len(counts) <= 60


def test_a_huge_network_is_refused_at_once_and_served_by_a_rule():
    n = 300_000
    line = bt.Network.from_arrays(range(n), np.arange(n - 1), np.arange(1, n))
    with pytest.raises(bt.InputError, match="--method degree"):
        bt.place(line, 100)
    plan = bt.place(line, 100, method="degree")
    assert not plan.measurable
    assert not bt.place(line, 1, method="degree").measurable
    assert plan.to_dict()["curve"] is None
    assert plan.preview().columns == ["order", "node"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"budget": 0}, "must be positive"),
        ({"budget": -3}, "must be positive"),
        ({"budget": None}, "must be a number of nodes"),
        ({"budget": 2.5}, "not a whole number"),
        ({"budget": "1%"}, "less than one node"),
        ({"budget": 6}, "more than the 5 nodes"),
        ({"budget": 4, "exclude": "a"}, "must be a list"),
        ({"budget": 4, "exclude": ["a"], "existing": ["b"]}, "more than the 3 nodes"),
        ({"exclude": list("abcde")}, "No node is left"),
        ({"existing": ["aa"]}, "existing monitor 'aa' is not in the network. Did you mean 'a'"),
        ({"exclude": ["z"]}, "excluded node 'z' is not"),
        ({"prior": {"z": 1}}, "'z' is not"),
        ({"costs": {"z": 1}}, "'z' is not"),
        ({"costs": {"a": 1}}, "leaves out 4 of the nodes"),
        ({"costs": dict.fromkeys("abcde", 0)}, "cost of 'a' must be a positive"),
        ({"costs": dict.fromkeys("abcde", 3)}, "buys nothing"),
        ({"read_at": 0}, "read_at must be"),
        ({"goal": "sauce"}, "Did you mean 'source'"),
        ({"method": "hubs"}, "method must be one of"),
        ({"given": {"a": 1}}, "result of locate"),
    ],
)
def test_bad_input_is_refused(options, message):
    with pytest.raises(bt.InputError, match=message):
        bt.place(bt.Network.from_links(zip("abcd", "bcde", strict=True)), **{"budget": 2} | options)


def test_the_command_writes_a_sheet_that_locate_reads_once_filled(tmp_path, capsys):
    links, sheet, have = (tmp_path / name for name in ("links.csv", "sheet.csv", "have.csv"))
    links.write_text("source,target\n" + "".join(f"00{i},00{i + 1}\n" for i in range(6)))
    have.write_text("node\n000\n")
    delay = ["--delay", "normal(1, 0.1)"]
    assert main(["place", links, "--budget", "1", "--existing", have, "--out", sheet, "--json", *delay]) == 0
    assert json.loads(capsys.readouterr().out)["nodes"] == ["006"]
    assert len(bt.read_readings(sheet)) == 2
    sheet.write_text(sheet.read_text().replace("000,", "000,12").replace("006,", "006,14"))
    assert main(["locate", links, sheet, "--json", *delay]) == 0
    assert json.loads(capsys.readouterr().out)["candidates"][0]["node"] == "002"


@pytest.mark.parametrize(
    "options", [[], ["--budget=-1"], ["--budget", "9"], ["--budget", "1", "--as-of", "3"]]
)
def test_the_command_refuses_bad_input(tmp_path, capsys, options):
    (tmp_path / "links.csv").write_text("a,b\nb,c\n")
    assert main(["place", tmp_path / "links.csv", *options]) == 2
    assert capsys.readouterr().err.startswith("Error: ")

"""The verb: what every method must obey, what each goal achieves, and what is refused."""

import json
from datetime import datetime, timedelta
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from containment import containment_twins as twins

import backtrail as bt
from backtrail.cli import main
from backtrail.containment import METHODS

QUICK = {"effort": 0.1}
HALF = bt.Spread(transmission=0.5)
RING = nx.cycle_graph(6)
CAVES = nx.ring_of_cliques(6, 5)


def weighted(graph, low, high):
    graph, random = graph.copy(), np.random.default_rng(0)
    nx.set_edge_attributes(graph, {link: random.uniform(low, high) for link in graph.edges}, "weight")
    return graph


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("method", METHODS)
class TestEveryMethod:
    def test_it_spends_the_budget_and_splits_nothing(self, method, directed):
        graph = twins.awkward(1, directed)
        keep = list(graph.edges)[::4]
        plan = bt.contain(graph, 6, method=method, keep=keep, **QUICK)
        assert len(set(plan.links)) == 6
        assert set(plan.links) <= set(graph.edges) - set(keep)
        assert not twins.splits(graph, plan.links)
        assert plan.shortfall is None
        assert plan.to_frame().select("source", "target").rows() == plan.links
        assert plan.remaining.n_links == len(graph.edges) - 6

    def test_it_stays_within_costs(self, method, directed):
        graph = weighted(twins.awkward(2, directed), 0.5, 3)
        plan = bt.contain(graph, 7.5, method=method, costs="weights", weights="ignore", **QUICK)
        assert plan.cost == pytest.approx(sum(graph.edges[link]["weight"] for link in plan.links))
        rest = twins.without(graph, plan.links)
        cheapest = min(
            cost for *link, cost in rest.edges(data="weight") if not twins.splits(rest, [tuple(link)])
        )
        assert 0 <= 7.5 - plan.cost < cheapest

    def test_it_says_why_it_cannot_spend_more(self, method, directed):
        graph = twins.awkward(3, directed, nodes=8)
        plan = bt.contain(graph, 1000, method=method, share=0.2 if method == "detour" else None, **QUICK)
        rest = twins.without(graph, plan.links)
        assert not twins.splits(graph, plan.links)
        assert all(twins.splits(rest, [link]) for link in rest.edges)
        assert "split" in plan.shortfall

    def test_threads_and_the_order_of_the_input_change_nothing(self, method, directed, monkeypatch):
        links, plans = list(twins.awkward(4, directed).edges), []
        for threads, order in (("1", 1), ("3", -1)):
            monkeypatch.setenv("BACKTRAIL_THREADS", threads)
            network = bt.Network.from_links(links[::order], directed=directed)
            plans.append(bt.contain(network, 5, method=method, **QUICK).links)
        assert plans[0] == plans[1]


@pytest.mark.parametrize("directed", [False, True])
def test_size_finds_the_best_plan_on_a_small_network(directed):
    graph = nx.DiGraph([(0, 1), (1, 2), (2, 0), (2, 3), (3, 4), (4, 5), (5, 3), (1, 4)])
    graph = graph if directed else graph.to_undirected()
    sizes = {
        cut: twins.final_size(twins.without(graph, cut), 0.5)
        for cut in twins.plans_within(graph, 2, whole=False)
    }
    plan = bt.contain(graph, 2, spread=HALF, split="allow")
    assert twins.final_size(twins.without(graph, plan.links), 0.5) <= 1.01 * min(sizes.values())


def test_size_halves_a_large_outbreak_where_rlp_does_little():
    graph = nx.planted_partition_graph(2, 40, 0.25, 0.01, seed=1)
    budget = nx.cut_size(graph, range(40))
    ours, rlp = (
        bt.contain(graph, budget, spread=bt.Spread(transmission=0.3), method=m).effect
        for m in (None, "rlp-pa")
    )
    assert ours["change"][0] < -0.3
    assert rlp["change"][0] > -0.1


@pytest.mark.parametrize(
    ("graph", "weights", "spread", "options"),
    [
        (CAVES, None, HALF, {}),
        (CAVES, None, HALF, {"given": [0, 7]}),
        (CAVES, None, bt.Spread("gamma(1, 0.5)", infectious="exponential(1)"), {}),
        (twins.awkward(5, directed=True), None, HALF, {}),
        (weighted(CAVES, 0.1, 1), "probability", None, {}),
        (
            weighted(CAVES, 1, 3),
            "delay",
            bt.Spread("normal(1, 0.5)", 0.6, attempts="repeated"),
            {"horizon": 9},
        ),
    ],
)
def test_the_effect_agrees_with_independent_simulations(graph, weights, spread, options):
    plan = bt.contain(graph, 5, spread=spread, weights=weights, **options, **QUICK)
    (effect,) = plan.effect.to_dicts()
    assert effect["change_low"] < effect["change"] < effect["change_high"] < 0
    for name, network in {"before": plan.network, "after": plan.remaining}.items():
        sizes = bt.simulate(
            network, spread, source=options.get("given"), horizon=options.get("horizon"), runs=20_000
        ).sizes
        error = np.hypot(sizes.std() / len(sizes) ** 0.5, (effect[f"{name}_high"] - effect[name]) / 2)
        assert abs(sizes.mean() - effect[name]) < 4 * error


def test_intervals_hold_the_exact_value_as_often_as_they_claim():
    before, after = twins.final_size(RING, 0.5), twins.final_size(nx.path_graph(6), 0.5)
    effects = [bt.contain(RING, 1, method="random", spread=HALF, seed=seed).effect for seed in range(200)]
    for name, exact in {"after": after, "change": after / before - 1}.items():
        assert 180 <= sum(row[f"{name}_low"][0] < exact < row[f"{name}_high"][0] for row in effects) <= 198


def test_with_no_spread_it_plans_for_three_sizes_of_outbreak():
    plan = bt.contain(nx.barabasi_albert_graph(400, 3, seed=1), "5%", effort=0.02)
    assert len(plan.links) == 59
    assert plan.effect["scenario"].to_list() == ["mild", "medium", "severe"]
    assert plan.effect["before"].to_list() == pytest.approx([4, 40, 200], rel=0.12)
    values = plan.curve.filter(scenario="medium")["value"].to_numpy()
    assert np.all(np.diff(values) < 0)


def test_the_links_come_in_order_of_priority():
    graph, spread = nx.barabasi_albert_graph(100, 2, seed=1), bt.Spread(transmission=0.15)
    links = bt.contain(graph, 20, spread=spread, **QUICK).links
    first, last = (
        bt.simulate(twins.without(graph, cut), spread, runs=100_000) for cut in (links[:5], links[-5:])
    )
    assert first.sizes.mean() < 0.95 * last.sizes.mean()


@pytest.mark.parametrize("delay", ["exponential(1)", 1])
def test_when_every_link_transmits_it_picks_a_horizon_and_says_so(delay):
    plan = bt.contain(CAVES, 6, spread=bt.Spread(delay), **QUICK)
    assert "horizon" in " ".join(plan.summary())
    assert 12 < plan.effect["before"][0] < 22
    assert plan.effect["change_high"][0] < -0.1


def test_a_cut_leaves_the_other_flows_as_they_were():
    network = bt.Network.from_links([("a", "b", 99), ("a", "c", 1)], directed=True, weights="flow")
    plan = bt.contain(network, 1, given="a", horizon=3)
    assert plan.links == [("a", "b")]
    uncut = bt.simulate(network, source="a", horizon=3, runs=20_000)
    assert plan.effect["after"][0] - 1 == pytest.approx(np.isfinite(uncut.arrival("c")).mean(), abs=0.012)


def test_threshold_beats_rlp_and_comes_close_to_its_limit():
    graph = nx.powerlaw_cluster_graph(150, 3, 0.5, seed=1)
    plan = bt.contain(graph, "10%", goal="threshold")
    rlp = bt.contain(graph, "10%", goal="threshold", method="rlp-pa")
    assert plan.limit <= plan.effect["after"][0] < min(rlp.effect["after"][0], 1.01 * plan.limit)
    assert "No plan" in " ".join(plan.summary())


def test_threshold_loses_little_by_cutting_in_batches():
    graph = nx.barabasi_albert_graph(1500, 3, seed=1)
    plan = bt.contain(graph, "10%", goal="threshold", effort=0.01)
    one_by_one = bt.contain(graph, "10%", goal="threshold")
    assert plan.effect["change"][0] < 0.99 * one_by_one.effect["change"][0]


def test_threshold_on_a_directed_network_cuts_only_links_on_cycles():
    graph = nx.complete_graph(4, nx.DiGraph)
    graph.add_edges_from((node, leaf) for node in range(4) for leaf in range(4, 30))
    plan = bt.contain(graph, 3, goal="threshold")
    assert max(map(max, plan.links)) < 4
    assert plan.effect["after"][0] == pytest.approx(twins.eigenvalue(twins.without(graph, plan.links)))
    with pytest.raises(bt.InputError, match="undirected"):
        _ = plan.limit


def test_delay_beats_betweenness_and_agrees_with_simulations():
    graph = nx.barabasi_albert_graph(150, 3, seed=2)
    ours, rival = (
        bt.contain(graph, "10%", goal="delay", method=m, effort=0.3) for m in (None, "betweenness")
    )
    assert ours.effect["after_low"][0] > rival.effect["after_high"][0]
    times = np.sort(bt.simulate(ours.remaining, runs=6000).times, axis=1)[:, 74]
    assert ours.effect["after"].to_list() == pytest.approx([times.mean(), np.median(times)], rel=0.08)
    typical = bt.contain(graph, "10%", goal="delay", typical=True, effort=0.3)
    assert typical.effect["after_low"][1] > ours.effect["after_high"][1]


def test_delay_reports_outbreaks_that_never_get_there():
    plan = bt.contain(CAVES, 4, goal="delay", share="40%", spread=bt.Spread(transmission=0.7), **QUICK)
    assert plan.effect.filter(measure="chance of reaching")["change_high"][0] < 0


@pytest.mark.parametrize("goal", ["size", "delay"])
def test_reacting_isolates_the_infected_and_makes_no_idle_cut(goal):
    plan = bt.contain(CAVES, 20, given=range(5), goal=goal, spread=bt.Spread(transmission=0.9), **QUICK)
    assert nx.node_connected_component(twins.without(CAVES, plan.links), 0) == set(range(5))
    assert len(plan.links) == 2
    assert "any further" in plan.shortfall
    json.dumps(plan.to_dict(), allow_nan=False)


def test_reacting_can_keep_the_network_whole():
    for goal in ("size", "delay"):
        plan = bt.contain(CAVES, 8, given=[2], goal=goal, split="avoid", **QUICK)
        assert len(plan.links) == 8
        assert not twins.splits(CAVES, plan.links)


def test_readings_lead_to_cuts_ahead_of_the_outbreak_in_any_unit():
    line, start, effects = nx.path_graph(41), datetime(2024, 1, 1), []
    for clock, unit in ((float, None), (lambda hours: start + timedelta(hours=hours), "hours")):
        readings = bt.Readings(
            {20: clock(0), 15: clock(5), 25: clock(5), 5: None, 35: None}, as_of=clock(5.5)
        )
        found = bt.locate(line, readings, spread=bt.Spread("normal(1, 0.1)", unit=unit))
        plan = bt.contain(line, 2, given=found, horizon=6, **QUICK)
        assert sorted(plan.links) == [(14, 15), (25, 26)]
        effects += [plan.effect["before"][0], plan.effect["after"][0]]
    assert effects == pytest.approx([23, 11, 23, 11], abs=0.5)


def test_readings_alone_are_enough():
    graph = nx.connected_watts_strogatz_graph(120, 4, 0.1, seed=1)
    times = bt.simulate(graph, bt.Spread("normal(1, 0.3)"), source=60).arrivals()
    readings = bt.Readings(
        {node: times[node] if times[node] < 3 else None for node in range(0, 120, 2)}, as_of=3
    )
    plan = bt.contain(graph, 12, given=bt.locate(graph, readings), **QUICK)
    assert plan.effect["change_high"][0] < -0.15
    assert np.median([min(times[u], times[v]) for u, v in plan.links]) < 4.5


@pytest.mark.parametrize(
    ("options", "message"),
    [
        *(
            ({"budget": budget}, "budget")
            for budget in (0, -1, 0.1, True, None, "ten", "150%", "1%", np.nan, np.inf)
        ),
        ({"goal": "sise"}, "Did you mean 'size'"),
        ({"method": "rlp"}, "method must be one of"),
        ({"method": "pivotal", "goal": "delay"}, "only the goal size"),
        ({"method": "random", "rescore": False}, "rescore"),
        ({"keep": [(0, 3)]}, "In keep: .* no link"),
        ({"keep": [(0, 9)]}, "In keep: .* not in the network"),
        ({"keep": (0, 1)}, "pairs"),
        ({"costs": {(0, 1): 1}}, "leaves out 5"),
        ({"costs": dict.fromkeys(RING.edges, 0)}, "positive"),
        ({"costs": {(0, 1): 1, (1, 0): 2}}, "two values"),
        ({"costs": "weights"}, "needs a network with weights"),
        ({"given": []}, "no infected"),
        ({"given": [9]}, "infected node 9"),
        ({"given": [0], "goal": "threshold"}, "no bearing"),
        ({"given": range(4), "goal": "delay"}, "already reached"),
        ({"goal": "delay", "share": 50}, "share"),
        ({"goal": "delay", "share": 1, "spread": bt.Spread(transmission=0.01)}, "nothing to delay"),
        ({"horizon": -1}, "horizon"),
        ({"split": True}, "split"),
        ({"spread": bt.Spread(transmission="unknown")}, "unknown"),
    ],
)
def test_bad_input_is_refused(options, message):
    with pytest.raises(bt.InputError, match=message):
        bt.contain(RING, **{"budget": 1, **options})


@pytest.mark.parametrize("goal", ["size", "threshold", "delay"])
@pytest.mark.parametrize("options", [{}, {"keep": [(0, 1)]}, {"split": "allow"}])
def test_a_single_link_gives_a_whole_answer(goal, options):
    record = json.loads(json.dumps(bt.contain([(0, 1)], 1, goal=goal, **options).to_dict(), allow_nan=False))
    assert len(record["links"]) == ("split" in options)


class TestCommand:
    @pytest.fixture(autouse=True)
    def _files(self, tmp_path, monkeypatch):
        monkeypatch.chdir(tmp_path)
        Path("links.csv").write_text(
            "source,target,weight\n01,b,1\nb,c,1\nc,01,1\nc,d,5\nd,e,1\ne,f,1\nf,d,1\n"
        )
        Path("infected.csv").write_text("node\n01\nb\n")
        Path("keep.csv").write_text("source,target\nd,c\n")
        Path("readings.csv").write_text("node,time\n01,1.0\nb,1.9\nc,2.0\nd,\n")

    def run(self, capsys, *arguments):
        status = main(["contain", "links.csv", "--weights", "ignore", "--effort", "0.1", *arguments])
        out, err = capsys.readouterr()
        assert status == 0, err
        return json.loads(out) if "--json" in arguments else out

    def test_it_prints_and_saves_the_plan(self, capsys):
        out = self.run(capsys, "--budget", "30%", "--method", "rlp-pa", "--out", "plan.csv")
        assert "Cut 2 of the 7 links" in out
        assert Path("plan.csv").read_text() == "source,target,priority\n01,c,1\nd,e,2\n"

    @pytest.mark.parametrize("limit", [["--keep", "keep.csv"], ["--costs", "weights"]])
    def test_it_reacts_within_limits(self, capsys, limit):
        record = self.run(capsys, "--budget", "2", "--infected", "infected.csv", *limit, "--json")
        assert sorted((link["source"], link["target"]) for link in record["links"]) == [
            ("01", "c"),
            ("b", "c"),
        ]

    def test_it_reacts_to_readings(self, capsys):
        record = self.run(
            capsys, "--budget", "1", "--readings", "readings.csv", "--delay", "normal(1, 0.1)", "--json"
        )
        assert record["links"] == [{"source": "c", "target": "d"}]
        assert "readings" in record["provenance"]["inputs"]

    def test_bad_input_exits_with_one_message(self, capsys):
        assert main(["contain", "links.csv", "--budget", "2"]) == 2
        assert "--weights" in capsys.readouterr().err

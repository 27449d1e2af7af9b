"""A real Dask scheduler and two worker processes, all on 127.0.0.1."""

import json
import socket

import networkx as nx
import numpy as np
import pytest
from distributed import LocalCluster
from numpy.testing import assert_array_equal
from scaling import chores

import backtrail as bt
from backtrail.cli import main
from backtrail.jobs import run_parts

NETWORK = bt.Network.from_networkx(nx.barabasi_albert_graph(300, 3, seed=0))
SIR = bt.Spread(infectious="exponential(0.5)")


def local_cluster(workers):
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        processes=True,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        worker_dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
    )


@pytest.fixture(scope="module")
def cluster():
    with local_cluster(2) as running:
        yield running


@pytest.fixture
def address(cluster):
    return cluster.scheduler_address


def test_both_workers_take_part_and_each_is_sent_what_parts_share_once(address, tmp_path):
    log = tmp_path / "log"
    squares, workers = zip(
        *run_parts(chores.square_slowly, chores.Tracked(log), range(60), executor=address), strict=True
    )
    assert squares == tuple(part**2 for part in range(60))
    assert len(set(workers)) == 2
    assert [log.read_text().split().count(str(worker)) for worker in set(workers)] == [1, 1]


def test_simulations_equal_local_ones(cluster, address):
    local = bt.simulate(NETWORK, SIR, runs=2000).sizes
    assert_array_equal(bt.simulate(NETWORK, SIR, runs=2000, executor=address).sizes, local)
    with cluster.get_client() as client:
        assert_array_equal(bt.simulate(NETWORK, SIR, runs=2000, executor=client.get_executor()).sizes, local)


def test_batches_equal_local_ones_through_the_command_line(address, tmp_path, capsys):
    links, readings = tmp_path / "links.csv", tmp_path / "readings.csv"
    links.write_text("source,target\n" + "".join(f"{a},{b}\n" for a, b in nx.karate_club_graph().edges))
    assert main(["simulate", links, "--runs", 4, "--monitors", "40%", "--out", readings]) == 0
    capsys.readouterr()
    answers = []
    for where in ([], ["--scheduler", address, "--checkpoint", tmp_path / "parts"]):
        assert main(["locate", links, readings, "--delay", "exponential(1)", "--json", *where]) == 0
        answers.append(json.loads(capsys.readouterr().out))
    assert len(answers[0]["outbreaks"]) == 4
    assert answers[0] == answers[1]


def test_sweeps_equal_local_ones_and_resume(address, tmp_path):
    def accuracies(**where):
        sweep = bt.evaluate(NETWORK, ["trbs", "pearson"], spread=bt.Spread(), monitors=0.2, cases=30, **where)
        return [sweep.value(method, "accuracy") for method in ("trbs", "pearson")]

    path = tmp_path / "parts"
    assert accuracies(executor=address, checkpoint=path) == accuracies()
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:10]))
    assert accuracies(checkpoint=path) == accuracies()


def test_a_worker_that_dies_part_way_changes_nothing(address, tmp_path):
    local, marker = bt.simulate(NETWORK, SIR, runs=2000), tmp_path / "died"
    parts = local.ensemble.size_parts()
    sizes = run_parts(chores.sizes_with_a_crash, (local.ensemble, marker), parts, executor=address)
    assert marker.exists()
    assert_array_equal(np.concatenate(sizes), local.sizes)


def test_workers_with_another_version_are_refused(address, monkeypatch):
    monkeypatch.setattr("backtrail.jobs.__version__", "99")
    with pytest.raises(bt.InputError, match="needs backtrail 99"):
        bt.simulate(NETWORK, executor=address)


def test_a_scheduler_without_workers_is_an_error():
    with local_cluster(0) as idle, pytest.raises(bt.InputError, match="has no workers"):
        bt.simulate(NETWORK, executor=idle.scheduler_address)


def test_an_unreachable_scheduler_is_an_error():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # Ours, and not listening.
        with pytest.raises(bt.InputError, match="No Dask scheduler answers"):
            bt.simulate(NETWORK, executor=f"tcp://127.0.0.1:{closed.getsockname()[1]}")

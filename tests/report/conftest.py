import shutil
from datetime import date, timedelta

import networkx as nx
import numpy as np
import pytest

import backtrail as bt

SPREAD = bt.Spread(delay="gamma(1, 0.3)")
AWKWARD = [
    "<img src=x onerror=alert(1)>",
    "</script><b id=loose>",
    "$$x$$",
    r"\(y\) \[z\]",
    "{{ 7 * 7 }} @about",
    "São <!-- Paulo",
]


@pytest.fixture(scope="session")
def awkward():
    """Labels that a page could take for markup, script, TeX or a template."""
    return AWKWARD


@pytest.fixture(scope="session")
def results():
    """One result of each kind, on a grid whose middle has awkward labels."""
    names = dict(zip([(2, 2), (2, 1), (1, 2), (2, 3), (3, 2), (1, 1)], AWKWARD, strict=True))
    grid = nx.relabel_nodes(nx.grid_2d_graph(5, 6), lambda node: names.get(node, "n{}{}".format(*node)))
    network = bt.Network.from_networkx(grid)
    monitors = [*AWKWARD[1:], "n00", "n04", "n40", "n44", "n45", "n05", "n24"]
    times = bt.simulate(network, SPREAD, source=AWKWARD[0]).arrivals()
    readings = bt.Readings({node: times[node] if times[node] < 4 else None for node in monitors}, as_of=4)
    dates = {node: date(2024, 5, 1) + timedelta(days=round(3 * times[node])) for node in monitors}
    found = bt.locate(network, readings, spread=SPREAD)
    methods = {AWKWARD[2]: "trbs", AWKWARD[0]: "jordan", AWKWARD[3]: "pearson"}
    scenario = {"spread": SPREAD, "cases": 4, "monitors": 0.3}
    return {
        "located": found,
        "dates": bt.locate(network, dates, effort=0.3),
        "scores": bt.locate(network, readings, method="trbs", spread=SPREAD),
        "two sources": bt.locate(network, readings, spread=SPREAD, sources=2, effort=0.3),
        "plan": bt.contain(network, 3, given=found, effort=0.05),
        "threshold": bt.contain(network, 3, goal="threshold", effort=0.05),
        "placement": bt.place(network, 3, spread=SPREAD, existing=AWKWARD[:3], effort=0.05),
        "checks": bt.place(network, given=found),
        "sweep": bt.evaluate(network, {**methods, AWKWARD[1]: "bayes"}, cutoff=[3, 5], **scenario),
        "evaluation": bt.evaluate(network, methods, **scenario),
    }


@pytest.fixture(scope="session")
def large():
    """Scores on 40,000 nodes of a grid, with coordinates and long labels."""
    numbers = np.arange(40_000).reshape(200, 200)
    tails = np.r_[numbers[:-1].ravel(), numbers[:, :-1].ravel()]
    heads = np.r_[numbers[1:].ravel(), numbers[:, 1:].ravel()]
    labels = [f"{number:05}" + "é<" * 100 for number in range(numbers.size)]
    y, x = np.divmod(numbers.ravel(), 200)
    network = bt.Network.from_arrays(labels, tails, heads, node_values={"x": x, "y": y})
    hops = abs(x - 80) + abs(y - 90)
    readings = {labels[node]: float(hops[node]) for node in np.flatnonzero(hops < 60)[::7]}
    return bt.locate(network, readings, method=lambda network, times: dict(zip(labels, -hops, strict=True)))


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium on the PATH; on Debian, apt-get install chromium")
    playwright = pytest.importorskip("playwright.sync_api")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)

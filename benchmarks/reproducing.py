"""What the reproductions of the two neural papers share."""

import sys
from pathlib import Path

import networkx as nx
from measuring import cpu_seconds, largest_component, network_parser, outside_graph

import backtrail as bt


def parser(description, networks, studies, cases):
    options = network_parser(description, networks)
    add = options.add_argument
    add("--models", type=Path, help="keep trained models in this folder, and use those already there")
    add("--studies", nargs="+", choices=studies, default=list(studies))
    add("--cases", type=int, default=cases, help=f"cases in each cell (default {cases})")
    add("--bayes-cases", type=int, default=100, help="how many of them bayes answers (default 100; 0: none)")
    return options


def paper_network(name, files, data):
    """One of the two synthetic networks, or the largest component of a real one."""
    if name == "ba500":
        graph = nx.barabasi_albert_graph(500, 3, seed=1)
    elif name == "ws1000":
        graph = nx.watts_strogatz_graph(1000, 5, 0.2, seed=1)
    else:
        graph = outside_graph(data, files[name])
    return bt.Network.from_networkx(largest_component(graph))


def kept_model(folder, name, network, method, **arguments):
    """The model of this name in `folder`, trained first if it is not there."""
    path = folder / f"{method}-{name}.safetensors" if folder else None
    if path and path.exists():
        return bt.load_model(path)
    seconds, model = cpu_seconds(lambda: bt.train(network, method, **arguments))
    print(f"Trained {method} {name} in {seconds:.0f} s of CPU time.", file=sys.stderr)
    if path:
        folder.mkdir(parents=True, exist_ok=True)
        model.save(path)
    return model


def lead_of_bayes(evaluation, cutoff=None):
    """Bayes less its nearest rival, in points of accuracy on the same cases, with a 95% interval."""
    gaps = [row for row in evaluation.compare("bayes").to_dicts() if row["cutoff"] == cutoff]
    rival = max(gaps, key=lambda row: row["difference"])
    lead, low, high = (round(-100 * (rival[name] or 0)) for name in ("difference", "high", "low"))
    behind = " **behind**" if any((row["low"] or 0) > 0 for row in gaps) else ""
    return f"{lead:+} ({low} to {high}) on {rival['method']}{behind}"

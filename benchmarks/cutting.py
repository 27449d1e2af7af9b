"""What the two containment benchmarks share: the nine networks, and tables."""

import argparse
import os
import sys
from functools import cache
from pathlib import Path

import networkx as nx

import backtrail as bt

NETWORKS = {
    "jazz": "jazz",
    "netscience": "ca-netscience",
    "dublin": "infect-dublin",
    "school": "primary-school",
    "email": "email-univ",
    "proteins": "human-proteins-figeys",
    "flights": "openflights-2010",
    "power": "us-power-grid",
    "road": "road-minnesota",
}


def parser(description):
    options = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    options.add_argument(
        "--data", default=os.environ.get("BACKTRAIL_DATA"), help="the folder of outside data"
    )
    options.add_argument("--networks", nargs="+", choices=NETWORKS, default=list(NETWORKS))
    return options


@cache
def load(data, name):
    """The largest component of a network, with its nodes numbered from 0."""
    if data is None:
        sys.exit("This needs the outside data: give --data, or set BACKTRAIL_DATA.")
    graph = nx.read_edgelist(Path(data, "networks", f"{NETWORKS.get(name, name)}.edges"), nodetype=int)
    largest = graph.subgraph(max(nx.connected_components(graph), key=len))
    return bt.Network.from_networkx(nx.convert_node_labels_to_integers(largest, ordering="sorted"))


def print_head(title, *names):
    print(f"\n### {title}\n")
    print_row(*names)
    print_row(*["---"] * len(names))


def print_row(*cells):
    print(f"| {' | '.join(f'{x:,.1f}' if isinstance(x, float) else str(x) for x in cells)} |", flush=True)

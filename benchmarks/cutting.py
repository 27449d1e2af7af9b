"""What the two containment benchmarks share: the nine networks, and tables."""

from functools import cache

import networkx as nx
from measuring import network_parser, outside_graph, print_head, print_row

import backtrail as bt

__all__ = ["load", "parser", "print_head", "print_row"]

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
    return network_parser(description, NETWORKS)


@cache
def load(data, name):
    """The largest component of a network, with its nodes numbered from 0."""
    largest = outside_graph(data, NETWORKS.get(name, name), nodetype=int)
    return bt.Network.from_networkx(nx.convert_node_labels_to_integers(largest, ordering="sorted"))

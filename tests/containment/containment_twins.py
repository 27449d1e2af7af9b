"""Slow, obvious versions of what the containment kernels compute, and awkward networks to try them on."""

import math
from itertools import combinations, product

import networkx as nx
import numpy as np

RLP_SCORES = {
    "cn": lambda graph, u, v: len(set(graph[u]) & set(graph[v])),
    "jc": lambda graph, u, v: next(nx.jaccard_coefficient(graph, [(u, v)]))[2],
    "aa": lambda graph, u, v: next(nx.adamic_adar_index(graph, [(u, v)]))[2],
    "ra": lambda graph, u, v: next(nx.resource_allocation_index(graph, [(u, v)]))[2],
    "pa": lambda graph, u, v: graph.degree(u) * graph.degree(v),
}


def awkward(seed, directed=False, nodes=14):
    """A random network with triangles, bridges, a second component and an isolated node."""
    graph = nx.gnp_random_graph(nodes, 0.3, seed=seed, directed=directed)
    graph.add_edges_from([(0, nodes), (nodes, nodes + 1)])
    nx.add_cycle(graph, range(nodes + 2, nodes + 5))
    graph.add_node(nodes + 5)
    return graph


def without(graph, links):
    return nx.restricted_view(graph, [], links).copy()


def pieces(graph):
    if graph.is_directed():
        return nx.number_weakly_connected_components(graph), nx.number_strongly_connected_components(graph)
    return nx.number_connected_components(graph)


def splits(graph, links):
    return pieces(without(graph, links)) != pieces(graph)


def eigenvalue(graph):
    return max(np.linalg.eigvals(nx.to_numpy_array(graph)).real)


def plans_within(graph, budget, costs=None, keep=(), whole=True):
    """Every set of cuts that obeys the limits."""
    links = [link for link in graph.edges if link not in keep]
    for count in range(int(budget) + 1):
        for cut in combinations(links, count):
            if sum(costs[link] if costs else 1 for link in cut) <= budget and not (
                whole and splits(graph, cut)
            ):
                yield cut


def final_size(graph, chance, sources=None):
    """The expected final size, summed over every way in which the links can be open or shut."""
    links, total = list(graph.edges), 0.0
    for states in product((0, 1), repeat=len(links)):
        weight = math.prod(chance if state else 1 - chance for state in states)
        opened = nx.create_empty_copy(graph)
        opened.add_edges_from(link for link, state in zip(links, states, strict=True) if state)
        reach = {node: nx.descendants(opened, node) | {node} for node in sources or graph}
        total += weight * (
            len(set().union(*reach.values())) if sources else np.mean([*map(len, reach.values())])
        )
    return total


def walks(graph, longest):
    matrix = nx.to_numpy_array(graph, dtype=int).astype(object)
    return [int(np.linalg.matrix_power(matrix, length).sum()) for length in range(1, longest + 1)]

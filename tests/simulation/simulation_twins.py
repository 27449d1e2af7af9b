"""Slow, obvious counterparts of the simulation kernels, and networks that are awkward for them."""

import math

import networkx as nx
import numpy as np

import backtrail as bt

GRAPHS = {
    "one link": nx.path_graph(2),
    "path": nx.path_graph(40),
    "star": nx.star_graph(150),
    "clique": nx.complete_graph(30),
    "grid": nx.convert_node_labels_to_integers(nx.grid_2d_graph(15, 15)),
    "scale-free": nx.barabasi_albert_graph(600, 3, seed=1),
    "disconnected": nx.gnm_random_graph(200, 150, seed=2),
    "directed": nx.gnm_random_graph(300, 900, seed=3, directed=True),
}


def weighted(graph, draw, meaning):
    links = [(tail, head, draw()) for tail, head in graph.edges]
    return bt.Network.from_links(links, directed=graph.is_directed(), weights=meaning, nodes=graph)


def arcs_of(network):
    return list(zip(network.arc_tails.tolist(), network.outgoing.nodes.tolist(), strict=True))


def earliest_arrivals(network, arc_delays, sources, horizon=math.inf):
    """Bellman and Ford's method."""
    times = [0.0 if node in sources else math.inf for node in range(network.n_nodes)]
    arcs = list(zip(arcs_of(network), map(float, arc_delays), strict=True))
    changed = True
    while changed:
        changed = False
        for (tail, head), delay in arcs:
            if times[tail] + delay < times[head] and times[tail] + delay <= horizon:
                times[head], changed = times[tail] + delay, True
    return np.array(times)


def outbreak(network, source, random, delay, transmission=1.0, repeated=False, infectious=None):
    """Arrival times by the definition of the model. `delay` and `infectious` draw from `random`."""
    periods = [infectious(random) if infectious else math.inf for _ in network.labels]
    delays = []
    for tail, _ in arcs_of(network):
        attempts = random.geometric(transmission)
        wait = sum(delay(random) for _ in range(attempts))
        delays.append(wait if wait <= periods[tail] and (repeated or attempts == 1) else math.inf)
    return earliest_arrivals(network, delays, [source])


def splitmix64(state, count):
    """The generator as published, in Python's own integers."""
    words = []
    for _ in range(count):
        state = word = (state + 0x9E3779B97F4A7C15) % 2**64
        word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        word = (word ^ word >> 27) * 0x94D049BB133111EB % 2**64
        words.append(word ^ word >> 31)
    return words

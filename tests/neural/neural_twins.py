"""Slow, obvious versions of the neural methods' inputs, and the small network that the tests share."""

import math

import networkx as nx
import numpy as np

import backtrail as bt

# A ring of twelve with three chords. The saved models in models/ belong to it.
LINKS = [(f"n{i}", f"n{(i + 1) % 12}") for i in range(12)] + [("n0", "n5"), ("n0", "n8"), ("n3", "n10")]
NETWORK = bt.Network.from_links(LINKS)
SPREAD = bt.Spread(delay="normal(1, 0.25)")
MONITORS = ["n0", "n1", "n3", "n5", "n6", "n9"]
TIMES = {"n0": 11.1, "n1": 12.0, "n3": None, "n5": 12.2, "n6": 11.9, "n9": 10.9}
VIA = {"n0": "n8", "n1": "n0", "n5": "n0", "n6": "n7", "n9": "n8"}
READINGS = bt.Readings(TIMES, via=VIA, as_of=12.4)


def features(graph, times):
    """Nodes x 4, from a mapping of monitors to times; the graph's nodes are 0, 1, ..."""
    hops = dict(nx.all_pairs_shortest_path_length(graph))
    far = 1 + max(max(row.values()) for row in hops.values())
    reached = {node: time for node, time in times.items() if time < math.inf}
    rows = [
        [
            4 * (0 if node not in times else 1 if node in reached else -1),
            4 * reached.get(node, 0),
            sum(hops[node].get(monitor, far) for monitor in reached),
            sum(hops[node].get(monitor, far) for monitor in times if monitor not in reached),
        ]
        for node in sorted(graph)
    ]
    table = np.array(rows, float)
    for column in table.T[2:]:
        column[:] = (column - column.mean()) / (column.std() or 1)
    return table


def paths(areas, times, via, length, count, outside):
    """Algorithm 1, as lists of tuples. `times` and `via` hold only the reached nodes."""

    def mean_time(area):
        reached = [times[node] for node in area if node in times]
        return sum(reached) / len(reached) if reached else math.inf

    result = []
    for area in sorted(areas, key=mean_time):
        found = set()
        for node in area:
            path = []
            while node in area and node in times:
                path.append(node)
                node = via.get(node)
            if outside and path and node is not None:
                path.append(node)
            if len(path) > 1:
                found.add(tuple(reversed(path))[:length])
        result.append(sorted(found, key=lambda path: (len(path), path), reverse=True)[:count])
    return result

"""The classic methods as textbooks give them, on NetworkX graphs whose nodes are 0, 1, 2, ..."""

import math
from collections import Counter

import networkx as nx
import numpy as np


def distance(graph, source, target, weight="weight"):
    try:
        return nx.shortest_path_length(graph, source, target, weight=weight)
    except nx.NetworkXNoPath:
        return math.inf


def by_distances(graph, targets, rule, weight="weight"):
    """`rule` of each node's distances to the targets."""
    rows = np.array([[distance(graph, node, target, weight) for target in targets] for node in sorted(graph)])
    return np.array([rule(row) if np.isfinite(row).all() else -np.inf for row in rows], float)


def correlation(one, other):
    return np.corrcoef(one, other)[0, 1] if np.ptp(one) > 1e-9 and np.ptp(other) > 1e-9 else 0.0


def tree_paths(graph, root):
    if nx.is_weighted(graph):
        return nx.single_source_dijkstra_path(graph, root)
    paths = {root: [root]}
    for parent, child in nx.bfs_edges(graph, root, sort_neighbors=sorted):
        paths[child] = [*paths[parent], child]
    return paths


def gaussian(graph, times, mean, sd, via=None, noise=0.0):
    graph = graph.to_directed()
    graph.remove_edges_from([(u, v) for u, v in graph.edges if (via or {}).get(v, u) != u])
    links = list(graph.edges)
    stretch = np.array([graph.edges[link].get("weight", 1.0) for link in links])
    differences = np.eye(len(times))[1:] - np.eye(len(times))[0]
    scores = np.full(len(graph), -np.inf)
    for root in graph:
        paths = tree_paths(graph, root)
        if root in (via or {}) or not set(times) <= set(paths):
            continue
        uses = np.array([[link in set(nx.utils.pairwise(paths[node])) for link in links] for node in times])
        signs = differences @ uses * stretch
        misfit = differences @ list(times.values()) - mean * signs.sum(axis=1)
        covariance = sd**2 * signs @ signs.T + noise * differences @ differences.T
        scores[root] = -(misfit @ np.linalg.solve(covariance, misfit) + np.linalg.slogdet(covariance)[1]) / 2
    return scores


def climb(graph, start, scores):
    scored, node, best = {}, start, -math.inf
    while fresh := {other: scores[other] for other in sorted(graph[node]) if other not in scored}:
        scored |= fresh
        node = max(fresh, key=lambda other: round(scored[other], 9))
        if scored[node] < best - 1e-9:
            break
        best = scored[node]
    return np.array([scores[node] if node in scored or node == start else -np.inf for node in sorted(graph)])


def rumour(graph, reached):
    scores = np.full(len(graph), -np.inf)
    among = nx.DiGraph(list(graph.subgraph(reached).to_directed().edges))
    among.add_nodes_from(reached)
    for root in reached:
        paths = tree_paths(among, root)
        if len(paths) == len(reached):
            sizes = Counter(node for path in paths.values() for node in path)
            scores[root] = math.log(math.factorial(len(reached)) // math.prod(sizes.values()))
    return scores


def _adjacency(graph):
    return nx.to_numpy_array(graph.to_undirected(), nodelist=sorted(graph), weight=None)


def lpsi(graph, reached, alpha):
    matrix = _adjacency(graph)
    scale = np.maximum(matrix.sum(axis=1), 1) ** -0.5
    labels = np.where(np.isin(sorted(graph), reached), 1.0, -1.0)
    return (1 - alpha) * np.linalg.solve(np.eye(len(graph)) - alpha * matrix * np.outer(scale, scale), labels)


def netsleuth(graph, reached):
    matrix = _adjacency(graph)
    laplacian = np.diag(matrix.sum(axis=1)) - matrix
    return np.abs(np.linalg.eigh(laplacian[np.ix_(reached, reached)])[1][:, 0])


def _universal(count):
    return math.log2(2.865064) if count <= 1 else math.log2(count) + _universal(math.log2(count))


def description_length(graph, reached, seeds, beta):
    covered, bits, steps = list(seeds), 0.0, 0
    while len(covered) < len(reached):
        attackers = Counter(
            other for node in covered for other in sorted(graph[node]) if other not in covered
        )
        exposed, taken, fresh = Counter(attackers.values()), Counter(), []
        due = [node for node in attackers if node in reached]
        for node in due:
            level = attackers[node]
            if taken[level] < math.floor((exposed[level] + 1) * (1 - (1 - beta) ** level)):
                taken[level] += 1
                fresh.append(node)
        fresh = fresh or [max(due, key=attackers.get)]
        taken = Counter(attackers[node] for node in fresh)
        for level, f in exposed.items():
            m, q = taken[level], 1 - (1 - beta) ** level
            bits -= math.log2(
                math.comb(f, m) * q**m * (1 - q) ** (f - m) * (m / f) ** m * (1 - m / f) ** (f - m)
            )
        covered, steps = covered + fresh, steps + 1
    return bits + _universal(len(seeds)) + _universal(steps) + math.log2(math.comb(len(graph), len(seeds)))

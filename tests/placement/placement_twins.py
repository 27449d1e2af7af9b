"""Slow, obvious versions of what placement computes."""

import networkx as nx
import numpy as np


def log_likelihoods(readings, mean, variance, reach):
    """Bits for each source (row), from independent normal readings with a flat start, up to a constant."""
    arrived = np.isfinite(readings)
    total = np.log(np.where(arrived, reach, 1 - reach)).sum(axis=1, dtype=float)
    if arrived.any():
        precision = 1 / variance[:, arrived].astype(float)
        starts = readings[arrived] - mean[:, arrived]
        best = np.average(starts, axis=1, weights=precision)[:, None]
        total += np.log(precision).sum(axis=1) / 2 - np.log(precision.sum(axis=1)) / 2
        total -= (precision * (starts - best) ** 2).sum(axis=1) / 2
    return total / np.log(2)


def scores(cases, forecast, columns):
    """`log_likelihoods` for each case, from some of the monitors."""
    tables = [table[:, columns] for table in forecast]
    return np.array([log_likelihoods(row[columns], *tables) for row in cases.readings])


def worth(cases, forecast, prior, columns, trust, power):
    """The mean over cases of a power of the true source's probability, among all nodes."""
    bits = scores(cases, forecast, columns)
    weights = prior * 2 ** (trust * (bits - bits.max(axis=1, keepdims=True)))
    return np.mean((weights[np.arange(len(bits)), cases.sources] / weights.sum(axis=1)) ** power)


def mean_distance(graph, monitors):
    """The mean number of hops from a node to its nearest monitor."""
    return np.mean([min(nx.shortest_path_length(graph, node, m) for m in monitors) for node in graph])

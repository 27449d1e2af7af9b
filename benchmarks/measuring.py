"""What the benchmarks share: timing, Markdown tables, and the outside networks."""

import argparse
import os
import sys
import time
from pathlib import Path

import networkx as nx


def cpu_seconds(work, repeats=1, statistic=min):
    """The least CPU time of some calls, or another `statistic` of their times, and the last answer."""
    seconds = []
    for _ in range(repeats):
        began = time.process_time()
        answer = work()
        seconds.append(time.process_time() - began)
    return statistic(seconds), answer


def print_head(title, *names, numbers=()):
    """Begin a table. The columns named in `numbers` are aligned to the right."""
    print(f"\n### {title}\n")
    print_row(*names)
    print_row(*("--:" if name in numbers else "---" for name in names))


def print_row(*cells):
    print(f"| {' | '.join(f'{x:,.1f}' if isinstance(x, float) else str(x) for x in cells)} |", flush=True)


def print_table(title, names, rows):
    print_head(title, *names)
    for row in rows:
        print_row(*row)


def network_parser(description, networks):
    """Options that choose among `networks`, and say where the outside data are."""
    options = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    options.add_argument(
        "--data", default=os.environ.get("BACKTRAIL_DATA"), help="the folder of outside data"
    )
    options.add_argument("--networks", nargs="+", choices=networks, default=list(networks))
    return options


def outside_graph(data, name, nodetype=None):
    """The largest component of a network in the outside data."""
    if data is None:
        sys.exit(f"{name} needs the outside data: give --data or set BACKTRAIL_DATA, or see --networks.")
    return largest_component(nx.read_edgelist(Path(data, "networks", f"{name}.edges"), nodetype=nodetype))


def largest_component(graph):
    return graph.subgraph(max(nx.connected_components(graph), key=len))

"""The suite's results as Markdown tables."""

from itertools import pairwise, product

from suite_inputs import FAMILIES
from suite_jobs import JOBS


def figure(value):
    """Two significant digits, without an exponent."""
    return f"{float(f'{value:.2g}'):,.8f}".rstrip("0").rstrip(".")


def timing(record):
    if record["outcome"] == "done":
        return figure(record["seconds"])
    return f"over {record['limit']}" if record["outcome"] == "over" else record["outcome"]


def passes(record):
    return record["seconds"] / record["dijkstra"]


def cell(record):
    """Seconds, passes of Dijkstra for a call from Python, and peak megabytes."""
    if record is None:
        return ""
    if record["outcome"] != "done":
        return timing(record)
    ratio = f" ({figure(passes(record))})" if record["way"] == "python" else ""
    return f"{timing(record)}{ratio}, {record['megabytes']:,.0f}"


def print_table(head, rows):
    """Without the rows and columns in which nothing was measured."""
    rows = [row for row in rows if any(row[1:])]
    kept = [place for place in range(len(head)) if any(row[place] for row in rows)]
    for row in [head, ["---", *["--:"] * len(head)], *rows] if rows else []:
        print(f"| {' | '.join(row[place] for place in kept)} |")
    print()


def growth(results, job, family, sizes):
    """How much faster than Dijkstra's the time grows, and than the network the memory beyond the least."""
    least, small, large = (results.get((job, "python", family, nodes)) for nodes in sizes)
    if not all(record and record["outcome"] == "done" for record in (least, small, large)):
        return ""
    memory = (large["megabytes"] - least["megabytes"]) / (small["megabytes"] - least["megabytes"])
    return f"{passes(large) / passes(small):.2f}, {memory / (sizes[2] / sizes[1]):.2f}"


def print_tables(results):
    sizes = sorted({nodes for *_, nodes in results})
    columns = list(product(("python", "command"), FAMILIES))
    head = ["Job", *(f"{way.capitalize()}: {family}" for way, family in columns)]
    for nodes in sizes:
        print(f"### {nodes:,} nodes\n")
        rows = [
            [f"`{job}`", *(cell(results.get((job, *column, nodes))) for column in columns)] for job in JOBS
        ]
        print_table(head, rows)
    defaults = [name for name, job in JOBS.items() if job.default]
    steps = list(pairwise(sizes[1:]))
    if steps:
        print("### Growth\n")
        rows = [
            [
                f"`{job}`",
                *(
                    growth(results, job, family, [sizes[0], *step])
                    for step, family in product(steps, FAMILIES)
                ),
            ]
            for job in defaults
        ]
        print_table(
            ["Job", *(f"To {step[1]:,}: {family}" for step, family in product(steps, FAMILIES))], rows
        )

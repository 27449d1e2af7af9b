"""Every verb and method, through Python and the command line, on three kinds of network at any size.

    python benchmarks/suite.py FOLDER [--nodes N ...] [--networks NAME ...] [--jobs PATTERN ...] [--defaults]

Each cell runs in a process of its own, on one thread, and is timed as CPU time. FOLDER keeps the inputs
and the results, so the same command resumes, and the tables show every cell measured so far. Needs Linux.
"""

import argparse
import json
import os
import resource
import signal
import subprocess
import sys
import tempfile
from fnmatch import fnmatch
from itertools import product
from pathlib import Path

from suite_inputs import FAMILIES, Inputs, best_time
from suite_jobs import JOBS
from suite_tables import print_tables

import backtrail as bt
from backtrail.cli.terminal import showing_work

THREADS = ("BACKTRAIL_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS")
WAYS = ("python", "command")
SMALLEST = 100
REFUSED = 2  # The command line's status for bad input.


def yardstick(folder, family, nodes):
    """In a child: write the inputs, and print the time of a pass of Dijkstra."""
    inputs = Inputs(Path(folder), family, int(nodes))
    Inputs(Path(folder), family, SMALLEST).write()
    inputs.write()
    print(inputs.dijkstra())


def python_cell(folder, family, nodes, name, limit):
    """In a child: print the time of one job, after a small one has loaded its modules and kernels."""
    job, inputs = JOBS[name], Inputs(Path(folder), family, int(nodes))
    try:
        with showing_work():
            job.call(Inputs(Path(folder), family, SMALLEST))()
            call = job.call(inputs)
            signal.setitimer(signal.ITIMER_PROF, int(limit))
            seconds = best_time(call)
    except bt.InputError as error:
        print(error, file=sys.stderr)
        sys.exit(REFUSED)
    signal.setitimer(signal.ITIMER_PROF, 0)
    print(seconds)


def run(arguments, limit=None):
    """Run Python with these arguments. Return its status, output, messages and use of resources."""

    def set_limit():
        resource.setrlimit(resource.RLIMIT_CPU, (limit, limit + 1))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        child = subprocess.Popen(
            [sys.executable, *map(str, arguments)],
            stdout=out,
            stderr=err,
            env=os.environ | dict.fromkeys(THREADS, "1"),
            preexec_fn=set_limit if limit else None,
        )
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0), err.seek(0)
        return child.returncode, out.read(), err.read(), usage


def here(function, *arguments):
    """The arguments that make Python call a function of this file."""
    start = f"import sys; sys.path[0] = {str(Path(__file__).parent)!r}; import suite"
    return ["-c", f"{start}; suite.{function.__name__}(*sys.argv[1:])", *arguments]


def measure(job, way, inputs, limit):
    cell = here(python_cell, inputs.folder.parent, inputs.family, inputs.nodes, job.name, limit)
    for _ in range(2):  # Compiling would count in the time or the memory.
        status, out, err, usage = (
            run(cell) if way == "python" else run(["-m", "backtrail", *job.command(inputs)], limit)
        )
        if "Compiling" not in err:
            break
    spent = usage.ru_utime + usage.ru_stime
    outcomes = {0: "done", REFUSED: "refuses", -signal.SIGPROF: "over", -signal.SIGXCPU: "over"}
    outcome = outcomes.get(status, "fails")
    return {
        "outcome": outcome,
        "seconds": float(out) if (way, outcome) == ("python", "done") else spent,
        "limit": limit,
        "megabytes": usage.ru_maxrss / 1024,
        "message": err.strip().rpartition("\n")[2] if outcome in ("refuses", "fails") else "",
    }


def read_results(path):
    """The latest record of each cell."""
    records = map(json.loads, path.read_text().splitlines() if path.exists() else [])
    return {(each["job"], each["way"], each["network"], each["nodes"]): each for each in records}


def measure_network(inputs, cells, limit, results):
    status, out, err, _ = run(here(yardstick, inputs.folder.parent, inputs.family, inputs.nodes))
    if status:
        sys.exit(err)
    for job, way in cells:
        record = {"job": job.name, "way": way, "network": inputs.family, "nodes": inputs.nodes}
        record |= measure(job, way, inputs, limit) | {"dijkstra": float(out)}
        with results.open("a") as file:
            print(json.dumps(record), file=file)
        line = "{network} {nodes:,} {job} ({way}): {outcome}, {seconds:.3g} s, {megabytes:.0f} MB {message}"
        print(line.format(**record), file=sys.stderr, flush=True)


def parse():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--nodes", type=int, nargs="*", default=[SMALLEST, 10_000, 1_000_000])
    parser.add_argument("--networks", nargs="+", choices=FAMILIES, default=list(FAMILIES))
    parser.add_argument("--ways", nargs="+", choices=WAYS, default=WAYS)
    parser.add_argument(
        "--jobs", nargs="+", default=["*"], help=f"such as 'contain *', of: {', '.join(JOBS)}"
    )
    parser.add_argument("--skip", nargs="+", default=[], help="patterns of jobs to leave out")
    parser.add_argument("--defaults", action="store_true", help="only the default methods")
    parser.add_argument("--limit", type=int, default=600, help="the CPU seconds that a cell may take")
    parser.add_argument("--again", action="store_true", help="measure cells that are already recorded")
    given = parser.parse_args()
    if unknown := [x for x in given.jobs + given.skip if not any(fnmatch(name, x) for name in JOBS)]:
        parser.error(f"no job matches {unknown[0]!r}")
    return given


def main():
    given = parse()
    results = given.folder / "results.jsonl"
    done = {} if given.again else read_results(results)
    jobs = [
        job
        for name, job in JOBS.items()
        if any(fnmatch(name, pattern) for pattern in given.jobs)
        and not any(fnmatch(name, pattern) for pattern in given.skip)
        and (job.default or not given.defaults)
    ]
    for nodes, family in product(given.nodes, given.networks):
        cells = [
            (job, way) for job, way in product(jobs, given.ways) if (job.name, way, family, nodes) not in done
        ]
        if cells:
            measure_network(Inputs(given.folder.resolve(), family, nodes), cells, given.limit, results)
    print_tables(read_results(results))


if __name__ == "__main__":
    main()

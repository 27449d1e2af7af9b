"""Every verb and method, through Python and the command line, on three kinds of network at any size.

    python benchmarks/suite.py FOLDER [--nodes N ...] [--networks NAME ...] [--jobs PATTERN ...] [--defaults]

Each cell runs in a process of its own, on one thread, and is timed as CPU time. FOLDER keeps the inputs
and the results, so the same command resumes, and the tables show every cell measured so far. Needs Linux.
"""

import argparse
import json
import multiprocessing
import os
import signal
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from fnmatch import fnmatch
from functools import partial
from importlib import import_module
from itertools import product
from pathlib import Path

from suite_inputs import FAMILIES, SMALLEST, Inputs, best_time
from suite_jobs import JOBS
from suite_tables import print_tables

import backtrail as bt
from backtrail.cli.terminal import showing_work

THREADS = ("BACKTRAIL_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS")
WAYS = ("python", "command")
REFUSED = 2  # The command line's status for bad input.


def afresh(function, *arguments):
    """Call a function in a new interpreter, which has neither threads nor earlier networks."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def forked(work):
    """Call `work` in a child. Return its exit status, output, messages and use of resources."""
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        if not (child := os.fork()):
            os.dup2(out.fileno(), 1)
            os.dup2(err.fileno(), 2)
            try:
                print(work(), flush=True)
                os._exit(0)
            except BaseException as error:
                print(repr(error), file=sys.stderr, flush=True)
                os._exit(REFUSED if isinstance(error, bt.InputError) else 1)
        _, status, usage = os.wait4(child, 0)
        out.seek(0)
        err.seek(0)
        return os.waitstatus_to_exitcode(status), out.read(), err.read(), usage


def call(job, inputs, limit):
    """The time of one job, after the same job on a small network has loaded its modules and kernels."""
    with showing_work():
        job.call(inputs.smallest)()
        work = job.call(inputs)
        signal.setitimer(signal.ITIMER_PROF, limit)
        return best_time(work)


def command(job, inputs, limit):
    signal.setitimer(signal.ITIMER_PROF, limit)  # It outlasts the exec, and its signal ends the process.
    os.execv(sys.executable, [sys.executable, "-m", "backtrail", *job.command(inputs)])


def measure(job, way, inputs, limit):
    for _ in range(2):  # Compiling would count in the time or the memory.
        status, out, err, usage = forked(partial(call if way == "python" else command, job, inputs, limit))
        if "Compiling" not in err:
            break
    outcome = {0: "done", REFUSED: "refuses", -signal.SIGPROF: "over"}.get(status, "fails")
    return {
        "outcome": outcome,
        "seconds": float(out) if (way, outcome) == ("python", "done") else usage.ru_utime + usage.ru_stime,
        "limit": limit,
        "megabytes": usage.ru_maxrss / 1024,
        "message": err.strip().rpartition("\n")[2] if outcome in ("refuses", "fails") else "",
    }


def measure_all(jobs, way, inputs, limit, results):
    shared = {"way": way, "network": inputs.family, "nodes": inputs.nodes}
    if way == "python":  # Each cell's child begins with the network in memory and the libraries started.
        import_module("polars")
        bt.simulate(inputs.smallest.network)
        shared["dijkstra"] = inputs.dijkstra()
    for job in jobs:
        record = {"job": job.name, **shared, **measure(job, way, inputs, limit)}
        with results.open("a") as file:
            print(json.dumps(record), file=file)
        line = "{network} {nodes:,} {job} ({way}): {outcome}, {seconds:.3g} s, {megabytes:.0f} MB {message}"
        print(line.format(**record), file=sys.stderr, flush=True)


def read_results(path):
    """The latest record of each cell."""
    records = map(json.loads, path.read_text().splitlines() if path.exists() else [])
    return {(each["job"], each["way"], each["network"], each["nodes"]): each for each in records}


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
    os.environ.update(dict.fromkeys(THREADS, "1"))
    for nodes, family, way in product(given.nodes, given.networks, given.ways):
        inputs = Inputs(given.folder, family, nodes)
        if wanted := [job for job in jobs if (job.name, way, family, nodes) not in done]:
            for needed in (Inputs(given.folder, family, SMALLEST), inputs):
                if not needed.written:
                    afresh(needed.write)
            afresh(measure_all, wanted, way, inputs, given.limit, results)
    print_tables(read_results(results))


if __name__ == "__main__":
    main()

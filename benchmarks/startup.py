"""How soon the command line answers, and how soon it stops at Ctrl-C.

    python benchmarks/startup.py

Start-up is CPU time, the best of three; a first run, with an empty cache of kernels, is timed once.
"""

import os
import resource
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import chdir

import networkx as nx

PROGRAM = [sys.executable, "-m", "backtrail"]


def cpu_seconds(command):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([*PROGRAM, *command.split()], check=True, capture_output=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def seconds_to_stop(command):
    with subprocess.Popen(
        [*PROGRAM, *command.split()],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        process.stderr.readline()  # The first line of progress.
        began = time.perf_counter()
        process.send_signal(signal.SIGINT)
        process.wait()
    return time.perf_counter() - began


def main(folder):
    os.environ["NUMBA_CACHE_DIR"] = folder
    nx.write_edgelist(nx.karate_club_graph(), "small.txt", data=False)
    nx.write_edgelist(nx.barabasi_albert_graph(100_000, 3, seed=0), "large.txt", data=False)
    print("| Command | First run, s | Later runs, s |\n|---|--:|--:|")
    for command in (
        "--help",
        "locate --help",
        "info small.txt",
        "simulate small.txt --monitors 30% --out readings.csv",
        "locate small.txt readings.csv",
    ):
        first, *later = (cpu_seconds(command) for _ in range(4))
        print(f"| `backtrail {command}` | {first:.2f} | {min(later):.2f} |", flush=True)
    stop = seconds_to_stop("simulate large.txt --infectious 1 --runs 1000000")
    print(f"\nCtrl-C stopped a simulation on 100,000 nodes in {stop:.2f} s of wall time.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary, chdir(temporary):
        main(temporary)

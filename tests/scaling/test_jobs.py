"""Threads, executors and checkpoints."""

import json
import threading
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_array_equal, assert_equal
from scaling import chores

import backtrail as bt
from backtrail.jobs import run_parts
from backtrail.parallel import stop_if_abandoned, thread_map
from backtrail.progress import displaying

NETWORK = bt.Network.from_networkx(nx.barabasi_albert_graph(500, 3, seed=0))
SIR = bt.Spread(infectious="exponential(0.5)")


def test_threads_keep_the_order_report_progress_and_do_not_nest(monkeypatch):
    monkeypatch.setenv("BACKTRAIL_THREADS", "3")
    steps = []

    @contextmanager
    def display(description, total):
        yield steps.append

    def outer(item):
        return item, set(thread_map(lambda _: threading.get_ident(), range(4))) == {threading.get_ident()}

    with displaying(display):
        assert thread_map(outer, range(9), "Working") == [(item, True) for item in range(9)]
    assert sum(steps) == 9


def test_a_failure_stops_the_other_threads(monkeypatch):
    monkeypatch.setenv("BACKTRAIL_THREADS", "2")
    started, stopped = threading.Event(), threading.Event()

    def work(item):
        if item == 0:
            started.wait(10)
            raise bt.InputError("bad")
        started.set()
        try:
            for _ in range(3000):
                time.sleep(0.01)
                stop_if_abandoned()
        finally:
            stopped.set()

    with pytest.raises(bt.InputError, match="bad"):
        thread_map(work, range(2))
    assert stopped.wait(10)


def test_a_bad_number_of_threads_is_refused(monkeypatch):
    monkeypatch.setenv("BACKTRAIL_THREADS", "0")
    with pytest.raises(bt.InputError, match="BACKTRAIL_THREADS"):
        thread_map(abs, [1])


def test_a_process_pool_gives_local_results_and_is_seldom_sent_what_parts_share(tmp_path):
    log = tmp_path / "log"
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        results = run_parts(chores.square_slowly, chores.Tracked(log), range(60), executor=pool)
        sizes = bt.simulate(NETWORK, SIR, runs=500, executor=pool).sizes
    assert [square for square, _ in results] == [part**2 for part in range(60)]
    assert max(Counter(log.read_text().split()).values()) <= 4
    assert_array_equal(sizes, bt.simulate(NETWORK, SIR, runs=500).sizes)


def test_an_error_in_a_worker_reaches_the_caller():
    def work(shared, part):
        raise bt.InputError(f"bad {shared}")

    with ThreadPoolExecutor(2) as pool, pytest.raises(bt.InputError, match="bad row"):
        run_parts(work, "row", range(3), executor=pool)


def test_other_things_are_not_executors():
    with pytest.raises(bt.InputError, match="executor must be"):
        bt.simulate(NETWORK, executor=4)


@pytest.mark.parametrize("torn", [b"", b'{"part": 3, "resu'], ids=["between lines", "within a line"])
def test_an_interrupted_job_resumes_with_nothing_lost(tmp_path, monkeypatch, torn):
    monkeypatch.setenv("BACKTRAIL_THREADS", "1")
    path, calls = tmp_path / "parts", []

    def work(shared, part):
        calls.append(part)
        if len(calls) == 4:
            raise KeyboardInterrupt
        return chores.mixed_values(shared, part)

    with pytest.raises(KeyboardInterrupt):
        run_parts(work, 2, range(6), checkpoint=path)
    path.write_bytes(path.read_bytes() + torn)
    for _ in range(2):
        results = run_parts(work, 2, range(6), checkpoint=path)
        assert_equal(results, [chores.mixed_values(2, part) for part in range(6)])
        assert results[1]["array"].dtype == np.float32
    assert calls == [0, 1, 2, 3, 3, 4, 5]


@pytest.mark.parametrize(
    "change",
    [
        {"seed": 1},
        {"runs": 101},
        {"horizon": 3},
        {"source": 1},
        {"spread": bt.Spread(infectious="exponential(0.51)")},
        {"network": nx.barabasi_albert_graph(500, 3, seed=1)},
    ],
    ids=lambda change: next(iter(change)),
)
def test_the_checkpoint_of_another_job_is_refused_and_kept(tmp_path, change):
    job = {"network": NETWORK, "spread": SIR, "runs": 100, "checkpoint": tmp_path / "parts"}
    sizes, saved = bt.simulate(**job).sizes, job["checkpoint"].read_bytes()
    with pytest.raises(bt.InputError, match="another job"):
        bt.simulate(**job | change)
    assert_array_equal(bt.simulate(**job).sizes, sizes)
    assert job["checkpoint"].read_bytes() == saved


@pytest.mark.parametrize("content", [b"source,target\na,b\n", b"\xff\xfe", b"[1]\n"])
def test_another_file_is_never_taken_for_a_checkpoint(tmp_path, content):
    path = tmp_path / "links.csv"
    path.write_bytes(content)
    with pytest.raises(bt.InputError, match="not a checkpoint"):
        bt.simulate(NETWORK, checkpoint=path)
    assert path.read_bytes() == content


def test_an_edited_function_makes_another_job(tmp_path):
    run_parts(lambda shared, part: part + 1, None, [1], checkpoint=tmp_path / "parts")
    with pytest.raises(bt.InputError, match="another job"):
        run_parts(lambda shared, part: part + 2, None, [1], checkpoint=tmp_path / "parts")


def test_unusable_checkpoints_are_refused(tmp_path):
    path = tmp_path / "parts"
    bt.simulate(NETWORK, checkpoint=path)
    header = path.read_text().splitlines()[0]
    path.write_text(f"{header}\nnonsense\n")
    with pytest.raises(bt.InputError, match="damaged"):
        bt.simulate(NETWORK, checkpoint=path)
    path.write_text(json.dumps(json.loads(header) | {"format_version": 2}) + "\n")
    with pytest.raises(bt.InputError, match="version"):
        bt.simulate(NETWORK, checkpoint=path)
    with pytest.raises(bt.InputError, match="Cannot use"):
        bt.simulate(NETWORK, checkpoint=tmp_path / "missing" / "parts")

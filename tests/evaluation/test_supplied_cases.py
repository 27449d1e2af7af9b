"""Cases from files, and the command line."""

import json

import polars as pl
import pytest

import backtrail as bt
from backtrail.cli import main

READINGS = "outbreak,node,time\n01,a,12\n01,e,12\n02,a,5\n02,e,\n"
TRUTH = "outbreak,source,as_of,start\n01,c,13,10\n02,a,,5\n02,b,,5\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "links.csv").write_text("source,target\na,b\nb,c\nc,d\nd,e\n")
    (tmp_path / "ends.csv").write_text("node\na\ne\n")
    (tmp_path / "readings.csv").write_text(READINGS)
    (tmp_path / "truth.csv").write_text(TRUTH)
    return tmp_path


def run(capsys, options):
    status = main(["evaluate", "links.csv", *options.split()])
    return status, capsys.readouterr()


def test_the_truth_gives_sources_and_times():
    cases = bt.read_cases("readings.csv", "truth.csv", as_of=7)
    assert [(case.name, case.sources, case.readings.as_of, float(case.start)) for case in cases] == [
        ("01", ["c"], 13, 10),
        ("02", ["a", "b"], 7, 5),
    ]
    assert [case.name for case in bt.read_cases("readings.csv", "truth.csv", outbreak="02")] == ["02"]


@pytest.mark.parametrize(
    ("truth", "message"),
    [
        ("outbreak,source\n01,c\n", "'02'"),
        ("outbreak,source\n01,c\n02,a\n03,a\n", "no readings for the outbreak '03'"),
        ("outbreak,answer,note\n01,c,\n02,a,\n", "source"),
        ("outbreak,source\n01,c\n02,\n", "line 3"),
        ("outbreak,source,as_of\n01,c,13\n02,a,6\n02,b,7\n", "line 4"),
        ("outbreak,source,as_of\n01,c,13\n02,a,6\n02,b,soon\n", "line 4.*soon"),
    ],
)
def test_a_faulty_truth_is_explained(folder, truth, message):
    (folder / "truth.csv").write_text(truth)
    with pytest.raises(bt.InputError, match=message):
        bt.read_cases("readings.csv", "truth.csv")


@pytest.mark.parametrize("name", ["karate-early", "dolphins-early"])
def test_figures_match_those_measured_independently(data, name):
    folder = data / "cases" / name
    about = json.loads((folder / "about.json").read_text())
    result = bt.evaluate(
        bt.read_network(folder / "network.csv"),
        ["jordan", "pearson", "trbs", "lptv"],
        spread=bt.Spread(delay=about["delay"]),
        cases=bt.read_cases(folder / "readings.csv.gz", folder / "truth.csv"),
    )
    for method in result.methods:
        slack = 0.03 if method == "lptv" else 0.002  # A breadth-first tree is not unique.
        assert result.value(method) == pytest.approx(about["figures"][method]["top1"], abs=slack)


def test_the_command_runs_a_sweep(capsys):
    options = "--methods trbs,jordan --delay 1 --monitors ends.csv --cutoff 2.5,9 --cases 8 --seed 3 --json"
    status, printed = run(capsys, options)
    expected = bt.evaluate(
        bt.read_network("links.csv"),
        ["trbs", "jordan"],
        spread=bt.Spread(delay=1),
        monitors=["a", "e"],
        cutoff=[2.5, 9],
        cases=8,
        seed=3,
    )
    timed = pl.col("measure") == "seconds"
    assert status == 0
    assert (
        pl.DataFrame(json.loads(printed.out)["measures"])
        .remove(timed)
        .equals(expected.to_frame().remove(timed))
    )


def test_the_command_takes_supplied_cases(capsys):
    options = "--method trbs --delay 1 --readings readings.csv --truth truth.csv --per-case --out cases.csv"
    status, printed = run(capsys, options)
    table = pl.read_csv("cases.csv", infer_schema=False)
    assert status == 0
    assert "2 supplied cases" in printed.out
    assert table.select("case", "source", "best").row(0) == ("01", "c", "c")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--readings readings.csv", "--truth"),
        ("--readings readings.csv --truth truth.csv --cutoff 2", "simulated cases"),
        ("--readings readings.csv --truth missing.csv", "missing.csv"),
        ("--readings readings.csv --truth truth.csv --out truth.csv", "truth.csv"),
        ("--as-of 3", "--readings"),
        ("--cutoff soon", "cutoff must be"),
        ("--methods trsb", "Did you mean 'trbs'"),
    ],
)
def test_the_command_refuses_bad_input(capsys, folder, options, message):
    status, printed = run(capsys, options)
    assert status == 2
    assert message in printed.err
    assert (folder / "truth.csv").read_text() == TRUTH

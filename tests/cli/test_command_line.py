"""The frame of the command line, and the commands locate, simulate and info."""

import io
import json
import os
import re
import signal
import subprocess
import sys
import time
from inspect import signature
from pathlib import Path

import networkx as nx
import pytest

import backtrail as bt
from backtrail.cli import COMMANDS, main, terminal
from backtrail.cli.options import NetworkOptions, ReadingsOptions
from backtrail.progress import track

PROGRAM = [sys.executable, "-m", "backtrail"]
LOCATE = ["locate", "links.csv", "readings.csv"]
NARROW = ["--delay", "normal(1, 0.25)"]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("links.csv").write_text("source,target\na,b\nb,c\nc,d\nd,e\n")
    Path("readings.csv").write_text("node,time\na,12.0\ne,12.1\n")


@pytest.fixture
def run(capsys):
    def run(*arguments):
        status = main(arguments)
        out, err = capsys.readouterr()
        assert status == 0, err
        return json.loads(out) if "--json" in arguments else out

    return run


def test_help_needs_no_heavy_library():
    script = (
        "import sys; from backtrail.cli import COMMANDS, main\n"
        "assert not any(main([*command.split(), '--help']) for command in ['', *COMMANDS])\n"
        "print(sorted({'numpy', 'numba', 'scipy', 'polars'} & set(sys.modules)), file=sys.stderr)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert done.stderr.strip() == "[]"


def test_version(run):
    assert run("--version").strip() == bt.__version__


def test_every_option_that_the_source_names_exists(run, monkeypatch):
    monkeypatch.setenv("COLUMNS", "300")
    option = re.compile(r"(?<![\w(-])--[a-z]+(?:-[a-z]+)*")
    offered = set(option.findall(run("--help") + "".join(run(command, "--help") for command in COMMANDS)))
    named = {
        name: path.name
        for path in Path(bt.__file__).parent.rglob("*.py")
        for name in option.findall(path.read_text())
    }
    assert {name: place for name, place in named.items() if name not in offered} == {}


def test_every_option_of_the_readers_is_offered():
    def options_of(reader):
        return set(signature(reader).parameters) - {"path", "only"}

    assert set(vars(NetworkOptions())) == options_of(bt.read_network)
    assert set(ReadingsOptions()._keywords(NetworkOptions())) == options_of(bt.read_outbreaks)


def test_options_settle_what_the_files_leave_open(run):
    Path("links.csv").write_text("id;p;q\n1;Århus;b\n2;b;c\n", encoding="cp1252")
    Path("readings.csv").write_text("who,seen,filed\nÅrhus,01/02/2020,x\nc,03/02/2020,y\n", encoding="cp1252")
    options = "--encoding cp1252 --source-column p --target-column q --node-column who --time-column seen"
    answer = run(*LOCATE, *options.split(), "--date-order", "dmy", "--method", "pearson", "--json")
    assert {row["node"] for row in answer["candidates"]} == {"Århus", "b", "c"}
    assert answer["provenance"]["settings"]["as_of"].startswith("2020-02-0")


def test_info(run):
    facts = run("info", "links.csv", "--json")
    assert (facts["nodes"], facts["links"], facts["directed"], facts["components"]) == (5, 4, False, 1)
    assert "4, directed" in run("info", "links.csv", "--directed")


def test_a_network_on_standard_input():
    done = subprocess.run(
        [*PROGRAM, "info", "-", "--json"], input=b"a b\nb c\n", capture_output=True, check=True
    )
    assert json.loads(done.stdout)["nodes"] == 3


def test_locate_answers_as_the_library_does(run):
    found = bt.locate(
        bt.read_network("links.csv"),
        bt.read_readings("readings.csv"),
        spread=bt.Spread("normal(1, 0.25)"),
        seed=4,
    )
    answer = run(*LOCATE, *NARROW, "--seed", 4, "--json", "--top", 2, "--out", "all.csv")
    assert answer["candidates"] == found.to_dict()["candidates"][:2]
    assert answer["candidates"][0]["node"] == "c"
    assert len(Path("all.csv").read_text().splitlines()) == 6
    assert "likeliest source is c" in run(*LOCATE, *NARROW)


@pytest.mark.parametrize(
    ("options", "spread"),
    [
        ([], "unknown"),
        (["--transmission", "unknown"], {"transmission": "unknown"}),
        (
            [
                "--delay",
                "2",
                "--transmission",
                "50%",
                "--attempts",
                "repeated",
                "--infectious",
                "9",
                "--lag",
                "1",
            ],
            {
                "delay": "fixed(2)",
                "transmission": 0.5,
                "attempts": "repeated",
                "infectious": "fixed(9)",
                "lag": "fixed(1)",
            },
        ),
    ],
)
def test_the_spread_holds_only_what_was_stated(run, options, spread):
    assert (
        run(*LOCATE, "--method", "pearson", "--json", *options)["provenance"]["settings"]["spread"] == spread
    )


def test_locate_passes_on_what_is_known(run):
    Path("prior.csv").write_text("node,prior\nb,1\nd,1\n")
    Path("readings.csv").write_text("node,time\na,11\ne,13\nelsewhere,12\n")
    options = (
        "--prior prior.csv --start 10 --sources 1 --effort 0.5 --as-of 14 --resolution 0.5 --skip-unmatched"
    )
    answer = run(*LOCATE, *NARROW, *options.split(), "--unlisted", "unreported", "--reporting", 0.4, "--json")
    assert answer["candidates"][0]["node"] == "b"
    assert {row["node"] for row in answer["candidates"] if row["probability"] > 0} <= {"b", "d"}
    expected = {"start": "10", "sources": 1, "effort": 0.5, "as_of": "14", "unlisted": "unreported"}
    assert expected.items() <= answer["provenance"]["settings"].items()


@pytest.mark.parametrize("start", [["2026-03-01"], ["1 March 2026"], ["01/03/2026", "--date-order", "dmy"]])
def test_the_start_is_written_as_the_readings_may_be(run, start):
    Path("readings.csv").write_text("node,time\na,2026-03-04\ne,2026-03-05\n")
    answer = run(*LOCATE, "--method", "pearson", "--json", "--start", *start)
    assert answer["provenance"]["settings"]["start"] == "2026-03-01"


def test_next_checks_follow_the_seed_as_the_library_does(run):
    network = bt.read_network("links.csv")
    found = bt.locate(network, "readings.csv", spread=bt.Spread("normal(1, 0.25)"), seed=4)
    answer = run("place", "links.csv", "--readings", "readings.csv", *NARROW, "--seed", 4, "--json")
    assert answer["gain_bits"] == bt.place(network, given=found, seed=4).gains.tolist()


def test_columns_that_were_guessed_are_named(run, capsys):
    Path("links.csv").write_text("from,to,animals\na,b,4\nb,c,9\n")
    assert "links.csv: the weights are taken from column 'animals'." in run("info", "links.csv")
    Path("readings.csv").write_text("Case ID,Farm,Onset\n1,a,3\n2,c,4\n")
    assert main(LOCATE) == 2
    assert "name it with --node-column" in capsys.readouterr().err
    assert main([*LOCATE, "--node-column", "Farm"]) == 2
    assert "links.csv has weights" in capsys.readouterr().err


def test_simulated_readings_are_located_as_a_batch_or_one_at_a_time(run):
    Path("monitors.txt").write_text("a\ne\n")
    options = "--source c --runs 3 --monitors monitors.txt --directions --out readings.csv"
    run("simulate", "links.csv", "--delay", "normal(1, 0.05)", *options.split())
    assert Path("readings.csv").read_text().splitlines()[0] == "node,time,via,outbreak"
    batch = run(*LOCATE, *NARROW, "--json")["outbreaks"]
    assert [(case["outbreak"], case["candidates"][0]["node"]) for case in batch] == [
        ("0", "c"),
        ("1", "c"),
        ("2", "c"),
    ]
    assert run(*LOCATE, *NARROW, "--outbreak", 1, "--json")["candidates"] == batch[1]["candidates"]
    assert "Located 3 of 3 outbreaks" in run(*LOCATE, *NARROW)


def test_simulate(run):
    Path("chances.csv").write_text("source,target,chance\na,b,1\nb,c,0\nc,d,1\nd,e,1\n")
    assert run("simulate", "links.csv", "--source", "a", "--transmission", "chances.csv", "--json")[
        "sizes"
    ] == [2]
    options = "--source a --source e --delay 2 --horizon 3 --arrivals --json"
    arrivals = run("simulate", "links.csv", *options.split())["arrivals"]
    assert {row["node"]: (row["time"], row["via"]) for row in arrivals} == {
        "a": (0, None),
        "e": (0, None),
        "b": (2, "a"),
        "d": (2, "e"),
    }


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["locat"], 'Did you mean "locate"'),
        (["locate", "links.csv"], "READINGS"),
        ([*LOCATE, "--wieghts", "flow"], "Did you mean --weights"),
        ([*LOCATE, "--effort", "much"], "--effort"),
        ([*LOCATE, "--top", "0"], "--top must be"),
        ([*LOCATE, "--sources", "many"], "sources must be"),
        ([*LOCATE, "--method", "baeys"], "Did you mean 'bayes'"),
        ([*LOCATE, "--method", "missing.safetensors"], "missing.safetensors"),
        ([*LOCATE, "--delay", "gamma(1)"], "gamma(mean, sd)"),
        ([*LOCATE, "--transmission", "half"], "a number or a file"),
        (["locate", "links.csv", "missing.csv"], "missing.csv"),
        (["info", "missing.csv"], "missing.csv"),
        (["simulate", "links.csv", "--directions"], "need --monitors"),
        (["simulate", "links.csv", "--checkpoint", "links.csv"], "not a checkpoint"),
        # The network is missing too, so these show that outputs are checked before anything is read.
        (["locate", "missing.csv", "readings.csv", "--out", "./readings.csv"], "is an input"),
        (
            ["locate", "missing.csv", "readings.csv", "--prior", "links.csv", "--out", "links.csv"],
            "is an input",
        ),
        (
            ["locate", "missing.csv", "readings.csv", "--nodes", "links.csv", "--report", "links.csv"],
            "is an input",
        ),
        (["info", "missing.csv", "--out", "nowhere/out.csv"], "no folder"),
        (["simulate", "missing.csv", "--out", "out.graphml"], "out.graphml"),
        (["evaluate", "missing.csv", "--out", "out.graphml"], "out.graphml"),
        (["info", "missing.csv", "--out", "out.docx"], "out.docx"),
        (["simulate", "missing.csv", "--out", "out.csv", "--checkpoint", "out.csv"], "different file"),
    ],
)
def test_bad_input_exits_2_with_one_message_and_changes_no_file(arguments, message, capsys):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert main(arguments) == 2
    out, err = capsys.readouterr()
    assert (out, err.count("Error: ")) == ("", 1)
    assert message in err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_labels_do_nothing_in_the_terminal(run, capsys):
    label = "[/bold]:smile:\x1b[2J\u202e"
    Path("links.csv").write_text(f"source,target\n{label},b\n", encoding="utf-8")
    printed = run("simulate", "links.csv", "--source", label)
    assert printed.count(r"[/bold]:smile:\x1b[2J\u202e") == 2
    assert main(["simulate", "links.csv", "--source", label[1:-1], "--" + label]) == 2
    assert not {"\x1b", "\u202e"} & set(printed + capsys.readouterr().err)


def test_a_terminal_that_lacks_a_script_gets_escapes(monkeypatch):
    Path("links.csv").write_text("source,target\n東京,b\n", encoding="utf-8")
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "ascii"))
    assert main(["info", "links.csv"]) == 0
    assert rb"\u6771\u4eac" in sys.stdout.buffer.getvalue()


@pytest.mark.parametrize("is_terminal", [True, False])
@pytest.mark.parametrize("is_long", [True, False])
def test_only_long_work_shows_progress(monkeypatch, capsys, is_terminal, is_long):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    for wait in ("_SECONDS_BEFORE_A_BAR", "_SECONDS_BETWEEN_LINES"):
        monkeypatch.setattr(terminal, wait, -1 if is_long else 1000)
    with terminal.showing_work(), track("Outer", 3) as advance, track("Inner", 3) as advance_inner:
        advance(1)
        advance_inner(1)
    out, err = capsys.readouterr()
    assert (out, "Outer" in err, "Inner" in err) == ("", is_long, False)


def test_compiling_is_explained_once(capsys):
    import numba

    with terminal.showing_work():
        assert numba.njit(lambda: 1)() + numba.njit(lambda: 2)() == 3
    assert capsys.readouterr().err.count("Compiling") == 1


def test_a_closed_pipe_ends_the_command_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run(
        [*PROGRAM, "info", "links.csv"], stdout=writing, stderr=subprocess.PIPE, check=False
    )
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
def test_ctrl_c_stops_a_long_job_and_keeps_its_finished_parts():
    nx.write_edgelist(nx.barabasi_albert_graph(3000, 3, seed=0), "links.txt", data=False)
    options = "simulate links.txt --runs 3000000 --infectious 0.1 --checkpoint parts --out sizes.csv"
    parts = Path("parts")
    with subprocess.Popen(
        [*PROGRAM, *options.split()],
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | {"BACKTRAIL_THREADS": "2"},
        preexec_fn=lambda: signal.signal(
            signal.SIGINT, signal.default_int_handler
        ),  # Background jobs ignore it.
    ) as process:
        try:
            while process.poll() is None and not (parts.exists() and parts.read_bytes().count(b"\n") > 1):
                time.sleep(0.05)
            process.send_signal(signal.SIGINT)
            _, err = process.communicate(timeout=30)
        finally:
            process.kill()
    assert (process.returncode, err.splitlines()[-1]) == (130, "Interrupted.")
    assert "Traceback" not in err
    assert "result" in json.loads(parts.read_text().splitlines()[1])
    assert not Path("sizes.csv").exists()

"""``backtrail demo``."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from backtrail.cli import main


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_command_that_the_demo_suggests_gives_its_answer(capsys):
    assert main(["demo", "--out", "ranking.csv"]) == 0
    story = capsys.readouterr().out
    assert story.startswith("This outbreak is simulated")
    assert "This outbreak is simulated" in Path("backtrail-demo/report.html").read_text(encoding="utf-8")
    command = next(line for line in story.splitlines() if line.startswith("Your turn"))
    assert main([*shlex.split(command)[3:], "--out", "again.csv"]) == 0
    assert Path("again.csv").read_text() == Path("ranking.csv").read_text()


def test_the_demo_spares_files_and_needs_no_pytorch():
    Path("backtrail-demo").mkdir()
    Path("backtrail-demo/network.csv").write_text("mine")
    script = "import sys; sys.modules['torch'] = None; from backtrail.cli import main; sys.exit(main())"
    done = subprocess.run(
        [sys.executable, "-c", script, "demo", "--json", "--seed", "1"], capture_output=True
    )
    assert done.returncode == 0, done.stderr
    story = json.loads(done.stdout)
    assert story["simulated"]
    assert story["folder"] == "backtrail-demo-2"
    assert story["true_source"] in [candidate["node"] for candidate in story["candidates"]]
    assert story["plan"]["links"]
    assert [file.read_text() for file in Path("backtrail-demo").iterdir()] == ["mine"]


def test_a_folder_that_cannot_be_made_is_refused(capsys):
    Path("file").touch()
    assert main(["demo", "--folder", "file/demo"]) == 2
    assert "Give another --folder" in capsys.readouterr().err

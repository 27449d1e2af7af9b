"""The manual stays true: its examples run, its links lead somewhere, and its reference is complete."""

import re
import shlex
from inspect import isclass, isfunction, signature
from pathlib import Path

import pytest

import backtrail as bt
from backtrail.cli import COMMANDS, app, main
from backtrail.containment.methods import METHODS as CONTAINING
from backtrail.location import METHODS as LOCATING
from backtrail.placement.methods import METHODS as PLACING
from backtrail.result import Result

ROOT = Path(__file__).parent.parent
PAGES = [
    ROOT / "README.md",
    ROOT / "CONTRIBUTING.md",
    ROOT / "CHANGELOG.md",
    *sorted(ROOT.glob("docs/**/*.md")),
]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
OPTION = re.compile(r"(?<![\w-])--[a-z][a-z0-9]*(?:-[a-z]+)*")
REFERENCE = (ROOT / "docs/reference.md").read_text("utf-8")

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def blocks(page, *languages):
    """The text of each fenced block, after as many empty lines as keep its line numbers."""
    text = page.read_text("utf-8")
    found = (block for block in FENCE.finditer(text) if block[1] in languages)
    return ["\n" * text.count("\n", 0, block.start(2)) + block[2] for block in found]


def prose(page):
    return FENCE.sub("", page.read_text("utf-8"))


def command_lines(page):
    """The arguments of each ``backtrail`` command in the page's shell blocks."""
    for block in blocks(page, "", "sh", "console"):
        for line in block.replace("\\\n", " ").splitlines():
            if command := re.match(r"(?:\$ )?(?:\S*/)?backtrail ([^|>&]*)", line):
                yield shlex.split(command[1], comments=True)


def anchor(heading):
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def options_of(command):
    arguments = app[command].assemble_argument_collection(default_parameter=app.default_parameter)
    return {name for argument in arguments if argument.show for name in argument.names if name[:2] == "--"}


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.stem
)
def test_examples_run(page):
    examples, namespace = blocks(page, "python"), {"__name__": "example"}
    if any("bt.train(" in example for example in examples):
        pytest.importorskip("torch")
    for example in examples:
        exec(compile(example, str(page), "exec"), namespace)


@each_page
def test_command_lines_parse(page):
    for arguments in command_lines(page):
        assert arguments[0] in (*COMMANDS, "--help", "--version")
        app.parse_args(arguments, print_error=False, exit_on_error=False)


@each_page
def test_relative_links_resolve(page):
    targets = re.findall(r"\]\(([^)\s]+)\)", prose(page)) + re.findall(r'src="([^"]+)"', prose(page))

    def resolves(target):
        name, _, place = target.partition("#")
        file = page.parent / name if name else page
        if not (file.exists() and place):
            return file.exists()
        return place in map(anchor, re.findall(r"^#+ (.+)", prose(file), re.MULTILINE))

    assert [target for target in targets if ":" not in target and not resolves(target)] == []


def test_the_quick_start_works_as_written(capsys):
    page = ROOT / "docs/quickstart.md"
    for name, table in zip(("links.csv", "cases.csv"), blocks(page, "csv"), strict=True):
        Path(name).write_text(table.lstrip())
    for arguments in command_lines(page):
        if arguments != ["demo"]:  # It has tests of its own.
            assert main(arguments) == 0, capsys.readouterr().err
    assert {"source.html", "cuts.csv", "sheet.csv"} < {path.name for path in Path().iterdir()}


def test_the_example_of_a_new_method_works(monkeypatch):
    namespace = {}
    exec(*blocks(ROOT / "CONTRIBUTING.md", "python"), namespace)
    monkeypatch.setattr(type(LOCATING["bayes"]), "load", lambda _: namespace["earliest"])
    assert bt.locate(bt.Network.from_links([("a", "b"), ("b", "c")]), {"a": 2, "c": 1}).best == "c"


def test_the_reference_names_everything_public():
    names = {*bt.__all__, *LOCATING, *CONTAINING, *PLACING}
    for kind in [Result, *(getattr(bt, name) for name in bt.__all__)]:
        if isclass(kind) and issubclass(kind, Result):
            names |= {name for name in vars(kind) if name[0] != "_"} - {"of"}  # A constructor, for `place`.
    names |= {name for name in vars(bt.Network) if name.startswith("from_")}
    assert names - set(re.findall(r"`([\w-]+)[`(]", REFERENCE)) == set()


@pytest.mark.parametrize("name", [name for name in bt.__all__ if isfunction(getattr(bt, name))])
def test_the_reference_has_every_parameter(name):
    call, options = re.search(rf"^\| \[`{name}`\]\S*?`\((.*?)\)` \|(.*?)\|", REFERENCE, re.MULTILINE).groups()
    listed = call.split(", ") + re.findall(r"`(\w+)`", options.partition(", and th")[0])
    parameters = signature(getattr(bt, name)).parameters.values()
    assert sorted(listed) == sorted(each.name for each in parameters if each.kind != each.VAR_KEYWORD)


@pytest.mark.parametrize("command", COMMANDS)
def test_the_reference_has_every_option(command):
    sections = dict(re.findall(r"^### `?(\w+)[^\n]*\n(.*?)(?=^##)", REFERENCE, re.MULTILINE | re.DOTALL))
    shared = re.findall(r"\[(\w+)\]\(#\1\)", sections[command])
    listed = set(OPTION.findall(sections[command] + "".join(sections[name.title()] for name in shared)))
    assert options_of(command) - listed == set()
    assert listed - options_of(command) <= {"--report"}  # The table of outputs says who lacks it.


def test_the_version_is_the_same_everywhere():
    assert f"\nversion: {bt.__version__}\n" in (ROOT / "CITATION.cff").read_text("utf-8")
    assert f"\n## {bt.__version__}," in (ROOT / "CHANGELOG.md").read_text("utf-8")

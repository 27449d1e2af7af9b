"""Imports point one way: up the table of layers in docs/architecture.md, and never in a circle."""

import ast
import re
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

ROOT = Path(__file__).parent.parent
FILES = {
    ".".join(path.relative_to(ROOT / "src").with_suffix("").parts).removesuffix(".__init__"): path
    for path in (ROOT / "src/backtrail").rglob("*.py")
}
FRONT_DOORS = {"backtrail", "backtrail.__main__"}
CONVENIENCES = {("network", "formats"), ("result", "formats"), ("result", "report")}


def documented_layers():
    """The row of each top-level module and package. A package's row lists its own modules beside it."""
    page = (ROOT / "docs/architecture.md").read_text("utf-8")
    rows = re.findall(r"^\|(.*?)\|(.*?)\|", page.split("## Layers")[1].split("\n## ")[0], re.MULTILINE)
    return {
        name: row
        for row, (layer, modules) in enumerate(rows)
        for name in re.findall(r"`(\w+)/`", layer) or re.findall(r"`(\w+)`", modules)
    }


def imports(module):
    """Each of our modules that `module` imports, and whether that waits for a call or a type checker."""
    package = module if FILES[module].stem == "__init__" else module.rpartition(".")[0]
    tree = ast.parse(FILES[module].read_text("utf-8"))
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            home = resolve_name("." * node.level + (node.module or ""), package)
            targets = {name if (name := f"{home}.{alias.name}") in FILES else home for alias in node.names}
        else:
            targets = {alias.name for alias in node.names} if isinstance(node, ast.Import) else set()
        yield from ((target, node not in tree.body) for target in targets & FILES.keys())


def top(module):
    return module.split(".")[1]


def test_every_module_has_a_layer():
    assert {top(module) for module in FILES.keys() - FRONT_DOORS} == set(documented_layers())


def test_imports_point_up_the_layers():
    rows = documented_layers()
    downwards = [
        (module, target)
        for module in FILES.keys() - FRONT_DOORS
        for target, deferred in imports(module)
        if target in FRONT_DOORS
        or (
            rows[top(target)] > rows[top(module)]
            and not (deferred and (top(module), top(target)) in CONVENIENCES)
        )
    ]
    assert downwards == []


def test_no_modules_import_each_other_in_a_circle():
    needs = {module: {target for target, deferred in imports(module) if not deferred} for module in FILES}
    assert set(TopologicalSorter(needs).static_order()) == set(FILES)  # A circle raises, and is named.

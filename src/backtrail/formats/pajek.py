"""Pajek files. NetworkX's reader misses their list sections and takes an empty ``*Arcs`` for direction."""

import re
from dataclasses import dataclass, field

import numpy as np

from ..errors import InputError
from .draft import Draft, names_or_ids
from .limits import check_claimed_nodes
from .matrices import by_symmetry
from .numbers import number_or_nan
from .source import Source

_TOKEN = re.compile(r'"([^"]*)"|(\S+)')
_LINK_SECTIONS = ("*arcs", "*edges", "*arcslist", "*edgeslist", "*matrix")
_OTHER_SECTIONS = ("*partition", "*vector", "*permutation", "*cluster", "*hierarchy")


@dataclass
class _Reader:
    """Takes lines in order. A link is its two ends, its weight, whether it is two-way, and its line."""

    source: Source
    line: int = 0
    section: str = ""
    n: int | None = None
    names: dict[int, str] = field(default_factory=dict)
    places: dict[int, tuple[float, float]] = field(default_factory=dict)
    links: list[tuple[int, int, float, bool, int]] = field(default_factory=list)
    cells: int = 0

    def fault(self, message: str) -> InputError:
        return InputError(f"{self.source.name}, line {self.line}: {message}")

    def begin(self, section: str, rest: list[str]) -> None:
        self.section, self.cells = section, 0
        if section == "*vertices":
            if self.n is not None:
                raise self.fault("a second network begins. Give a file with only one.")
            if not (rest and re.fullmatch("[0-9]{1,30}", rest[0])):
                raise self.fault("*Vertices must be followed by the number of nodes.")
            self.n = int(rest[0])
            check_claimed_nodes(self.source.name, self.n, len(self.source.data))
        elif section not in ("*network", *_LINK_SECTIONS):
            raise self.fault(f"{section!r:.40} is not a section of a Pajek network. Remove it.")

    def take(self, tokens: list[str]) -> None:
        if self.n is None or self.section == "*network":
            raise self.fault("a Pajek network must begin with *Vertices.")
        if self.section == "*vertices":
            self.name(self.node(tokens[0]), tokens[1:])
        elif self.section == "*matrix":
            for token in tokens:
                self.cell(token, self.n)
        elif self.section.endswith("list"):
            for token in tokens[1:]:
                self.link(self.node(tokens[0]), self.node(token), 1.0)
        elif len(tokens) < 2:
            raise self.fault("a link needs two nodes.")
        else:
            styled = len(tokens) == 2 or re.fullmatch(r"[A-Za-z]\w?|\[.*", tokens[2])
            self.link(self.node(tokens[0]), self.node(tokens[1]), 1.0 if styled else number_or_nan(tokens[2]))

    def node(self, token: str) -> int:
        if not (re.fullmatch("[0-9]{1,10}", token) and 1 <= int(token) <= (self.n or 0)):
            raise self.fault(f"{token!r:.40} is not the number of a node, from 1 to {self.n}.")
        return int(token) - 1

    def name(self, node: int, rest: list[str]) -> None:
        if rest:
            self.names[node] = rest[0]
        if len(rest) > 2:
            self.places[node] = number_or_nan(rest[1]), number_or_nan(rest[2])

    def cell(self, token: str, n: int) -> None:
        if self.cells >= n * n:
            raise self.fault(f"the matrix has more than {n} by {n} cells.")
        if value := number_or_nan(token):
            self.link(self.cells // n, self.cells % n, value)
        self.cells += 1

    def link(self, tail: int, head: int, weight: float) -> None:
        self.links.append((tail, head, weight, self.section.startswith("*edges"), self.line))


def pajek_draft(source: Source) -> Draft:
    """The network in a Pajek file. It is directed if it has any arcs, and then its edges lead both ways."""
    reader = _Reader(source)
    for reader.line, text in enumerate(source.text().split("\n"), 1):
        tokens = [quoted or plain for quoted, plain in _TOKEN.findall(text)]
        if not tokens or tokens[0].startswith("%"):
            continue
        if tokens[0].lower() in _OTHER_SECTIONS:
            break
        if tokens[0].startswith("*"):
            reader.begin(tokens[0].lower(), tokens[1:])
        else:
            reader.take(tokens)
    n = reader.n or 0
    if reader.section == "*matrix" and reader.cells != n * n:
        raise reader.fault(f"the matrix has fewer than {n} by {n} cells.")
    labels, notes = names_or_ids([reader.names.get(node) for node in range(n)], range(1, n + 1))
    places = np.full((n, 2), np.nan)
    places[list(reader.places)] = np.reshape(list(reader.places.values()), (-1, 2))
    tails, heads, values, two_way, lines = np.reshape(reader.links, (-1, 5)).T
    draft = Draft(
        labels,
        tails.astype(np.intp),
        heads.astype(np.intp),
        values,
        directed=not two_way.all(),
        two_way=two_way.astype(bool),
        node_values={"x": places[:, 0], "y": places[:, 1]} if places.any() else {},
        notes=notes,
        origin=source.origin,
        where=lambda link: f"{source.name}, line {lines[link]:.0f}",
    )
    return by_symmetry(draft) if reader.section == "*matrix" and not two_way.any() else draft

"""A network as a file or a foreign object gives it, before the user's options apply."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..arrays import Bools, Floats, Ints, Label
from ..errors import InputError
from ..links import unfit_weight
from ..network import Network, network_name
from ..origin import Origin, counted
from .limits import MOST_LINKS, MOST_NODES, check_limit


@dataclass(frozen=True, eq=False)
class Draft:
    """Distinct labels, and links as positions in them.

    Attributes
    ----------
    meaning
        What the name of the weights says that they mean.
    directed
        What the input says of its direction, if anything.
    two_way
        Which links the input calls undirected. In a directed network they lead both ways.
    where
        Names the place of a link in the input.
    """

    labels: Sequence[Label]
    tails: Ints
    heads: Ints
    values: Floats | None = None
    meaning: str | None = None
    directed: bool | None = None
    two_way: Bools | bool = False
    node_values: Mapping[str, Floats] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    origin: Origin | None = None
    where: Callable[[int], str] | None = None

    def build(self, directed: bool | None = None, weights: str | None = None) -> Network:
        """The network, where `directed` and `weights` overrule what the input says."""
        name = network_name(self.origin)
        check_limit(name, len(self.labels), MOST_NODES, "nodes")
        check_limit(name, len(self.tails), MOST_LINKS, "links")
        meaning = weights or self.meaning
        tails, heads, values = self.tails, self.heads, None if meaning == "ignore" else self.values
        fault = values is not None and unfit_weight(np.where(tails == heads, 1.0, values), meaning)
        if fault and self.where:
            raise InputError(f"{self.where(fault[0])}: {fault[1]}")
        node_values, notes = _usable(self.node_values)
        reason = "as the file says" if directed is None else "as asked"
        directed = self.directed if directed is None else directed
        if directed is not None and self.origin:
            notes.insert(0, f"The network is read as {'directed' if directed else 'undirected'}, {reason}.")
        if directed and np.any(self.two_way):
            back = self.two_way & (tails != heads)
            tails, heads = np.r_[tails, heads[back]], np.r_[heads, tails[back]]
            values = None if values is None else np.r_[values, values[back]]
            notes.append("Links that it calls undirected lead both ways.")
        return Network.from_arrays(
            self.labels,
            tails,
            heads,
            values,
            directed=directed,
            weights=meaning,
            node_values=node_values,
            notes=[*notes, *self.notes],
            origin=self.origin,
        )


def _usable(node_values: Mapping[str, Floats]) -> tuple[dict[str, Floats], list[str]]:
    """The node values that can be used. Coordinates may have gaps, but a prior cannot."""
    kept = {name: values for name, values in node_values.items() if not np.isnan(values).all()}
    notes = []
    if "population" in kept and (gaps := int(np.isnan(kept["population"]).sum())):
        del kept["population"]
        notes.append(f"Populations are not used, since they are missing for {counted(gaps, 'node')}.")
    if "prior" in kept and (gaps := int(np.isnan(kept["prior"]).sum())):
        kept["prior"] = np.nan_to_num(kept["prior"], nan=0.0)
        notes.append(
            f"The prior is missing for {counted(gaps, 'node')}, which therefore cannot be the source."
        )
    return kept, notes


def names_or_ids(names: Sequence[Any], ids: Sequence[Any]) -> tuple[list[str], tuple[str, ...]]:
    """Labels for nodes that have both a name and an id: the names, unless two are the same."""
    labels = [str(id_ if name in (None, "") else name) for name, id_ in zip(names, ids, strict=True)]
    if len(set(labels)) == len(labels):
        return labels, ()
    return list(map(str, ids)), ("Nodes go by their ids, since some have the same name.",)

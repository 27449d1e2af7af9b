"""Plain edge lists and readings."""

import gzip
import hashlib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from ..network import Network
from ..origin import Origin
from ..readings import Readings


def _table(path: Any, encoding: str = "utf-8") -> tuple[pl.DataFrame, Origin]:
    raw = Path(path).read_bytes()
    text = (gzip.decompress(raw) if raw[:2] == b"\x1f\x8b" else raw).decode(encoding)
    commas = "," in text.partition("\n")[0]
    frame = pl.read_csv(
        text.encode(), infer_schema=False, separator="," if commas else " ", has_header=commas
    )
    return frame, Origin(str(path), hashlib.sha256(raw).hexdigest(), Path(path).resolve())


def read_network(
    path: Any,
    *,
    directed: bool | None = None,
    weights: str | None = None,
    nodes: Any = None,
    encoding: str = "utf-8",
    format: str | None = None,
    sheet: str | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    source_column: str | None = None,
    target_column: str | None = None,
    weight_column: str | None = None,
) -> Network:
    """Read a network."""
    frame, origin = _table(path, encoding)
    ends = ["source", "target"] if "source" in frame.columns else frame.columns[:2]
    links = frame.select(*ends, *([pl.col("weight").cast(float)] if "weight" in frame.columns else [])).rows()
    if directed is None:
        pairs = {link[:2] for link in links}
        directed = "weight" in frame.columns and any((b, a) in pairs for a, b in pairs)
    return replace(Network.from_links(links, directed=directed, weights=weights), origin=origin)


def read_outbreaks(
    path: Any,
    *,
    as_of: Any = None,
    unlisted: str = "unwatched",
    reporting: float | None = None,
    resolution: Any = None,
    date_order: str | None = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
    decimal: str | None = None,
    node_column: str | None = None,
    time_column: str | None = None,
    via_column: str | None = None,
    outbreak_column: str | None = None,
) -> dict[str, Readings]:
    """Read many outbreaks."""
    frame, origin = _table(path, encoding)
    parts = frame.partition_by("outbreak", as_dict=True) if "outbreak" in frame.columns else {("",): frame}
    return {
        name: Readings(
            part.select("node", "time").rows(),
            as_of=as_of[name] if isinstance(as_of, Mapping) else as_of,
            via=dict(part.select("node", "via").rows()) if "via" in part.columns else None,
            unlisted=unlisted,
            reporting=reporting,
            resolution=resolution,
            origin=origin,
        )
        for (name,), part in parts.items()
    }


def read_readings(path: Any, *, outbreak: Any = None, **options: Any) -> Readings:
    """Read one outbreak."""
    found = read_outbreaks(path, **options)
    return found[str(outbreak)] if outbreak is not None else next(iter(found.values()))


def read_node_list(path: Any, *, encoding: str = "utf-8") -> list[str]:
    """Read labels."""
    return [line for line in Path(path).read_text(encoding).splitlines() if line and line != "node"]


def read_node_values(path: Any, *, column: str | None = None, encoding: str = "utf-8") -> dict[str, float]:
    """Read a number for each node."""
    return {row[0]: float(row[1]) for row in _table(path, encoding)[0].rows()}


def read_link_list(path: Any, *, encoding: str = "utf-8") -> list[tuple[str, str]]:
    """Read links."""
    return [row[:2] for row in _table(path, encoding)[0].rows()]


def read_link_values(
    path: Any, *, column: str | None = None, encoding: str = "utf-8"
) -> dict[tuple[str, str], float]:
    """Read a number for each link."""
    return {row[:2]: float(row[2]) for row in _table(path, encoding)[0].rows()}

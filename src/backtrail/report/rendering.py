"""A page as HTML, with every script and style inside it."""

from collections.abc import Iterator, Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

from bokeh.embed import json_item
from bokeh.resources import Resources
from jinja2 import Environment, StrictUndefined

from ..result import Provenance
from .page import Page, clipped

_LONGEST_SENTENCE = 1000


def asset(name: str) -> str:
    """The text of a template, style sheet or script."""
    return (files(__package__) / "assets" / name).read_text(encoding="utf-8")


def render(page: Page, provenance: Provenance) -> str:
    """The HTML. Only our own assets and Bokeh's script go in unescaped."""
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["clipped"] = lambda text: clipped(text, _LONGEST_SENTENCE)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}  # Bokeh needs its own order.

    record = provenance.to_dict()
    return environment.from_string(asset("page.html")).render(
        page=page,
        style=asset("page.css"),
        bokeh=Resources(mode="inline", components=["bokeh", "bokeh-widgets"], log_level="warn").js_raw,
        figures=[json_item(figure) for section in page.sections for figure in section.figures],
        record=record,
        settings=_settings(record["settings"]),
        inputs=list(_inputs(record["inputs"])),
    )


def _settings(value: Any) -> str:
    if isinstance(value, Mapping):
        stated = {name: part for name, part in value.items() if part is not None}
        return "; ".join(
            f"{name} ({_settings(part)})" if isinstance(part, Mapping) else f"{name} {_settings(part)}"
            for name, part in stated.items()
        )
    return clipped(", ".join(map(str, value)) if isinstance(value, list | tuple) else value, 300)


def _inputs(records: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """The name and checksum of each input. A page is passed on, so it names no folder."""
    for role, record in records.items():
        for part in (record, *record.get("with", ())):
            yield (Path(part["file"]).name if "file" in part else f"{role} (in memory)"), part["sha256"]

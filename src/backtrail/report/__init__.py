"""Results as figures, and as one HTML page that works offline."""

from functools import singledispatch
from os import PathLike

from bokeh.layouts import column, row
from bokeh.models import Column

from ..containment import Plan
from ..errors import InputError
from ..evaluation import CaseTable, Evaluation
from ..formats import PAGE_SUFFIXES, atomic_write, check_suffix
from ..location import Located
from ..placement import Checks, Placement
from ..result import Result
from .evaluated import evaluation_page
from .located import checks_page, located_page
from .page import Page
from .placed import placement_page
from .planned import plan_page
from .rendering import render

__all__ = ["Page", "page_of", "plot", "write_report"]


def write_report(result: Result, path: str | PathLike[str]) -> None:
    """Write the page of a result atomically, but never over a file that it was computed from."""
    check_suffix(path, PAGE_SUFFIXES)
    with atomic_write(path, result.provenance.files) as draft:
        draft.write_text(render(page_of(result), result.provenance), encoding="utf-8")


def plot(result: Result) -> Column:
    """The figures of a result's page, for `bokeh.io.show`."""
    return column([row(*section.figures) for section in page_of(result).sections if section.figures])


@singledispatch
def page_of(result: Result) -> Page:
    """What the page of a result holds. Each kind of result registers a function here."""
    raise InputError(
        f"There is no report or plot for {type(result).__name__}, only for one result of locate, contain, "
        "place or evaluate. Use to_frame or save for its table."
    )


page_of.register(Located, located_page)
page_of.register(Checks, checks_page)
page_of.register(Plan, plan_page)
page_of.register(Placement, placement_page)
page_of.register(Evaluation, evaluation_page)
page_of.register(CaseTable, lambda table: evaluation_page(table.evaluation))

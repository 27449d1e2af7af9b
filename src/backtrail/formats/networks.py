"""`read_network`: tell what kind of file this is, and read it."""

import re
from typing import Any

from ..errors import InputError, check_choice
from ..links import WEIGHT_MEANINGS
from ..network import Network
from .draft import Draft
from .edge_lists import edge_list_draft, link_layout
from .frames import frame_table, is_frame
from .graph_files import GRAPH_FORMATS, graph_file_draft
from .headers import find_header
from .matrices import matrix_draft
from .matrix_market import market_draft
from .node_tables import with_nodes
from .pajek import pajek_draft
from .source import Source, load
from .table import Column, Table
from .tables import TABLE_FORMATS, binary_format, read_cells, with_decimal

FORMATS = (*TABLE_FORMATS, "matrix", "mtx", "pajek", *GRAPH_FORMATS)

_OPENINGS = {
    "mtx": r"\A\s*%+\s*MatrixMarket",
    "graphml": r"\A\s*<.*<graphml\b|\A\s*<graphml\b",
    "gexf": r"\A\s*<.*<gexf\b|\A\s*<gexf\b",
    "pajek": r"^[ \t]*\*vertices[ \t]+\d",
    "gml": r"^[ \t]*graph\s*\[",
    "node-link": r'\A\s*\{\s*"[^"]*"\s*:',
    "networkx": r"\A\S+ \S+ \{(\}|'[^\n]*\})\r?$",
}
_SUFFIXES = {".mtx": "mtx", ".graphml": "graphml", ".gexf": "gexf", ".gml": "gml", ".adjlist": "adjlist"}


def read_network(
    path: Any,
    *,
    directed: bool | None = None,
    weights: str | None = None,
    nodes: Any = None,
    format: str | None = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    source_column: Column = None,
    target_column: Column = None,
    weight_column: Column = None,
) -> Network:
    r"""Read a network from a list of links, a matrix or a graph file. Labels read from a file are text.

    Parameters
    ----------
    path
        A file, which may be packed; ``"-"`` for standard input; an open file; or a frame.
    directed
        By default the format decides. Failing that, the network is undirected if it lists no link both
        ways, or every link both ways alike; other flows are directed; anything else is refused.
    weights
        What the weights mean: ``"flow"``, ``"delay"``, ``"probability"`` or ``"ignore"``. A column named
        for its meaning needs none, and it can be left for a verb's ``weights=`` to say.
    nodes
        A table of nodes, with any of ``x``, ``y``, ``population`` and ``prior``; or just their labels.
        Those without links are added.
    format
        One of `FORMATS`, if the contents do not tell.
    encoding, sheet, header, decimal
        The text's encoding, the workbook's sheet, whether there is a header, and the decimal mark.
    source_column, target_column, weight_column
        Columns by name, or by number from 1. For a graph file, `weight_column` names an attribute.

    Examples
    --------
    >>> from io import StringIO
    >>> network = read_network(StringIO("From;To;Passengers\nOslo;Rome;1,5\nRome;Oslo;2\n"))
    >>> network, network.weight_meaning
    (<Network: 2 nodes, 2 directed links>, 'flow')
    """
    if weights is not None:
        check_choice("weights", weights, WEIGHT_MEANINGS)
    if format is not None:
        check_choice("format", format, FORMATS)
    columns = (source_column, target_column, weight_column)
    if is_frame(path):
        draft = _table_draft(with_decimal(frame_table(path), decimal), format, header, weights, columns)
    else:
        source = load(path, encoding)
        kind = format or _graph_format(source)
        if kind == "mtx":
            draft = market_draft(source)
        elif kind == "pajek":
            draft = pajek_draft(source)
        elif kind in GRAPH_FORMATS:
            attribute = None if weight_column is None else str(weight_column)
            draft = graph_file_draft(source, kind, directed, weights, attribute)
        else:
            cells = read_cells(source, link_layout(*columns), None if kind == "matrix" else kind, sheet)
            draft = _table_draft(with_decimal(cells, decimal), kind, header, weights, columns)
    if nodes is not None:
        draft = with_nodes(draft, nodes, encoding, decimal)
    return draft.build(directed, weights)


def _graph_format(source: Source) -> str | None:
    """The format of a file that is not a plain table, by how it opens or else by its extension."""
    if binary_format(source) in ("xlsx", "parquet"):
        return None
    # Only the marks of these formats are sought, which are ASCII in UTF-8, Latin and UTF-16 alike.
    opening = source.data[:65_536].replace(b"\0", b"").decode("ascii", "ignore")
    for kind, pattern in _OPENINGS.items():
        if re.search(pattern, opening, re.IGNORECASE | re.MULTILINE | re.DOTALL):
            return kind
    if re.match(r"\s*(<\?xml|<!doctype|<html|version https://git-lfs)", opening, re.IGNORECASE):
        raise InputError(
            f"{source.name} is a web page or a pointer, not a network. Download the file itself."
        )
    return _SUFFIXES.get(source.suffix)


def _table_draft(
    table: Table, format: str | None, header: bool | None, weights: str | None, columns: tuple[Column, ...]
) -> Draft:
    certain = format == "matrix"
    maybe = header is not False and columns == (None, None, None)
    if (certain or maybe) and (draft := matrix_draft(table, certain)):
        return draft
    if certain:
        raise InputError(f"{table.name} is not a matrix with a label on every row and column.")
    layout = link_layout(*columns)
    table = find_header(table, layout, header)
    if len(table.headings) > 3 and not table.headings[0] and not layout.is_header(table.headings):
        raise InputError(
            f"{table.name} could be a matrix whose rows and columns have different labels. If so, give "
            "--format matrix (format=); if not, head its columns source and target."
        )
    return edge_list_draft(table, weights, *columns)

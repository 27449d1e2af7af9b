"""Text in rows and columns: its separator, its comments and its cells."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
import polars as pl

from ..arrays import Bools, Ints
from ..errors import InputError
from ..origin import counted
from .headers import Layout
from .limits import MOST_LINKS, check_cells, check_limit
from .source import Source
from .table import Table

SEPARATORS = {"tsv": "\t", "semicolons": ";", "csv": ",", "pipes": "|", "whitespace": " ", "lines": "\0"}

_SAMPLE, _CHUNK = 200, 500_000
_PLAIN_COMMENT = r"^\s*[#%]+(\s|$)"
_TAG_AND_NUMBER = r"^#\p{L}[^\s:]* +\d[-+.,:/\dTZ]*$"
_DECIMAL_COMMA = re.compile(r"[^,]+[ |]-?\d+,\d+")

_Split = tuple[list[pl.Series], Ints]
"""Columns, and the line of each row."""


def text_lines(source: Source) -> pl.Series:
    """Every line of a text."""
    check_limit(source.name, source.data.count(b"\n"), MOST_LINKS, "lines")
    return pl.read_lines(source.text().encode(errors="replace") or b"\n").to_series()


def sample_lines(lines: pl.Series) -> list[str]:
    """The first lines that are neither blank nor plainly comments."""
    top = (line.strip(" ")[:20_000] for line in lines.head(100 * _SAMPLE))
    return list(islice((x for x in top if x.strip() and not re.match(_PLAIN_COMMENT, x)), _SAMPLE))


def find_separator(sample: Sequence[str], layout: Layout) -> str:
    """The separator under which a header appears, or else the least likely one to lie inside labels."""
    split = {mark: [next(csv.reader([line], delimiter=mark)) for line in sample] for mark in "\t;,|"}
    padded = sum(bool(re.search(r"[,;] *\t|\t *[,;]", line)) for line in sample)
    if 2 * padded > len(sample):
        del split["\t"]
    for mark, rows in split.items():
        if any(len(row) > 1 and layout.is_header(row) for row in rows[:50]):
            return mark
    if has_spaced_header(sample, layout):
        return " "
    otherwise = SEPARATORS["whitespace" if layout.spaced else "lines"]
    if all(re.fullmatch(r"[-+.\d\s]*", line) for line in sample) and re.search(r"\d +\d", "\n".join(sample)):
        return otherwise
    commas = [bool(_DECIMAL_COMMA.fullmatch(line[:200])) for line in sample if "," in line]
    # In "Site 1,5" the comma parts the cells, and such labels tend to begin alike.
    if 2 * sum(commas) > len(commas) and len({re.split("[ |]", line)[0] for line in sample}) > 1:
        del split[","]
    parted = {mark: sum(len(row) > 1 for row in rows) for mark, rows in split.items()}
    spaced = sum(" " in line for line in sample) if otherwise == " " else len(sample)
    return next(
        (mark for mark, n in parted.items() if n and (2 * n >= len(sample) or n >= spaced)), otherwise
    )


def has_spaced_header(sample: Sequence[str], layout: Layout) -> bool:
    """Whether one of the first lines is nothing but the names of columns, parted by spaces."""
    rows = (line.replace('"', " ").split() for line in sample[:10])
    return any(1 < len(row) <= layout.fit(row) for row in rows)


def split_table(lines: pl.Series, separator: str, source: Source, headed: bool = False) -> Table:
    """The cells of `lines`, without comments. No row is taken for a header yet."""
    if separator == " ":
        tabs = b"\t" in source.data
        lines = (lines.str.replace_all("\t", " ", literal=True) if tabs else lines).str.strip_chars()
    marked = lines.str.contains(r"^\s*[#%]")
    comment = _comments(lines, marked, separator, headed)
    quoted = (lines.str.contains('"', literal=True).to_numpy() & ~comment).any()
    columns, numbers = (_split_quoted if quoted else _split_plain)(lines, comment, separator, source)
    table = Table(list(map(clean_cells, columns)), numbers, source.origin, separator=separator).trimmed()
    if not len(table):
        raise InputError(f"{source.name} has no rows, only comments or empty cells.")
    above = int(table.lines[0]) - 1
    table = replace(table, comments=lines.head(above).filter(comment[:above]).head(1000).to_list())
    if len(among := np.flatnonzero(comment[above:])):
        first = above + among[0] + 1
        table = table.noting(
            f"skipped {counted(len(among), 'comment')} among the rows, the first on line {first}."
        )
    if len(tagged := (marked & ~pl.Series(comment)).arg_true()):
        table = table.noting(f"line {tagged[0] + 1} begins like a comment, but is read as a row.")
    for column in table.columns if quoted else ():
        if len(broken := column.str.contains("\n", literal=True).arg_true()):
            return table.noting(f"a quoted cell on {table.line(int(broken[0]))} runs over several lines.")
    return table


def _comments(lines: pl.Series, marked: pl.Series, separator: str, headed: bool) -> Bools:
    """Which lines are comments. A label may begin with ``#`` too, as hashtags do.

    With only spaces between cells, ``#a b`` is a comment unless something shows that labels begin so.
    """
    if not marked.any():
        return marked.to_numpy()
    comment = lines.str.contains(_PLAIN_COMMENT)
    if separator == " " and not headed and not lines.filter(~comment).str.contains(r"^\S+ +[#%]\S").any():
        return (marked & ~lines.str.contains(_TAG_AND_NUMBER)).to_numpy()
    if separator not in (" ", SEPARATORS["lines"]):
        comment |= marked & ~lines.str.contains(separator, literal=True)
    return comment.to_numpy()


def _split_plain(lines: pl.Series, comment: Bools, separator: str, source: Source) -> _Split:
    """Lines without quotes. Polars takes its width from a header, so one as wide as any row goes first."""
    kept = ~comment & (lines != "").to_numpy()
    lines = lines if kept.all() else lines.filter(kept)
    if separator == " " and lines.str.contains("  ", literal=True).any():
        lines = lines.str.replace_all(" +", " ")
    width = 1 + int(lines.str.count_matches(separator, literal=True).to_numpy().max(initial=0))
    check_cells(source.name, len(lines), width, len(source.data))
    text = io.BytesIO()
    lines.to_frame(separator.join(map(str, range(width)))).write_csv(text, quote_style="never")
    frame = pl.read_csv(text.getvalue(), separator=separator, quote_char=None, infer_schema=False)
    return frame.get_columns(), np.arange(1, len(kept) + 1, dtype=np.uint32)[kept]


def _split_quoted(lines: pl.Series, comment: Bools, separator: str, source: Source) -> _Split:
    """As `_split_plain`, by the standard library's parser, which is slower but knows quotes."""
    numbers: list[int] = []
    widths: list[int] = []

    def feed() -> Iterator[str]:
        for number, (line, skip) in enumerate(zip(lines, comment.tolist(), strict=True), 1):
            if len(numbers) == len(widths):  # A row begins here, so this is not the inside of a cell.
                if skip or not line:
                    continue
                numbers.append(number)
            yield line + "\n"
        if len(numbers) > len(widths):
            raise csv.Error

    chunks, cells = [], []
    try:
        for row in csv.reader(feed(), delimiter=separator, skipinitialspace=True):
            widths.append(len(row))
            cells += row
            if len(cells) > _CHUNK:
                chunks.append(pl.Series(cells, dtype=pl.String))
                cells.clear()
    except csv.Error:
        raise InputError(
            f"{source.name}, line {numbers[-1]}: a quote opens but does not close. Correct it."
        ) from None
    check_cells(source.name, len(widths), max(widths), len(source.data))
    return _columns([*chunks, pl.Series(cells, dtype=pl.String)], np.array(widths)), np.array(numbers)


def _columns(chunks: list[pl.Series], widths: Ints) -> list[pl.Series]:
    """Deal a run of cells into columns, given how many each row has."""
    starts = np.cumsum(widths) - widths
    cells = pl.concat([*chunks, pl.Series([None], dtype=pl.String)], rechunk=True)
    return [cells.gather(np.where(i < widths, starts + i, len(cells) - 1)) for i in range(widths.max())]


def clean_cells(cells: pl.Series) -> pl.Series:
    """Text without padding, and null where nothing is left."""
    cells = cells.str.strip_chars().rename("")
    empty = (cells == "").fill_null(False)
    return cells.set(empty, None) if empty.any() else cells

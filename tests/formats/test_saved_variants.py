"""One network and one set of readings, saved in every combination of the usual ways."""

import csv
import io
import itertools
import random
from datetime import date

import pytest
from formats.contents import arrivals, links

import backtrail as bt

LINKS = {
    ("007", "7"): 1.5,
    ("7", "NA"): 20.25,
    ("#tag", "null"): 3.0,
    ("Côte d'Ivoire", "Korea, South"): 0.125,
    ("NA", "東京"): 1200.5,
    ("7", "Korea, South"): 4.0,
}
DAYS = {"007": date(1961, 3, 4), "NA": None, "Korea, South": date(1961, 12, 25), "#tag": date(1962, 1, 2)}
SPELLINGS = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%Y/%m/%d", "%d %B %Y", "%b %d, %Y", "%d-%b-%Y"]
SPELLINGS += ["%A, %B %d, %Y", "%Y%m%d", "%Y-%m-%d 00:00:00", "%m/%d/%Y 12:00 AM"]
WAYS = {
    "separator": ",;\t| ",
    "end": ["\n", "\r\n", "\r"],
    "mark": ["", "\ufeff"],
    "title": [[], [["Routes, as of spring"], []], [["Report"], ["Exported", "2024-01-05"], []]],
    "gaps": [False, True],
    "pad": ["", " "],
    "quoting": [csv.QUOTE_MINIMAL, csv.QUOTE_ALL],
    "shout": [False, True],
    "reverse": [False, True],
}


def saved(header, rows, separator, end, mark, title, gaps, pad, quoting, shout, reverse):
    table = [[name.upper() if shout else name for name in header], *rows]
    table = [[f"{pad}{cell}{pad}" for cell in (row[::-1] if reverse else row)] for row in table]
    if gaps:
        table = [*table[:2], [], [""] * len(header), *table[2:], []]
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=end, quoting=quoting).writerows([*title, *table])
    return mark + text.getvalue()


def some_ways(count):
    every = [dict(zip(WAYS, way, strict=True)) for way in itertools.product(*WAYS.values())]
    # With only spaces between cells, an empty first cell cannot be seen unless it is quoted.
    return random.Random(0).sample(
        [way for way in every if (way["separator"], way["reverse"]) != (" ", True)], count
    )


@pytest.mark.parametrize("decimal", ".,")
def test_a_network_reads_alike_however_it_is_saved(file, decimal):
    rows = [[*link, str(weight).replace(".", decimal)] for link, weight in LINKS.items()]
    for way in some_ways(150):
        network = bt.read_network(file(saved(["source", "target", "flow"], rows, **way)))
        assert (links(network), network.weight_meaning) == (LINKS, "flow"), way


def test_readings_read_alike_however_they_are_saved(file):
    expected = {node: day and str(day) for node, day in DAYS.items()}
    for way, spelling in zip(some_ways(300), itertools.cycle(SPELLINGS)):
        rows = [[node, day.strftime(spelling) if day else ""] for node, day in DAYS.items()]
        readings = bt.read_readings(file(saved(["node", "time"], rows, **way)))
        assert (arrivals(readings), readings.clock.kind) == (expected, "date"), (way, spelling)

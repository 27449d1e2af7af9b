"""Networks and readings as plain values, to compare with what a test expects."""

import io
import math

import xlsxwriter


def links(network):
    """Each link's labels, with its weight or None."""
    ends = zip(network.labels_of(network.tails), network.labels_of(network.heads), strict=True)
    weights = [None] * network.n_links if network.weights is None else network.weights.tolist()
    return dict(zip(ends, weights, strict=True))


def arrivals(readings):
    """Each node's time as text, or None if it is silent."""
    return {
        node: readings.clock.text(earliest) if math.isfinite(latest) else None
        for node, earliest, latest in zip(readings.labels, readings.earliest, readings.latest, strict=True)
    }


def workbook(**sheets):
    """The bytes of an xlsx file with these rows on each sheet."""
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"default_date_format": "dd/mm/yyyy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return data.getvalue()

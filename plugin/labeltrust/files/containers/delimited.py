"""CSV and TSV, with any of the usual separators."""

import csv
import io
from collections import Counter
from itertools import islice
from typing import Literal

import numpy as np
import pandas as pd

from labeltrust.errors import LabeltrustError
from labeltrust.files.containers.header import SAMPLE_ROWS, header_row, under_header

SEPARATORS = ",\t;|"
_SAMPLE_CHARACTERS = 2_000_000
_LONGEST_CELL = 2**31 - 1

Quoting = Literal[0, 3]


def read_delimited(text: str, name: str) -> pd.DataFrame:
    """Return the cells under the header. A row may be shorter than the header, but hold nothing beyond it."""
    csv.field_size_limit(_LONGEST_CELL)
    separator = max(SEPARATORS, key=lambda separator: _regularity(text[:_SAMPLE_CHARACTERS], separator))
    text = text.replace("\r\r\n", "\n")  # what Python's csv module writes through a text file on Windows
    quoting, widths = _measure(text, separator, name)
    if not widths.any():
        return pd.DataFrame()
    grid = _parse(text, separator, quoting, int(widths.max()))
    header = header_row(grid)
    _refuse_overflow(grid.iloc[header:, widths[header] :], separator, name)
    return under_header(grid, header)


def _regularity(sample: str, separator: str) -> tuple[int, int, int]:
    """Rank a separator by the rows that it splits, then by those it splits alike, then by their width."""
    rows = islice(csv.reader(io.StringIO(sample, newline=""), delimiter=separator, skipinitialspace=True), SAMPLE_ROWS)
    widths = Counter(len(row) for row in rows if len(row) > 1)
    width, alike = widths.most_common(1)[0] if widths else (0, 0)
    return widths.total() + alike, alike, width


def _measure(text: str, separator: str, name: str) -> tuple[Quoting, np.ndarray]:
    """Return how the text is quoted, and each row's number of cells.

    pandas lets a stray quote swallow the rows after it, so the strict parser has the first look.
    """
    widths: list[int] = []
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        widths.extend(map(len, rows))
    except csv.Error as error:
        plain = np.array([line.count(separator) + 1 if line.strip() else 0 for line in io.StringIO(text, newline="")])
        if separator == "\t" and len(np.unique(plain[plain > 1])) == 1:  # many programs write TSV with no quoting
            return csv.QUOTE_NONE, plain
        raise LabeltrustError(
            f"{name} has a quote that is not closed properly in row {len(widths) + 1} ({error}). If the file was cut "
            'short, export it again. Otherwise double each quote inside a quoted cell: "a 14"" lamp".'
        ) from error
    return csv.QUOTE_MINIMAL, np.array(widths, int)


def _parse(text: str, separator: str, quoting: Quoting, width: int) -> pd.DataFrame:
    grid = pd.read_csv(
        io.StringIO(separator * (width - 1) + "\n" + text),  # pandas takes the width from the first row
        sep=separator,
        quoting=quoting,
        header=None,
        names=range(width),
        dtype=str,
        na_filter=False,
        skipinitialspace=True,
        skip_blank_lines=False,
        low_memory=False,
    )
    return pd.DataFrame({position: column.str.strip() for position, column in grid.iloc[1:].items()})


def _refuse_overflow(beyond_header: pd.DataFrame, separator: str, name: str) -> None:
    overflows = (beyond_header != "").any(axis=1)
    if overflows.any():
        raise LabeltrustError(
            f"Row {overflows.idxmax()} of {name} has more cells than the header. "
            f"Put quotes around each cell that holds {separator!r}, or give the last column a name."
        )

"""Users' text on a terminal."""

import re

from tabulate import tabulate


def printable(text: object) -> str:
    """Return the text on one line, without the control characters that a terminal would obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", str(text))


def text_table(rows: list[dict], align: str = "left") -> str:
    """Return the records as aligned columns. Values stay as they are written: 01 does not become 1."""
    cells = [{name: printable(value) for name, value in row.items()} for row in rows]
    return tabulate(cells, headers="keys", disable_numparse=True, stralign=align)

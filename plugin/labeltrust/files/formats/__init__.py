"""The kinds of file that hold votes. To add one, write its module and list its `read` here."""

from collections.abc import Callable

from labeltrust.files.columns import Request
from labeltrust.files.formats import label_studio, label_studio_flat, long, mturk, one_each, slots, toloka, wide
from labeltrust.files.reading import Reading
from labeltrust.files.table import Table

# Each returns None for a table that is not its kind. The first to answer wins, so the most specific come first.
FORMATS: list[Callable[[Table, Request], Reading | None]] = [
    label_studio.read,
    label_studio_flat.read,
    mturk.read,
    toloka.read,
    slots.read,
    long.read,
    one_each.read,
    wide.read,
]

"""Votes from the files that people already have, and tables back to files.

A path becomes tables of text (`containers`), one of the `formats` turns each table into a `Reading`, `join` makes
their ids agree, and `read` builds the `Work`.
"""

from labeltrust.files.account import Account
from labeltrust.files.known import read_gold
from labeltrust.files.output import write_table, write_text
from labeltrust.files.read import read_votes, read_work
from labeltrust.files.results import label_table

__all__ = ["Account", "label_table", "read_gold", "read_votes", "read_work", "write_table", "write_text"]

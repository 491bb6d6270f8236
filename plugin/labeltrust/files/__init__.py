"""Votes from the files that people already have, and tables back to files."""

from labeltrust.files.output import write_table, write_text

__all__ = ["write_table", "write_text"]

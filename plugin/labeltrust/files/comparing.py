"""Comparing task data from different projects and computers."""

import pandas as pd

_PREFIX = r"(https?://[^/\s]+)?(/[\w.-]+)*?(/data/)?upload/(\d+/)?[0-9a-f]{8}-"


def comparable(values: pd.Series) -> pd.Series:
    """Remove what differs for the same data: how lines end, how accents are coded, and where an upload was filed.

    Label Studio stores `leaf.jpg` as `/data/upload/1/a9989892-leaf.jpg`, with a prefix drawn at random.
    """
    return values.str.replace(_PREFIX, "", regex=True).str.replace("\r", "").str.normalize("NFC")

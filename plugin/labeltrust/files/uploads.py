"""Label Studio's paths for uploaded files."""

import pandas as pd

_PREFIX = r"(https?://[^/\s]+)?(/[\w.-]+)*?(/data/)?upload/\d+/[0-9a-f]{8}-"


def without_upload_prefix(values: pd.Series) -> pd.Series:
    """Return the file names as uploaded: each project files `leaf.jpg` under its own `/data/upload/1/a9989892-`."""
    return values.str.replace(_PREFIX, "", regex=True)

"""The tables that `score` and `export` hand out."""

import pandas as pd

from labeltrust.work import KEY

_LABEL_COLUMNS = [*KEY, "label", "confidence", "decision", "votes", "reason"]


def label_table(decisions: pd.DataFrame, data: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each decision, followed by its task's data. A key that clashes gets the prefix `data.`."""
    names = {}
    for key in data.columns.intersection(_LABEL_COLUMNS):
        name = f"data.{key}"
        while name in data:
            name = f"data.{name}"
        names[key] = name
    return decisions.reset_index()[_LABEL_COLUMNS].join(data.rename(columns=names), on="task")

"""Majority vote, the baseline that the report and the replay compare with."""

import pandas as pd

from labeltrust.work import KEY


def majority_vote(votes: pd.DataFrame) -> pd.Series:
    """Return the label with the most votes, indexed by task and question.

    A hash tosses the coin for a tie. Always taking the first option would handicap the baseline where that is rare.
    """
    counts = votes.groupby([*KEY, "label"], sort=False, observed=True).size().reset_index(name="votes")
    counts["toss"] = pd.util.hash_pandas_object(counts, index=False)
    return counts.sort_values(["votes", "toss"]).drop_duplicates(KEY, keep="last").set_index(KEY)["label"]

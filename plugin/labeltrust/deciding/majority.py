"""Majority vote, the baseline that the report and the replay compare with."""

import pandas as pd

from labeltrust.work import KEY


def majority_vote(votes: pd.DataFrame, options: dict[str, list[str]]) -> pd.Series:
    """Return the label with the most votes, indexed by task and question. A tie goes to the first option."""
    places = pd.DataFrame(
        [(question, label, place) for question, labels in options.items() for place, label in enumerate(labels)],
        columns=["question", "label", "place"],
    )
    counts = votes.groupby([*KEY, "label"], sort=False, observed=True).size().reset_index(name="votes")
    ranked = counts.merge(places).sort_values(["votes", "place"], ascending=[False, True])
    return ranked.drop_duplicates(KEY).set_index(KEY)["label"]

"""The annotators, least trusted first, with what each of them confuses."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from labeltrust.deciding.turnout import positions
from labeltrust.report.findings import Findings
from labeltrust.report.summary import annotations_wanted
from labeltrust.scoring import Result

FLAGS = {"chance": "no better than chance", "same_option": "always the same option", "too_fast": "implausibly fast"}
FEATURED = 12
MOST_MATRICES = 120
MOST_LISTED = 2000
MOST_OPTIONS = 8
FEWEST_MISTAKES = 2


@dataclass(frozen=True, kw_only=True)
class People:
    """featured, others: records of `Result.annotators`, with `name`, `flags` and, where the source knows them,
    `seconds`, `kept_prelabel` and `can_take`. The first `MOST_MATRICES` also have `confusion` and `mistake`.
    """

    count: int
    flagged: int
    median_trust: float
    trust_scale: float
    options: list[str]
    featured: list[dict]
    others: list[dict]


def describe(findings: Findings, votes: pd.DataFrame) -> People:
    table = findings.result.annotators.assign(**_habits(findings, votes), **_open_tasks(findings))
    table = table.assign(name=table.index, flagged=is_flagged(table))
    listed = table.sort_values(["flagged", "trust"], ascending=[False, True]).head(MOST_LISTED).to_dict("records")
    for person in listed:
        person["flags"] = flags_of(person)
    options = _add_confusion(listed[:MOST_MATRICES], findings.result)
    return People(
        count=len(table),
        flagged=int(table["flagged"].sum()),
        median_trust=table["trust"].median(),
        trust_scale=np.max(table["trust_high"].to_numpy(float), initial=1),
        options=options,
        featured=listed[:FEATURED],
        others=listed[FEATURED:],
    )


def is_flagged(annotators: pd.DataFrame) -> pd.Series:
    return annotators[list(FLAGS)].any(axis=1)


def flags_of(person: dict | pd.Series) -> list[str]:
    return [wording for flag, wording in FLAGS.items() if person[flag]]


def _habits(findings: Findings, votes: pd.DataFrame) -> dict[str, pd.Series]:
    """Return each annotator's median seconds and share of pre-filled answers kept, where any is known."""
    return {
        column: votes.groupby("person")[column].agg(average).rename(dict(enumerate(findings.result.annotators.index)))
        for column, average in {"seconds": "median", "kept_prelabel": "mean"}.items()
        if column in votes and votes[column].notna().any()
    }


def _open_tasks(findings: Findings) -> dict[str, pd.Series]:
    """Return `can_take`: the open tasks that each annotator has neither submitted nor skipped."""
    visits = findings.work.visits
    if visits is None:
        return {}
    wanted = annotations_wanted(findings.decisions)
    open_tasks = wanted.index[wanted > 0]
    seen = visits[visits["task"].isin(open_tasks)].groupby("annotator")["task"].nunique()
    return {"can_take": len(open_tasks) - seen.reindex(findings.result.annotators.index, fill_value=0)}


def _add_confusion(people: list[dict], result: Result) -> list[str]:
    """Give each record its `confusion` and its commonest `mistake`, and return the options that the matrices show."""
    seat = positions(pd.Index([person["name"] for person in people]), result.confusion["annotator"])
    cells = result.confusion[seat >= 0].assign(seat=seat[seat >= 0])
    used = cells.groupby("label", observed=True)["votes"].sum().reindex(result.confidences.columns, fill_value=0)
    options = used.index[used.index.isin(used.nlargest(MOST_OPTIONS).index)]
    wrong = cells[(cells["truth"] != cells["label"]) & (cells["votes"] >= FEWEST_MISTAKES)]
    mistakes = wrong.sort_values("votes").drop_duplicates("seat", keep="last").set_index("seat").to_dict("index")
    for place, matrix in enumerate(_matrices(cells, options, len(people))):
        people[place].update(confusion=matrix.tolist(), mistake=mistakes.get(place))
    return list(options)


def _matrices(cells: pd.DataFrame, options: pd.Index, people: int) -> np.ndarray:
    """Return the share of each true option's votes that went to each option, shape (people, truth, chosen).

    A true option that the annotator has met less than once is NaN.
    """
    counts = np.zeros((people, len(options) + 1, len(options) + 1))  # position -1 gathers the options not shown
    where = (cells["seat"].to_numpy(), positions(options, cells["truth"]), positions(options, cells["label"]))
    np.add.at(counts, where, cells["votes"].to_numpy(float))
    met = counts.sum(axis=2, keepdims=True)
    return (counts / np.where(met >= 1, met, np.nan))[:, :-1, :-1]

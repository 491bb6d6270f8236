"""The annotators, least trusted first, with what each of them confuses."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from labeltrust.report.findings import Findings
from labeltrust.report.summary import annotations_wanted

FLAGS = {"chance": "no better than chance", "same_option": "always the same option", "too_fast": "implausibly fast"}
FEATURED = 12
MOST_LISTED = 2000
MOST_OPTIONS = 8


@dataclass(frozen=True, kw_only=True)
class People:
    """featured, others: records of `Result.annotators`, with `name`, `flags` and, where the source knows them,
    `seconds`, `kept_prelabel` and `can_take`. The featured also have `confusion` and `mistake`.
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
    featured, confusion = listed[:FEATURED], findings.result.confusion
    confusion = confusion[confusion["annotator"].isin([person["name"] for person in featured])]
    options = _commonest(confusion, findings.result.confidences.columns)
    for person in featured:
        cells = confusion[confusion["annotator"] == person["name"]]
        person.update(confusion=_matrix(cells, options), mistake=_commonest_mistake(cells))
    return People(
        count=len(table),
        flagged=int(table["flagged"].sum()),
        median_trust=table["trust"].median(),
        trust_scale=np.max(table["trust_high"].to_numpy(float), initial=1),
        options=options,
        featured=featured,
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


def _commonest(confusion: pd.DataFrame, options: pd.Index) -> list[str]:
    used = confusion.groupby("label", observed=True)["votes"].sum().reindex(options, fill_value=0)
    return list(options[options.isin(used.nlargest(MOST_OPTIONS).index)])


def _matrix(cells: pd.DataFrame, options: list[str]) -> list[list[float]]:
    """Return the share of each true option's votes (rows) that went to each option. NaN for under one vote."""
    counts = cells.set_index(["truth", "label"])["votes"].unstack(fill_value=0)
    met = counts.sum(axis=1).reindex(options)
    shares = counts.reindex(index=options, columns=options, fill_value=0).div(met.where(met >= 1), axis=0)
    return shares.to_numpy(float).tolist()


def _commonest_mistake(cells: pd.DataFrame) -> dict | None:
    wrong = cells[(cells["truth"] != cells["label"]) & (cells["votes"] >= 1.5)]
    return wrong.loc[wrong["votes"].idxmax()].to_dict() if len(wrong) else None

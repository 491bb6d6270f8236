"""The annotators, least trusted first, with what each of them confuses."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from labeltrust.deciding.turnout import positions
from labeltrust.report.findings import Findings
from labeltrust.report.summary import annotations_wanted
from labeltrust.scoring import Result

FLAGS = {"chance": "no better than chance", "same_option": "always the same option", "too_fast": "implausibly fast"}
FEWEST_VOTES = 5
MOST_CONFUSIONS = 120
MOST_LISTED = 2000
MOST_OPTIONS = 12
FEWEST_MISTAKES = 2


@dataclass(frozen=True, kw_only=True)
class People:
    """listed: records of `Result.annotators`, with `name`, `flags` and, where the source knows them, `seconds`,
    `kept_prelabel` and `can_take`. trust_scale: where the axis of trust ends, which is 1 for a probability.
    """

    count: int
    flagged: int
    median_trust: float
    trust_scale: float
    listed: list[dict]
    confusions: list[dict]


def describe(findings: Findings, votes: pd.DataFrame) -> People:
    table = findings.result.annotators.assign(**_habits(findings, votes), **_open_tasks(findings))
    table = table.assign(name=table.index, flagged=is_flagged(table))
    listed = table.sort_values(["flagged", "trust"], ascending=[False, True]).head(MOST_LISTED).to_dict("records")
    for person in listed:
        person["flags"] = flags_of(person)
    return People(
        count=len(table),
        flagged=int(table["flagged"].sum()),
        median_trust=table["trust"].median(),
        trust_scale=np.max(table["trust_high"].to_numpy(float), initial=1),
        listed=listed,
        confusions=_confusions(listed, findings.result),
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
    visits, wanted = findings.work.visits, annotations_wanted(findings.decisions)
    if visits is None or not wanted.any():
        return {}
    open_tasks = wanted.index[wanted > 0]
    seen = visits[positions(open_tasks, visits["task"]) >= 0].groupby("annotator")["task"].nunique()
    return {"can_take": len(open_tasks) - seen.reindex(findings.result.annotators.index, fill_value=0)}


def _confusions(listed: list[dict], result: Result) -> list[dict]:
    """Return the records of those with enough votes, adding their commonest `mistakes` and their `matrix`.

    Where the options are too many for a matrix to be read, it is empty and more mistakes are listed.
    """
    people = [person for person in listed if person["votes"] >= FEWEST_VOTES][:MOST_CONFUSIONS]
    seat = positions(pd.Index([person["name"] for person in people]), result.confusion["annotator"])
    cells = result.confusion[seat >= 0].assign(seat=seat[seat >= 0])
    options, few = result.confidences.columns, len(result.confidences.columns) <= MOST_OPTIONS
    matrices = _matrices(cells, options, len(people)).tolist() if few else [[]] * len(people)
    wrong = cells[(cells["truth"] != cells["label"]) & (cells["votes"].round() >= FEWEST_MISTAKES)]
    mistakes = wrong.sort_values("votes", ascending=False).groupby("seat").head(1 if few else 3).to_dict("records")
    described = [
        person | {"matrix": matrix, "mistakes": [each for each in mistakes if each["seat"] == place]}
        for place, (person, matrix) in enumerate(zip(people, matrices, strict=True))
    ]
    return [person for person in described if person["matrix"] or person["mistakes"]]


def _matrices(cells: pd.DataFrame, options: pd.Index, people: int) -> np.ndarray:
    """Return the share of each true option's votes that went to each option, shape (people, truth, chosen).

    A true option that the annotator has hardly met is NaN.
    """
    counts = np.zeros((people, len(options), len(options)))
    where = (cells["seat"].to_numpy(), positions(options, cells["truth"]), positions(options, cells["label"]))
    np.add.at(counts, where, cells["votes"].to_numpy(float))
    met = counts.sum(axis=2, keepdims=True)
    return counts / np.where(met.round() >= 1, met, np.nan)

"""What a format makes of one table, and the steps that formats share."""

from collections import Counter
from dataclasses import dataclass, field

import pandas as pd

from labeltrust.errors import LabeltrustError
from labeltrust.files.table import Table
from labeltrust.files.values import filled
from labeltrust.work import KEY, VOTE_COLUMNS

Mark = tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Reading:
    """The votes in one table. Every id and label is text.

    kind: what the table was taken for, as a phrase.
    rows: how many rows it has, or annotations in a nested export: see `unit`.
    votes: `VOTE_COLUMNS`, and perhaps `seconds` and `voted_at`. An annotator may still have two on one question.
    left_out: why each other answer is no vote. A row holds one answer for each column of labels.
    data: indexed by task.
    gold: `task`, `question`, `label`.
    id_column: set where the tool made up the task ids, so that they mean nothing in another file.
    annotations: for Label Studio, a mark for each annotation that starts with its id, and no other install has.
    """

    table: Table
    kind: str
    rows: int
    unit: str = "row"
    votes: pd.DataFrame
    left_out: Counter[str]
    data: pd.DataFrame
    gold: pd.DataFrame | None = None
    notes: list[str] = field(default_factory=list)
    id_column: str | None = None
    annotations: frozenset[Mark] = frozenset()


def gather(
    table: Table, rows: pd.DataFrame, answers: pd.DataFrame, *, void: pd.Series | None = None
) -> tuple[pd.DataFrame, Counter[str]]:
    """Return a vote for each filled cell of `answers`, and the count of the others by cause.

    rows: what a row's votes share: `task`, and `annotator` or `question` or both, and any details. The names of the
        columns of `answers` fill in the one that is missing.
    void: why a row's answers do not count, or "".
    """
    counted = pd.Series(True, rows.index) if void is None else void == ""
    left_out: Counter[str] = Counter()
    if void is not None:
        left_out.update((void[~counted].value_counts() * answers.shape[1]).to_dict())
    heading = {"annotator", "question"} - set(rows.columns)
    parts = [pd.DataFrame(columns=VOTE_COLUMNS, dtype=str)] if answers.empty else []
    for name, labels in answers.items():
        given = counted & (labels != "")
        parts.append(rows[given].assign(label=labels[given], **dict.fromkeys(heading, name)))
    votes = pd.concat(parts).sort_index(kind="stable")
    left_out["empty"] += int(counted.sum()) * answers.shape[1] - len(votes)
    placed = _placed(votes, table)
    left_out["without an annotator"] += len(votes) - len(placed)
    return placed, +left_out


def task_data(cells: pd.DataFrame, task: pd.Series) -> pd.DataFrame:
    """Return each task's first filled value in each column, indexed by task."""
    known = task != ""
    if cells.columns.empty:
        return pd.DataFrame(index=pd.Index(task[known].unique(), name="task"))
    return cells[known].mask(cells == "").groupby(task[known].rename("task"), sort=False).first().fillna("")


def gold_in(labels: pd.Series, task: pd.Series, question: pd.Series | str) -> pd.DataFrame:
    """Return the known answers that a column holds beside the votes."""
    gold = pd.DataFrame({"task": task, "question": question, "label": labels})
    return gold.loc[filled(labels).index].drop_duplicates(KEY)


def void_by_status(status: pd.Series) -> pd.Series:
    """Return "rejected" or "skipped" for the rows whose status says so, and "" for the rest."""
    causes = {"rejected": "rejected", "skipped": "skipped", "expired": "skipped", "cancelled": "skipped"}
    return status.str.lower().map(causes).fillna("")


def with_prefix(cells: pd.DataFrame, prefix: str) -> pd.DataFrame:
    """Return the columns whose names start with `prefix`, named without it."""
    return cells[[name for name in cells if name.startswith(prefix)]].rename(columns=lambda n: n.removeprefix(prefix))


def _placed(votes: pd.DataFrame, table: Table) -> pd.DataFrame:
    """Drop what nobody signed, such as a row of totals. A signed vote must say what it is for."""
    votes = votes[votes["annotator"] != ""]
    for column in KEY:
        if (blank := votes[column] == "").any():
            raise LabeltrustError(
                f"Row {blank.idxmax()} of {table.name} has a label but no {column}. Fill in the {column} on every row."
            )
    return votes

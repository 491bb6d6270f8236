"""A wide table: a row for each task, and a column for each annotator."""

import re
from collections import Counter

import pandas as pd

from labeltrust.files import columns as roles
from labeltrust.files.columns import Request, named_column
from labeltrust.files.formats.wide_annotators import annotator_columns
from labeltrust.files.questions import as_labels
from labeltrust.files.reading import Reading, described, gather, gold_in, task_data
from labeltrust.files.table import Table, listed
from labeltrust.files.values import filled

QUESTION = "label"
_TOTALS = r"(?i)(grand )?(totals?|sum|count|average|mean):?"


def read(table: Table, request: Request) -> Reading | None:
    cells = table.cells
    named = [named_column(table, label, "--label") for label in request.labels]
    task = named_column(table, request.task, "--task") if request.task else _task(cells, named)
    question = task and _question(cells, task)
    if task and not question and filled(cells[task]).duplicated().mean() > 0.25:
        return None
    people = named or annotator_columns(cells.drop(columns=[name for name in (task, question) if name]), table.name)
    # Without ids, a first column that is nobody's would be the tasks of a long table, whose other columns hold numbers.
    if len(people) < 2 or not (task or named or table.columns[0] in people):
        return None
    return _read(table, task, question, people)


def _read(table: Table, task: str | None, question: str | None, people: list[str]) -> Reading:
    cells = table.cells
    ids = cells[task] if task else pd.Series(cells.index.astype(str), cells.index)
    rows = pd.DataFrame({"task": ids, "question": cells[question] if question else QUESTION})
    totals = ids.str.fullmatch(_TOTALS)
    rest = [name for name in cells.columns.drop(people) if name != question and (cells[name] != "").any()]
    gold = roles.GOLD.first(rest)
    data = [name for name in rest if name != gold and (name != task or roles.TEXT.fits(name))]
    answers = _whole_numbers(cells[[*people, gold] if gold else people])
    votes, left_out = gather(table, rows, answers[people], void=totals.map({True: "in a row of totals", False: ""}))
    votes = votes.assign(label=as_labels(votes["label"], table.name))
    empty_lists = votes["label"] == ""
    columns = described(
        task=task or "the row's number", question=question, annotators=listed(people), gold=gold, data=listed(data)
    )
    return Reading(
        table=table,
        kind=f"a wide table ({columns})",
        rows=len(cells),
        votes=votes[~empty_lists],
        left_out=left_out + Counter(empty=int(empty_lists.sum())),
        data=task_data(cells.loc[~totals, data], ids[~totals]),
        gold=gold_in(answers[gold], ids, rows["question"]) if gold else None,
    )


def _task(cells: pd.DataFrame, named: list[str]) -> str | None:
    """Return the column that is named like a task's id, or else the first column if it tells the rows apart."""
    free = [name for name in cells if name not in named]
    by_name = [name for name in roles.TASK.among(free) if len(filled(cells[name])) > len(cells) / 2]
    fitting = (name for name in by_name if filled(cells[name]).is_unique or _question(cells, name))
    first = (name for name in free[:1] if filled(cells[name]).is_unique and len(filled(cells[name])) > len(cells) / 2)
    return next(fitting, None) or next(iter(by_name), None) or next(first, None)


def _question(cells: pd.DataFrame, task: str) -> str | None:
    """Return the column that tells a task's several rows apart."""
    candidates = roles.QUESTION.among([name for name in cells if name != task])
    if candidates and not cells[task].is_unique:
        return next((name for name in candidates if not cells.duplicated([task, name]).any()), None)
    return None


def _whole_numbers(cells: pd.DataFrame) -> pd.DataFrame:
    """pandas writes 1 as 1.0 in a column that has a blank, and as 1 in its full neighbour. Those are one label."""
    distinct = {name: filled(values.drop_duplicates()).tolist() for name, values in cells.items()}
    floats = {name for name, labels in distinct.items() if labels and all(re.fullmatch(r"-?\d+\.0", x) for x in labels)}
    others = [label for name, labels in distinct.items() if name not in floats for label in labels]
    if not others or any(label.endswith(".0") for label in others):
        return cells
    return cells.apply(lambda values: values.str.removesuffix(".0")) if floats else cells

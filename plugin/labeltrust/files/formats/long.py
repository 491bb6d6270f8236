"""A long table: a row for each task and annotator, with one or more columns of labels."""

import pandas as pd

from labeltrust.annotations import as_seconds, as_times
from labeltrust.files import columns as roles
from labeltrust.files.columns import Request, named_column, words
from labeltrust.files.formats.wide_annotators import annotator_columns
from labeltrust.files.questions import single_choice
from labeltrust.files.reading import Reading, described, gather, gold_in, task_data, void_by_status
from labeltrust.files.table import Table, listed
from labeltrust.files.values import could_be_labels, filled, varies_within

_DETAILS = (roles.SECONDS, roles.TIME, roles.STATUS, roles.SKIPPED, roles.GOLD, roles.DERIVED, roles.ANNOTATOR)


def read(table: Table, request: Request) -> Reading | None:
    cells = table.cells
    named = [named_column(table, label, "--label") for label in request.labels]
    task = request.task and named_column(table, request.task, "--task")
    free = [column for column in table.columns if column not in (task, *named)]
    annotator = _annotator(table, request, free)
    if annotator is None:
        return None
    free = [column for column in free if column != annotator]
    task = task or _task(table, free, annotator)
    if task and not request.annotator and _is_wide(table, task, annotator):
        return None
    if task is None:
        raise table.lacks("task column", "Name the right one with --task COLUMN.")
    free = [column for column in free if column != task]
    labels = named or _labels(table, free, cells[task])
    return _read(table, task, annotator, labels, named=bool(named))


def _read(table: Table, task: str, annotator: str, labels: list[str], *, named: bool) -> Reading:
    cells = table.cells
    rest = [column for column in table.columns if column not in (task, annotator, *labels)]
    answers, notes = single_choice(cells[labels], cells[task], table.name, named=named)
    question = _question(cells, rest, task) if len(labels) == 1 else None
    gold = roles.GOLD.first(rest) if len(labels) == 1 else None
    shared = {"task": task, "question": question, "annotator": annotator}
    rows = pd.DataFrame({role: cells[column] for role, column in shared.items() if column} | _details(cells, rest))
    votes, left_out = gather(table, rows, answers, void=_void(cells, rest))
    others = [column for column in rest if column != question and not _is_detail(column)]
    data = [
        c for c in others if (roles.TEXT.fits(c) and not question) or not varies_within(filled(cells[c]), cells[task])
    ]
    unread = [column for column in others if column not in data]
    return Reading(
        table=table,
        kind=f"a long table ({described(**shared, label=listed(answers.columns), gold=gold)})",
        rows=len(cells),
        votes=votes,
        left_out=left_out,
        data=task_data(cells[[task, *data] if roles.TEXT.fits(task) else data], cells[task]),
        gold=gold_in(cells[gold], cells[task], cells[question] if question else labels[0]) if gold else None,
        notes=[*notes, f"Columns not read: {listed(unread)}."] if unread else notes,
    )


def _annotator(table: Table, request: Request, free: list[str]) -> str | None:
    if request.annotator:
        return named_column(table, request.annotator, "--annotator")
    return roles.ANNOTATOR.first(free)


def _is_wide(table: Table, task: str, annotator: str) -> bool:
    """In a wide table, a column called `reviewer` holds labels, and one called `user` holds the tweet's author."""
    if roles.CERTAIN_ANNOTATOR.fits(annotator) and roles.LABEL.first(table.columns):
        return False
    ids = roles.TASK.first(table.columns)
    if ids is None or not table.cells[ids].is_unique:
        return False
    people = annotator_columns(table.cells.drop(columns=ids), table.name)
    return bool(people) and (task == ids or task in people)


def _task(table: Table, free: list[str], annotator: str) -> str | None:
    """Prefer a column that several annotators share, each of them once: `id` may number the rows, not the tasks."""
    cells = table.cells
    candidates = [
        column for column in roles.TASK.among(free) if not (roles.ANNOTATOR.fits(column) or roles.LABEL.fits(column))
    ]
    if candidates and words(candidates[0]) == "id" and cells[candidates[0]].is_unique:
        candidates += [column for column in free if not _is_detail(column) and not roles.LABEL.fits(column)]
    if len(candidates) < 2:
        return next(iter(candidates), None)
    for column in candidates:
        key = [column, annotator, *(name for name in roles.QUESTION.among(free) if name != column)]
        if cells[column].duplicated().any() and cells.duplicated(key).mean() < (
            0.6 if column == candidates[0] else 0.1
        ):
            return column
    return candidates[0]


def _labels(table: Table, free: list[str], task: pd.Series) -> list[str]:
    """Return the column that is named like a label, or else those in which annotators differ."""
    cells = table.cells
    by_name = roles.LABEL.among(free)
    if len(by_name) == 1 and words(by_name[0]) == "label":
        return by_name
    plain = [column for column in free if not _is_detail(column) and not roles.QUESTION.fits(column)]
    plain = [column for column in plain if not (roles.TASK.fits(column) and cells[column].is_unique)]  # the row's id
    varying = [column for column in plain if varies_within(filled(cells[column]), task)]
    if named := [column for column in by_name if column in varying]:
        return named[:1]
    possible = [column for column in plain if could_be_labels(cells[column], task) and not roles.REMARK.fits(column)]
    found = [column for column in possible if column in varying] or by_name[:1] or possible[: len(possible) == 1]
    if not found:
        raise table.lacks("column that is clearly the label", "Name the right one with --label COLUMN.")
    return found


def _question(cells: pd.DataFrame, rest: list[str], task: str) -> str | None:
    """A column called `question` may instead hold the task's text, which is the same on all its rows."""
    for column in roles.QUESTION.among(rest):
        names = filled(cells[column])
        if names.nunique() == 1 or varies_within(names, cells[task]):
            return column
    return None


def _details(cells: pd.DataFrame, rest: list[str]) -> dict[str, pd.Series]:
    details = {}
    if column := roles.SECONDS.first(rest):
        details["seconds"] = as_seconds(cells[column].str.replace(",", "."))
    if column := roles.TIME.first(rest):
        details["voted_at"] = as_times(cells[column])
    return details


def _void(cells: pd.DataFrame, rest: list[str]) -> pd.Series | None:
    if column := roles.SKIPPED.first(rest):
        return cells[column].str.lower().isin(["true", "yes", "1"]).map({True: "skipped", False: ""})
    column = roles.STATUS.first(rest)
    return void_by_status(cells[column]) if column else None


def _is_detail(column: str) -> bool:
    return any(role.fits(column) for role in _DETAILS)

"""A wide table: a row for each task, and a column for each annotator."""

import re
from collections import Counter

import pandas as pd

from labeltrust.errors import LabeltrustError
from labeltrust.files import columns as roles
from labeltrust.files.columns import Request, named_column, words
from labeltrust.files.questions import single_choice
from labeltrust.files.reading import Reading, gather, gold_in, task_data
from labeltrust.files.spelling import fold
from labeltrust.files.table import Table, listed
from labeltrust.files.values import filled, is_prose
from labeltrust.scoring import MAX_OPTIONS

QUESTION = "label"
_NOT_PEOPLE = (roles.GOLD, roles.DERIVED, roles.REMARK, roles.TEXT, roles.SECONDS, roles.TIME, roles.STATUS)


def read(table: Table, request: Request) -> Reading | None:
    cells = table.cells
    named = [named_column(table, label, "--label") for label in request.labels]
    task_column = named_column(table, request.task, "--task") if request.task else _task_column(cells, named)
    task = cells[task_column] if task_column else pd.Series(cells.index.astype(str), cells.index)
    rest = [column for column in table.columns if column != task_column]
    question = next((name for name in roles.QUESTION.among(rest) if _asks_again(cells[name], task)), None)
    if not question and filled(task).duplicated().mean() > 0.25:
        return None
    people = named or _people(cells[[column for column in rest if column != question]], table.name)
    if len(people) < 2:
        return None
    rows = pd.DataFrame({"task": task, "question": cells[question] if question else QUESTION})
    is_total = task.str.fullmatch(r"(?i)(grand )?(totals?|sum|count|average|mean):?")
    votes, left_out = gather(table, rows, _whole_numbers(cells[people]), void=is_total.map({True: "totals", False: ""}))
    labels, _ = single_choice(votes[["label"]].reset_index(drop=True), task, table.name, named=True)
    gold = roles.GOLD.first([column for column in rest if column not in people])
    data = [c for c in table.columns if c not in {*people, gold, question} and (c != task_column or roles.TEXT.fits(c))]
    used = {"task": task_column or "the row's number", "question": question, "annotators": listed(people), "gold": gold}
    return Reading(
        table=table,
        kind=f"a wide table ({'; '.join(f'{role}: {column}' for role, column in used.items() if column)})",
        rows=len(cells),
        votes=votes.assign(label=labels["label"].array) if len(votes) else votes,
        left_out=left_out,
        data=task_data(cells.loc[~is_total, [c for c in data if (cells[c] != "").any()]], task[~is_total]),
        gold=gold_in(_whole_numbers(cells[[gold, *people]])[gold], task, rows["question"]) if gold else None,
    )


def _task_column(cells: pd.DataFrame, named: list[str]) -> str | None:
    """Return the column named like a task's id, or else the first if it tells the rows apart."""
    free = [column for column in cells if column not in named]
    by_name = [column for column in roles.TASK.among(free) if filled(cells[column]).size > len(cells) / 2]
    distinct = [column for column in [*by_name, *free[:1]] if filled(cells[column]).is_unique]
    asks_several = roles.QUESTION.first(free) is not None
    candidates = by_name + distinct if asks_several or not set(by_name) & set(distinct) else distinct
    return next(iter(candidates), None)


def _asks_again(question: pd.Series, task: pd.Series) -> bool:
    return bool(task.duplicated().any()) and not pd.DataFrame({"task": task, "question": question}).duplicated().any()


def _people(cells: pd.DataFrame, name: str) -> list[str]:
    """Return the columns that draw on one list of labels."""
    plain = [column for column in cells if not any(role.fits(column) for role in _NOT_PEOPLE)]
    uses = {column: _label_counts(cells[column]) for column in plain}
    groups = [group for group in _overlapping({c: counts for c, counts in uses.items() if counts}) if len(group) > 1]
    if len(groups) > 1 or (groups and _is_grid(groups[0])):
        raise LabeltrustError(
            f"{name} seems to have a column for each annotator on more than one question: "
            f"{listed([column for group in groups for column in group])}. Name the columns of one question, "
            "with --label for each, or give the table a row for each task and question."
        )
    return groups[0] if groups else []


def _label_counts(values: pd.Series) -> Counter[str]:
    """Count a column's labels however they are spelt. Empty if it holds something else."""
    counts = filled(values).value_counts()
    all_differ = len(counts) == counts.sum()
    if len(counts) > MAX_OPTIONS or (all_differ and len(counts) > 2 and is_prose(values)):
        return Counter()
    labels: Counter[str] = Counter()
    for label, count in counts.items():
        labels[fold(label).removesuffix(".0")] += count
    return labels


def _overlapping(uses: dict[str, Counter[str]]) -> list[list[str]]:
    """Group the columns, so that at least half of each one's cells hold a label that another in its group uses."""
    users = Counter(label for counts in uses.values() for label in counts)
    groups: list[tuple[set[str], list[str]]] = []
    for column, counts in uses.items():
        shared = {label for label in counts if users[label] > 1}
        if 2 * sum(counts[label] for label in shared) >= counts.total():
            touching = [group for group in groups if group[0] & shared]
            merged = shared.union(*(group[0] for group in touching)), [c for group in touching for c in group[1]]
            groups = [group for group in groups if group not in touching] + [(merged[0], [*merged[1], column])]
    return [[column for column in uses if column in set(members)] for _, members in groups]


def _is_grid(names: list[str]) -> bool:
    """Whether the names pair every one of several people with every one of several questions, as `ana_q1` does."""
    parts = [words(name).rpartition(" ") for name in names]
    firsts, lasts = {part[0] for part in parts}, {part[2] for part in parts}
    return min(len(firsts), len(lasts)) > 1 and len(firsts) * len(lasts) == len(names)


def _whole_numbers(cells: pd.DataFrame) -> pd.DataFrame:
    """pandas writes 1 as 1.0 in a column that has a blank, and as 1 in its full neighbour. Those are one label."""
    distinct = {name: filled(values.drop_duplicates()).tolist() for name, values in cells.items()}
    floats = [name for name, labels in distinct.items() if labels and all(re.fullmatch(r"-?\d+\.0", x) for x in labels)]
    others = [label for name, labels in distinct.items() if name not in floats for label in labels]
    if not others or any(label.endswith(".0") for label in others):
        return cells
    return cells.assign(**{name: cells[name].str.removesuffix(".0") for name in floats})

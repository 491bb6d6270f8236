"""Which columns of a wide table are annotators: those that draw on one list of labels."""

import re
from collections import Counter

import pandas as pd

from labeltrust.errors import LabeltrustError
from labeltrust.files import columns as roles
from labeltrust.files.columns import stem, words
from labeltrust.files.spelling import fold
from labeltrust.files.table import MissingColumnError, listed
from labeltrust.files.values import filled, is_prose
from labeltrust.scoring import MAX_OPTIONS

_NOBODY = (roles.GOLD, roles.DERIVED, roles.REMARK, roles.SECONDS, roles.TIME, roles.STATUS)


def annotator_columns(cells: pd.DataFrame, name: str) -> list[str]:
    """Return the annotators' columns, in order, or none if no two columns share their labels."""
    counts = {column: _label_counts(cells[column]) for column in cells if not any(r.fits(column) for r in _NOBODY)}
    counts = {column: labels for column, labels in counts.items() if labels}
    groups = [group for group in _sharing_labels(counts) if len(group) > 1]
    if len(groups) > 1:  # `model_a` and `model_b` share their values too, but never in one row
        groups = [group for group in groups if _ever_agree(cells[group])] or groups
    if not groups:
        return []
    _refuse_several_questions(groups, name)
    _refuse_votes_as_header(groups[0], counts, name)
    return _without_final_label(_with_dissenters(groups[0], list(counts)))


def _label_counts(values: pd.Series) -> Counter[str]:
    """Count a column's labels however they are spelt. Empty if it holds something else."""
    counts = filled(values).value_counts()
    labels: Counter[str] = Counter()
    if len(counts) <= MAX_OPTIONS and not (2 < len(counts) == counts.sum() and is_prose(values)):
        for label, count in counts.items():
            labels[fold(label).removesuffix(".0")] += count
    return labels


def _sharing_labels(counts: dict[str, Counter[str]]) -> list[list[str]]:
    """Group the columns, so that at least half of each one's cells hold a label that another in its group uses."""
    users = Counter(label for labels in counts.values() for label in labels)
    groups: list[tuple[set[str], set[str]]] = []  # labels, columns
    for column, labels in counts.items():
        shared, members = {label for label in labels if users[label] > 1}, {column}
        if 2 * sum(labels[label] for label in shared) >= labels.total():
            for group in [group for group in groups if group[0] & shared]:
                groups.remove(group)
                shared, members = shared | group[0], members | group[1]
            groups.append((shared, members))
    return [[column for column in counts if column in members] for _, members in groups]


def _ever_agree(cells: pd.DataFrame) -> bool:
    return bool(filled(cells.stack()).droplevel(1).reset_index().duplicated().any())


def _with_dissenters(people: list[str], columns: list[str]) -> list[str]:
    """Add someone who used only labels of their own, if they are numbered like the others."""
    stems = set(map(stem, people))
    return [column for column in columns if stem(column) in stems]


def _without_final_label(people: list[str]) -> list[str]:
    """A plain `label` beside `ana` and `ben` is the outcome. Beside `label2` and `label3` it is a vote."""
    others = [column for column in people if words(stem(column)) != "label"]
    return others if len(others) == len(people) - 1 > 1 else people


def _refuse_several_questions(groups: list[list[str]], name: str) -> None:
    halves = [words(column).rpartition(" ") for column in groups[0]]
    firsts, lasts = {half[0] for half in halves}, {half[2] for half in halves}
    is_grid = min(len(firsts), len(lasts)) > 1 and len(firsts) * len(lasts) == len(halves)  # ana_q1, ana_q2, ben_q1...
    if len(groups) > 1 or is_grid:
        raise LabeltrustError(
            f"{name} seems to have a column for each annotator on more than one question: "
            f"{listed([column for group in groups for column in group])}. Name the columns of one question, "
            "with --label for each, or give the table a row for each task and question."
        )


def _refuse_votes_as_header(people: list[str], counts: dict[str, Counter[str]], name: str) -> None:
    headings = [fold(re.sub(r" \(\d+\)$", "", column)) for column in people]
    labels = set().union(*(counts[column] for column in people))
    if len(set(headings)) < len(headings) and set(headings) <= labels:
        raise MissingColumnError(f"{name} starts with votes, not with a header. Add a row that names its columns.")

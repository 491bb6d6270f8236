"""Who has voted on each question, who left it blank, and who can still be asked."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from labeltrust.settings import Settings
from labeltrust.work import Work

ACTIVE_DAYS = 14


@dataclass(frozen=True, kw_only=True)
class Turnout:
    """Counts for each task x question, in that order: every array has shape (tasks * questions,).

    votes: all but those of ignored people. counted: of those, the votes of people not flagged as no better than
    chance. blank: such people who submitted the task without answering this question. left: such people who are
    active and have neither submitted nor skipped the task; inf where there is no telling.
    """

    votes: np.ndarray
    counted: np.ndarray
    blank: np.ndarray
    left: np.ndarray


def count_turnout(work: Work, votes: pd.DataFrame, settings: Settings, by_chance: pd.Index) -> Turnout:
    """Count the people on each question, from `numbered_votes`. A vote `counts` unless its annotator is `by_chance`."""
    tasks, questions = work.data.index, work.options
    row = votes["row"].to_numpy()
    task = row // len(questions)
    counts = votes["counts"].to_numpy()
    counted = np.bincount(row[counts], minlength=len(tasks) * len(questions))
    if work.visits is None:
        submitted = counted if len(questions) == 1 else _people(task[counts], votes["annotator"][counts], len(tasks))
        left = np.full(len(tasks), np.inf)
    else:
        visits = work.visits[~work.visits["annotator"].isin([*settings.ignore, *by_chance])]
        submitted = _visitors(visits[~visits["skipped"].astype(bool)], tasks)
        is_arriving = work.votes["annotator"].nunique() < settings.min_votes  # the ignored have arrived too
        team = _active(votes).difference([*by_chance, *work.departed], sort=False)
        left = np.full(len(tasks), np.inf) if is_arriving else _left_to_vote(team, work.visits, tasks)
    return Turnout(
        votes=np.bincount(row, minlength=len(counted)),
        counted=counted,
        blank=np.maximum(np.repeat(submitted, len(questions)) - counted, 0),
        left=np.repeat(left, len(questions)),
    )


def numbered_votes(work: Work, settings: Settings) -> pd.DataFrame:
    """Return the votes of all but the ignored, each with its `row` in tasks x questions."""
    votes = work.votes[~work.votes["annotator"].isin(settings.ignore)] if settings.ignore else work.votes
    return votes.assign(row=rows_of(work, votes))


def rows_of(work: Work, table: pd.DataFrame) -> np.ndarray:
    """Number each row's `task` and `question` by its place in tasks x questions."""
    question = positions(pd.Index(list(work.options)), table["question"])
    return positions(work.data.index, table["task"]) * len(work.options) + question


def positions(index: pd.Index, values: pd.Series | pd.Index) -> np.ndarray:
    """Return where each value is in `index`, or -1. With many ids as text, this is far quicker than `isin`."""
    codes, distinct = pd.factorize(values, use_na_sentinel=False)
    return index.get_indexer(distinct)[codes]


def _left_to_vote(team: pd.Index, visits: pd.DataFrame, tasks: pd.Index) -> np.ndarray:
    if team.empty:  # a task that nobody has seen stays open for whoever comes
        return np.where(_visitors(visits, tasks) == 0, np.inf, 0)
    return len(team) - _visitors(visits[visits["annotator"].isin(team)], tasks)


def _active(votes: pd.DataFrame) -> pd.Index:
    """Return those who voted on one of the last 14 days that had any vote. An undated vote counts as recent."""
    if "voted_at" not in votes:
        return pd.Index(votes["annotator"].unique())
    day = pd.to_datetime(votes["voted_at"], utc=True, cache=False).dt.floor("D")
    first_day = day.drop_duplicates().nlargest(ACTIVE_DAYS).min()
    return pd.Index(votes["annotator"][~(day < first_day)].unique())


def _visitors(visits: pd.DataFrame, tasks: pd.Index) -> np.ndarray:
    return _people(positions(tasks, visits["task"]), visits["annotator"], len(tasks))


def _people(task: np.ndarray, annotator: pd.Series, tasks: int) -> np.ndarray:
    """Return the number of distinct annotators on each task."""
    person = pd.factorize(annotator)[0]
    return np.bincount(pd.unique(person * tasks + task) % max(tasks, 1), minlength=tasks)

"""What a scorer is given and what it returns: arrays of positions, with no ids in them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

NO_GOLD = -1


@dataclass(frozen=True, kw_only=True)
class Poll:
    """The votes on all the questions that share one set of options.

    question, annotator, label: shape (votes,), positions counted from 0, sorted by question. Every question and
        every annotator has a vote.
    options: how many options there are, at least 2.
    gold: shape (questions,), the right option, or `NO_GOLD`.
    texts: shape (questions,), "" where a question has no text. None if none has.
    """

    question: np.ndarray
    annotator: np.ndarray
    label: np.ndarray
    options: int
    gold: np.ndarray
    texts: np.ndarray | None = None

    @property
    def questions(self) -> int:
        return len(self.gold)

    @cached_property
    def workload(self) -> np.ndarray:
        """Each annotator's number of votes, shape (annotators,)."""
        return np.bincount(self.annotator)

    @cached_property
    def turnout(self) -> np.ndarray:
        """Each question's number of votes, shape (questions,)."""
        return np.bincount(self.question)

    @cached_property
    def counts(self) -> np.ndarray:
        """The votes for each option, shape (questions, options)."""
        return self.tally()

    def tally(self, weights: np.ndarray | None = None) -> np.ndarray:
        """Sum one weight for each vote into shape (questions, options)."""
        cells = np.bincount(self.question * self.options + self.label, weights, self.questions * self.options)
        return cells.reshape(self.questions, self.options)

    def with_gold(self, confidences: np.ndarray) -> np.ndarray:
        """Make gold certain, in place, in an array of shape (questions, options)."""
        known = np.flatnonzero(self.gold != NO_GOLD)
        confidences[known] = 0
        confidences[known, self.gold[known]] = 1
        return confidences


@dataclass(frozen=True)
class Scores:
    """confidences: shape (questions, options), at least 0. trust: shape (annotators,)."""

    confidences: np.ndarray
    trust: np.ndarray

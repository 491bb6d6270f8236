"""How each annotator votes when each option is true, shrunk toward the crowd so that a few votes make sense."""

import numpy as np
from scipy.sparse import csr_array

from labeltrust.scoring.poll import Poll

# Priors, in votes. A row of a matrix has an entry for each option, so its prior grows with their number.
FIRST_RIGHT = 2.0  # right votes that the crowd's overall accuracy starts with, beside one random vote
CROWD_PRIOR = 5.0  # for each option: how firmly a row of the crowd's matrix holds to that accuracy, with even errors
SKILL_PRIOR = 5.0  # how firmly an annotator's skill holds to the crowd's
OWN_PRIOR = (6.0, 2.0)  # once, and for each option: how firmly a row of their own matrix holds to crowd and skill
VOICE = 30.0  # the most votes' worth that one annotator adds to the crowd's matrix, however busy they are
BATCH = 2**16  # numbers weighed at a time, to stay in the processor's cache


class Profiles:
    """Confusion matrices counted against `truths`, shape (questions, options); a row of zeros counts for nothing.

    Only the columns that occur are kept: one for each of the poll's cells. Arrays here have the true option first.
    """

    def __init__(self, poll: Poll, truths: np.ndarray) -> None:
        self.poll, self.truths, cells = poll, truths, poll.cells
        said = cells.matrix.T @ truths
        self.said = np.ascontiguousarray(said.T)  # (options, cells)
        self.met = np.add.reduceat(self.said, np.flatnonzero(np.diff(cells.annotator, prepend=-1)), axis=1)
        self.votes = self.met.sum(axis=0)  # (annotators,), as are `right` and `expected`
        self.crowd = self._crowd(said)
        self.accuracy = self.crowd.diagonal()
        self.right = np.bincount(cells.annotator, said[np.arange(len(said)), cells.label])
        self.expected = self.accuracy @ self.met
        self.mean = (self.expected.sum() + self.accuracy.mean()) / (self.votes.sum() + 1)

    def _crowd(self, said: np.ndarray) -> np.ndarray:
        """The typical annotator's matrix, P(label | truth), shape (options, options)."""
        cells, options = self.poll.cells, self.poll.options
        voice = 1 / (1 + self.votes / VOICE)
        voice *= (self.votes.sum() + 1) / (voice @ self.votes + 1)
        by_label = csr_array((voice[cells.annotator], (cells.label, np.arange(len(said)))), (options, len(said)))
        counts = (by_label @ said).T
        accuracy = (counts.trace() + FIRST_RIGHT + 1 / options) / (counts.sum() + FIRST_RIGHT + 1)
        counts += CROWD_PRIOR * options * np.where(np.eye(options), accuracy, (1 - accuracy) / (options - 1))
        return counts / counts.sum(axis=1, keepdims=True)

    def of_cells(self) -> np.ndarray:
        """Return log P(a cell's label | truth) for its annotator, shape (options, cells)."""
        return self._log_likelihood(np.arange(self.said.shape[1]), np.zeros(self.said.shape))

    def of_questions(self) -> np.ndarray:
        """Return log P(a question's votes | truth), shape (questions, options), with no vote vouching for itself."""
        poll, truths = self.poll, np.ascontiguousarray(self.truths.T)
        total = np.zeros(truths.shape)
        step = max(BATCH // poll.options, 1)
        for start in range(0, len(poll.question), step):
            question = poll.question[start : start + step]
            each = self._log_likelihood(poll.cells.of_vote[start : start + step], truths.take(question, axis=1))
            firsts = np.flatnonzero(np.diff(question, prepend=-1))
            total[:, question[0] : question[-1] + 1] += np.add.reduceat(each, firsts, axis=1)
        return total.T

    def _log_likelihood(self, cell: np.ndarray, own: np.ndarray) -> np.ndarray:
        """Weigh one vote from each of `cell`, leaving `own`, shape (options, len(cell)), out of its annotator's counts.

        Skill multiplies the odds of the crowd's diagonal by the annotator's odds of being right, over the odds that
        the crowd would have had on the same questions.
        """
        annotator, label = self.poll.cells.annotator[cell], self.poll.cells.label[cell]
        hit = (label, np.arange(len(cell)))
        votes = self.votes[annotator] - own.sum(axis=0) + SKILL_PRIOR
        right = self.right[annotator] - own[hit] + SKILL_PRIOR * self.mean
        expected = self.expected[annotator] - self.accuracy @ own + SKILL_PRIOR * self.mean
        skill = right * (votes - expected) / (expected * (votes - right))
        prior = self.crowd.take(label, axis=1)
        prior[hit] *= skill
        firmness = OWN_PRIOR[0] + OWN_PRIOR[1] * self.poll.options
        prior *= firmness / (1 + np.outer(self.accuracy, skill - 1))
        return np.log(
            (self.said.take(cell, axis=1) - own + prior) / (self.met.take(annotator, axis=1) - own + firmness)
        )

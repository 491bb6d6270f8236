"""How each annotator votes when each option is true, shrunk toward the crowd so that a few votes make sense."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csc_array

from labeltrust.scoring.poll import Poll

# Priors, in votes. A row of a matrix has an entry for each option, so its prior grows with their number.
FIRST_RIGHT = 2.0  # right votes that the crowd's overall accuracy starts with, beside one random vote
CROWD_PRIOR = 5.0  # for each option: how firmly a row of the crowd's matrix holds to that accuracy, with even errors
SKILL_PRIOR = 5.0  # how firmly an annotator's skill holds to the crowd's
OWN_PRIOR = (6.0, 2.0)  # once, and for each option: how firmly a row of their own matrix holds to crowd and skill
VOICE = 30.0  # the most votes' worth that one annotator adds to the crowd's matrix, however busy they are
LARGE_CELL = 50  # votes
BATCH = 2**15  # numbers weighed at a time, to stay in the processor's cache


class Profiles:
    """Confusion matrices counted against `truths`, shape (questions, options); a row of zeros counts for nothing.

    said: shape (cells, options), how often a cell's annotator gave its label when each option was true. Labels that
        an annotator never gave are not kept. met: shape (annotators, options), how often each option was true.
    votes, right, expected: shape (annotators,); `expected` is how many the crowd would have got right in their place.
    """

    def __init__(self, poll: Poll, truths: np.ndarray) -> None:
        self.poll, self.truths, cells = poll, truths, poll.cells
        self.said = cells.matrix.T @ self.truths
        self.met = sum_rows(self.said, cells.annotator, len(poll.workload))
        self.votes = self.met.sum(axis=1)
        self.crowd = self._crowd()
        self.accuracy = self.crowd.diagonal()
        self.right = np.bincount(cells.annotator, self.said[np.arange(len(self.said)), cells.label])
        self.expected = self.met @ self.accuracy
        self.mean = (self.expected.sum() + self.accuracy.mean()) / (self.votes.sum() + 1)

    def _crowd(self) -> np.ndarray:
        """The typical annotator's P(label | truth), shape (labels, truths)."""
        cells, options = self.poll.cells, self.poll.options
        voice = 1 / (1 + self.votes / VOICE)
        voice *= (self.votes.sum() + 1) / (voice @ self.votes + 1)
        counts = sum_rows(self.said, cells.label, options, voice[cells.annotator])
        accuracy = (counts.trace() + FIRST_RIGHT + 1 / options) / (counts.sum() + FIRST_RIGHT + 1)
        counts += CROWD_PRIOR * options * np.where(np.eye(options), accuracy, (1 - accuracy) / (options - 1))
        return counts / counts.sum(axis=0)

    def of_cells(self) -> np.ndarray:
        """Return log P(a cell's label | truth) for its annotator, shape (cells, options)."""
        result = np.empty_like(self.said)
        for cell in self._batches(np.arange(len(result))):
            result[cell] = self._log_likelihood(cell, np.zeros((len(cell), self.poll.options)))
        return result

    def leave_own_out(self, likelihood: np.ndarray, of_cells: np.ndarray) -> None:
        """Mend `likelihood`, the sum of `of_cells` over each question's votes, so that no vote vouches for itself.

        In a large cell one vote changes next to nothing, and is left in, unless it is on gold and so will be graded.
        """
        poll, cells = self.poll, self.poll.cells
        matters = (cells.size < LARGE_CELL)[cells.of_vote] | poll.on_gold
        for vote in self._batches(np.flatnonzero(matters)):
            cell, question = cells.of_vote[vote], poll.question[vote]
            change = self._log_likelihood(cell, self.truths.take(question, axis=0)) - of_cells.take(cell, axis=0)
            questions, place = np.unique(question, return_inverse=True)
            likelihood[questions] += sum_rows(change, place, len(questions))

    def _batches(self, positions: np.ndarray) -> Iterator[np.ndarray]:
        step = BATCH // self.poll.options
        return (positions[start : start + step] for start in range(0, len(positions), step))

    def _log_likelihood(self, cell: np.ndarray, own: np.ndarray) -> np.ndarray:
        """Weigh one vote from each of `cell`, leaving `own`, shape (len(cell), options), out of its annotator's counts.

        Skill multiplies the odds of the crowd's diagonal by the annotator's odds of being right, over the odds that
        the crowd would have had on the same questions.
        """
        annotator, label = self.poll.cells.annotator[cell], self.poll.cells.label[cell]
        hit = (np.arange(len(cell)), label)
        votes = self.votes[annotator] - np.einsum("vt->v", own) + SKILL_PRIOR
        right = self.right[annotator] - own[hit] + SKILL_PRIOR * self.mean
        expected = self.expected[annotator] - own @ self.accuracy + SKILL_PRIOR * self.mean
        skill = right * (votes - expected) / (expected * (votes - right))
        prior = self.crowd.take(label, axis=0)
        prior[hit] *= skill
        firmness = OWN_PRIOR[0] + OWN_PRIOR[1] * self.poll.options
        prior *= firmness / (1 + np.outer(skill - 1, self.accuracy))
        said, met = self.said.take(cell, axis=0) - own, self.met.take(annotator, axis=0) - own
        return np.log((said + prior) / (met + firmness))


def sum_rows(rows: np.ndarray, group: np.ndarray, groups: int, weights: np.ndarray | None = None) -> np.ndarray:
    """Add up the rows that share a `group`, into shape (groups, columns). A sparse product does it fastest."""
    weights = np.ones(len(rows)) if weights is None else weights
    return csc_array((weights, group, np.arange(len(rows) + 1)), (groups, len(rows))) @ rows

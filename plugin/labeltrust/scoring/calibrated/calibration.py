"""From evidence that takes votes as independent to chances that hold for real people, who err together."""

import numpy as np

from labeltrust.scoring.calibrated.recursion import Fit
from labeltrust.scoring.poll import Poll

BELIEVED = 0.65  # the share of the evidence that is believed, even of a single vote
CORRELATION = 0.25  # how much of each further vote repeats the others
PRIOR_SHARE = 0.8  # the options' shares are learnt from the same votes, so they count for less again
CLEAR_LEAD = 0.1  # in accuracy, with which a label's annotators may win without being the most
LEAD_PRIOR = 40  # votes' worth of an equal record that everyone starts with in that comparison
LONE = (0.7, 0.79)  # a confidence above the first figure is squeezed in below the second
SPLIT = (0.5, 0.6)


def temper(poll: Poll, fit: Fit) -> np.ndarray:
    """Return logits, shape (questions, options), that allow for people erring together.

    The logits are multiplied by BELIEVED. Then the leading option's odds against all the rest are raised to the power
    1 / (1 + CORRELATION * (n - 1)); flattening option by option would let many unlikely ones add up. Only telling
    votes count in n = (sum w)^2 / sum w^2, where w is the square of each annotator's evidence.
    """
    weights = (fit.evidence**2)[poll.annotator]
    telling = np.bincount(poll.question, weights) ** 2 / np.bincount(poll.question, weights**2)
    power = 1 / (1 + CORRELATION * (telling[:, None] - 1))
    logits = BELIEVED * (fit.likelihood + PRIOR_SHARE * fit.prior)
    return np.maximum(logits, _log_of_rest(logits)) * (power - 1) + logits


def _log_of_rest(logits: np.ndarray) -> np.ndarray:
    """Return the joint logit of all but the leading option, shape (questions, 1), exact however far they trail."""
    rest = logits.copy(order="K")
    rest[np.arange(len(rest)), rest.argmax(axis=1)] = -np.inf
    second = rest.max(axis=1, keepdims=True)
    return second + np.log(np.exp(rest - second, dtype=np.float32).sum(axis=1, keepdims=True, dtype=float))


def hold_back(poll: Poll, chances: np.ndarray) -> np.ndarray:
    """Keep a label with one vote, and a split among equals, short of acceptance. Works in place.

    There the confidence rests on how common the option is, or on the text, and not on people who checked each other.
    """
    label = chances.argmax(axis=1)
    votes = np.take_along_axis(poll.counts, label[:, None], axis=1)
    limits = [(_is_split(poll, chances, label, votes), SPLIT), (votes[:, 0] < 2, LONE)]
    for held, (knee, ceiling) in limits:
        rows = np.flatnonzero(held & (chances.max(axis=1) > knee))
        chances[rows] = _squeezed(chances[rows], label[rows], knee, ceiling)
    return poll.with_gold(chances)


def _is_split(poll: Poll, chances: np.ndarray, label: np.ndarray, votes: np.ndarray) -> np.ndarray:
    """Whether another option has as many `votes` as `label`, from annotators whose record is nearly as good."""
    right = poll.of_votes(chances)
    record = (np.bincount(poll.annotator, right) + LEAD_PRIOR * right.mean()) / (poll.workload + LEAD_PRIOR)
    backing = poll.tally(record) / np.maximum(poll.counts, 1)
    own = np.take_along_axis(backing, label[:, None], axis=1)
    return ((poll.counts >= votes) & (backing > own - CLEAR_LEAD)).sum(axis=1) > 1


def _squeezed(chances: np.ndarray, label: np.ndarray, knee: float, ceiling: float) -> np.ndarray:
    """Map each label's chance from knee..1 to knee..ceiling, and share the rest as the other options stood."""
    is_label = np.arange(chances.shape[1]) == label[:, None]
    kept = knee + (chances[is_label][:, None] - knee) * (ceiling - knee) / (1 - knee)
    others = np.where(is_label, 0, chances + np.finfo(float).tiny)
    return np.where(is_label, kept, (1 - kept) * others / others.sum(axis=1, keepdims=True))

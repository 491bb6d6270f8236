"""Profiles weigh votes into beliefs, beliefs give profiles, until stable."""

from dataclasses import dataclass

import numpy as np

from labeltrust.scoring.calibrated.profiles import Profiles
from labeltrust.scoring.poll import Poll, shares, softmax

ANCHOR = 0.45  # the anchor's part in what annotators are judged against
WELL_KNOWN = 200  # votes by the median annotator at which that part is halved
SMALL_TEAM = 30  # annotators
POWER = 3  # a vote weighs its annotator's evidence to this power in the anchor
MIN_EVIDENCE = 0.02
MAX_ROUNDS = 12
SETTLED = 2e-3  # mean change of a question's beliefs in a round


@dataclass(frozen=True, kw_only=True)
class Fit:
    """Where the recursion ends. All but the last two have shape (questions, options).

    likelihood: log P(votes | truth), were the votes independent. beliefs: the posterior that follows, gold at 1.
    truths: the blend of beliefs and weighted vote shares that annotators were judged against.
    prior: the log share of each option, shape (options,).
    evidence: the mean log-likelihood ratio that an annotator's votes give their labels, shape (annotators,).
    """

    likelihood: np.ndarray
    beliefs: np.ndarray
    truths: np.ndarray
    prior: np.ndarray
    evidence: np.ndarray


def settle(poll: Poll) -> Fit:
    """Run Dawid and Skene's recursion, anchored to the vote shares.

    Left alone, the recursion confirms itself: it learns that an option "means" whatever pattern of votes it once gave
    it. So annotators are judged against a blend of the beliefs and the anchor, where a vote counts only for its label.
    """
    weights = poll.first_weights
    beliefs = shares(poll.tally(weights))
    for _ in range(MAX_ROUNDS):
        truths = _anchored(poll, beliefs, weights)
        profiles = Profiles(poll, np.multiply(truths, poll.checked[:, None], order="C"))
        prior = _prior(poll.checked @ beliefs)
        cells = profiles.of_cells()
        evidence = _evidence(poll, cells)
        weights = evidence**POWER
        likelihood = poll.cells.matrix @ cells
        change, beliefs = beliefs, poll.with_gold(softmax(likelihood, prior))
        change -= beliefs
        if np.abs(change, out=change).sum() < SETTLED * len(beliefs):
            break
    profiles.leave_own_out(likelihood, cells)
    likelihood = np.asfortranarray(likelihood)
    beliefs = poll.with_gold(softmax(likelihood, prior))
    return Fit(likelihood=likelihood, beliefs=beliefs, truths=truths, prior=prior, evidence=evidence)


def _anchored(poll: Poll, beliefs: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Blend the beliefs with the weighted vote shares. Working in place spares a large poll much fresh memory."""
    blend = poll.tally(weights)
    blend /= blend.sum(axis=1, keepdims=True)
    blend -= beliefs
    blend *= _anchor_part(poll)
    blend += beliefs
    return poll.with_gold(blend)


def _anchor_part(poll: Poll) -> float:
    """The anchor blurs the profiles, so it fades where many annotators are well known. Small teams always need it."""
    typical = np.median(np.append(poll.workload, np.zeros(SMALL_TEAM)))
    return ANCHOR / (1 + (typical / WELL_KNOWN) ** 2)


def _prior(counts: np.ndarray) -> np.ndarray:
    return np.log((counts + 1) / (counts + 1).sum())


def _evidence(poll: Poll, log_likelihood: np.ndarray) -> np.ndarray:
    # One figure for an annotator, not one for each label: else votes for a rare option weigh most and it snowballs.
    cells = poll.cells
    ratio = log_likelihood[np.arange(len(cells.label)), cells.label] - log_likelihood.mean(axis=1)
    return np.maximum(np.bincount(cells.annotator, np.maximum(ratio, 0) * cells.size) / poll.workload, MIN_EVIDENCE)

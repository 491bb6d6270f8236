"""The `calibrated` scorer: a confidence is the chance that the label is right, trust the chance that a vote is."""

import numpy as np
from scipy.special import betaincinv

from labeltrust.scoring.calibrated.calibration import hold_back, temper
from labeltrust.scoring.calibrated.gold import fit_to_gold
from labeltrust.scoring.calibrated.recursion import settle
from labeltrust.scoring.calibrated.text import text_logits
from labeltrust.scoring.poll import Poll, Scores, softmax

TRUST_PRIOR = 2  # votes' worth of the crowd's mean that each trust starts with
FIRST_TRUST = 0.75  # the crowd's mean, before any vote is checked


def calibrated(poll: Poll) -> Scores:
    """Settle annotators' profiles and the beliefs, let the text vote, then turn the evidence into honest chances."""
    fit = settle(poll)
    logits = temper(poll, fit) + text_logits(poll, fit)
    chances = poll.with_gold(softmax(fit_to_gold(poll, logits)))
    return _with_trust(poll, hold_back(poll, chances), fit.beliefs)


def _with_trust(poll: Poll, confidences: np.ndarray, untempered: np.ndarray) -> Scores:
    """Count each annotator's right votes twice: as if people erred together, and as if they erred apart.

    The votes cannot tell which holds. Trust lies halfway, and its interval covers the Beta intervals of both.
    """
    counted = poll.counted
    votes = np.bincount(poll.annotator, counted)
    both = [np.bincount(poll.annotator, poll.of_votes(beliefs) * counted) for beliefs in (confidences, untempered)]
    fewest, most = np.sort(both, axis=0)
    right = (fewest + most) / 2
    crowd = (right.sum() + TRUST_PRIOR * FIRST_TRUST) / (votes.sum() + TRUST_PRIOR)
    trust = (right + TRUST_PRIOR * crowd) / (votes + TRUST_PRIOR)
    return Scores(
        confidences=confidences,
        beliefs=(confidences + untempered) / 2,
        trust=trust,
        trust_low=np.minimum(trust, betaincinv(fewest + 1, votes - fewest + 1, 0.025)),
        trust_high=np.maximum(trust, betaincinv(most + 1, votes - most + 1, 0.975)),
    )

"""The `paper` scorer.

Source: Peter Organisciak, "An Iterative Reliability Measure for Semi-Anonymous Annotators", JCDL 2012.
"""

import numpy as np

from labeltrust.errors import LabeltrustError
from labeltrust.scoring.poll import Poll, Scores

MAX_ROUNDS = 200
SETTLED = 1e-9


def paper(poll: Poll, *, kappa: float = 0.35) -> Scores:
    """Start every trust at 1, then make it the mean confidence of the annotator's votes plus `kappa`, until stable."""
    if not 0 < kappa < np.inf:
        raise LabeltrustError(f"kappa must be a number above 0, such as 0.35. It is {kappa}.")
    trust = np.ones(len(poll.workload))
    for _ in range(MAX_ROUNDS):
        mean_trust = poll.tally(trust[poll.annotator]) / np.maximum(poll.counts, 1)
        confidences = poll.with_gold(label_confidence(poll.counts, mean_trust))
        earned = np.bincount(poll.annotator, confidences[poll.question, poll.label]) / poll.workload
        before, trust = trust, earned + kappa
        if np.abs(trust - before).max() < SETTLED:
            break
    return Scores(confidences, trust)


def label_confidence(counts: np.ndarray, mean_trust: np.ndarray) -> np.ndarray:
    """Return each option's confidence, by the paper's Equation 1.

        C[i] = ln(1 + r[i] * prod_l(R[i] / (R[i] + r[l])))

    r is `counts`, the votes for each option; l runs over all options, i included. R is sum(r) * `mean_trust`, the
    mean trust of the annotators who chose each option. All have shape (questions, options). C >= 0 can exceed 1: it
    is not a probability.
    """
    question, option = np.nonzero(counts)
    weight = counts.sum(axis=1)[question] * mean_trust[question, option]
    product = counts[question, option].astype(float)
    # An option with no vote gives the factor 1, so only as many options count as one question has drawn votes for.
    for rival in np.sort(counts, axis=1).T[-np.bincount(question).max() :]:
        product *= weight / (weight + rival[question])
    confidences = np.zeros(counts.shape)
    confidences[question, option] = np.log1p(product)
    return confidences

"""The `calibrated` scorer."""

import numpy as np
from scipy.special import softmax

from labeltrust.scoring.poll import Poll, Scores


def calibrated(poll: Poll) -> Scores:
    """Weigh each vote by its annotator's confusion matrix, shrunk toward the crowd's."""
    k, question, annotator, label = poll.options, poll.question, poll.annotator, poll.label
    shares = poll.counts / poll.turnout[:, None]
    belief = shares
    for _ in range(20):
        weight = poll.with_gold(0.7 * belief + 0.3 * shares)
        own = weight[question]
        counts = np.zeros((len(poll.workload), k, k))
        np.add.at(counts, (annotator, label), own)
        crowd = counts.sum(axis=0) + 2 * np.eye(k) + 1 / k
        prior = (crowd[label] - own) / (crowd.sum(axis=0) - own)
        said = np.log((counts[annotator, label] - own + 10 * prior) / (counts.sum(axis=1)[annotator] - own + 10))
        logits = np.log(weight.sum(axis=0) - weight + 1)
        np.add.at(logits, question, said)
        belief = softmax(logits, axis=1)
    belief = poll.with_gold(softmax(logits * (0.77 / (1 + 0.17 * (poll.turnout - 1)))[:, None], axis=1))
    return Scores(belief, (np.bincount(annotator, belief[question, label]) + 1.4) / (poll.workload + 2))

"""Gold corrects the confidences with the project's own temperature and a bias for each option."""

import numpy as np
from scipy.special import log_softmax

from labeltrust.scoring.poll import Poll, softmax

TEMPERATURE_SPREAD = 0.35  # standard deviations of the normal priors on the log temperature and on each option's bias
BIAS_SPREAD = 0.3
DOUBTFUL, CONFIDENT = 0.7, 0.8  # a question between the two gets a blend of both corrections
FEW = 10  # gold questions that count for half; fewer count for much less, as one answer may be a slip


def fit_to_gold(poll: Poll, logits: np.ndarray) -> np.ndarray:
    """Return the corrected logits, shape (questions, options).

    Most gold is the reviewer's answers to doubtful questions, which say little about confident ones. So those have a
    correction of their own, in which all the doubtful gold weighs no more than the confident gold.
    """
    if not len(poll.known):
        return logits
    confidence = softmax(logits).max(axis=1)
    confident = confidence[poll.known] >= CONFIDENT
    balanced = np.where(confident, 1, min(1, confident.sum() / max((~confident).sum(), 1)))
    for_doubtful = _corrected(poll, logits, np.full(len(confident), _heed(len(confident))))
    for_confident = _corrected(poll, logits, balanced * _heed(confident.sum()))
    blend = np.interp(confidence, (DOUBTFUL, CONFIDENT), (0, 1))[:, None]
    return for_doubtful + blend * (for_confident - for_doubtful)


def _heed(answers: int) -> float:
    return answers**2 / (answers**2 + FEW**2)


def _corrected(poll: Poll, logits: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return t * logits + b, with the t and b that best predict the gold. `weights` has shape (gold questions,)."""
    from scipy.optimize import minimize  # slow to import, and most calls have no gold

    seen, gold = logits[poll.known], np.eye(poll.options)[poll.gold[poll.known]]

    def adjusted(x: np.ndarray, logits: np.ndarray) -> np.ndarray:
        return np.exp(TEMPERATURE_SPREAD * x[0]) * logits + BIAS_SPREAD * x[1:]

    def loss(x: np.ndarray) -> tuple[float, np.ndarray]:
        stated = log_softmax(adjusted(x, seen), axis=1)
        excess = weights[:, None] * (np.exp(stated) - gold)
        by_temperature = TEMPERATURE_SPREAD * np.exp(TEMPERATURE_SPREAD * x[0]) * (excess * seen).sum()
        gradient = x + np.append(by_temperature, BIAS_SPREAD * excess.sum(axis=0))
        return x @ x / 2 - weights @ (stated * gold).sum(axis=1), gradient

    return adjusted(minimize(loss, np.zeros(1 + poll.options), jac=True, method="L-BFGS-B").x, logits)

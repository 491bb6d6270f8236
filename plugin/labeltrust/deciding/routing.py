"""How many more votes to buy for a doubtful question, if any."""

import numpy as np

from labeltrust.scoring import Result
from labeltrust.settings import Settings


def gives_probabilities(result: Result) -> bool:
    """Whether a confidence is the chance of being right, which the paper's is not."""
    return result.scorer != "paper"


def votes_to_buy(confidences: np.ndarray, votes: np.ndarray, room: np.ndarray, settings: Settings) -> np.ndarray:
    """Return the votes to ask for, from 0 (the reviewer is the better buy) to `room`. `confidences` is (rows, k)."""
    ranked = -np.sort(-np.nan_to_num(np.pad(confidences, ((0, 0), (0, 2)))), axis=1)
    needed = np.where(ranked[:, 0] > 1.5 * ranked[:, 1], 1, 2)
    return np.where((needed <= room) & (needed < settings.review_cost), needed, 0)

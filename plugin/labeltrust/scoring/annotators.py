"""Each annotator's record: trust with its interval, flags, and confusion."""

import numpy as np
import pandas as pd

from labeltrust.scoring.inputs import Coded, Part
from labeltrust.scoring.poll import Scores


def annotator_table(coded: Coded, scored: list[tuple[Part, Scores]]) -> pd.DataFrame:
    """Return `Result.annotators`."""
    size = len(coded.annotators)
    votes = np.bincount(coded.annotator, minlength=size)
    trust, right, luck, top = np.zeros((4, size))
    for part, scores in scored:
        poll = part.poll
        trust[part.annotators] += scores.trust * poll.workload
        belief = scores.confidences / scores.confidences.sum(axis=1, keepdims=True)
        right[part.annotators] += np.bincount(poll.annotator, belief[poll.question, poll.label])
        luck[part.annotators] += poll.workload / poll.options
        top[part.annotators] += pd.crosstab(poll.annotator, poll.label).max(axis=1).to_numpy()
    trust /= votes
    half = 1 / np.sqrt(votes + 4)
    chance = (votes >= 20) & (right < luck + 0.1 * votes)
    return pd.DataFrame(
        {
            "trust": trust,
            "trust_low": np.maximum(trust - half, 0),
            "trust_high": np.minimum(trust + half, np.maximum(trust, 1)),
            "votes": votes,
            "chance": chance,
            "same_option": chance & (top == votes),
            "too_fast": False,
            "evidence": np.where(chance, "Agrees with the others no more than chance would.", ""),
        },
        index=coded.annotators,
    )


def confusion_table(coded: Coded, confidences: np.ndarray) -> pd.DataFrame:
    """Return `Result.confusion`."""
    belief = np.nan_to_num(confidences) / np.nansum(confidences, axis=1, keepdims=True)
    sums = pd.DataFrame(belief[coded.row]).groupby([coded.annotator, coded.label]).sum()
    pair, truth = np.nonzero(sums.to_numpy())
    return pd.DataFrame(
        {
            "annotator": coded.annotators[sums.index.get_level_values(0)[pair]],
            "truth": coded.options[truth],
            "label": coded.options[sums.index.get_level_values(1)[pair]],
            "votes": sums.to_numpy()[pair, truth],
        }
    )

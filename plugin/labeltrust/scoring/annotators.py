"""The tables about annotators, joined over the polls of a project."""

import numpy as np
import pandas as pd

from labeltrust.scoring.coded import Coded, Part
from labeltrust.scoring.flags import flags
from labeltrust.scoring.poll import Scores, shares

TRUST = ("trust", "trust_low", "trust_high")
FAINT = 0.01  # in votes; keeping fainter counts would fill every cell of a large matrix


def annotator_table(coded: Coded, scored: list[tuple[Part, Scores]]) -> pd.DataFrame:
    """Return `Result.annotators`. Trust on several sets of options is their mean, weighted by votes."""
    votes = np.bincount(coded.annotator, minlength=len(coded.annotators))
    trust = np.zeros((len(votes), len(TRUST)))
    for part, scores in scored:
        weights = part.poll.workload / votes[part.annotators]
        trust[part.annotators] += np.column_stack([getattr(scores, name) * weights for name in TRUST])
    table = pd.DataFrame(trust, coded.annotators, TRUST).assign(votes=votes)
    return pd.concat([table, flags(coded, [part for part, _ in scored])], axis=1)


def confusion_table(coded: Coded, scored: list[tuple[Part, Scores]]) -> pd.DataFrame:
    """Return `Result.confusion`."""
    shape = (len(coded.annotators), len(coded.options), len(coded.options))
    counted = [_confusion(part, scores, shape) for part, scores in scored] or [(np.zeros(0, int), np.zeros(0))]
    keys, votes = map(np.concatenate, zip(*counted, strict=True))
    keys, merged = np.unique(keys, return_inverse=True)  # two sets of options may share labels
    annotator, truth, label = np.unravel_index(keys, shape)
    names = {"annotator": coded.annotators[annotator], "truth": coded.options[truth], "label": coded.options[label]}
    return pd.DataFrame({**names, "votes": np.bincount(merged, votes)})


def _confusion(part: Part, scores: Scores, shape: tuple[int, int, int]) -> tuple[np.ndarray, np.ndarray]:
    """Return one poll's counts, and their flat positions in `shape`: annotators, truths, labels."""
    cells = part.poll.cells
    votes = cells.matrix.T @ scores.beliefs[:, : len(part.options)]
    votes[votes < np.minimum(FAINT, votes.max(axis=1, keepdims=True))] = 0
    votes = shares(votes) * cells.size[:, None]
    cell, truth = np.nonzero(votes)
    position = (part.annotators[cells.annotator[cell]], part.options[truth], part.options[cells.label[cell]])
    return np.ravel_multi_index(position, shape), votes[cell, truth]

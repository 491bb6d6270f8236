"""The tables about annotators, joined over the polls of a project."""

import numpy as np
import pandas as pd

from labeltrust.scoring.coded import Coded, Part
from labeltrust.scoring.flags import flags
from labeltrust.scoring.poll import Scores, shares

TRUST = ("trust", "trust_low", "trust_high")
FAINT = 0.01  # of the likeliest option's belief; counting fainter ones would fill every cell of a large matrix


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
    none = pd.DataFrame(0, range(0), ["annotator", "truth", "label", "votes"]).astype({"votes": float})
    cells = pd.concat([none, *(_confusion(part, scores) for part, scores in scored)])
    cells = cells.groupby(["annotator", "truth", "label"], as_index=False).sum()
    names = {"annotator": coded.annotators, "truth": coded.options, "label": coded.options}
    return cells.assign(**{column: values.take(cells[column]) for column, values in names.items()})


def _confusion(part: Part, scores: Scores) -> pd.DataFrame:
    cells, beliefs = part.poll.cells, scores.beliefs[:, : len(part.options)]
    votes = cells.matrix.T @ shares(beliefs * (beliefs >= FAINT * beliefs.max(axis=1, keepdims=True)))
    cell, truth = np.nonzero(votes)
    return pd.DataFrame(
        {
            "annotator": part.annotators[cells.annotator[cell]],
            "truth": part.options[truth],
            "label": part.options[cells.label[cell]],
            "votes": votes[cell, truth],
        }
    )

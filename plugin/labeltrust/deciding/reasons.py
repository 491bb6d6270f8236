"""The one line that goes with each decision.

A reason names nobody, since reviewers read it. It quotes no confidence, since that moves a little every night.
"""

from enum import IntEnum

import numpy as np
import pandas as pd

from labeltrust.settings import Settings


class Cause(IntEnum):
    """Why a question got its decision, in the order in which the causes are tried."""

    KNOWN = 0
    TOO_FEW = 1
    SURE = 2
    DOUBTFUL = 3
    LEFT_BLANK = 4
    CONTESTED = 5
    AT_LIMIT = 6
    NOBODY_LEFT = 7
    NOT_WORTH_IT = 8


_WORDING = {
    Cause.KNOWN: "Answered by a reviewer, or gold",
    Cause.TOO_FEW: "Has {votes} and needs {min_votes}",
    Cause.SURE: "One label reached {threshold:g} with {votes}",
    Cause.DOUBTFUL: "Unsettled after {votes}; {wanted} more may settle it",
    Cause.LEFT_BLANK: "Unsettled after {votes}, and others left it blank",
    Cause.CONTESTED: "More than one label reached {threshold:g} with {votes}",
    Cause.AT_LIMIT: "Unsettled after {votes}, and the limit is reached",
    Cause.NOBODY_LEFT: "Unsettled after {votes}, and nobody is left to vote",
    Cause.NOT_WORTH_IT: "Unsettled after {votes}, and a review is a better buy than more",
}


def write_reasons(facts: pd.DataFrame, settings: Settings) -> pd.Series:
    """Return a sentence for each row of `cause`, `counted`, `uncounted` and `wanted`. Each is worded only once."""
    kinds = facts.groupby(list(facts.columns), sort=False).ngroup().to_numpy()
    examples = facts.iloc[np.unique(kinds, return_index=True)[1]]
    sentences = pd.Series([_reason(settings, **example) for example in examples.to_dict("records")], dtype=str)
    return sentences.take(kinds).set_axis(facts.index)


def _reason(settings: Settings, cause: Cause, counted: int, uncounted: int, wanted: int) -> str:
    votes = {0: "no votes", 1: "1 vote"}.get(counted, f"{counted} votes")
    if uncounted:
        votes += f" (besides {uncounted} no better than chance)"
    return _WORDING[cause].format(votes=votes, wanted=wanted, **vars(settings)) + "."

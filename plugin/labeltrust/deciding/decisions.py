"""The five decisions."""

from dataclasses import replace

import numpy as np
import pandas as pd

from labeltrust.deciding.lead import measure_lead
from labeltrust.deciding.reasons import Cause, write_reasons
from labeltrust.deciding.routing import votes_to_buy
from labeltrust.deciding.turnout import Turnout, count_turnout, numbered_votes, positions
from labeltrust.scoring import Result
from labeltrust.settings import Settings
from labeltrust.work import KEY, Work

DECISIONS = ("reviewed", "waiting", "accepted", "more_votes", "review")
FEWEST_TO_ACCEPT = 2


def decide(work: Work, result: Result, settings: Settings, *, left: np.ndarray | None = None) -> pd.DataFrame:
    """Return `label`, `confidence`, `decision`, `votes`, `reason` and `wanted` for each task and question.

    `wanted` is the number of further annotations to ask for. It is positive exactly for `waiting` and `more_votes`.
    A question that `min_votes` people left blank, and that has neither a vote nor gold, gets no row.
    `left` is how many people can still vote on each task, for a caller who knows that better than `work.visits`.
    """
    index = pd.MultiIndex.from_product([work.data.index, list(work.options)], names=KEY)
    votes = numbered_votes(work, settings)
    by_chance = result.annotators.index[result.annotators["chance"].to_numpy(bool)]
    votes["counts"] = ~votes["annotator"].isin(by_chance)
    turnout = count_turnout(work, votes, settings, by_chance)
    if left is not None:
        turnout = replace(turnout, left=np.repeat(left, len(work.options)))
    standing = _standing(work, result, votes.loc[votes["counts"], ["row", "label"]], index).assign(
        votes=turnout.counted
    )
    cause, wanted = _route(standing, turnout, result, settings)
    facts = {"cause": cause, "counted": turnout.counted, "uncounted": turnout.votes - turnout.counted, "wanted": wanted}
    decisions = standing[["label", "confidence"]].assign(
        # Causes come in the order of DECISIONS, and all the later ones lead to a review.
        decision=pd.Series(DECISIONS).array.take(np.minimum(cause, len(DECISIONS) - 1)),
        votes=turnout.votes,
        reason=write_reasons(pd.DataFrame(facts), settings),
        wanted=wanted,
    )
    return decisions.set_axis(index)[(cause != Cause.LEFT_BLANK) | (turnout.votes > 0)]


def _standing(work: Work, result: Result, votes: pd.DataFrame, index: pd.MultiIndex) -> pd.DataFrame:
    """Return each row's `label`, `confidence` and lead, and whether it is `known` or the scorer `accepted` it."""
    scores = _spread(result.tasks, index)
    gold = pd.Series(np.nan, index) if work.gold is None else _spread(work.gold, index)
    known = gold.notna().to_numpy()
    chosen = positions(result.confidences.columns, votes["label"])
    lead = measure_lead(_spread(result.confidences, index).to_numpy(float), votes["row"].to_numpy(), chosen)
    return lead.mask(pd.Series(known), axis=0).assign(
        label=np.where(known, gold.to_numpy(object), scores["label"].to_numpy(object)),
        confidence=np.where(known, 1.0, scores["confidence"].to_numpy(float)),
        known=known,
        accepted=scores["accepted"].to_numpy(bool, na_value=False),
    )


def _route(
    standing: pd.DataFrame, turnout: Turnout, result: Result, settings: Settings
) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's `Cause`, the first that fits, and the annotations to ask for."""
    known = standing["known"].to_numpy()
    sure = standing["accepted"].to_numpy() & (turnout.counted >= FEWEST_TO_ACCEPT)
    blank = turnout.blank >= settings.min_votes
    left = np.where(known | blank, 0, turnout.left)
    under_limit = max(settings.max_votes, settings.min_votes) - turnout.counted
    # Blanks may end the wait as votes may, so ask only for as many as the nearer of the two needs.
    first_votes = np.clip(settings.min_votes - np.maximum(turnout.counted, turnout.blank), 0, left).astype(int)
    room = np.where(sure | (first_votes > 0), 0, np.clip(under_limit, 0, left)).astype(int)
    more_votes = votes_to_buy(standing, room, result, settings)
    fits = {
        Cause.KNOWN: known,
        Cause.TOO_FEW: first_votes > 0,
        Cause.SURE: sure,
        Cause.DOUBTFUL: more_votes > 0,
        Cause.LEFT_BLANK: blank,
        Cause.CONTESTED: standing["second"].to_numpy() >= result.threshold,
        Cause.AT_LIMIT: under_limit <= 0,
        Cause.NOBODY_LEFT: left == 0,
    }
    return np.select(list(fits.values()), list(fits), Cause.NOT_WORTH_IT), first_votes + more_votes


def _spread(table: pd.DataFrame | pd.Series, index: pd.MultiIndex) -> pd.DataFrame | pd.Series:
    """Return `table` with a row for each of `index`. A table indexed by task alone is about the only question."""
    if table.index.nlevels == 1:
        return table.reindex(index.get_level_values("task")).set_axis(index)
    return table.reindex(index)

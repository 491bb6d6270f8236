"""How many more votes to buy for a doubtful question, or whether the reviewer is the better buy.

The next votes are taken as a contest between the two leading options, in which each vote multiplies its option's
odds by e^strength. That gives the chance that m more votes settle the question, and what it costs to go on.
"""

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from labeltrust.scoring import Result
from labeltrust.settings import Settings

HORIZON = 8  # votes to look ahead
USUAL_STRENGTH = 1.1  # until a project shows otherwise, a vote triples its option's odds
USUAL_STRENGTH_WORTH = 20  # questions
SPREAD = 0.3  # in log-odds: votes are not equally strong, so the threshold is met a little sooner or later
LIKELY = 0.5
_TINY = 1e-6


def gives_probabilities(result: Result) -> bool:
    """Whether a confidence is the chance of being right, which the paper's is not."""
    return result.scorer != "paper"


def votes_to_buy(lead: pd.DataFrame, room: np.ndarray, result: Result, settings: Settings) -> np.ndarray:
    """Return the votes to ask for on each question: at most `room`, and 0 where a review is the better buy.

    `lead` has a row for each question: the `first` and `second` highest confidence, and the `margin` of votes
    between those two options. It is NaN where the votes did not make the confidence.
    """
    wanted = np.zeros(len(room), int)
    asked = (room > 0) & lead["first"].notna().to_numpy()
    first, second = lead["first"].to_numpy()[asked], lead["second"].to_numpy()[asked]
    if gives_probabilities(result):
        wanted[asked] = plan(first, second, room[asked], vote_strength(lead), result.threshold, settings.review_cost)
    else:
        wanted[asked] = _plan_for_paper(first, second, room[asked], result.threshold, settings.review_cost)
    return wanted


def vote_strength(lead: pd.DataFrame) -> float:
    """Return the log-odds that a vote adds: the median gap between the two leaders, for each vote of margin."""
    ahead = lead[lead["margin"] > 0]
    gaps = np.log(ahead["first"].clip(lower=_TINY) / ahead["second"].clip(lower=_TINY)) / ahead["margin"]
    shown = len(gaps) * gaps.median() if len(gaps) else 0
    return (shown + USUAL_STRENGTH_WORTH * USUAL_STRENGTH) / (len(gaps) + USUAL_STRENGTH_WORTH)


def plan(
    first: np.ndarray, second: np.ndarray, room: np.ndarray, strength: float, threshold: float, review_cost: float
) -> np.ndarray:
    """Return the fewest votes that are likely to settle each question, or 0 where a review now costs less.

    Going on costs 1 + (chance that the vote does not settle it) * min(review_cost, the cost of going on from there).
    """
    room = np.minimum(room, HORIZON)
    odds = [_after(votes, first, second, strength, threshold) for votes in range(room.max(initial=0) + 1)]
    return np.where(_cost_of_going_on(odds, room, review_cost) < review_cost, _likely_enough(odds, room), 0)


def _after(
    votes: int, first: np.ndarray, second: np.ndarray, strength: float, threshold: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return the chance that the question is still unsettled, and that the next vote goes to the first option.

    Both have shape (votes + 1, questions): row i is after i of `votes` more votes went to the first option.
    """
    won = np.arange(votes + 1)[:, None]
    one, two = first * np.exp(strength * won), np.maximum(second, _TINY) * np.exp(strength * (votes - won))
    others = np.maximum(1 - first - second, 0)
    log_odds = np.log(np.maximum(one, two) / (np.minimum(one, two) + others))
    unsettled = expit((logit(min(threshold, 1 - _TINY)) - log_odds) / SPREAD)
    share, accuracy = one / (one + two), expit(strength)
    return unsettled, share * accuracy + (1 - share) * (1 - accuracy)


def _cost_of_going_on(odds: list[tuple[np.ndarray, np.ndarray]], room: np.ndarray, review_cost: float) -> np.ndarray:
    going_on = np.full_like(odds[-1][0], np.inf)
    for votes in reversed(range(len(odds) - 1)):
        after = odds[votes + 1][0] * np.minimum(going_on, review_cost)
        for_first = odds[votes][1]
        going_on = np.where(votes < room, 1 + for_first * after[1:] + (1 - for_first) * after[:-1], np.inf)
    return going_on[0]


def _likely_enough(odds: list[tuple[np.ndarray, np.ndarray]], room: np.ndarray) -> np.ndarray:
    """Return the fewest votes that bring `LIKELY` of the chance that all the room has of settling the question."""
    unsettled, settled = np.ones((1, len(room))), np.zeros((len(odds), len(room)))
    for votes in range(1, len(odds)):
        won = unsettled * odds[votes - 1][1]
        unsettled = (np.pad(won, ((1, 0), (0, 0))) + np.pad(unsettled - won, ((0, 1), (0, 0)))) * odds[votes][0]
        settled[votes] = 1 - unsettled.sum(axis=0)
    return np.maximum((settled >= LIKELY * settled[room, np.arange(len(room))]).argmax(axis=0), 1)


def _plan_for_paper(
    first: np.ndarray, second: np.ndarray, room: np.ndarray, threshold: float, review_cost: float
) -> np.ndarray:
    """Return the agreeing votes that lift C to the threshold, as r votes give about C = ln(1 + r / 2).

    C only grows with votes, so none can settle a question whose second option has reached the threshold too.
    """
    needed = np.maximum(np.ceil(2 * (np.exp(threshold) - np.exp(first))), 1)
    return np.where((second < threshold) & (needed <= room) & (needed < review_cost), needed, 0)

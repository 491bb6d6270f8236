from itertools import product

import numpy as np
import pandas as pd
import pytest

from benchmarks.crowds import simulate, with_clickers
from labeltrust import score
from labeltrust.scoring import SCORERS
from tests.scoring.tables import votes_of

FLAGS = ["chance", "same_option", "too_fast"]
HONEST = {
    "a crowd": {"annotators": 20},
    "two people": {"annotators": 2, "overlap": 2},
    "three people": {"annotators": 3, "overlap": 3, "options": 2},
    "one rare option": {"annotators": 8, "options": 2, "imbalance": 30},
    "a long tail": {"annotators": 8, "imbalance": 5},
    "hard tasks": {"annotators": 10, "overlap": 7, "hard": 0.4},
}


def flagged(votes, **arguments):
    annotators = score(votes, **arguments).annotators
    return {flag: annotators.index[annotators[flag]].tolist() for flag in FLAGS if annotators[flag].any()}


def with_late_votes_on_disputes_only(votes):
    """Keep two votes a task, and the rest, cast by other people, only where those two differ."""
    late = votes.groupby("task").cumcount() >= 2
    disputed = votes["task"].map(votes[~late].groupby("task")["label"].nunique() > 1)
    return votes.assign(annotator=votes["annotator"] + 100 * late)[~late | disputed]


def test_honest_annotators_are_flagged_less_than_once_in_two_hundred():
    crowds = [
        simulate(tasks=tasks, accuracy=(0.7, 0.98), seed=seed, **shape)
        for shape, tasks, seed in product(HONEST.values(), (60, 1000), range(4))
    ]
    projects = [votes for crowd in crowds for votes in (crowd.votes, with_late_votes_on_disputes_only(crowd.votes))]

    annotators = pd.concat(score(votes).annotators for votes in projects)

    assert annotators[FLAGS].any(axis=1).mean() < 0.005


@pytest.mark.parametrize("scorer", SCORERS)
def test_clickers_are_found_out_within_forty_votes(scorer):
    crowd = with_clickers(simulate(tasks=80, annotators=6, overlap=3, accuracy=(0.7, 0.95)), clickers=2, overlap=1)

    assert flagged(crowd.votes, scorer=scorer) == {"chance": ["random0", "same0"], "same_option": ["same0"]}


def test_the_evidence_gives_the_counts():
    evidence = score(votes_of(*[label * 2 + "a" for label in "abc" * 10])).annotators["evidence"]

    assert evidence[0] == ""
    assert evidence[2] == (
        'Agreed with the others on about 10 of 30 questions; chance would give 10. Chose "a" on 30 of 30 questions.'
    )


def test_nobody_is_flagged_on_too_few_votes():
    votes = votes_of(*[label * 3 + "a" for label in "abcde" * 4][:19])

    assert flagged(votes.assign(seconds=np.where(votes["annotator"] == 3, 0.2, 9))) == {}


def test_one_option_is_no_fault_on_a_batch_where_it_is_right():
    mixed = [label * 2 for label in "abc" * 30]

    assert flagged(votes_of(*mixed, *[{0: "a", "newcomer": "a"}] * 80)) == {}


def test_of_two_people_who_never_agree_neither_is_blamed():
    labels = np.random.default_rng(0).integers(5, size=(300, 2))

    assert flagged(votes_of(*labels)) == {}


def test_gold_tells_which_of_two_people_clicks_at_random():
    labels = np.random.default_rng(0).integers(5, size=(100, 2))

    assert flagged(votes_of(*labels), gold=pd.Series(labels[:40, 0])) == {"chance": [1]}


@pytest.mark.parametrize(
    ("seconds", "fast"),
    [([8, 12, 1], [2]), ([8, 12, 5], []), ([1, 1, 1], []), ([8, 12, 0], []), ([8, 12, None], []), ([10, 100], [])],
    ids=["hasty", "brisk", "quick work", "imported", "untimed", "one slow colleague"],
)
def test_too_fast_is_judged_against_the_colleagues(seconds, fast):
    votes = votes_of(*[label * len(seconds) for label in "ab" * 15])
    times = votes["annotator"].map(dict(enumerate(seconds))).mask(votes["task"] == 0)

    assert flagged(votes.assign(seconds=times)).get("too_fast", []) == fast


@pytest.mark.parametrize("scorer", SCORERS)
def test_the_trust_interval_holds_the_trust_and_narrows_with_votes(scorer):
    few, many = (score(simulate(tasks=tasks, annotators=6).votes, scorer).annotators for tasks in (10, 500))

    for annotators in (few, many):
        assert annotators["trust"].between(annotators["trust_low"], annotators["trust_high"]).all()
    assert (many["trust_high"] - many["trust_low"] < few["trust_high"] - few["trust_low"]).all()


@pytest.mark.parametrize("scorer", SCORERS)
def test_confusion_counts_every_vote_and_shows_which_option_is_mistaken(scorer):
    result = score(votes_of(*["aaaa", "bbbb", "cccb"] * 20), scorer)

    assert result.confusion.groupby("annotator")["votes"].sum().tolist() == pytest.approx([60] * 4)
    assert result.accuracy.loc[3].tolist() == pytest.approx([1, 1, 0], abs=0.05)
    assert (result.confusion["votes"] > 0).all()

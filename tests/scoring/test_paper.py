import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.crowds import simulate
from labeltrust import LabeltrustError, score
from labeltrust.scoring.paper import label_confidence
from tests.scoring.tables import votes_of


def at_trust_one(*counts):
    padded = np.array([[*counts, 0, 0]])
    return label_confidence(padded, np.ones(padded.shape))[0, : len(counts)]


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ([1], [0.4055]),
        ([2], [0.6931]),
        ([3], [0.9163]),
        ([4], [1.0986]),
        ([5], [1.2528]),
        ([1, 1], [0.3677, 0.3677]),
        ([2, 1], [0.6419, 0.3716]),
        ([3, 1], [0.8635, 0.3765]),
        ([3, 2], [0.8498, 0.6381]),
        ([3, 3], [0.8473, 0.8473]),
        ([3, 1, 1], [0.8338]),
        ([4, 3, 3], [0.9898, 0.8189, 0.8189]),
    ],
)
def test_equation_one_at_trust_one(counts, expected):
    assert at_trust_one(*counts)[: len(expected)] == pytest.approx(expected, abs=5e-5)


def test_each_option_is_weighed_by_the_trust_of_those_who_chose_it():
    confidences = label_confidence(np.array([[1, 2]]), np.array([[1.6, 0.6]]))

    assert confidences[0] == pytest.approx([0.4601, 0.4756], abs=5e-5)


@settings(derandomize=True, deadline=None)
@given(st.integers(1, 500))
def test_each_further_unanimous_vote_adds_confidence_but_less_than_the_last(votes):
    first, second, third = (at_trust_one(count)[0] for count in range(votes, votes + 3))

    assert 0 < third - second < second - first


def test_five_of_five_beats_three_of_three():
    confidence = score(votes_of("aaaaa", "aaa"), "paper").tasks["confidence"]

    assert confidence[0] > confidence[1]


def test_a_good_annotator_outvoted_by_two_bad_ones_is_not_punished_for_long():
    among_the_good = [{"good": "a", "x": "a", "y": "a"}] * 10
    bad_ones_at_work = [{"x": "a", "y": "a", bad: "b"} for bad in ("bad1", "bad2")] * 5
    outvoted = {"good": "a", "bad1": "b", "bad2": "b"}

    result = score(votes_of(outvoted, *among_the_good, *bad_ones_at_work), "paper")

    trust, confidences = result.annotators["trust"], result.confidences.loc[0]
    assert trust["good"] > 1.5 * trust["bad1"]
    assert confidences["b"] - confidences["a"] < 0.5 * (0.6419 - 0.3716)


@settings(derandomize=True, deadline=None, max_examples=15)
@given(st.integers(0, 1000), st.integers(2, 6), st.integers(1, 6), st.floats(0.05, 1))
def test_the_iteration_settles_where_trust_and_confidence_give_each_other(seed, options, overlap, kappa):
    votes = simulate(tasks=25, annotators=6, options=options, overlap=overlap, seed=seed).votes

    result = score(votes, "paper", options=range(options), kappa=kappa)

    trust, confidences = result.annotators["trust"], result.confidences.to_numpy()
    earned = pd.Series(confidences[votes["task"], votes["label"]]).groupby(votes["annotator"]).mean()
    assert trust.to_numpy() == pytest.approx(earned.to_numpy() + kappa)
    for (task, label), chose in votes.groupby(["task", "label"]):
        weight = overlap * trust[chose["annotator"]].mean()
        counts = votes["label"][votes["task"] == task].value_counts().reindex(range(options), fill_value=0)
        expected = np.log(1 + len(chose) * weight**options / (weight + counts).prod())
        assert confidences[task, label] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("task", ["aaabbb", "aaaabbbccc"])
def test_a_label_is_not_accepted_when_a_second_option_clears_the_threshold_too(task):
    result = score(votes_of(task), "paper")

    assert result.confidences.loc[0, "b"] > 0.8
    assert not result.tasks["accepted"][0]


def test_confidence_is_reported_exactly_even_above_one():
    tasks = score(votes_of("aaaaa"), "paper").tasks

    assert tasks["confidence"][0] > 1.2528
    assert tasks["accepted"][0]


def test_kappa_must_be_positive():
    with pytest.raises(LabeltrustError, match="kappa must be"):
        score(votes_of("aa"), "paper", kappa=0)

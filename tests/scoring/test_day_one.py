"""What must hold before a project has taught the scorer anything, and however large it grows."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from labeltrust import score
from labeltrust.scoring import SCORERS
from tests.scoring.tables import strangers, votes_of

SPLITS = [(0, 1), (0, 1, 2), (0, 1, 2, 3, 4), (0, 0, 1, 1), (0, 0, 0, 1, 1, 1), (0, 0, 1, 1, 2, 2, 3, 3)]
seeded = settings(derandomize=True, deadline=None, max_examples=40)


@st.composite
def projects(draw, team=3):
    """A number of options, and tasks on which a whole team agreed, with any share for each option."""
    options = draw(st.sampled_from([2, 3, 4, 5, 12, 200]))
    sizes = draw(st.lists(st.sampled_from([0, 1, 3, 15, 150]), max_size=min(options, 5)))
    return options, [[label] * team for label, size in enumerate(sizes) for _ in range(size)]


def last_task(tasks, options):
    return score(votes_of(*tasks), options=range(options)).tasks.iloc[-1]


@seeded
@given(projects(), st.integers(0, 4))
def test_three_unanimous_strangers_are_accepted(project, label):
    options, agreed = project

    task = last_task([*agreed, strangers(*[label % options] * 3)], options)

    assert (task["label"], task["accepted"]) == (label % options, True)


@seeded
@given(projects(), st.sampled_from([0, "stranger"]), st.integers(0, 1))
def test_a_lone_vote_stays_short_of_the_threshold(project, annotator, label):
    options, agreed = project

    task = last_task([*agreed, {annotator: label}], options)

    assert task["confidence"] < 0.8
    assert not task["accepted"]


@seeded
@given(st.data(), st.sampled_from(SPLITS), st.booleans())
def test_an_even_split_among_equals_is_never_accepted(data, split, by_strangers):
    options, agreed = data.draw(projects(team=len(split)))
    splits = [strangers(*split) if by_strangers else split] * data.draw(st.sampled_from([1, 2, 4]))

    task = last_task([*agreed, *splits], max(options, max(split) + 1))

    assert task["confidence"] < 0.6


def test_a_repeated_four_way_split_is_not_learnt_as_a_sign_of_one_option():
    agreed = [label * 8 for label in "abcd" * 15]

    confidence = score(votes_of(*agreed, *["aabbccdd"] * 4)).tasks["confidence"]

    assert confidence[:60].min() > 0.9
    assert confidence[60:].max() < 0.4


@pytest.mark.parametrize("scorer", SCORERS)
def test_with_one_vote_a_task_the_label_is_that_vote_and_nothing_is_accepted(scorer):
    votes = votes_of(*"a" * 97, *"bbc")

    tasks = score(votes, scorer, threshold=0.3).tasks

    assert tasks["label"].tolist() == votes["label"].tolist()
    assert not tasks["accepted"].any()


def test_votes_that_nobody_checked_earn_no_trust():
    annotator = score(votes_of(*"ab" * 100)).annotators.loc[0]

    assert annotator[["trust_low", "trust", "trust_high"]].tolist() == pytest.approx([0.025, 0.75, 0.975])


@pytest.mark.parametrize("scorer", SCORERS)
def test_a_project_with_one_option_used_so_far_works(scorer):
    result = score(votes_of("aaa", "a"), scorer)

    assert result.tasks["accepted"].tolist() == [True, False]
    assert result.tasks["confidence"][1] < 0.8
    assert result.confidences.columns.tolist() == ["a"]

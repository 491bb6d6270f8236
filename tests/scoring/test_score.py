"""The tables that go into `score` and come out of it, for every scorer."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import labeltrust
from benchmarks.crowds import simulate
from labeltrust.scoring import SCORERS, score_work
from labeltrust.settings import Settings
from labeltrust.work import KEY, Work
from tests.scoring.tables import votes_of

seeded = settings(derandomize=True, deadline=None, max_examples=20)
small_projects = st.lists(
    st.dictionaries(st.integers(0, 5), st.sampled_from("abc"), min_size=1), min_size=1, max_size=12
).map(lambda tasks: votes_of(*tasks))
RENAMINGS = {
    "reversed": lambda ids: -ids,
    "text": lambda ids: (100 - ids).astype(str),
    "mixed": lambda ids: ids.astype(object).where(ids % 2 == 0, ids.astype(str)),
    "categorical": lambda ids: ids.astype(pd.CategoricalDtype(range(20, -1, -1))),
}


@pytest.fixture(scope="module", params=SCORERS)
def score(request):
    return partial(labeltrust.score, scorer=request.param)


@seeded
@given(small_projects, st.integers(0, 99))
def test_row_order_changes_nothing_at_all(score, votes, seed):
    result, shuffled = score(votes), score(votes.sample(frac=1, random_state=seed))

    for table in ("tasks", "confidences", "annotators", "confusion"):
        pd.testing.assert_frame_equal(getattr(shuffled, table), getattr(result, table), check_exact=True)


@seeded
@given(small_projects, st.sampled_from(list(RENAMINGS)))
def test_ids_change_nothing_and_come_back_as_they_went_in(score, votes, kind):
    renamed = votes.assign(task=RENAMINGS[kind](votes["task"]), annotator=RENAMINGS[kind](votes["annotator"]))

    result, other = score(votes), score(renamed)

    for table, ids in (("tasks", "task"), ("annotators", "annotator")):
        rows = getattr(result, table).loc[votes[ids]], getattr(other, table).loc[renamed[ids].tolist()]
        pd.testing.assert_frame_equal(*(each.reset_index(drop=True) for each in rows), atol=1e-7)


@pytest.mark.parametrize("labels", [[2, 1], [True, False], ["01", "1"], [1.5, 2.5], [1, "1"], ["NA", "None"]])
def test_labels_come_back_as_they_went_in(score, labels):
    found = score(votes_of(*[[label] * 3 for label in labels])).tasks["label"].tolist()

    assert list(map(repr, found)) == list(map(repr, labels))


@pytest.mark.parametrize(("options", "first"), [(None, "a"), (["c", "b", "a"], "b"), (["a", "c", "b"], "a")])
def test_a_tie_goes_to_the_first_option_and_is_not_accepted(score, options, first):
    task = score(votes_of("ba"), options=options, threshold=0.1).tasks.loc[0]

    assert (task["label"], task["accepted"]) == (first, False)


def test_each_question_breaks_ties_in_its_own_order(score):
    votes = pd.concat([votes_of("ab").assign(question="up"), votes_of("ba").assign(question="down")])

    labels = score(votes, options={"up": ["a", "b"], "down": ["b", "a"]}).tasks["label"]

    assert labels.to_dict() == {(0, "up"): "a", (0, "down"): "b"}


def test_gold_comes_back_certain_even_against_the_votes_and_lowers_their_trust(score):
    votes = votes_of("aa", "a", "bb").astype({"label": "category"})

    result = score(votes, gold=pd.Series({0: "c", 1: "a", 2: None, 99: "a"}))

    assert result.tasks[:2].to_numpy().tolist() == [["c", 1.0, 2, True], ["a", 1.0, 1, True]]
    assert result.confidences.loc[0].to_dict() == {"a": 0, "b": 0, "c": 1}
    assert result.annotators["trust"][1] < score(votes).annotators["trust"][1]


def test_questions_with_the_same_options_score_like_separate_tasks(score):
    votes = simulate(tasks=60, annotators=8).votes
    paged = votes.assign(task=votes["task"] // 6, question="opinion" + (votes["task"] % 6).astype(str))

    single, six = score(votes), score(paged)

    assert six.tasks.index.names == KEY
    assert six.confidences.to_numpy() == pytest.approx(single.confidences.to_numpy())
    pd.testing.assert_frame_equal(six.annotators, single.annotators)


def test_questions_with_different_options_are_scored_apart(score):
    mood, spam = votes_of("aab", "bbb", "ccc"), votes_of("yy", "ny")

    result = score(pd.concat([mood.assign(question="mood"), spam.assign(question="spam")]))

    confidences = result.confidences.xs("spam", level="question")
    assert confidences[["n", "y"]].to_numpy() == pytest.approx(score(spam).confidences.to_numpy())
    assert confidences[["a", "b", "c"]].isna().all(axis=None)
    assert result.annotators["votes"].tolist() == [5, 5, 3]


def test_worker_is_taken_for_annotator_and_the_votes_are_left_untouched(score):
    votes = votes_of("aab").rename(columns={"annotator": "worker"})
    before = votes.copy()

    assert score(votes).annotators.index.name == "annotator"
    pd.testing.assert_frame_equal(votes, before)


@pytest.mark.parametrize("options", [None, ["a", "b"], {"mood": ["a", "b"]}])
@pytest.mark.parametrize("columns", [{}, {"question": "mood", "seconds": np.nan}])
def test_no_votes_give_empty_tables_with_all_their_columns(score, options, columns):
    votes = votes_of("ab").assign(**columns)

    empty, full = score(votes[:0], options=options), score(votes, options=options)

    for table in ("tasks", "annotators", "confusion"):
        assert getattr(empty, table).empty
        assert getattr(empty, table).columns.tolist() == getattr(full, table).columns.tolist()
    assert empty.accuracy.empty


def test_a_project_is_scored_by_its_settings_without_those_it_ignores():
    votes = votes_of({"ana": "a", "ben": "a", "rex": "b"}, {"rex": "b"}).assign(question="mood")
    gold = pd.Series(["b"], pd.MultiIndex.from_tuples([(1, "mood")], names=KEY))
    work = Work(votes=votes, options={"mood": ["a", "b"], "unasked": ["x"]}, data=pd.DataFrame(index=[0, 1]), gold=gold)

    result = score_work(work, Settings(scorer="paper", threshold=0.6, ignore=("rex",)))

    assert (result.scorer, result.annotators.index.tolist()) == ("paper", ["ana", "ben"])
    assert result.tasks[["votes", "accepted"]].to_numpy().tolist() == [[2, True]]

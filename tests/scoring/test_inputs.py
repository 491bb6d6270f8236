import pandas as pd
import pytest

from labeltrust import LabeltrustError, score
from labeltrust.scoring import MAX_OPTIONS
from tests.scoring.tables import votes_of

VOTES = votes_of("ab", "bb")
ASKED = VOTES.assign(question="mood")
MISTAKES = {
    "must be a pandas DataFrame": {"votes": "votes.csv"},
    "one column named annotator. Its columns are: 'task', 'label'": {"votes": VOTES[["task", "label"]]},
    "one column named label": {"votes": pd.concat([VOTES, VOTES["label"]], axis=1)},
    "label is missing in 1 of the votes, first in row 2": {"votes": VOTES.assign(label=["a", "b", None, "b"])},
    "question is missing in 4 of the votes": {"votes": VOTES.assign(question=None)},
    "Each label must be one text or number": {"votes": VOTES.assign(label=[["a"]] * 4)},
    "Annotator 1 voted more than once on task 1": {"votes": pd.concat([VOTES, VOTES[3:].assign(label="a")])},
    "seconds must hold numbers": {"votes": VOTES.assign(seconds="long")},
    "no scorer named 'best'. Choose one of: calibrated, paper": {"scorer": "best"},
    "threshold must be a number above 0": {"threshold": float("nan")},
    "label 'b' is not among the options: 'a', 'c'": {"options": ["a", "c"]},
    "options must be a list": {"options": "ab"},
    "options must all differ": {"options": ["a", "b", "a"]},
    "none may be missing": {"options": ["a", "b", None]},
    "options lacks the question 'mood'": {"votes": ASKED, "options": {"spam": ["a", "b"]}},
    "votes have no question column": {"options": {"mood": ["a", "b"], "spam": ["y", "n"]}},
    "1,001 options, and the limit is 1,000": {"votes": votes_of(*[[label] for label in range(MAX_OPTIONS + 1)])},
    "the limit is 100,000,000": {
        "votes": pd.DataFrame({"task": range(100_001), "annotator": 0, "label": 0}),
        "options": range(MAX_OPTIONS),
    },
    "gold 'c' is not among the options": {"gold": pd.Series({0: "c"}), "options": ["a", "b"]},
    "gold has more than one value for task 0": {"gold": pd.Series(["a", "b"], [0, 0])},
    "gold must be a pandas Series indexed by task and question": {"votes": ASKED, "gold": pd.Series({0: "a"})},
    "ids of gold match the votes' only when both are read as text": {"gold": pd.Series({"0": "a"})},
    "texts must be a pandas Series": {"texts": ["one", "two"]},
}


@pytest.mark.parametrize(("message", "arguments"), MISTAKES.items(), ids=MISTAKES)
def test_a_mistake_is_named(message, arguments):
    with pytest.raises(LabeltrustError) as refusal:
        score(**{"votes": VOTES, **arguments})

    assert message in str(refusal.value)


def test_a_question_that_has_seen_only_some_of_anothers_labels_shares_its_options():
    votes = pd.concat([votes_of("aa", "bb").assign(question="first"), votes_of("aa").assign(question="second")])

    assert score(votes).confidences.notna().all(axis=None)


@pytest.mark.parametrize("ids", [[0, 1, 2], [1, 3, 8], [-5, 0, 2], [0, 7, 2**62]])
def test_whole_numbers_come_back_as_given_however_they_are_spaced(ids):
    votes = pd.DataFrame(
        [(task, who, task) for task in ids[::-1] for who in ids], columns=["task", "annotator", "label"]
    )

    result = score(votes)

    assert result.tasks.index.tolist() == result.tasks["label"].tolist() == result.annotators.index.tolist() == ids

import json

import pytest

from labeltrust import LabeltrustError
from labeltrust.files import read_votes, read_work
from tests.files.samples import TWEETS, triples, write_rows


def batch(answers, *rows, name="batch.csv"):
    """Each row is HIT, worker, status, tweet and answers. Rows end before `Approve` and `Reject`, as real ones do."""
    header = ["HITId", "WorkerId", "AssignmentStatus", "Input.tweet", *(f"Answer.{answer}" for answer in answers)]
    return write_rows(name, [[*header, "Approve", "Reject"], *rows])


def test_each_answer_is_a_question_and_rejected_assignments_do_not_count():
    path = batch(
        ["mood", "topic"],
        ["H1", "A", "Approved", TWEETS[0], "good", "tram"],
        ["H1", "B", "Submitted", TWEETS[0], "bad", ""],
        ["H1", "C", "Rejected", TWEETS[0], "bad", "bus"],
    )

    work, account = read_work(path)

    assert work.options == {"mood": ["bad", "good"], "topic": ["tram"]}
    assert "3 rows with 6 answers: 3 votes, 2 rejected, 1 empty" in str(account)


@pytest.mark.parametrize("label", [None, "Answer.mood.label", "mood.label"])
def test_a_comment_box_and_the_submit_button_are_no_questions(label):
    path = batch(
        ["comment", "mood.label", "submit"],
        ["H1", "A", "Approved", TWEETS[0], "thanks", "good", "Submit"],
        ["H1", "B", "Approved", TWEETS[0], "", "bad", "Submit"],
    )

    assert triples(read_votes(path, label=label)) == {("H1", "A", "good"), ("H1", "B", "bad")}


@pytest.mark.parametrize("columns", [["mood.good", "mood.bad"], ["good.on", "bad.on"]])
def test_radio_buttons_with_a_column_each_are_one_question(columns):
    path = batch(columns, ["H1", "A", "Approved", "x", "true", "false"], ["H1", "B", "Approved", "x", "false", "true"])

    assert triples(read_votes(path)) == {("H1", "A", "good"), ("H1", "B", "bad")}


def test_a_whole_form_in_one_column_of_json_is_unpacked():
    form = json.dumps([{"mood": {"good": True, "bad": False}, "topic": {"label": "tram"}}])

    work, _ = read_work(batch(["taskAnswers"], ["H1", "A", "Approved", "x", form]))

    assert work.options == {"mood": ["good"], "topic.label": ["tram"]}


def test_check_boxes_are_refused_as_multi_select():
    with pytest.raises(LabeltrustError, match=r"tags \(multi-select\)"):
        read_votes(batch(["tags"], ["H1", "A", "Approved", "x", "tram|bus"], ["H1", "B", "Approved", "x", "tram"]))


def test_a_header_that_was_put_in_lower_case_changes_nothing():
    path = batch(["mood"], ["h1", "a", "Approved", "x", "good"], ["h1", "b", "Rejected", "x", "bad"])
    path.write_text(path.read_text().lower())

    assert triples(read_votes(path)) == {("h1", "a", "good")}


def test_two_batches_are_joined_on_their_input():
    first = batch(["mood"], ["H1", "A", "Approved", TWEETS[0], "good"], name="first.csv")
    second = batch(["mood"], ["H9", "B", "Approved", TWEETS[0], "bad"], name="second.csv")

    assert triples(read_votes(first, second)) == {("H1", "A", "good"), ("H1", "B", "bad")}


def pool(*rows, name="pool.tsv"):
    header = ["INPUT:query", "INPUT:title", "OUTPUT:fit", "GOLDEN:fit", "ASSIGNMENT:worker_id", "ASSIGNMENT:status"]
    return write_rows(name, [header, *rows], "\t")


def test_a_toloka_task_is_all_its_inputs_and_golden_values_are_gold():
    path = pool(
        ["lamp", 'A 14" lamp', "YES", "", "a", "APPROVED"],
        ["lamp", "A hose", "YES", "NO", "a", "APPROVED"],
        [""] * 6,
        ["lamp", "A hose", "NO", "NO", "b", "SUBMITTED"],
        ["coat", "A hose", "NO", "", "c", "REJECTED"],
    )

    work, account = read_work(path)

    assert triples(work.votes) == {("1", "a", "YES"), ("2", "a", "YES"), ("2", "b", "NO")}
    assert work.gold.to_dict() == {("2", "fit"): "NO"}
    assert account.files[0].left_out == {"rejected": 1}


def test_two_pools_are_joined_on_their_inputs():
    first = pool(["lamp", "x", "YES", "", "a", "APPROVED"], name="first.tsv")
    second = pool(["coat", "x", "NO", "", "a", "APPROVED"], ["lamp", "x", "NO", "", "b", "APPROVED"], name="second.tsv")

    assert triples(read_votes(first, second)) == {("1", "a", "YES"), ("1", "b", "NO"), ("1 (2)", "a", "NO")}

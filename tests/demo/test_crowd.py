import pandas as pd
import pytest
from lxml import etree

from labeltrust.demo.crowd import recorded_crowd
from labeltrust.demo.simulation import CAREFUL, CLICKER, OPTIONS, STUBBORN, simulated_crowd
from labeltrust.errors import LabeltrustError

VOTES = "task,worker,label\n01,a,NA\n01,b,<b>&\n1,a,NA\nunknown,a,other\n"
TRUTH = "task,label\n01,NA\n1,rare\nunvoted,NA\n"


def folder_with(tmp_path, **files):
    for name, text in files.items():
        (tmp_path / f"{name}.csv").write_text(text)
    return tmp_path


def test_only_tasks_with_votes_and_a_known_answer_are_kept_and_ids_stay_text(tmp_path):
    crowd = recorded_crowd(folder_with(tmp_path, votes=VOTES, truth=TRUTH, texts="task,text\n01,hello\n"))

    assert crowd.truth.to_dict() == {"01": "NA", "1": "rare"}
    assert crowd.data["tweet"].to_dict() == {"01": "hello", "1": ""}
    assert len(crowd.votes) == 3


def test_the_options_come_from_the_data_and_stay_text(tmp_path):
    crowd = recorded_crowd(folder_with(tmp_path, votes=VOTES, truth=TRUTH))

    assert etree.fromstring(crowd.label_config).xpath("//Choice/@value") == ["<b>&", "NA", "rare"]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"votes": VOTES}, "truth.csv"),
        ({"truth": TRUTH}, "votes.csv"),
        ({"votes": VOTES, "truth": ""}, "truth.csv"),
        ({"votes": VOTES, "truth": "id,answer\n1,NA\n"}, "no column task"),
        ({"votes": VOTES, "truth": "task,label\n9,NA\n"}, "same ids"),
        ({"votes": VOTES, "truth": "task,label\n1,NA\n1,rare\n"}, "more than one label for task 1"),
    ],
)
def test_a_folder_that_is_no_crowd_is_refused(tmp_path, files, cause):
    with pytest.raises(LabeltrustError, match=cause):
        recorded_crowd(folder_with(tmp_path, **files))


def test_the_simulated_annotators_act_in_character():
    crowd, spare = simulated_crowd()
    votes = crowd.votes.assign(right=lambda votes: votes["label"] == votes["task"].map(crowd.truth))
    accuracy = votes.groupby("annotator")["right"].mean()

    assert accuracy[list(CAREFUL)].between(0.7, 0.97).all()
    assert accuracy[CLICKER] == pytest.approx(1 / len(OPTIONS), abs=0.1)
    assert votes.loc[votes["annotator"] == STUBBORN, "label"].nunique() == 1
    assert len(spare) > 0
    assert pd.concat([crowd.data, spare])["tweet"].is_unique

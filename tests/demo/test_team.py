import pandas as pd

from labeltrust import label_config
from labeltrust.demo.crowd import Crowd
from labeltrust.demo.team import Team


def test_a_task_gets_its_next_votes_only_while_label_studio_asks_for_them(label_studio):
    people = [f"turn{n}" for n in range(4)]
    crowd = Crowd(
        title="Taking turns",
        label_config=label_config.read("sentiment"),
        data=pd.DataFrame({"tweet": ["one", "two"], "topic": "turns"}),
        truth=pd.Series(["spam", "spam"]),
        votes=pd.DataFrame(
            [(task, name, "spam") for name in people for task in (0, 1)], columns=["task", "annotator", "label"]
        ),
        characters=dict.fromkeys(people, "careful"),
    )
    team = Team(label_studio, crowd)
    one, two = team.truth.index

    def day():
        votes = team.due_votes()
        team.annotate(votes)
        return list(zip(votes["task"], votes["annotator"], strict=True))

    assert day() == [(one, "turn0"), (two, "turn0")]
    assert day() == []
    label_studio.api("PATCH", f"tasks/{two}", json={"overlap": 3, "is_labeled": False})
    assert day() == [(two, "turn1"), (two, "turn2")]
    label_studio.api("PATCH", f"tasks/{two}", json={"overlap": 9, "is_labeled": False})
    assert day() == [(two, "turn3")]
    assert day() == []

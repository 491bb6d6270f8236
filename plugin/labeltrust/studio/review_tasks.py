"""What a task in the review project holds, and which of its annotations are answers."""

import re
from base64 import urlsafe_b64encode
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Any
from urllib.parse import urlsplit

import pandas as pd

from labeltrust.annotations import read_annotations
from labeltrust.studio.client import Json
from labeltrust.studio.config import REASON_KEY, VOTES_KEY, Config
from labeltrust.work import KEY

FLAGGED, AUDIT, GOLD = "flagged", "audit", "gold"
ANSWER_COLUMNS = [*KEY, "kind", "answer", "label", "confidence"]

_STORAGE_LINK = re.compile(r"(s3|gs|azure-blob)://\S+")


def record(task: Json) -> Json:
    """Return our part of a review task's `meta`, which no page shows. It is empty for a task that we did not make.

    kind: FLAGGED, AUDIT or GOLD.
    source_created_at: tells the source task from a later one, as Label Studio on SQLite reuses the highest id.
    before: for each question asked, `label`, `confidence` and `decision` as they last stood before its answer.
    vouched: the ids of people whose answers on this task count although they are not listed as reviewers.
    """
    return (task["meta"] or {}).get("labeltrust", {})


def with_record(task: Json, **changes: Any) -> Json:
    """Return the task's `meta`, with `changes` to our part."""
    return {**(task["meta"] or {}), "labeltrust": record(task) | changes}


def new_meta(source: Json, kind: str, before: Json, vouched: Collection[str] = ()) -> Json:
    fields = {"kind": kind, "source_created_at": source["created_at"], "before": before, "vouched": list(vouched)}
    return {"labeltrust": fields}


def source_id(task: Json) -> int:
    return task["data"]["source_task_id"]


def by_source(review_tasks: Iterable[Json], source_tasks: Mapping[int, Json]) -> dict[int | None, list[Json]]:
    """Group our review tasks by their source task, None if that is gone. The one to keep comes first in each group."""
    groups = defaultdict(list)
    for task in sorted(filter(record, review_tasks), key=lambda task: (not task["annotations"], task["id"])):
        source = source_tasks.get(source_id(task))
        is_same = source is not None and source["created_at"] == record(task)["source_created_at"]
        groups[source_id(task) if is_same else None].append(task)
    return dict(groups)


class Pages:
    """Makes the data of review tasks for one project."""

    def __init__(self, config: Config, url: str):
        self._blanks = dict.fromkeys(config.keys(), "")  # an import refuses a task that lacks a key of the config
        self._plain = config.keys("text", "header")
        self._prefix = urlsplit(url).path

    def data(self, source: Json, reason: str, votes: Mapping[str, str]) -> Json:
        shown = {
            key: value if key in self._plain else self._resolved(value, source["id"])
            for key, value in source["data"].items()
        }
        ours = {"source_task_id": source["id"], REASON_KEY: reason, VOTES_KEY: dict(votes) or {"Votes": "not shown"}}
        return self._blanks | shown | ours

    def _resolved(self, value: Any, task_id: int) -> Any:
        """A link into cloud storage opens only through a task of the project that the storage belongs to."""
        if isinstance(value, list):
            return [self._resolved(each, task_id) for each in value]
        if isinstance(value, dict):
            return {key: self._resolved(each, task_id) for key, each in value.items()}
        if isinstance(value, str) and _STORAGE_LINK.match(value):
            return f"{self._prefix}/tasks/{task_id}/resolve/?fileuri={urlsafe_b64encode(value.encode()).decode()}"
        return value


def read_answers(groups: Mapping[int | None, list[Json]], config: Config, reviewers: Collection[str]) -> pd.DataFrame:
    """Return a row with `ANSWER_COLUMNS` for each question that was put to a reviewer or answered by one.

    `task` is the source task. Of several answers, the latest is final.
    """
    live = {task_id: group for task_id, group in groups.items() if task_id is not None}
    counted = [
        {"id": task_id, "annotations": [each for task in group for each in answers_on(task, reviewers)]}
        for task_id, group in live.items()
    ]
    given = read_annotations(counted, config.options).votes.sort_values("voted_at", kind="stable")
    answers = dict(zip(zip(given["task"], given["question"], strict=True), given["label"], strict=True))
    rows = {key: (*key, GOLD, answer, None, None) for key, answer in answers.items()}
    for task_id, (task, *_) in live.items():
        for question, before in record(task)["before"].items():
            if question in config.questions:
                kind = AUDIT if (record(task)["kind"], before["decision"]) == (AUDIT, "accepted") else FLAGGED
                answer = answers.get((task_id, question))
                rows[task_id, question] = (task_id, question, kind, answer, before["label"], before["confidence"])
    return pd.DataFrame(list(rows.values()), columns=ANSWER_COLUMNS).astype({"task": int, "confidence": float})


def answers_on(task: Json, reviewers: Collection[str]) -> list[Json]:
    """Return the annotations on a review task that count."""
    allowed = {*reviewers, *record(task)["vouched"]}
    return [each for each in task["annotations"] if str(each["completed_by"]) in allowed and not each["was_cancelled"]]

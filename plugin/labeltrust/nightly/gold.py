"""Known answers that `setup` puts in the review project, where they count as the owner's answers."""

from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

from labeltrust.errors import LabeltrustError
from labeltrust.files import read_gold
from labeltrust.nightly.snapshot import Snapshot
from labeltrust.studio import overlaps, queue
from labeltrust.studio.client import Json, Studio
from labeltrust.studio.config import Config
from labeltrust.studio.review_tasks import GOLD, Pages, answers_on, new_meta, read_answers, record, with_record

Answers = dict[int, dict[str, str]]  # by task, then by question

GOLD_REASON = "A known answer, from the owner's gold file."


def read(path: Path, config: Config, snapshot: Snapshot) -> Answers:
    """Read a gold file. It may name an option by its alias or as people see it."""
    spellings = {
        name: {shown: label for label, shown in question.options.items()} | {label: label for label in question.options}
        for name, question in config.questions.items()
    }
    ids = {str(task_id): task_id for task_id in snapshot.source.tasks}
    gold = read_gold(path, {name: list(each) for name, each in spellings.items()})
    if unknown := [task for task in gold.index.unique("task") if task not in ids]:
        raise LabeltrustError(
            f"{path} names {len(unknown):,} tasks that project {snapshot.project['id']} does not have, such as "
            f"{unknown[0]!r}.\nIts task column must hold Label Studio's task ids, the Data Manager's ID column."
        )
    answers: Answers = defaultdict(dict)
    for (task, question), label in gold.items():
        answers[ids[task]][question] = spellings[question][label]
    return answers


def write(studio: Studio, snapshot: Snapshot, answers: Answers) -> int:
    """Add the answers that the review project does not hold yet, and return on how many tasks. None is replaced."""
    config, groups, me = snapshot.config, snapshot.review_groups(), studio.me()
    held = read_answers(groups, config, snapshot.attachment.settings.reviewers)
    there = set(zip(held["task"], held["question"], held["answer"], strict=True))
    results = {
        task_id: [config.questions[question].result(label) for question, label in labels.items()]
        for task_id, labels in answers.items()
        if any((task_id, *answer) not in there for answer in labels.items())
    }
    pages, new = Pages(config, studio.url), []
    for task_id, result in results.items():
        if task_id in groups:
            task = groups[task_id][0]
            overlaps.apply(studio, snapshot.review, {task["id"]: _vouching(task, [me])}, "Writing gold")
            studio.request("POST", f"tasks/{task['id']}/annotations/", {"result": result})
        else:
            source = snapshot.source.tasks[task_id]
            page = {"data": pages.data(source, GOLD_REASON, {}), "meta": new_meta(source, GOLD, {}, [me])}
            new.append(page | {"annotations": [{"result": result, "completed_by": int(me), "ground_truth": True}]})
    queue.add(studio, snapshot.review.project_id, new)
    if results:
        snapshot.review.refresh(studio)
    return len(results)


def keep_answers(studio: Studio, snapshot: Snapshot, reviewers: Collection[str]) -> None:
    """Before the list of reviewers changes, mark the answers of those who leave it so that they go on counting."""
    listed = snapshot.attachment.settings.reviewers
    writes = {}
    for task in filter(record, snapshot.review.tasks.values()):
        authors = {str(each["completed_by"]) for each in answers_on(task, listed)}
        if leaving := authors - {*reviewers, *record(task)["vouched"]}:
            writes[task["id"]] = _vouching(task, leaving)
    overlaps.apply(studio, snapshot.review, writes, "Keeping earlier answers")


def _vouching(task: Json, user_ids: Collection[str]) -> Json:
    return {"meta": with_record(task, vouched=sorted({*record(task)["vouched"], *user_ids}))}

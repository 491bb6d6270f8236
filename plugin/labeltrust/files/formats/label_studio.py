"""Label Studio's full JSON export: tasks, each with its annotations."""

import pandas as pd

from labeltrust.annotations import Annotations, annotations_of, as_seconds, read_annotations
from labeltrust.errors import LabeltrustError
from labeltrust.files.columns import Request, spelt_as
from labeltrust.files.questions import notes_on_unusable
from labeltrust.files.reading import Mark, Reading
from labeltrust.files.table import Record, Table, as_cells, as_text, listed
from labeltrust.work import VOTE_COLUMNS


def read(table: Table, request: Request) -> Reading | None:
    if not any(_is_task(record) for record in table.records):
        return None
    if not request.allows_annotator("completed_by"):
        raise LabeltrustError(f"{table.name} is a Label Studio export, which names its annotators. Drop --annotator.")
    tasks = [{**task, "id": as_text(task.get("id", number))} for number, task in enumerate(table.records, 1)]
    try:
        found, notes = _chosen(tasks, table.name, request.labels)
        data = as_cells([task.get("data") or {} for task in tasks])
    except (AttributeError, KeyError, TypeError) as error:
        raise LabeltrustError(
            f"{table.name} has tasks or annotations that are not as Label Studio writes them ({error!r}). "
            "Export it again as JSON."
        ) from error
    data.index = pd.Index([task["id"] for task in tasks], name="task")
    return Reading(
        table=table,
        kind="a Label Studio JSON export",
        rows=found.count,
        unit="annotation",
        votes=found.votes[[*VOTE_COLUMNS, "seconds", "voted_at"]],
        left_out=found.left_out,
        data=data[~data.index.duplicated(keep="last")],
        notes=notes,
        id_column="id",
        annotations=_marks(tasks),
    )


def _is_task(record: Record) -> bool:
    annotations = record.get("annotations", record.get("completions"))
    return isinstance(annotations, list) and isinstance(record.get("data"), dict)


def _chosen(tasks: list[Record], name: str, wanted: tuple[str, ...]) -> tuple[Annotations, list[str]]:
    """Read the questions that the user named, or else all that are single-choice."""
    found = read_annotations(tasks)
    options = found.votes.groupby("question", sort=False)["label"].unique().to_dict()
    questions = [*options, *found.unusable]
    if found.count and not questions:
        raise LabeltrustError(
            f"{name} has no answer to a single-choice question (a <Choices> tag). "
            "Spans, ratings and text areas are not votes."
        )
    if not wanted:
        return found, notes_on_unusable(found.unusable, options, name)
    chosen = [spelt_as(question, questions) for question in wanted]
    if None in chosen:
        raise LabeltrustError(
            f"{name} has no question named {wanted[chosen.index(None)]!r}. Give --label one of: {listed(questions)}."
        )
    options = {question: labels for question, labels in options.items() if question in chosen}
    unusable = {question: why for question, why in found.unusable.items() if question in chosen}
    spellings = {question: {label: label for label in labels} for question, labels in options.items()}
    return read_annotations(tasks, spellings), notes_on_unusable(unusable, options, name)


def _marks(tasks: list[Record]) -> dict[str, Mark]:
    found = [(task["id"], annotation) for task in tasks for annotation in annotations_of(task)]
    seconds = as_seconds(pd.Series([annotation.get("lead_time") for _, annotation in found])).tolist()
    return {
        as_text(annotation.get("id")): Mark(task, str(annotation.get("created_at")), spent, annotation.get("unique_id"))
        for (task, annotation), spent in zip(found, seconds, strict=True)
    }

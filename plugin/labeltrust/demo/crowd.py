"""A crowd whose votes are fixed in advance and handed out when asked for: recorded people, or simulated ones."""

from dataclasses import dataclass, field
from pathlib import Path
from xml.sax.saxutils import quoteattr

import pandas as pd

from labeltrust.errors import LabeltrustError

QUESTION = "opinion"
TEXT = "tweet"
SEED = 0


@dataclass(frozen=True, kw_only=True)
class Crowd:
    """Everything that a crowd would say about some tasks.

    data: each task's data for Label Studio, indexed by task.
    truth: each task's right label, indexed like `data`.
    votes: `task`, `annotator`, `label` and optionally `seconds`. A task's votes are given in the order of their rows.
    characters: how each simulated annotator behaves.
    """

    title: str
    label_config: str
    data: pd.DataFrame
    truth: pd.Series
    votes: pd.DataFrame
    characters: dict[str, str] = field(default_factory=dict)


def recorded_crowd(folder: Path) -> Crowd:
    """Read `votes.csv`, `truth.csv` and any `texts.csv`, keeping the tasks that have both votes and a known answer."""
    votes = _read(folder / "votes.csv", "task", "annotator", "label").drop_duplicates(
        ["task", "annotator"], keep="last"
    )
    truth = _by_task(folder / "truth.csv", "label")
    truth = truth[truth.index.isin(votes["task"])]
    if truth.empty:
        raise LabeltrustError(f"No task in {folder / 'truth.csv'} has a vote in votes.csv. Use the same ids in both.")
    votes = votes[votes["task"].isin(truth.index)]
    texts = _by_task(folder / "texts.csv", "text") if (folder / "texts.csv").exists() else pd.Series(dtype=str)
    return Crowd(
        title="Recorded crowd",
        label_config=_label_config(sorted({*votes["label"], *truth})),
        data=texts.reindex(truth.index, fill_value="").to_frame(TEXT),
        truth=truth,
        votes=votes.sample(frac=1, random_state=SEED),  # files are often sorted by annotator, and arrivals are not
    )


def _read(path: Path, *columns: str) -> pd.DataFrame:
    fix = f"--crowd needs it as a UTF-8 CSV file with the columns {', '.join(columns)}."
    try:
        table = pd.read_csv(path, dtype=str, keep_default_na=False, na_values=[""])
    except (OSError, ValueError) as error:
        raise LabeltrustError(f"Cannot read {path}: {error}. {fix}") from None
    table = table.rename(columns={"worker": "annotator"})
    if missing := [column for column in columns if column not in table]:
        raise LabeltrustError(f"{path} has no column {missing[0]}. {fix}")
    return table[list(columns)].dropna()


def _by_task(path: Path, column: str) -> pd.Series:
    values = _read(path, "task", column).drop_duplicates().set_index("task")[column]
    if values.index.has_duplicates:
        task = values.index[values.index.duplicated()][0]
        raise LabeltrustError(f"{path} has more than one {column} for task {task}. Keep one.")
    return values


def _label_config(options: list[str]) -> str:
    choices = "".join(f"<Choice value={quoteattr(option)}/>" for option in options)
    return (
        f'<View><Text name="{TEXT}" value="${TEXT}"/>'
        f'<Choices name="{QUESTION}" toName="{TEXT}" choice="single">{choices}</Choices></View>'
    )

"""Small tables of votes, written one task to a row."""

import pandas as pd


def votes_of(*tasks):
    """Each task is a sequence of labels, the first by annotator 0, or a dict from annotator to label."""
    rows = [
        (task, annotator, label)
        for task, labels in enumerate(tasks)
        for annotator, label in (labels.items() if isinstance(labels, dict) else enumerate(labels))
    ]
    return pd.DataFrame(rows, columns=["task", "annotator", "label"])


def strangers(*labels):
    """A task's votes by people who appear nowhere else."""
    return {f"stranger{number}": label for number, label in enumerate(labels)}

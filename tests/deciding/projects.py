"""Small projects to decide on: written out by hand, or simulated."""

import numpy as np
import pandas as pd

from labeltrust.work import KEY, VOTE_COLUMNS, Work

OPTIONS = ["negative", "neutral", "positive", "spam", "incoherent"]


def work_of(votes, *, tasks=None, options=None, skips=(), blanks=(), gold=None, live=True):
    """votes: (task, question, annotator, label) rows, or a frame. skips, blanks: (task, annotator) with no vote."""
    votes = pd.DataFrame(votes, columns=VOTE_COLUMNS) if isinstance(votes, list) else votes
    submitted = dict.fromkeys([*zip(votes["task"], votes["annotator"], strict=True), *blanks], False)
    visits = [(*visit, skipped) for visit, skipped in (dict.fromkeys(skips, True) | submitted).items()]
    return Work(
        votes=votes,
        options=options or {"opinion": OPTIONS},
        data=pd.DataFrame(index=pd.Index(votes["task"].unique() if tasks is None else tasks, name="task")),
        gold=None if gold is None else pd.Series(gold).rename_axis(KEY),
        visits=pd.DataFrame(visits, columns=["task", "annotator", "skipped"]).astype({"skipped": bool})
        if live
        else None,
    )


def simulated(*, tasks=200, accuracies=(0.9, 0.85, 0.8, 0.8, 0.75, 0.7, 0.2), questions=1, options=OPTIONS, seed=0):
    """Return the work of simulated annotators who each answer everything, and the truth."""
    random = np.random.default_rng(seed)
    names = ["opinion"] if questions == 1 else [f"opinion{number + 1}" for number in range(questions)]
    index = pd.MultiIndex.from_product([range(1, tasks + 1), names], names=KEY)
    truth, labels = random.integers(len(options), size=len(index)), np.array(options)
    ballots = []
    for number, accuracy in enumerate(accuracies):
        slip = (random.random(len(index)) >= accuracy) * random.integers(1, len(options), len(index))
        chosen = labels[(truth + slip) % len(options)]
        ballots.append(index.to_frame(index=False).assign(annotator=f"person{number}@example.com", label=chosen))
    work = work_of(pd.concat(ballots, ignore_index=True), options=dict.fromkeys(names, options), live=False)
    return work, pd.Series(labels[truth], index)

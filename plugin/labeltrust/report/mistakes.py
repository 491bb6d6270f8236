"""Votes, majority vote and the scorer against known answers: the paper's Figures 1 and 2, precision and recall."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from labeltrust.report.scales import Scale

COLOURS = 7  # options with a bar and a colour of their own; any others share one
FEWEST_WRONG_VOTES = 10
FEWEST_WRONG_QUESTIONS = 3
WORRYING_SHARE = 0.4
WORRYING_RATIO = 1.5


@dataclass(frozen=True)
class Panel:
    """One way of labelling against the known answers, with a bar for each true option.

    right: shape (bars,). wrong: shape (bars, bars), by true option and then by the one chosen.
    precision, recall: for every option of the scale; NaN where it was never chosen, or never right.
    """

    right: np.ndarray
    wrong: np.ndarray
    precision: pd.Series
    recall: pd.Series

    @property
    def error(self) -> float:
        return self.wrong.sum() / (self.wrong.sum() + self.right.sum())


@dataclass(frozen=True, kw_only=True)
class Check:
    """One scale against one sample of answers. `flagged` reviews are no random sample, so they are checked apart.

    bars: the options that have their own bar; where `pooled`, a last bar holds the rest.
    answers: how often each option was the known answer. magnets: the options that draw many wrong votes.
    """

    scale: Scale
    flagged: bool
    kinds: dict[str, int]
    bars: list[str]
    pooled: bool
    answers: pd.Series
    votes: Panel
    majority: Panel
    scorer: Panel
    magnets: list[dict]


def checks(graded: pd.DataFrame, votes: pd.DataFrame, scales: list[Scale]) -> list[Check]:
    votes = votes.loc[votes["row"].isin(graded["row"]), ["row", "label"]]
    samples = (
        (scale, flagged, graded[graded["question"].isin(scale.questions) & ((graded["kind"] == "flagged") == flagged)])
        for flagged in (False, True)
        for scale in scales
    )
    return [_check(scale, flagged, sample, votes) for scale, flagged, sample in samples if len(sample)]


def _check(scale: Scale, flagged: bool, sample: pd.DataFrame, votes: pd.DataFrame) -> Check:
    votes = votes.merge(sample[["row", "answer"]])
    # A label from before an answer may be of an option that the project has since dropped.
    options = (
        pd.Index(scale.options).union([*sample["answer"].unique(), *sample["label"].unique()], sort=False).unique()
    )
    answers = sample["answer"].value_counts().reindex(options, fill_value=0)
    in_play = answers + votes["label"].value_counts().reindex(options, fill_value=0) * len(sample) / len(votes)
    bars = options[options.isin(in_play.nlargest(COLOURS).index)] if len(options) > COLOURS + 1 else options
    return Check(
        scale=scale,
        flagged=flagged,
        kinds=sample["kind"].value_counts().to_dict(),
        bars=list(bars),
        pooled=len(bars) < len(options),
        answers=answers,
        votes=_panel(votes["answer"], votes["label"], options, bars),
        majority=_panel(sample["answer"], sample["majority"], options, bars),
        scorer=_panel(sample["answer"], sample["label"], options, bars),
        magnets=magnets(votes),
    )


def _panel(answer: pd.Series, chosen: pd.Series, options: pd.Index, bars: pd.Index) -> Panel:
    counts = np.zeros((len(options), len(options)))
    np.add.at(counts, (options.get_indexer(answer), options.get_indexer(chosen)), 1)
    right = pd.Series(counts.diagonal(), options)
    # Position -1, which get_indexer gives an option without a bar, is the last bar.
    pool = np.eye(len(bars) + (len(bars) < len(options)))[bars.get_indexer(options)]
    wrong = pool.T @ (counts - np.diag(right)) @ pool
    return Panel(right.to_numpy() @ pool, wrong, right / counts.sum(axis=0), right / counts.sum(axis=1))


def magnets(votes: pd.DataFrame) -> list[dict]:
    """Return the options whose votes are wrong often, and clearly more often than the other options' votes.

    `votes` has `row`, `label` and `answer`. Each record has the `option`, its `wrong` and total `votes`, and the
    answer that was most often right `instead`. The worst comes first.
    """
    mistaken = votes[votes["label"].to_numpy(object) != votes["answer"].to_numpy(object)]
    table = mistaken.groupby("label").agg(
        wrong=("row", "size"), questions=("row", "nunique"), instead=("answer", lambda answers: answers.mode()[0])
    )
    table["votes"] = votes["label"].value_counts()
    share = table["wrong"] / table["votes"]
    elsewhere = ((len(mistaken) - table["wrong"]) / (len(votes) - table["votes"])).fillna(0)
    enough = (table["wrong"] >= FEWEST_WRONG_VOTES) & (table["questions"] >= FEWEST_WRONG_QUESTIONS)
    worrying = table[enough & (share >= WORRYING_SHARE) & (share >= WORRYING_RATIO * elsewhere)]
    return worrying.sort_values("wrong", ascending=False).reset_index(names="option").to_dict("records")

"""How right and how well calibrated each scorer is on real crowds, beside majority vote and crowd-kit's Dawid-Skene.

    python -m benchmarks.scoring_quality FOLDER [--seeds 3] [--each] [--trials three gold ...]

Trials:
  three     three of each task's votes, drawn at random
  all       every vote
  gold      three votes and 100 known answers, graded on the other tasks
  clickers  three votes and two from simulated annotators who click at random or always pick one option
  text      three votes and the task's text, on the data sets that have texts; `gain` is the error that it saves

Figures are in percent, and are unweighted means over the data sets and seeds. `ece` is the mean gap between confidence
and accuracy over ten equal bins. `aurc` is the error among the most confident tasks, averaged over every cut-off.
`accepted` is the share with a confidence of 0.8 or more, and `wrong` the error among those. `trust` is the rank
correlation of trust with the annotators' accuracy on the known answers.
"""

import argparse
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from crowdkit.aggregation import DawidSkene, MajorityVote
from tqdm import tqdm

from benchmarks.crowds import Crowd, load, with_clickers
from labeltrust.scoring import SCORERS, score
from labeltrust.settings import Settings

TRIALS = ["three", "all", "gold", "clickers", "text"]
GOLD = 100

Outcome = tuple[pd.DataFrame, pd.Series]  # `label` and `confidence` by task, and trust by annotator
Method = Callable[[Crowd, pd.Series | None], Outcome]


def ours(scorer: str, crowd: Crowd, gold: pd.Series | None) -> Outcome:
    result = score(crowd.votes, scorer, gold=gold, texts=crowd.texts)
    return result.tasks, result.annotators["trust"]


def peer(aggregator: type, crowd: Crowd, gold: pd.Series | None) -> Outcome:
    """Run a crowd-kit aggregator with its defaults. Trust is how often an annotator agrees with its labels."""
    votes = crowd.votes.rename(columns={"annotator": "worker"})
    model = aggregator().fit(votes, *([gold] if aggregator is DawidSkene else []))
    tasks = pd.DataFrame({"label": model.labels_, "confidence": model.probas_.max(axis=1)})
    return tasks, (votes["label"] == votes["task"].map(model.labels_)).groupby(votes["worker"]).mean()


METHODS: dict[str, Method] = {
    "majority vote": partial(peer, MajorityVote),
    "Dawid-Skene": partial(peer, DawidSkene),
    **{scorer: partial(ours, scorer) for scorer in SCORERS},
}


def grade(tasks: pd.DataFrame, truth: pd.Series) -> dict[str, float]:
    tasks = tasks.loc[truth.index]
    wrong, confidence = (tasks["label"] != truth).astype(float), tasks["confidence"].round(9)
    stated, accepted = confidence.clip(upper=1), confidence >= Settings().threshold
    gaps = (stated + wrong - 1).groupby((stated * 10).astype(int).clip(upper=9)).sum()
    # Tasks of equal confidence have no order, so each gets their mean error.
    surest_first = wrong.groupby(confidence).transform("mean").iloc[np.argsort(-confidence.to_numpy())]
    return {
        "error": wrong.mean(),
        "ece": gaps.abs().sum() / len(truth),
        "aurc": surest_first.expanding().mean().mean(),
        "accepted": accepted.mean(),
        "wrong": wrong[accepted].mean(),
    }


def trust_correlation(trust: pd.Series, crowd: Crowd, given: pd.DataFrame) -> float:
    """Over annotators with 20 votes on known answers and 10 among the `given` ones; NaN with under 10 of them."""
    known = crowd.votes[crowd.votes["task"].isin(crowd.truth.index)]
    right = (known["label"] == known["task"].map(crowd.truth)).groupby(known["annotator"])
    busy = given["annotator"].value_counts().loc[lambda votes: votes >= 10].index
    return right.mean()[right.size() >= 20].corr(trust[busy], method="spearman", min_periods=10)


def run(method: Method, crowd: Crowd, trials: list[str], seed: int) -> Iterator[tuple[str, dict[str, float]]]:
    """Yield the figures of each of `trials` that suits the crowd."""
    three = replace(crowd.first(3, seed), texts=None)
    tasks, trust = method(three, None)
    plain = grade(tasks, crowd.truth)
    if "three" in trials:
        yield "three", {**plain, "trust": trust_correlation(trust, crowd, three.votes)}
    if "all" in trials and seed == 0:
        yield "all", grade(method(replace(crowd, texts=None), None)[0], crowd.truth)
    if "gold" in trials and len(crowd.truth) >= 3 * GOLD:
        gold = crowd.truth.sample(GOLD, random_state=seed)
        yield "gold", grade(method(three, gold)[0], crowd.truth.drop(gold.index))
    if "clickers" in trials:
        yield "clickers", grade(method(with_clickers(three, seed=seed), None)[0], crowd.truth)
    if "text" in trials and crowd.texts is not None:
        figures = grade(method(replace(three, texts=crowd.texts), None)[0], crowd.truth)
        yield "text", {**figures, "gain": plain["error"] - figures["error"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--trials", nargs="+", choices=TRIALS, default=TRIALS)
    parser.add_argument("--each", action="store_true", help="also print each data set's error")
    args = parser.parse_args()
    runs = [(name, crowd, seed) for crowd in load(args.folder) for name in METHODS for seed in range(args.seeds)]
    rows = pd.DataFrame(
        {"trial": trial, "method": name, "data": crowd.name, **figures}
        for name, crowd, seed in tqdm(runs, disable=None)
        for trial, figures in run(METHODS[name], crowd, args.trials, seed)
    )
    for trial, table in rows.groupby("trial", sort=False):
        each = 100 * table.groupby(["method", "data"], sort=False).mean(numeric_only=True).dropna(axis=1, how="all")
        print(f"\n{trial}: mean of {table['data'].nunique()} data sets")
        print(each.groupby("method", sort=False).mean().round(1).to_string())
        if args.each:
            print(each["error"].unstack("method").round(1).to_string())


if __name__ == "__main__":
    main()

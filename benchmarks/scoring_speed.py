"""Time `labeltrust.score` on simulated votes, beside crowd-kit's `DawidSkene()` with its defaults.

    python -m benchmarks.scoring_speed [CASE ...] [--repeats 3]

Each call runs in a fresh process, on the same votes in random order. The time is that of the call alone; the memory is
the whole process's peak, with its imports and the votes. The peer reads no text, and sits out the cases that would take
it many minutes.
"""

import argparse
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from multiprocessing import get_context

import numpy as np
import pandas as pd

from benchmarks.crowds import Crowd, simulate

OURS, PEER = "labeltrust", "Dawid-Skene"


@dataclass(frozen=True)
class Case:
    tasks: int
    annotators: int
    options: int = 5
    overlap: int = 5
    named: bool = False  # ids and labels are text, as when read from a file, and not integers
    texts: bool = False
    peer: bool = True


CASES = {
    "small": Case(300, 10, overlap=3),
    "million": Case(200_000, 2000, named=True),
    "million-integers": Case(200_000, 2000),
    "ten-million": Case(2_000_000, 2000, peer=False),
    "200-options": Case(20_000, 2000, options=200, peer=False),
    "3000-texts": Case(3000, 30, overlap=3, texts=True, peer=False),
    "100000-texts": Case(100_000, 300, overlap=3, texts=True, peer=False),
}


def build(case: Case) -> Crowd:
    crowd = simulate(tasks=case.tasks, annotators=case.annotators, options=case.options, overlap=case.overlap)
    if case.named:
        crowd = replace(crowd, votes=crowd.votes.astype(str), truth=crowd.truth.astype(str).rename(str))
    texts = _texts(crowd.truth) if case.texts else None
    return replace(crowd, votes=crowd.votes.sample(frac=1, random_state=0, ignore_index=True), texts=texts)


def _texts(truth: pd.Series) -> pd.Series:
    """Sixteen made-up words a task, about a tweet's length. The first is one of twenty that belong to its truth."""
    random = np.random.default_rng(0)
    words = np.array(["".join(random.choice(list("etaoinshrdlucmfwyp"), 5)) for _ in range(5000)], object)
    drawn = random.integers(len(words), size=(len(truth), 16))
    drawn[:, 0] = 20 * truth + drawn[:, 0] % 20
    return pd.Series(map(" ".join, words[drawn]))


def _labeller(method: str) -> Callable[[Crowd], pd.Series]:
    """Import only the method that is measured, so that the other's libraries do not count toward its memory."""
    if method == OURS:
        from labeltrust import score

        return lambda crowd: score(crowd.votes, texts=crowd.texts).tasks["label"]
    from crowdkit.aggregation import DawidSkene

    return lambda crowd: DawidSkene().fit_predict(crowd.votes.rename(columns={"annotator": "worker"}))


def measure(method: str, case: Case) -> dict[str, float]:
    crowd, labeller = build(case), _labeller(method)
    wall, cpu = time.perf_counter(), time.process_time()
    labels = labeller(crowd)
    return {
        "seconds": time.perf_counter() - wall,
        "cpu seconds": time.process_time() - cpu,
        "megabytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        / 1024 ** (2 if sys.platform == "darwin" else 1),
        "error %": 100 * crowd.error(labels),
    }


def compare(case: Case, repeats: int) -> pd.DataFrame:
    """Return each method's median figures. The methods take turns, so that a busy moment slows both."""
    methods = ([OURS, PEER] if case.peer else [OURS]) * repeats
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        rows = list(pool.map(measure, methods, [case] * len(methods)))
    return pd.DataFrame(rows, methods).groupby(level=0, sort=False).median()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"{', '.join(CASES)} (default: all)")
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    if unknown := set(args.cases) - set(CASES):
        parser.error(f"no case named {', '.join(sorted(unknown))}")
    for name in args.cases or CASES:
        case = CASES[name]
        table = compare(case, args.repeats)
        print(f"\n{name}: {case.tasks * case.overlap:,} votes, {case.annotators:,} annotators, {case.options} options")
        print(table.round(2).to_string(), flush=True)
        if case.peer:
            print(f"labeltrust is {table['seconds'][PEER] / table['seconds'][OURS]:.1f} times as fast.")


if __name__ == "__main__":
    main()

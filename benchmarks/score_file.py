"""Time `labeltrust score` on a CSV of simulated votes, beside a script with pandas and crowd-kit's Dawid-Skene.

    python -m benchmarks.score_file [--tasks 200000] [--repeats 3]

Both run as whole commands, in turn, from the start of Python to their files on disk. labeltrust also writes the votes
as read and its report.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from benchmarks.crowds import simulate

OPTIONS = ["negative", "neutral", "positive", "spam", "incoherent"]
PEER = """
import sys
import pandas as pd
from crowdkit.aggregation import DawidSkene

votes = pd.read_csv(sys.argv[1])
DawidSkene().fit_predict(votes).rename("label").to_csv(sys.argv[2])
"""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def write_votes(path: Path, tasks: int) -> pd.Series:
    """Write five votes a task by 2,000 annotators in random order, with ids and labels as text. Return the truth."""
    crowd = simulate(tasks=tasks, annotators=2000, options=len(OPTIONS))
    votes, names = crowd.votes.sample(frac=1, random_state=0), dict(enumerate(OPTIONS))
    columns = {"task": "t" + votes["task"].astype(str), "worker": "w" + votes["annotator"].astype(str)}
    pd.DataFrame(columns).assign(label=votes["label"].map(names)).to_csv(path, index=False)
    return crowd.truth.map(names).rename(lambda task: f"t{task}")


def measure(command: list[str | Path]) -> Cost:
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command[0]} failed.")
    kilobytes = usage.ru_maxrss / (1024 if sys.platform == "darwin" else 1)
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, kilobytes / 1024)


def compare(folder: Path, tasks: int, repeats: int) -> pd.DataFrame:
    """Return each command's median cost, and the share of its labels that are wrong."""
    votes, ours, theirs = folder / "votes.csv", folder / "out" / "tasks.csv", folder / "peer.csv"
    truth = write_votes(votes, tasks)
    commands: dict[str, tuple[list[str | Path], Path]] = {
        "labeltrust score": (
            [Path(sys.executable).with_name("labeltrust"), "score", votes, "--out", ours.parent],
            ours,
        ),
        "pandas + DawidSkene": ([sys.executable, "-c", PEER, votes, theirs], theirs),
    }
    runs = [{name: measure(command) for name, (command, _) in commands.items()} for _ in range(repeats)]
    rows = {}
    for name, (_, output) in commands.items():
        median = Cost(*map(statistics.median, zip(*(run[name] for run in runs), strict=True)))
        labels = pd.read_csv(output, index_col="task")["label"].reindex(truth.index)
        rows[name] = {**median._asdict(), "error %": 100 * (labels != truth).mean()}
    return pd.DataFrame(rows).T


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--tasks", type=int, default=200_000)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        table = compare(Path(folder), arguments.tasks, arguments.repeats)
    ours, theirs = table["seconds"]
    print(f"{5 * arguments.tasks:,} votes, median of {arguments.repeats}\n{table.round(2)}")
    print(f"labeltrust takes {ours / theirs:.0%} of the peer's time.")


if __name__ == "__main__":
    main()

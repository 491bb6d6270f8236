"""Simulated annotators on model-written, model-labelled tweets about made-up brands."""

from importlib.resources import files

import numpy as np
import pandas as pd

from labeltrust import label_config
from labeltrust.demo.crowd import SEED, TEXT, Crowd

OPTIONS = ["negative", "neutral", "positive", "spam", "incoherent"]

# The chance that each careful annotator sees the right label of a plain tweet. Otherwise they pick another.
CAREFUL = {"ana": 0.95, "ben": 0.93, "chen": 0.92, "dara": 0.9, "eli": 0.88, "femi": 0.85}
HARDSHIP = 0.3  # taken off that chance on a hard tweet, such as a sarcastic one
CLICKER, STUBBORN = "rex", "sam"


def simulated_crowd() -> tuple[Crowd, pd.DataFrame]:
    """Return the crowd, and the data of a few more tweets that it never sees."""
    with (files(__package__) / "tweets.csv").open("rb") as file:
        tweets = pd.read_csv(file).sample(frac=1, random_state=SEED, ignore_index=True)
    tweets, spare = tweets[:120], tweets[120:]
    rng = np.random.default_rng(SEED)
    votes = [_careful(name, skill, tweets, rng) for name, skill in CAREFUL.items()]
    votes.append(_votes(CLICKER, rng.choice(OPTIONS, len(tweets)), rng, typical_seconds=0.7))
    votes.append(_votes(STUBBORN, np.full(len(tweets), "neutral"), rng, typical_seconds=6))
    crowd = Crowd(
        title="Opinions in tweets",
        label_config=label_config.read("sentiment"),
        data=tweets[[TEXT, "topic"]],
        truth=tweets["opinion"],
        votes=pd.concat(votes, ignore_index=True).sample(frac=1, random_state=SEED),
        characters=dict.fromkeys(CAREFUL, "careful") | {CLICKER: "clicks at random", STUBBORN: "always says neutral"},
    )
    return crowd, spare[[TEXT, "topic"]]


def _careful(name: str, skill: float, tweets: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    truth = tweets["opinion"].map(OPTIONS.index).to_numpy()
    right = rng.random(len(tweets)) < skill - HARDSHIP * tweets["hard"]
    another = (truth + rng.integers(1, len(OPTIONS), len(tweets))) % len(OPTIONS)
    return _votes(name, np.take(OPTIONS, np.where(right, truth, another)), rng, typical_seconds=9)


def _votes(name: str, labels: np.ndarray, rng: np.random.Generator, *, typical_seconds: float) -> pd.DataFrame:
    seconds = typical_seconds * rng.lognormal(0, 0.3, len(labels))
    return pd.DataFrame({"task": range(len(labels)), "annotator": name, "label": labels, "seconds": seconds})

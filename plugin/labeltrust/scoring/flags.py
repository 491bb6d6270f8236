"""Who is careless, with the evidence. Flags come from the votes and the gold alone, so they suit any scorer."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from labeltrust.scoring.coded import Coded, Part
from labeltrust.scoring.poll import NO_GOLD, Poll

MIN_VOTES = 20  # nobody is flagged on fewer
CLEAR = 0.6  # the share of the other votes' weight with which they give a clear answer
DOUBT = 0.1  # the weight, in typical votes, of "nobody knows" in that share
RARITY = 1.0  # more of it for each factor of e by which the answer is rare: a lone vote for one is mostly a slip
CHANCE_SKILL = 0.3  # up to this share of the colleagues' skill is no better than chance
SURE = 2.75  # standard errors by which an annotator must trail their colleagues
SAME_SHARE = 0.95
MISSED_SHARE = 0.3  # of clear answers that someone with one option must miss, where no test of chance is possible
FAST_SHARE = 0.25  # of the typical annotator's time
HASTY_SECONDS = 2.0  # with one colleague to compare with, either may be the odd one, so the time must be under this too


@dataclass(frozen=True)
class Record:
    """How annotators did on the questions whose answer is clear without them. Each has shape (annotators,).

    clear: how many there are. agreed: on how many they gave that answer. lucky: on how many they would have, had
    their labels been shuffled. room: how far above luck someone who always gave that answer would stand.
    """

    clear: np.ndarray
    agreed: np.ndarray
    lucky: np.ndarray
    room: np.ndarray

    @property
    def gain(self) -> np.ndarray:
        return self.agreed - self.lucky

    @property
    def weights(self) -> np.ndarray:
        """The square of each annotator's Cohen's kappa with the clear answers, shrunk toward the crowd's."""
        possible = self.clear - self.lucky
        crowd = (self.gain.sum() + 1) / (possible.sum() + 2)
        return np.maximum((self.gain + 3 * crowd) / (possible + 3), 0.02) ** 2

    @property
    def at_chance(self) -> np.ndarray:
        """Whether skill is near 0 and surely below the colleagues'. The variance of `gain` is at most room / 2.

        Skill is 0 for anyone whose label ignores the question, whatever the options' shares. Someone who met only one
        answer has no room, so nothing can be said of them.
        """
        # Weighted by skill, so that other clickers do not lower the bar.
        gain, room = np.sqrt(self.weights) * np.array([self.gain, self.room])
        due = self.room * (gain.sum() - gain) / (room.sum() - room + 1)
        trailing = due - self.gain > SURE * np.sqrt(self.room / 2) + 1e-9
        return (self.clear >= MIN_VOTES) & (self.gain < CHANCE_SKILL * due) & trailing


def flags(coded: Coded, parts: list[Part]) -> pd.DataFrame:
    """Return `chance`, `same_option`, `too_fast` and `evidence` for each annotator."""
    totals = np.zeros((4, len(coded.annotators)))
    for part in parts:
        totals[:, part.annotators] += _counted(part.poll, Record(*_counted(part.poll, part.poll.first_weights)).weights)
    record = Record(*totals)
    raised = {
        "chance": _chance(record),
        "same_option": _same_option(coded, parts, record),
        "too_fast": _too_fast(coded, record),
    }
    table = pd.DataFrame({flag: np.isin(np.arange(len(coded.annotators)), list(who)) for flag, who in raised.items()})
    evidence = np.full(len(table), "", object)
    for who in set().union(*raised.values()):
        evidence[who] = " ".join(sentences[who] for sentences in raised.values() if who in sentences)
    return table.assign(evidence=pd.array(evidence, str)).set_axis(coded.annotators)


def _counted(poll: Poll, weights: np.ndarray) -> np.ndarray:
    """Return the fields of a `Record`, shape (4, annotators)."""
    answer, is_clear = _answer_of_others(poll, weights)
    annotator, answer, label = poll.annotator[is_clear], answer[is_clear], poll.label[is_clear]
    size, first = len(poll.workload), annotator * poll.options
    met, said = (np.bincount(first + each, None, size * poll.options).reshape(size, -1) for each in (answer, label))
    clear = met.sum(axis=1)
    usual = met / np.maximum(clear, 1)[:, None]
    agreed = np.bincount(annotator, answer == label, size)
    return np.array([clear, agreed, (said * usual).sum(axis=1), clear - (met * usual).sum(axis=1)])


def _answer_of_others(poll: Poll, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return, for each vote, the gold or the option that the other votes weigh most for, and whether that is clear."""
    tally, own = poll.tally(weights), weights[poll.annotator]
    totals = tally.sum(axis=0) + own.mean()
    doubt = (DOUBT + RARITY * np.log(totals.max() / totals)) * own.mean()
    others = tally.sum(axis=1)[poll.question] - own
    first, first_weight = _take_heaviest(tally)
    second, second_weight = _take_heaviest(tally)
    answer = np.where(poll.gold == NO_GOLD, first, poll.gold)[poll.question]
    first_weight[poll.known] = np.inf
    is_clear = first_weight[poll.question] - own * (poll.label == answer) >= CLEAR * (others + doubt[answer])
    # Without the vote, the runner-up may be the clear answer.
    vote = np.flatnonzero(~is_clear & (poll.label == answer))
    answer[vote] = second[poll.question[vote]]
    is_clear[vote] = second_weight[poll.question[vote]] >= CLEAR * (others[vote] + doubt[answer[vote]])
    return answer, is_clear


def _take_heaviest(tally: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's heaviest option and its weight, and clear it from `tally`."""
    top = (np.arange(len(tally)), tally.argmax(axis=1))
    weight, tally[top] = tally[top], 0
    return top[1], weight


def _chance(record: Record) -> dict[int, str]:
    return {
        who: f"Gave the clear answer on {record.agreed[who]:,.0f} of {record.clear[who]:,.0f} questions that had one; "
        f"chance would give {record.lucky[who]:,.0f}."
        for who in np.flatnonzero(record.at_chance).tolist()
    }


def _same_option(coded: Coded, parts: list[Part], record: Record) -> dict[int, str]:
    """One option is no fault where it is nearly always right, so the annotator must also miss clear answers."""
    missed = record.clear - record.agreed
    suspect = record.at_chance | ((missed >= MIN_VOTES / 2) & (missed >= MISSED_SHARE * record.clear))
    sentences = {}
    for part in parts:
        cells, who = part.poll.cells, part.annotators[part.poll.cells.annotator]
        votes = part.poll.workload[cells.annotator]
        for cell in np.flatnonzero(suspect[who] & (votes >= MIN_VOTES) & (cells.size >= SAME_SHARE * votes)):
            option = coded.options[part.options[cells.label[cell]]]
            sentences[int(who[cell])] = f'Chose "{option}" on {cells.size[cell]:,} of {votes[cell]:,} questions.'
    return sentences


def _too_fast(coded: Coded, record: Record) -> dict[int, str]:
    """Compare each annotator's median time with the median annotator's, leaving out those at chance."""
    if coded.seconds is None:
        return {}
    timed = coded.seconds > 0  # imported annotations have a time of 0
    times = pd.Series(coded.seconds[timed]).groupby(coded.annotator[timed]).agg(["median", "size"])
    times = times[times["size"] >= MIN_VOTES / 4]
    typical = times["median"][~record.at_chance[times.index]].median()
    limit = min(FAST_SHARE * typical, HASTY_SECONDS if len(times) < 3 else np.inf)
    fast = times["median"][(times["size"] >= MIN_VOTES) & (times["median"] < limit)]
    return {who: f"Takes {own:.1f} s a task, where {typical:.1f} s is typical." for who, own in fast.items()}

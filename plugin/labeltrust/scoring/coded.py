"""A project's votes as positions, and the polls that they fall into."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from labeltrust.scoring.poll import NO_GOLD, Poll, ranks


@dataclass(frozen=True, kw_only=True)
class Part:
    """One poll, and where its questions, annotators and options stand among those of the whole project."""

    poll: Poll
    rows: np.ndarray
    annotators: np.ndarray
    options: np.ndarray


@dataclass(frozen=True, kw_only=True)
class Coded:
    """A project's votes as positions in `index`, `annotators` and `options`, which are sorted or in the given order.

    row, annotator, label, seconds: shape (votes,), sorted by row and then by annotator.
    menus: each distinct list of a question's options, as positions, in the order that breaks ties.
    menu, gold, texts: shape (rows,); `menu` is a position in `menus`.
    """

    index: pd.Index
    annotators: pd.Index
    options: pd.Index
    menus: list[np.ndarray]
    row: np.ndarray
    annotator: np.ndarray
    label: np.ndarray
    seconds: np.ndarray | None
    menu: np.ndarray
    gold: np.ndarray
    texts: np.ndarray | None

    def parts(self) -> Iterator[Part]:
        """Yield a poll for each set of options that has a vote."""
        sharing: dict[frozenset[int], list[int]] = {}
        for position, menu in enumerate(self.menus):
            sharing.setdefault(frozenset(menu.tolist()), []).append(position)
        for positions in sharing.values():
            asked = np.isin(self.menu, positions)
            if asked.any():
                yield self._part(asked, self.menus[positions[0]])

    def _part(self, asked: np.ndarray, options: np.ndarray) -> Part:
        votes = slice(None) if asked.all() else asked[self.row]  # a slice copies nothing
        question, rows = ranks(self.row[votes])
        annotator, annotators = ranks(self.annotator[votes])
        place = np.zeros(len(self.options), int)
        place[options] = np.arange(len(options))
        gold = self.gold[asked]
        poll = Poll(
            question=question,
            annotator=annotator,
            label=place[self.label[votes]],
            options=max(len(options), 2),  # where only one option is known, the truth may still be another
            gold=np.where(gold == NO_GOLD, NO_GOLD, place[gold]),
            texts=None if self.texts is None else self.texts[asked],
        )
        return Part(poll=poll, rows=rows, annotators=annotators, options=options)

"""Texts as hashed character n-grams, in any script. Hashing all texts at once in NumPy keeps this quick."""

import numpy as np
from scipy.sparse import csr_array

HEAD, TAIL = 400, 200  # the bytes read from each end of a long text
SIZES = (3, 4, 5)
BITS = 20
MIXER = np.uint32(2654435761)  # Knuth's multiplicative hash


def clipped(text: str) -> bytes:
    """Return the part of a text that is read: in lower case, without the middle of a long one."""
    whole = f" {text} ".lower().encode(errors="replace")
    return whole if len(whole) <= HEAD + TAIL else whole[:HEAD] + whole[-TAIL:]


class Ngrams:
    """The n-grams that two or more of `texts` hold, each weighted by its rarity among them.

    lesson: the features of `texts`, shape (texts, features). mean: their mean, shape (features,).
    """

    def __init__(self, texts: np.ndarray) -> None:
        found = _found(texts)
        holders = np.bincount(found.indices, minlength=2**BITS)
        self._kept = np.flatnonzero(holders > 1)
        self._rarity = (1 + np.log(len(texts) / holders[self._kept])).astype(np.float32)
        self.lesson = self._weighted(found)
        self.mean = self.lesson.mean(axis=0)

    def of(self, texts: np.ndarray) -> csr_array:
        """Return the features of any texts, shape (texts, features), in rows of length 1."""
        return self._weighted(_found(texts))

    def _weighted(self, found: csr_array) -> csr_array:
        features = found[:, self._kept].astype(np.float32)
        lengths = np.sqrt(features @ self._rarity**2)
        features.data = self._rarity[features.indices] / lengths.repeat(np.diff(features.indptr))
        return features


def _found(texts: np.ndarray) -> csr_array:
    """Mark the n-grams that each text holds, shape (texts, 2**BITS). The last ones of a text run into padding."""
    reach = max(SIZES) - 1
    padded = np.frombuffer(b"".join(text + bytes(reach) for text in texts), np.uint8)
    ends = np.cumsum([0, *map(len, texts)])
    starts = np.arange(ends[-1]) + reach * np.arange(len(texts)).repeat(np.diff(ends))
    hashes, columns = np.ones(len(starts), np.uint32), []
    for size in range(1, reach + 2):
        hashes = (hashes + padded[starts + size - 1]) * MIXER
        if size in SIZES:
            columns.append(hashes >> 32 - BITS)
    buckets = np.column_stack(columns).ravel().astype(np.int32)
    marks = (np.ones(len(buckets), bool), buckets, (ends * len(SIZES)).astype(np.int32))
    found = csr_array(marks, (len(texts), 2**BITS))
    found.sum_duplicates()
    return found

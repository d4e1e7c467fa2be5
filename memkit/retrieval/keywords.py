"""Search by shared words, with the BM25 formula: rare words count most.

SQLite's full-text search cuts the words down to their stems. The scoring is done here, because
SQLite can't score a text together with its neighbours.
"""

import math
import re
import sqlite3
import threading
from array import array
from functools import cache

import numpy as np

from memkit.retrieval.vectors import Floats, with_neighbours

_SATURATION, _LENGTH_WEIGHT = 1.2, 0.75  # BM25's usual k1 and b
_COMMON_WORD = re.compile(
    r"""\b(a|an|the|and|or|of|to|in|on|at|for|with|about|from|as|by|that|this|s|t
    |is|are|was|were|be|been|do|does|did|has|have|had|would|could
    |what|when|where|who|which|why|how
    |i|you|he|she|it|we|they|me|him|her|them|my|your|his|their)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")  # Thai, Japanese and Chinese
_STEMMER_LOCK = threading.Lock()


def stems(text: str) -> list[str]:
    """Return the words to search by: "Who painted the cafés?" gives "paint" and "cafe"."""
    text = _UNSPACED.sub(r" \g<0> ", _COMMON_WORD.sub(" ", text))
    with _STEMMER_LOCK:
        db = _stemmer()
        try:
            db.execute("INSERT INTO texts VALUES (?)", [text.encode("utf-8", "replace")])
            return [term for (term,) in db.execute("SELECT term FROM words ORDER BY offset")]
        finally:
            db.rollback()


@cache
def _stemmer() -> sqlite3.Connection:
    db = sqlite3.connect(":memory:", check_same_thread=False)
    db.execute("CREATE VIRTUAL TABLE texts USING fts5(text, tokenize='porter unicode61')")
    db.execute("CREATE VIRTUAL TABLE words USING fts5vocab(texts, instance)")
    return db


class KeywordIndex:
    """Notes which texts each stem occurs in. Texts are numbered in the order added."""

    def __init__(self) -> None:
        self._occurrences: dict[str, array[int]] = {}  # a text's number, once for each use
        self._lengths = array("i")

    def add(self, text: str) -> None:
        """Index one more text."""
        words = stems(text)
        for word in words:
            self._occurrences.setdefault(word, array("i")).append(len(self._lengths))
        self._lengths.append(len(words))

    def scores(self, query: str, reach: int = 0) -> Floats:
        """Score every text, read together with `reach` texts on each side of it."""
        total = len(self._lengths)
        scores = np.zeros(total, dtype=np.float32)
        words = [word for word in dict.fromkeys(stems(query)) if word in self._occurrences]
        if not words:
            return scores
        lengths = with_neighbours(np.array(self._lengths), reach)
        damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * lengths / lengths.mean())
        for word in words:
            uses = with_neighbours(np.bincount(self._occurrences[word], minlength=total), reach)
            holders = np.count_nonzero(uses > 0)
            rarity = math.log(1 + (total - holders + 0.5) / (holders + 0.5))
            scores += rarity * uses * (_SATURATION + 1) / (uses + damping)
        return scores

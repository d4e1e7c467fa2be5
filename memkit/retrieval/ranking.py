"""Rank a conversation's messages by keywords and by meaning, alone and in their passage.

Keywords find exact names and numbers, and meaning finds the same thing in other words. A
message such as "Yes, the blue one" is found only through the passage around it.
"""

from array import array

import numpy as np

from memkit.retrieval.keywords import KeywordIndex
from memkit.retrieval.vectors import Floats, VectorIndex, with_neighbours

REACH = 2
"""A message's passage is the message itself and this many on each side."""

WEIGHTS = {"keywords": 1, "passage keywords": 1, "meaning": 2, "passage meaning": 2}
"""Meaning counts double. Most keyword scores are 0, so even a chance match stands far out."""


def standardise(scores: Floats) -> Floats:
    """Shift and scale scores to mean 0 and spread 1, so that different kinds can be added."""
    if scores.min() == scores.max():
        return np.zeros_like(scores)
    return np.asarray((scores - scores.mean()) / scores.std())


def fuse(scores: dict[str, Floats], weights: dict[str, int]) -> Floats:
    """Give every text one score: the weighted sum of its standardised scores."""
    parts = [weights[name] * standardise(values) for name, values in scores.items()]
    return np.asarray(np.sum(parts, axis=0))


class HybridIndex:
    """The keywords and the vectors of a series of texts. The vectors may lag behind."""

    def __init__(self, reach: int = REACH) -> None:
        self.reach = reach
        self.keywords = KeywordIndex()
        self.vectors = VectorIndex()
        self._passage_sizes = array("f")  # the length of the sum of each passage's vectors

    def add_vectors(self, rows: Floats) -> None:
        """Append vectors. They also join the passages of the texts just before them."""
        self.vectors.add(rows)
        changed = max(0, len(self._passage_sizes) - self.reach)
        start = max(0, changed - self.reach)
        sums = with_neighbours(self.vectors.rows[start:], self.reach)[changed - start :]
        self._passage_sizes[changed:] = array("f", np.linalg.norm(sums, axis=1) + 1e-9)

    def scores(self, query: str, vector: Floats | None) -> dict[str, Floats]:
        """Score every text in four ways, or by keywords only if the query has no vector."""
        scores = {
            "keywords": self.keywords.scores(query),
            "passage keywords": self.keywords.scores(query, self.reach),
        }
        if vector is not None:
            scores["meaning"] = cosines = self.vectors.scores(vector)
            sums = with_neighbours(cosines, self.reach)
            scores["passage meaning"] = sums / np.array(self._passage_sizes)
        return scores

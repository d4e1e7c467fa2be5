"""The form of a proof file. `proofNN.py` holds `PROOFS`, a dict from task id to `Proof`.

Each answer is the text of a cell. It runs after the untouched exercise, so it can use the
imports and helpers that the notebook gives the learner.
"""

from dataclasses import dataclass


@dataclass
class Flaw:
    """A wrong answer, with the label and some words of the explanation that it should get.

    The answer is the proof's right one with `old` changed to `new`. With no `old`, it is `new`.
    """

    label: str
    words: str
    new: str
    old: str = ""

    def source(self, right):
        if not self.old:
            return self.new
        assert self.old in right, f"{self.old!r} is not in the right answer"
        return right.replace(self.old, self.new)


@dataclass
class Proof:
    """A right answer that is written unlike the solution, and three or more wrong ones."""

    right: str
    wrong: list[Flaw]

"""Keep a small model from opening every reply in the same way.

A model continues patterns. After two replies that begin "That's a great", a third is likelier
than an answer, and each copy makes the next one likelier still. It copies the user too, and says
"My cat is called Miso". Instructions stop neither. So a token scores lower if it would open the
reply as an earlier message opened. This depends on the prompt alone, and adds nothing to it.
"""

import re
from collections import Counter
from collections.abc import Callable

from memkit.messages import Message
from memkit.models.neural_network import Floats
from memkit.recalled import quoted_lines

OPENING = 3  # tokens. The rest of a reply is left alone, so that it can repeat a fact exactly.
PENALTY = 2.5  # taken from a token's score, for each earlier message that opened with it
MOST_COUNTED = 2  # so a token that the model is sure of still wins, however long the chat
SPARED = ("You", "Your", "The")  # most right answers begin with one of these
_FIRST_PERSON = re.compile(r"(?:I|My|We|Our)\b")


def earlier_messages(prompt: str | list[Message]) -> list[str]:
    """The AI's earlier replies, and what the user said of themselves, as dialogue or quoted."""
    if isinstance(prompt, str) or not prompt or prompt[-1].type == "ai":
        return []  # text to continue, or a reply that the caller has begun
    *before, latest = prompt
    replies = [message.content for message in before if message.type == "ai"]
    said = [message.content for message in before if message.type == "human"]
    return [*replies, *filter(_FIRST_PERSON.match, said + quoted_lines(latest.content))]


class Echoes:
    """The openings of some messages, which a new reply should not copy."""

    def __init__(self, messages: list[str], encode: Callable[[str], list[int]]) -> None:
        openings = [tuple(encode(text)[:OPENING]) for text in messages]
        self._counts = Counter(one[: end + 1] for one in openings for end in range(len(one)))
        for word in SPARED:
            del self._counts[tuple(encode(word))]

    def discourage(self, scores: Floats, written: list[int]) -> Floats:
        """Lower the score of each token that would carry on from `written` as a message did."""
        for (*before, token), count in self._counts.items():
            if before == written:
                scores[token] -= PENALTY * min(count, MOST_COUNTED)
        return scores

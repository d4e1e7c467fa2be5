"""Deal the examples into packs, in which a start that several of them share is read only once.

Ten questions about one chat then cost little more than the chat. A pack is a tree of tokens, and
each token attends only to those on its own branch.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate, cycle, islice
from random import Random

from memkit.models.local import END, encode_prompt
from memkit.models.runtime import Tokenizer
from training import answering, note_taking
from training.chats import Chat, read_chats
from training.examples import Example

Skill = Callable[[Chat, Random], Iterable[Example]]

PACK_TOKENS = 300  # a pack takes further chats until it has this many
MIXTURE: list[tuple[Skill, str, float]] = [  # a skill, its files, and the share of them in a pass
    (answering.dialogue, "chat-dense-*", 0.02),
    (answering.dialogue, "chat-terse-*", 0.07),
    (answering.dialogue, "chat-advice", 0.08),
    (answering.dialogue, "chat-[eps]*", 0.005),
    (answering.quoted, "chat-dense-*", 0.035),
    (answering.quoted, "chat-terse-*", 0.05),
    (answering.quoted, "chat-[aeps]*", 0.012),
    (answering.noted, "chat-dense-*", 0.035),
    (answering.noted, "chat-terse-*", 0.05),
    (answering.noted, "chat-advice", 0.08),
    (answering.noted, "chat-[eps]*", 0.008),
    (answering.profile, "slots*", 0.04),
    (answering.documents, "pages", 0.1),
    (answering.general, "general*", 0.08),
    (answering.general, "requests", 0.05),
    (note_taking.facts, "chat-dense-*", 0.025),
    (note_taking.facts, "chat-terse-*", 0.06),
    (note_taking.facts, "changes-twins", 0.1),
    (note_taking.facts, "changes*", 0.025),
    (note_taking.summary, "chat-*", 0.035),
    (note_taking.names, "names*", 0.07),
    (note_taking.form, "slots*", 0.12),
]


@dataclass
class Pack:
    """Tokens with the position of each one's parent, and the tokens that should follow some."""

    tokens: list[int] = field(default_factory=list)
    parents: list[int] = field(default_factory=list)
    targets: dict[tuple[int, int], float] = field(default_factory=dict)  # (after, token): weight
    general: bool = False
    _children: dict[tuple[int, int], int] = field(default_factory=dict)

    def add(self, example: Example, tokenizer: Tokenizer) -> None:
        """Add one example, using any tokens of its start that are already here."""
        prompt = encode_prompt(example.prompt, tokenizer)
        if isinstance(example.prompt, str):
            reply = tokenizer.encode(f" {example.reply}\nHuman:")
        else:
            reply = [*tokenizer.encode(example.reply), tokenizer.control[END]]
        self.general, at = example.general, -1
        weights = [0] * len(prompt) + _weights(example, reply, tokenizer)
        for token, weight in zip(prompt + reply, weights, strict=True):
            if weight:
                self.targets[at, token] = weight
            if (at, token) not in self._children:
                self._children[at, token] = len(self.tokens)
                self.tokens.append(token)
                self.parents.append(at)
            at = self._children[at, token]


def _weights(example: Example, reply: list[int], tokenizer: Tokenizer) -> list[float]:
    """How much each token of a reply counts. A pattern sees the reply's ending as a NUL."""
    pieces = [*(tokenizer.decode([token]) for token in reply[:-1]), "\0"]
    pieces[0] = pieces[0].lstrip()
    stressed = {
        end: weight
        for pattern, weight in example.stress.items()
        for found in re.finditer(pattern, "".join(pieces))
        for end in range(found.start() + 1, found.end() + 1)
    }
    return [stressed.get(end, example.weight) for end in accumulate(map(len, pieces))]


def one_pass(tokenizer: Tokenizer, number: int) -> list[Pack]:
    """Return the packs of one pass over the data. Each pass asks and lays out things afresh."""
    dice, placed = Random(number), []
    for skill, files, share in MIXTURE:
        chats = read_chats(files)
        Random(f"{skill.__name__} {files}").shuffle(chats)
        size = round(share * len(chats))  # a pass starts where the one before it stopped
        chosen = islice(cycle(chats), number * size, (number + 1) * size)
        packs = list(_fill((skill(chat, dice) for chat in chosen), tokenizer))
        # Spread each skill evenly, so that no stretch of training lacks it.
        placed += [((n + dice.random()) / len(packs), pack) for n, pack in enumerate(packs)]
    return [pack for _, pack in sorted(placed, key=lambda one: one[0])]


def _fill(groups: Iterable[Iterable[Example]], tokenizer: Tokenizer) -> Iterator[Pack]:
    pack = Pack()
    for examples in groups:
        for example in examples:
            pack.add(example, tokenizer)
        if len(pack.tokens) >= PACK_TOKENS:
            yield pack
            pack = Pack()
    if pack.targets:
        yield pack

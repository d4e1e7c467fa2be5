"""Deal the examples into packs, in which a start that several of them share is read only once.

Ten questions about one chat then cost little more than the chat. A pack is a tree of tokens, and
each token attends only to those on its own branch.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate, cycle, islice
from random import Random
from typing import Any

from memkit.models.local import END, encode_prompt
from memkit.models.runtime import Tokenizer
from training import answering, note_taking
from training.cases import read_cases
from training.chats import read_chats
from training.examples import DECLINING, Example

Skill = Callable[[Any, Random], Iterable[Example]]  # it takes a chat or a case
Mixture = list[tuple[Skill, str, float]]  # a skill, its files, and the share of them in a pass

PACK_TOKENS = 300  # a pack takes further chats until it has this many
ANSWERING: Mixture = [
    (answering.dialogue, "chat-dense-*", 0.02),
    (answering.dialogue, "chat-terse-*", 0.05),
    (answering.dialogue, "chat-openers", 0.13),
    (answering.dialogue, "chat-terse-late", 0.06),
    (answering.dialogue, "chat-advice", 0.08),
    (answering.dialogue, "chat-[eps]*", 0.005),
    (answering.quoted, "chat-dense-*", 0.035),
    (answering.quoted, "chat-terse-*", 0.04),
    (answering.quoted, "chat-[aeps]*", 0.012),
    (answering.noted, "chat-dense-*", 0.035),
    (answering.noted, "chat-terse-*", 0.04),
    (answering.noted, "chat-advice", 0.08),
    (answering.noted, "chat-[eps]*", 0.008),
    (answering.profile, "slots*", 0.06),
    (answering.documents, "pages", 0.08),
    (answering.general, "general*", 0.14),
    (answering.general, "requests", 0.08),
]
WRITING: Mixture = [
    (note_taking.cases, "cases-*", 0.05),
    (note_taking.cases, "cases-news", 0.1),
    (note_taking.cases, "cases-terse-*", 0.12),
    (note_taking.facts, "chat-*", 0.01),
    (note_taking.cases, "cases-requests", 0.15),
    (note_taking.facts, "changes*", 0.01),
    (note_taking.facts, "changes-plain", 0.1),
    (note_taking.summary, "chat-*", 0.03),
    (note_taking.summary, "pronouns", 0.15),
    (note_taking.summary, "remarks*", 0.1),
    (note_taking.names, "names*", 0.1),
    (note_taking.form, "slots*", 0.12),
    (answering.general, "general*", 0.04),
]


@dataclass
class Choice:
    """Two tokens that would decline to answer, the place before each, and whether they should."""

    places: list[int]
    tokens: list[int]
    declines: bool


@dataclass
class Pack:
    """Tokens with the position of each one's parent, and the tokens that should follow some."""

    tokens: list[int] = field(default_factory=list)
    parents: list[int] = field(default_factory=list)
    targets: dict[tuple[int, int], float] = field(default_factory=dict)  # (after, token): weight
    choices: list[Choice] = field(default_factory=list)
    general: bool = False
    _children: dict[tuple[int, int], int] = field(default_factory=dict)

    def add(self, example: Example, tokenizer: Tokenizer) -> None:
        """Add one example, using any tokens of its start that are already here."""
        self.general, at = example.general, -1
        for token in encode_prompt(example.prompt, tokenizer):
            at = self._after(at, token)
        if isinstance(example.prompt, str):
            reply = tokenizer.encode(f" {example.reply}\nHuman:")
            declining = tokenizer.encode(f" {DECLINING}")[:2]
        else:
            reply = [*tokenizer.encode(example.reply), tokenizer.control[END]]
            declining = tokenizer.encode(DECLINING)[:2]
        if example.declines is not None:
            places = [at, self._after(at, declining[0])]
            if (choice := Choice(places, declining, example.declines)) not in self.choices:
                self.choices.append(choice)
        if example.reply:
            for token, weight in zip(reply, _weights(example, reply, tokenizer), strict=True):
                if weight:
                    self.targets[at, token] = weight
                at = self._after(at, token)

    def _after(self, at: int, token: int) -> int:
        """Return the position of a token that follows the one at `at`. Add it if it is new."""
        if (at, token) not in self._children:
            self._children[at, token] = len(self.tokens)
            self.tokens.append(token)
            self.parents.append(at)
        return self._children[at, token]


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


def one_pass(mixture: Mixture, tokenizer: Tokenizer, number: int) -> list[Pack]:
    """Return the packs of one pass over the data. Each pass asks and lays out things afresh."""
    dice, placed = Random(number), []
    for skill, files, share in mixture:
        chats: list[Any] = read_cases(files) if skill is note_taking.cases else read_chats(files)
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
    if pack.tokens:
        yield pack

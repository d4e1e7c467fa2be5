"""Deal the examples into packs, in which a start that several of them share is read only once.

Ten questions about one chat then cost little more than the chat. A pack is a tree of tokens, and
each token attends only to those on its own branch.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from random import Random

from memkit.models.local import END, encode_prompt
from memkit.models.runtime import Tokenizer
from training import answering, note_taking
from training.answering import Example
from training.chats import Chat, read_chats

Skill = Callable[[Chat, Random], Iterable[Example]]

PACK_TOKENS = 300  # a pack takes further chats until it has this many
OPENING_TOKENS, OPENING_WEIGHT = 3, 2.5  # a reply's first tokens decide what kind of reply it is
MIXTURE: list[tuple[Skill, str, float]] = [  # a skill, its files, and the share of them in a pass
    (answering.dialogue, "chat-*", 0.8),
    (answering.quoted, "chat-*", 0.7),
    (answering.noted, "chat-*", 0.55),
    (answering.general, "general*", 0.9),
    (note_taking.facts, "changes*", 0.9),
    (note_taking.facts, "chat-*", 0.35),
    (note_taking.summary, "chat-*", 0.8),
    (note_taking.names, "names*", 0.6),
    (note_taking.form, "slots*", 0.7),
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
        for number, token in enumerate(prompt + reply, -len(prompt)):
            if number >= 0:
                opens = number < OPENING_TOKENS and not example.general
                self.targets[at, token] = example.weight * (OPENING_WEIGHT if opens else 1)
            if (at, token) not in self._children:
                self._children[at, token] = len(self.tokens)
                self.tokens.append(token)
                self.parents.append(at)
            at = self._children[at, token]


def one_pass(tokenizer: Tokenizer, number: int) -> list[Pack]:
    """Return the packs of one pass over the data. Each pass asks and lays out things afresh."""
    dice, placed = Random(number), []
    for skill, files, share in MIXTURE:
        chats = read_chats(files)
        chosen = dice.sample(chats, round(share * len(chats)))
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

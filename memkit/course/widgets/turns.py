"""A conversation as the widgets hold it: a list of (what the user said, the reply)."""

from collections.abc import Iterable
from typing import Any

from memkit.messages import Message

Exchange = tuple[str, str]

SAMPLE: list[Exchange] = [
    ("Hi! My name is Mira and I live in Leeds.", "Hello Mira! How can I help you today?"),
    ("I have just adopted a dog called Biscuit.", "Congratulations! Enjoy your first walks."),
    ("I am going to Lisbon by train in May.", "That is a long trip, so book your seats early."),
    ("Suggest something quick to cook tonight.", "Try an omelette with spinach and cheese."),
    ("How long should I boil an egg?", "Six minutes for a soft yolk, ten for a hard one."),
    ("And how do I keep bread fresh?", "Wrap it in a cloth, and freeze what you can't eat."),
]
"""A model-written conversation about an invented person. The facts come first, then small talk."""

SAMPLE_QUESTION = "What is my dog called?"


def as_exchanges(turns: Iterable[Any]) -> list[Exchange]:
    """Read pairs of text, or a history's messages, in which the user and the model alternate."""
    items = list(turns)
    if all(isinstance(item, Message) for item in items):
        if [item.type for item in items] == ["human", "ai"] * (len(items) // 2):
            return [(a.content, b.content) for a, b in zip(items[::2], items[1::2], strict=True)]
    elif all(_is_pair(item) for item in items):
        return [(said, reply) for said, reply in items]
    raise ValueError('Pass whole turns, as pairs of text: [("Hi!", "Hello!"), ...].')


def _is_pair(item: Any) -> bool:
    return isinstance(item, tuple | list) and [isinstance(x, str) for x in item] == [True, True]

"""A conversation as the widgets hold it: a list of (what the user said, the reply)."""

import re
from collections import deque
from contextlib import suppress
from typing import Any

from memkit.checks import lacks
from memkit.messages import Message, split_turns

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

SAMPLE_QUESTION = "Which city am I going to by train?"


def as_exchanges(turns: Any) -> list[Exchange]:
    """Read pairs of text, a history, or a list of its messages."""
    items = list(getattr(turns, "messages", turns))
    if all(isinstance(item, Message) for item in items):
        dialogue = [message for message in items if message.type in ("human", "ai")]
        return [(_side(turn, "human"), _side(turn, "ai")) for turn in split_turns(dialogue)]
    if all(map(_is_pair, items)):
        return [(said, reply) for said, reply in items]
    raise ValueError('Pass a history, or whole turns as pairs of text: [("Hi!", "Hello!"), ...].')


def turns_held_by(memory: Any) -> list[Exchange]:
    """Return the turns in a memory's history, its vector store, or a list of messages or pairs."""
    if ids := getattr(memory, "document_ids", None):
        texts = [document.page_content for document in memory.retriever.vectorstore.get_by_ids(ids)]
        found = [re.fullmatch(r"(?s)input: (.*?)\n(?:response|output): (.*)", t) for t in texts]
        return [(match[1], match[2]) for match in found if match]
    for value in vars(memory).values():
        if isinstance(value, list | deque) or not lacks(value, "add_messages"):
            with suppress(ValueError):  # it is a list of something else
                if turns := as_exchanges(value):
                    return turns
    return []


def check_message(text: str) -> str:
    """Return `text`, or explain why it can't be sent."""
    if not isinstance(text, str) or not text.strip():
        raise ValueError(f'A message is some text, such as "Who am I?", not {text!r}.')
    return text


def _side(turn: list[Message], speaker: str) -> str:
    return "\n".join(filter(None, (m.content for m in turn if m.type == speaker)))


def _is_pair(item: Any) -> bool:
    return isinstance(item, tuple | list) and [isinstance(x, str) for x in item] == [True, True]

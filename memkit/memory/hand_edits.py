"""Remember that a person set or deleted something, so that rereading old turns can't undo that."""

from hashlib import sha256

from memkit.history.base import BaseChatMessageHistory


def digest(*texts: str) -> int:
    """A name for some texts that doesn't hold them. It is a number, so `redact` can't alter it."""
    return int(sha256(ascii(texts).encode()).hexdigest()[:13], 16)


def mark_edited(history: BaseChatMessageHistory, *name: str) -> None:
    """Note that the thing with this name has just been edited by hand."""
    if len(history):
        history.set_note(f"edited:{digest(*name)}", True, by="hand")


def was_edited(history: BaseChatMessageHistory, length: int, *name: str) -> bool:
    """Was it edited by hand after the first `length` messages were said?"""
    return any(note.length >= length for note in history.read_notes(f"edited:{digest(*name)}"))

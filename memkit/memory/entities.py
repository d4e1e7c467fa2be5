"""A memory that keeps a note on each person, place or thing that is named."""

import re
from itertools import islice
from typing import Annotated, Any

from pydantic import Field

from memkit.memory.base import having, pick
from memkit.memory.chat import BaseChatMemory, Count
from memkit.memory.entity_store import EntityStore
from memkit.memory.prompts import ENTITY_EXTRACTION_PROMPT, ENTITY_SUMMARY_PROMPT
from memkit.memory.writing import MOST_TOKENS_READ, clip, keep_newest, or_warn, prompt_with, write
from memkit.messages import Message
from memkit.models.calling import Model
from memkit.serializable import NESTED
from memkit.speakers import indent

_READ = "entities_read"  # the note that holds how many messages have been searched for names
_MOST_NAMES = 20  # in one turn; each costs a model call


class ConversationEntityMemory(BaseChatMemory):
    """Shows the last `k` turns as "history", and notes on the names in the input as "entities".

    Each turn costs one call to `llm` to find names, and one more for each name to rewrite its
    note, of at most `max_summary_tokens`. The notes are in `entity_store`. They are stored
    with the history, unless you pass an `entity_store=` with `get`, `set` and `clear`.
    """

    llm: Model = Field(exclude=True)
    k: Count = 3
    chat_history_key: str = "history"
    max_summary_tokens: Count = 200
    entity_extraction_prompt: Annotated[
        Any, prompt_with("input", optional=("history",)), NESTED
    ] = ENTITY_EXTRACTION_PROMPT
    entity_summarization_prompt: Annotated[
        Any, prompt_with("entity", optional=("summary", "history", "input")), NESTED
    ] = ENTITY_SUMMARY_PROMPT
    own_store: Annotated[Annotated[Any, having("get", "set", "clear")] | None, NESTED] = Field(
        default=None, alias="entity_store", repr=False
    )
    _found: tuple[tuple[str, str], list[str]] | None = None  # the last search, and its names

    @property
    def entity_store(self) -> Any:
        """The notes: `entity_store.get("Sam")`, or all of them in `entity_store.store`."""
        return EntityStore(self.chat_memory) if self.own_store is None else self.own_store

    @property
    def entity_cache(self) -> list[str]:
        """The names found in the latest input."""
        return list(self._found[1]) if self._found else []

    @property
    def buffer(self) -> list[Message]:
        """Every message in the history."""
        return self.chat_memory.messages

    @property
    def memory_variables(self) -> list[str]:
        return ["entities", self.chat_history_key]

    def load_memory_variables(self, inputs: dict[str, Any]) -> dict[str, Any]:
        said = pick(inputs, "input_key", self.input_key, [*self.memory_variables, "stop"])
        recent = self._last_turns(self.k)
        names = None
        with or_warn("find the names in the input", "Only names with a note are looked up."):
            names = self._find_names(said, recent)
        store = self.entity_store
        return {
            self.chat_history_key: recent if self.return_messages else self._text(recent),
            "entities": {
                name: store.get(name, "")
                for name in (self._known_in(said) if names is None else names)
            },
        }

    def clear(self) -> None:
        """Delete the history and every note."""
        with self.chat_memory.lock:
            super().clear()
            self.entity_store.clear()
            self._found = None

    def _catch_up(self) -> None:
        history = self.chat_memory
        later = "The turn is kept, and the next save will try again."
        with history.lock, or_warn("update the entities", later):
            log_id, read = history.log_id, history.get_note(_READ) or 0
            store = EntityStore(history, log_id) if self.own_store is None else self.own_store
            for turn in reversed(list(history.turns_newest_first(start=read))):
                earlier = list(islice(history.turns_newest_first(stop=read), self.k))[::-1]
                for name, note in self._new_notes(turn, earlier).items():
                    store.set(name, note)
                read += len(turn)
                history.set_note(_READ, read, log_id)

    def _new_notes(self, turn: list[Message], earlier: list[list[Message]]) -> dict[str, str]:
        if turn[0].type != "human" or self.max_summary_tokens == 0:
            return {}
        said = turn[0].content
        names = self._find_names(said, [message for old in earlier for message in old])
        window = [message for old in [*earlier, turn][-max(self.k, 1) :] for message in old]
        notes = {}
        for name in names:
            old = self.entity_store.get(name, "") or ""
            values = {"entity": name, "summary": old, **self._shown(said, window)}
            note = write(self.llm, self.entity_summarization_prompt, **values)
            if note:  # an empty reply must not erase what was known
                notes[name] = keep_newest(self.llm, note, self.max_summary_tokens)
        return notes

    def _find_names(self, said: str, recent: list[Message]) -> list[str]:
        """Ask the model for names, unless the load before this save has just asked the same."""
        values = self._shown(said, recent)
        question, found = (values["input"], values["history"]), self._found
        if found and found[0] == question:
            return found[1]
        names = _clean(write(self.llm, self.entity_extraction_prompt, **values))
        if self.entity_extraction_prompt == ENTITY_EXTRACTION_PROMPT:
            # A small model invents some names and misses others. The text settles both.
            text = "\n".join([*(message.content for message in recent), said])
            names = [name for name in names if _mentions(text, name)] + self._known_in(said)
        spelling = {name.casefold(): name for name in [*reversed(names), *self._known()]}
        names = list(dict.fromkeys(spelling[name.casefold()] for name in names))[:_MOST_NAMES]
        self._found = question, names
        return names

    def _shown(self, said: str, messages: list[Message]) -> dict[str, str]:
        texts = {"input": indent(said), "history": self._text(messages)}
        return {name: clip(self.llm, text, MOST_TOKENS_READ // 2) for name, text in texts.items()}

    def _known(self) -> list[str]:
        return list(getattr(self.entity_store, "store", []))

    def _known_in(self, text: str) -> list[str]:
        return [name for name in self._known() if _mentions(text, name)]


def _clean(reply: str) -> list[str]:
    """Read a model's list of names, whatever bullets, quotes and blanks it came with."""
    items = (re.sub(r"^\s*(\d+[.)]|and)\s+", "", item) for item in re.split(r"[,;\n]", reply))
    names = (item.strip(" \t\r.\"'`*-•[]") for item in items)
    return [name for name in names if 0 < len(name) <= 80 and name.lower() not in ("none", "n/a")]


def _mentions(text: str, name: str) -> bool:
    whole = rf"(?<![a-z0-9]){re.escape(name.casefold())}(?![a-z0-9])"
    return name.casefold() in text.casefold() and re.search(whole, text.casefold()) is not None

"""A memory that looks up the past turns most like the new input."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from copy import deepcopy
from typing import Annotated, Any

from pydantic import Field, PlainSerializer

from memkit.checks import lacks, must_have
from memkit.concurrency import call
from memkit.context import Context
from memkit.memory.base import ContextMemory
from memkit.memory.chat import pick
from memkit.messages import AIMessage, HumanMessage, Message, SystemMessage, indent, unindent
from memkit.retrieval.documents import Document

_TURN_KEYS = ("input", "response", "output")


class VectorStoreRetrieverMemory(ContextMemory):
    """Stores each turn as a document, and shows those that `retriever` finds for the input.

    A document has a `key: value` line for each input and output, except `memory_key` and
    `exclude_input_keys`. `input_key` names the input to search with, and `return_docs=True`
    loads documents in place of text. `clear()` leaves the store alone, as it may be shared.
    With `delete_on_clear=True` it deletes what this memory saved, listed in `document_ids`.
    The default prompt quotes what was found next to the question, in the order that it was said.
    """

    retriever: Annotated[
        Any, must_have("invoke", "add_documents", advice="Pass store.as_retriever().")
    ] = Field(exclude=True)
    memory_key: str = "history"
    input_key: str | None = None
    return_docs: bool = False
    exclude_input_keys: Annotated[Sequence[str], PlainSerializer(list)] = ()
    delete_on_clear: bool = False
    document_ids: list[str] = Field(default_factory=list, repr=False)
    _times_cleared: int = 0

    @property
    def memory_variables(self) -> list[str]:
        return [self.memory_key]

    def load_context(self, inputs: dict[str, Any]) -> dict[str, Context]:
        found = call(self.retriever, "invoke", self._query(inputs))
        value = deepcopy(found) if self.return_docs else "\n".join(d.page_content for d in found)
        turns = [_as_turn(document.page_content) for document in self._in_order_said(found)]
        return {self.memory_key: Context(value, recalled=[one for turn in turns for one in turn])}

    def save_context(self, inputs: dict[str, Any], outputs: dict[str, str]) -> None:
        was_cleared = self._watch()
        ids = call(self.retriever, "add_documents", [self._document(inputs, outputs)]) or []
        if ids and was_cleared():
            self._store("delete_on_clear").delete(ids)
        else:
            self.document_ids.extend(ids)

    def clear(self) -> None:
        """Do nothing, or with `delete_on_clear=True` delete this memory's own documents."""
        if self.delete_on_clear:
            store = self._store("delete_on_clear")
            self._times_cleared += 1
            if ids := list(self.document_ids):
                store.delete(ids)
                del self.document_ids[: len(ids)]

    def undo(self) -> list[Message]:
        """Delete the document that this memory saved last, and return its messages."""
        store, turn = self._store("undo"), self._last_turn()
        if self.document_ids:
            store.delete(self.document_ids[-1:])
            self.document_ids.pop()
        return turn

    def _watch(self) -> Callable[[], bool]:
        before = self._times_cleared
        return lambda: self._times_cleared != before

    def _store(self, job: str) -> Any:
        if lacks(self.retriever, "vectorstore"):
            raise ValueError(f"{job} needs a retriever with a vectorstore to delete from.")
        return self.retriever.vectorstore

    def _last_turn(self) -> list[Message]:
        """The turn that this memory saved last, if its store can look a document up."""
        with suppress(AttributeError, NotImplementedError):
            for document in self.retriever.vectorstore.get_by_ids(self.document_ids[-1:]):
                return _as_turn(document.page_content)
        return []

    def _query(self, inputs: dict[str, Any]) -> str:
        ignore = [self.memory_key, "stop"]
        if sum(key not in ignore for key in inputs) > 1:
            ignore += self.exclude_input_keys
        return pick(inputs, "input_key", self.input_key, ignore)

    def _document(self, inputs: dict[str, Any], outputs: dict[str, str]) -> Document:
        left_out = {self.memory_key, *self.exclude_input_keys}
        pairs = [*((k, v) for k, v in inputs.items() if k not in left_out), *outputs.items()]
        keys = [*_TURN_KEYS, *(key for key, _ in pairs)]
        return Document("\n".join(f"{key}: {indent(str(value), keys)}" for key, value in pairs))

    def _in_order_said(self, documents: list[Any]) -> list[Any]:
        """Documents that this memory did not save have no known order, and come first."""
        place = {name: number for number, name in enumerate(self.document_ids)}
        return sorted(reversed(documents), key=lambda one: place.get(getattr(one, "id", ""), -1))


def _as_turn(text: str) -> list[Message]:
    """Read a document as the turn that it was made from. Any other document is a note."""
    keys = "|".join(_TURN_KEYS)
    parts = re.split(rf"(?:\A|\n)({keys}): ", text)
    if len(parts) != 5 or parts[:2] != ["", "input"]:
        return [SystemMessage(text)]
    return [HumanMessage(unindent(parts[2], _TURN_KEYS)), AIMessage(unindent(parts[4], _TURN_KEYS))]

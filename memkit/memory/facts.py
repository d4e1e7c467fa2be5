"""A memory of short, dated facts, in which a newer fact closes the one that it replaces."""

from dataclasses import replace
from datetime import UTC, datetime
from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator, Field, PrivateAttr

from memkit.context import Context
from memkit.history.base import notes_under
from memkit.memory.chat import Count, query_of
from memkit.memory.fact_finding import find_facts
from memkit.memory.fact_list import FACT_KEYS, Fact, FactList, dump_fact
from memkit.memory.forgetting import erase
from memkit.memory.notes import Notes, NoteTakingMemory
from memkit.memory.prompts import FACT_PROMPT
from memkit.memory.writing import prompt_with, warn_on_failure
from memkit.messages import FORGOTTEN, Message, read_time
from memkit.retrieval.vectors import check_embeddings, embed_texts
from memkit.serializable import NESTED

_MOST_FACTS_READ = 30  # known facts that the model compares a message with


class FactMemory(NoteTakingMemory):
    """Keeps short facts about the user, and shows the current ones that bear on the input.

    >>> llm = ScriptedModel(["ADD The user lives in Leeds.", "REPLACE 1 The user lives in York."])
    >>> memory = FactMemory(llm=llm)
    >>> memory.save_context({"input": "I live in Leeds."}, {"response": "Noted."})
    >>> memory.save_context({"input": "I moved to York."}, {"response": "Noted."})
    >>> [(fact.text, fact.turn, fact.closed) for fact in memory.all_facts]
    [('The user lives in Leeds.', 1, True), ('The user lives in York.', 2, False)]

    `llm` reads each of the user's messages, and says which facts to add and to replace. Only a fact
    with an invented name or number is refused. It never reads what the AI said.

    Args:
        llm: The model that writes the facts.
        embeddings: Finds facts by meaning, when not all are shown. Without it they are found by
            key words.
        k: The most facts shown. By default, all that fit.
        recent_turns: How many of the latest turns are shown after the facts.
        max_token_limit: The most tokens shown, facts and turns together.
        prompt: Has the variables {facts} and {input}. It asks for lines like "ADD new fact",
            above which "old fact CLOSE" closes a known fact. "REPLACE 2 new fact" does both.
    """

    embeddings: Annotated[Any, AfterValidator(check_embeddings)] | None = Field(
        default=None, exclude=True
    )
    k: Count | None = None
    recent_turns: Count = 1
    max_token_limit: Count = 2000
    prompt: Annotated[Any, prompt_with("facts", "input"), NESTED] = FACT_PROMPT
    memory_key: str = "history"
    _NAME: ClassVar[str] = "facts"
    _BOOKMARK: ClassVar[str] = "facts_read"
    _list: FactList = PrivateAttr(default_factory=FactList)
    _list_from: tuple[object, ...] = ()

    @property
    def memory_variables(self) -> list[str]:
        return [self.memory_key]

    @property
    def all_facts(self) -> list[Fact]:
        """Every fact, closed ones too, oldest first."""
        return [fact for fact in self._facts().facts if fact.text != FORGOTTEN]

    @property
    def facts(self) -> list[Fact]:
        """The facts that are true now, oldest first."""
        return [fact for fact in self.all_facts if not fact.closed]

    def facts_at(self, time: datetime | str) -> list[Fact]:
        """The facts that were current at a time, such as "2026-03-15"."""
        moment = read_time(time)
        return [fact for fact in self.all_facts if fact.was_true_at(moment)]

    def search(self, query: str) -> list[Fact]:
        """Return the current facts, the most relevant first.

        A fact also answers to the words of those that it replaced, so "Where do I live?" finds
        "I moved to York".
        """
        return self._search(query, None)

    def load_context(self, inputs: dict[str, Any]) -> dict[str, Context]:
        """Return the facts that bear most on the input, oldest first, and then the latest turns."""
        shown, room = list[Fact](), self.max_token_limit
        most = room // 2 if self.k is None else self.k  # a line has at least two tokens
        for fact in self._search(query_of(self, inputs) if inputs else "", most):
            if (cost := self._model.get_num_tokens(f"- {_with_source(fact)}\n")) <= room:
                shown.append(fact)
                room -= cost
        texts = [_with_source(fact) for fact in sorted(shown, key=lambda fact: fact.place[1])]
        latest = len(self.chat_memory) - len(self._last_turns(self.recent_turns))
        start = min(latest, self._bookmark())  # with any turns that an outage left unread
        context = Context("", dialogue=self._turns_within(room, self._model, start), facts=texts)
        lines = filter(None, [*(f"- {text}" for text in texts), self._text(context.dialogue)])
        context.value = context.as_messages() if self.return_messages else "\n".join(lines)
        return {self.memory_key: context}

    def add(
        self,
        text: str,
        *,
        source: str,
        time: datetime | str | None = None,
        replaces: Fact | None = None,
    ) -> Fact:
        """Store a fact that came from somewhere else, such as a document, and return it.

        It is not checked, `undo` leaves it, and the prompt names its source.
        """
        for name, value in {"text": text, "source": source}.items():
            if not isinstance(value, str) or not value.strip():
                raise ValueError(f"A fact's {name} must be some text, not {value!r}.")
        when = datetime.now(UTC) if time is None else read_time(time)
        with self.chat_memory.transaction():
            known = self._facts()
            old = None if replaces is None else known.reference_to(self._stored(replaces))
            place = len(self.chat_memory), known.next_number
            fact = Fact(" ".join(text.split()), source, time=when, place=place)
            self.chat_memory.set_note(fact.key, dump_fact(fact) | {"replaces": old})
        return self._stored(fact)

    def forget(self, fact: Fact) -> None:
        """Erase a fact for good. A fact that it had closed stays closed.

        Its sentence, that turn's reply and tool messages, and later replies that repeat it become
        "[forgotten]". Other memories on `chat_memory` write their notes again without them.
        """
        with self.chat_memory.transaction():
            text = self._stored(fact).text
            self._erase([one for one in self.all_facts if one.text == text], reopen=False)

    def forget_source(self, source: str) -> list[Fact]:
        """Erase every fact from one source, as `forget` does, and return them.

        It is as if they had never been said: a fact that one of them closed is current again.
        """
        with self.chat_memory.transaction():
            if gone := [fact for fact in self.all_facts if fact.source == source]:
                self._erase(gone, reopen=True)
        return gone

    def take_notes(self) -> None:
        """Read now the turns that were added straight to `chat_memory`. A save does this too."""
        self._take_notes()

    def clear(self) -> None:
        """Delete the history and every fact."""
        super().clear()
        self._facts()

    def _catch_up(self) -> None:
        self._facts()  # which drops any that were undone
        super()._catch_up()

    def _facts(self) -> FactList:
        """The stored facts. Only new ones are read, unless something was removed."""
        history = self.chat_memory
        with history.lock:
            source, before = (history, history.log_id, self.embeddings), self._list_from
            self._list_from = ()  # if this is interrupted, the next call starts again
            if source != before:
                self._list = FactList()
                stored = [note.value for note in notes_under(history, FACT_KEYS)]
                for fact in sorted(stored, key=lambda fact: fact["place"][1]):
                    self._list.add(fact)
            while new := [
                note
                for key in FACT_KEYS
                for note in history.read_notes(f"{key}{self._list.next_number}")
            ]:
                self._list.add(new[0].value)
            self._list_from = source
            return self._list

    def _search(self, query: str, most: int | None) -> list[Fact]:
        with self.chat_memory.lock:
            known = self._facts()
            if not known.facts or most == 0:
                return []
            scores = known.keywords.scores(query)
            if self.embeddings and query.strip():
                with warn_on_failure("embed the facts", "They are found by key words for now."):
                    if new := known.facts[len(known.vectors.rows) :]:
                        texts = [fact.quote or fact.text for fact in new]
                        known.vectors.add(embed_texts(self.embeddings, texts))
                    scores = known.vectors.scores(embed_texts(self.embeddings, [query])[0])
            return known.best(scores, most or len(known.facts))

    def _write_notes(self, messages: list[Message], start: int) -> Notes:
        if messages[0].type != "human":
            return {}
        said, last = messages[0].content, self._facts().last_said
        known = sorted(self._search(said, _MOST_FACTS_READ), key=lambda fact: fact.place[1])
        if not (found := dict.fromkeys(find_facts(self._model, self.prompt, said, known))):
            return {}
        since = self.chat_memory.read(last.place[0] + 1, start + 1)
        turn = (last.turn or 0) + sum(message.type == "human" for message in since)
        dated = {"turn": turn, "time": messages[0].time, "place": (start, 0)}
        return {"found": [replace(fact, **dated) for fact in found]}  # type: ignore[arg-type]

    def _to_store(self, notes: Notes, bookmark: int) -> Notes:
        numbered = enumerate(notes.get("found", []), self._facts().next_number)
        facts = [replace(fact, place=(fact.place[0], number)) for number, fact in numbered]
        return {fact.key: dump_fact(fact) for fact in facts} | {self._BOOKMARK: bookmark}

    def _stored(self, fact: Fact) -> Fact:
        for stored in reversed(self._facts().facts):
            if isinstance(fact, Fact) and (stored.place, stored.text) == (fact.place, fact.text):
                return stored
        raise ValueError("This memory has no such fact. Pass one from memory.all_facts.")

    def _erase(self, gone: list[Fact], reopen: bool) -> None:
        quotes, kept = {f"The user said: {fact.quote}" for fact in gone}, list[Fact]()
        places = {fact.place for fact in gone}
        for fact in self.all_facts:
            if fact.place not in places:  # a fact that is the erased sentence itself goes too
                (gone if fact.text in quotes else kept).append(fact)
        erase(self.chat_memory, gone, kept, reopen)
        self._facts()


def _with_source(fact: Fact) -> str:
    source = "" if fact.source == "user" else f"From {' '.join(fact.source.split())}: "
    return source + fact.text

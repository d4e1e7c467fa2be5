"""A memory of short, dated facts, in which a newer fact closes the one that it replaces."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime
from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator, Field, PrivateAttr

from memkit.memory.chat import Count, pick
from memkit.memory.fact_finding import find_facts
from memkit.memory.fact_list import FORGOTTEN, Fact, as_note, read_facts
from memkit.memory.forgetting import blank_out
from memkit.memory.notes import Notes, NoteTakingMemory
from memkit.memory.prompts import FACT_PROMPT
from memkit.memory.sentences import key_words
from memkit.memory.writing import prompt_with, warn_on_failure
from memkit.messages import HumanMessage, Message, SystemMessage, Transcript, split_turns
from memkit.recalled import Layout, quote_facts, with_layout
from memkit.retrieval.vectors import Floats, check_embeddings, embed_texts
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
        prompt: Has the gaps {facts} and {input}. It asks for lines such as "ADD new fact", under
            which "old fact CLOSE" closes a known fact. "REPLACE 2 new fact" does both at once.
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
    _vectors: dict[str, Floats] = PrivateAttr(default_factory=dict)
    _vectors_from: tuple[object, object] = (None, None)

    @property
    def memory_variables(self) -> list[str]:
        return [self.memory_key]

    @property
    def all_facts(self) -> list[Fact]:
        """Every fact, closed ones too, oldest first."""
        return [fact for fact in read_facts(self.chat_memory.notes) if fact.text != FORGOTTEN]

    @property
    def facts(self) -> list[Fact]:
        """The facts that are true now, oldest first."""
        return [fact for fact in self.all_facts if not fact.closed]

    def facts_at(self, time: datetime | str) -> list[Fact]:
        """The facts that were current at a time, such as "2026-03-15"."""
        moment = _moment(time)
        return [fact for fact in self.all_facts if fact.was_true_at(moment)]

    def search(self, query: str) -> list[Fact]:
        """Return the current facts, the most relevant first.

        A fact also answers to the words of those that it replaced, so "Where do I live?" finds
        "I moved to York".
        """
        facts, best = self.all_facts, dict[str | None, float]()
        scores = self._similarities(query, [fact.quote or fact.text for fact in facts])
        for fact, score in zip(facts, scores, strict=True):
            best[fact.text] = max(score, best.get(fact.replaces, score))
        current = [fact for fact in reversed(facts) if not fact.closed]
        return sorted(current, key=lambda fact: -best[fact.text])

    def load_memory_variables(self, inputs: dict[str, Any]) -> dict[str, Any]:
        """Return the facts that bear most on the input, oldest first, and then the latest turns."""
        ignore = [self.memory_key, "stop"]
        query = pick(inputs, "input_key", self.input_key, ignore) if inputs else ""
        shown, room = list[Fact](), self.max_token_limit
        for fact in self.search(query)[: self.k]:
            if (cost := self._count_tokens(f"- {_with_source(fact)}\n")) <= room:
                shown, room = [*shown, fact], room - cost
        texts = [_with_source(fact) for fact in sorted(shown, key=lambda fact: fact.place)]
        lines = [f"- {text}" for text in texts]
        start = min(
            self._bookmark(), len(self.chat_memory) - len(self._last_turns(self.recent_turns))
        )
        recent = self._turns_within(room, self.llm, start)  # with any that an outage left unread
        quoted = quote_facts(texts)  # facts come from the user, so they are never a system message
        messages = [HumanMessage(quoted), *recent] if quoted else recent
        text = "\n".join(filter(None, [*lines, self._text(recent)]))
        loaded = messages if self.return_messages else Transcript(text, messages)
        return {self.memory_key: with_layout(loaded, Layout(recent, quoted))}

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
        when = datetime.now(UTC) if time is None else _moment(time)
        with self.chat_memory.lock:
            old = None if replaces is None else self._stored(replaces).text
            fact = Fact(" ".join(text.split()), source, time=when, replaces=old)
            [fact] = self._numbered([fact], len(self.chat_memory))
            self.chat_memory.set_note(fact.key, as_note(fact))
            return self._stored(fact)

    def forget(self, fact: Fact) -> None:
        """Erase a fact for good. A fact that it had closed stays closed.

        Its sentence, and the words that only it brought into the chat, become "[forgotten]" in
        every message and note of `chat_memory`. A paraphrase in other words is not found.
        """
        with self.chat_memory.lock:
            text = self._stored(fact).text
            # The notes stay, blanked, so that they still close what they replaced.
            self._erase([one for one in self.all_facts if one.text == text], delete=[])

    def forget_source(self, source: str) -> list[Fact]:
        """Erase every fact from one source, as `forget` does, and return them.

        It is as if they had never been said: a fact that one of them closed is current again.
        """
        with self.chat_memory.lock:
            gone, before = [], dict[str | None, str | None]()
            for fact in self.all_facts:
                replaces = before.get(fact.replaces, fact.replaces)
                if fact.source == source:
                    gone.append(fact)
                    before[fact.text] = replaces
                elif replaces != fact.replaces:
                    self.chat_memory.set_note(fact.key, as_note(replace(fact, replaces=replaces)))
            if gone:
                self._erase(gone, delete=[fact.key for fact in gone])
            return gone

    def take_notes(self) -> None:
        """Read now the turns that were added straight to `chat_memory`. A save does this too."""
        self._take_notes()

    def clear(self) -> None:
        """Delete the history and every fact."""
        super().clear()
        self._drop_stale_vectors()

    def _catch_up(self) -> None:
        self._drop_stale_vectors()
        super()._catch_up()

    def _write_notes(self, messages: list[Message], start: int) -> Notes:
        if messages[0].type != "human":
            return {}
        said = messages[0].content
        known = sorted(self.search(said)[:_MOST_FACTS_READ], key=lambda fact: fact.place)
        found = list(find_facts(self.llm, self.prompt, said, known))
        if not found:
            return {}
        turn = 1 + len(split_turns(self.chat_memory.read(0, start)))
        dated = [replace(fact, turn=turn, time=messages[0].time) for fact in dict.fromkeys(found)]
        return {fact.key: as_note(fact) for fact in self._numbered(dated, start)}

    def _numbered(self, facts: Iterable[Fact], position: int) -> list[Fact]:
        last = max((fact.place[1] for fact in read_facts(self.chat_memory.notes)), default=0)
        return [replace(fact, place=(position, n)) for n, fact in enumerate(facts, last + 1)]

    def _stored(self, fact: Fact) -> Fact:
        for stored in self.all_facts:
            if isinstance(fact, Fact) and (stored.place, stored.text) == (fact.place, fact.text):
                return stored
        raise ValueError("This memory has no such fact. Pass one from memory.all_facts.")

    def _erase(self, gone: list[Fact], delete: list[str]) -> None:
        places = {fact.place for fact in gone}
        kept = [fact for fact in self.all_facts if fact.place not in places]
        blank_out(self.chat_memory, gone, kept, delete)
        self._drop_stale_vectors()

    def _similarities(self, query: str, texts: list[str]) -> list[float]:
        """How like the query each text is: the cosine of their vectors, or the words they share."""
        if (embeddings := self.embeddings) and texts and query.strip():
            with warn_on_failure("embed the facts", "They are found by key words for now."):
                self._drop_stale_vectors()
                if new := [text for text in texts if text not in self._vectors]:
                    self._vectors.update(zip(new, embed_texts(embeddings, new), strict=True))
                [wanted] = embed_texts(embeddings, [query])
                return [float(self._vectors[text] @ wanted) for text in texts]
        words = key_words(query)
        return [
            len(words & key_words(text)) / (len(words | key_words(text)) or 1) for text in texts
        ]

    def _drop_stale_vectors(self) -> None:
        if self._vectors_from != (source := (self.chat_memory.log_id, self.embeddings)):
            self._vectors, self._vectors_from = {}, source


def _with_source(fact: Fact) -> str:
    source = "" if fact.source == "user" else f"From {' '.join(fact.source.split())}: "
    return source + fact.text


def _moment(time: datetime | str) -> datetime:
    """Read a time as messages do."""
    moment = SystemMessage("", time=time).time
    if moment is None:
        raise ValueError("Pass a time, such as '2026-03-01T09:30Z'.")
    return moment

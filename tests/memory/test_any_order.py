"""Whatever is done in whatever order, each memory shows just what a simple model says remains."""

import re
from random import Random

import pytest

import memkit as m
from tests.memory.kinds import FIND, FOLD, NOTE, ROOMY
from tests.retrieval.word_embeddings import WordEmbeddings

TRIPLES = m.PromptTemplate.from_template("TRIPLES {input}")
FACTS = m.PromptTemplate.from_template("FACTS {input}{facts:.0}")


def marks(value):
    return set(re.findall(r"(?:secret|other|hand)\d+", str(value)))


def stand_in(prompt):
    """Carries every mark into every kind of note. Only a secret becomes a fact."""
    found = sorted(marks(prompt))
    return {
        "FIND": "Sam",
        "TRIPLES": "\n".join(f"(Sam, has, {mark})" for mark in found),
        "FACTS": "\n".join(f"ADD Sam has {mark}." for mark in found if "secret" in mark),
    }.get(prompt.split()[0], " ".join(found) or "nothing")


LLM = {"llm": m.ScriptedModel(stand_in)}
WRITING = {"max_summary_tokens": ROOMY, **LLM}
KINDS = {
    "buffer": m.ConversationBufferMemory,
    "window": lambda **s: m.ConversationBufferWindowMemory(k=ROOMY, **s),
    "token": lambda **s: m.ConversationTokenBufferMemory(max_token_limit=ROOMY, **LLM, **s),
    "summary": lambda **s: m.ConversationSummaryMemory(prompt=FOLD, **WRITING, **s),
    "summary_buffer": lambda **s: m.ConversationSummaryBufferMemory(
        prompt=FOLD, max_token_limit=20, **WRITING, **s
    ),
    "entity": lambda **s: m.ConversationEntityMemory(
        k=0, entity_extraction_prompt=FIND, entity_summarization_prompt=NOTE, **WRITING, **s
    ),
    "graph": lambda **s: m.ConversationKGMemory(
        entity_extraction_prompt=FIND, knowledge_extraction_prompt=TRIPLES, **LLM, **s
    ),
    "hybrid": lambda **s: m.HybridMemory(embeddings=WordEmbeddings(), max_token_limit=ROOMY, **s),
    "vector": None,
}


class Story:
    """Two writers on one history. Each has a memory of one kind, and a `FactMemory` beside it."""

    def __init__(self, kind, open_history, dice):
        self.kind, self.open_history, self.dice = kind, open_history, dice
        store = m.InMemoryVectorStore(WordEmbeddings())
        self.retriever = store.as_retriever(search_kwargs={"k": 1000})
        self.writers = [self.start(), self.start()]
        self.turns, self.number = [], 0
        self.gone, self.hidden = set(), set()  # from everywhere; from the first memory only
        self.by_hand, self.added = set(), set()  # to the first memory; to the facts

    def start(self):
        history = self.open_history()
        facts = m.FactMemory(
            prompt=FACTS, memory_key="facts", chat_memory=history, recent_turns=0, **LLM
        )
        if self.kind == "vector":
            first = m.VectorStoreRetrieverMemory(retriever=self.retriever, delete_on_clear=True)
        else:
            first = KINDS[self.kind](chat_memory=history)
        return m.CombinedMemory(memories=[first, facts])

    def said(self):
        return {f"{word}{n}" for n in self.turns for word in ("secret", "other")} - self.gone

    def shown(self, memory):
        loaded = memory.load_memory_variables({"input": "Sam"})
        return marks(loaded.pop("facts")), marks(loaded)

    def save(self, memory):
        repeated = self.dice.choice([*sorted(s for s in self.said() if "secret" in s), "nothing"])
        if self.kind in ("summary", "summary_buffer") and repeated in self.hidden:
            repeated = "nothing"
        said = f"Sam has secret{self.number}. And other{self.number}."
        memory.save_context({"input": said}, {"response": f"Like {repeated}."})
        self.turns.append(self.number)

    def undo(self, memory):
        assert len(memory.undo()) == (2 if self.turns else 0)
        self.gone |= {f"{word}{n}" for n in self.turns[-1:] for word in ("secret", "other")}
        del self.turns[-1:]

    def forget(self, memory):
        if facts := memory.memories[1].facts:
            memory.memories[1].forget(fact := self.dice.choice(facts))
            self.gone |= marks(fact.text)

    def add_fact(self, memory):
        memory.memories[1].add(f"Sam owns hand{self.number}.", source="form")
        self.added.add(f"hand{self.number}")

    def edit_by_hand(self, memory):
        first, mark = memory.memories[0], f"hand{self.number}"
        before = self.shown(memory)[1]
        if self.kind == "graph":
            first.kg.add_triple(("Sam", "has", mark))
            deleted = self.dice.choice([*sorted(before), "nothing"])
            first.kg.delete_triple(("Sam", "has", deleted))
            self.by_hand, self.hidden = self.by_hand | {mark}, self.hidden | {deleted}
        elif self.kind == "entity":
            first.entity_store.set("Sam", value := self.dice.choice([mark, None]))
            self.by_hand, self.hidden = marks(value), self.hidden | before
        elif self.kind.startswith("summary"):
            setattr(first, "buffer" if self.kind == "summary" else "moving_summary_buffer", mark)
            recent = first.chat_memory.read(first._bookmark())
            asked = marks([message for message in recent if message.type == "human"])
            self.by_hand, self.hidden = {mark}, self.hidden | (before - asked)

    def restart(self, memory):
        self.writers[self.writers.index(memory)] = self.start()

    def through_json(self, memory):
        """Carry on from a copy, if that is where the history lives. Otherwise only look at one."""
        parts = {"retriever": self.retriever, "embeddings": WordEmbeddings(), **LLM}
        copy = m.BaseMemory.from_json(memory.to_json(), **parts)
        assert self.shown(copy) == self.shown(memory)
        if isinstance(history := self.open_history(), m.ChatMessageHistory):
            history = copy.memories[1].chat_memory
            self.open_history = lambda: history
            self.writers = [copy, self.start()]

    def clear(self, memory):
        memory.clear()
        self.gone |= self.said() | self.added | self.by_hand
        self.turns = []

    def step(self):
        weights = {self.save: 9, self.undo: 4, self.forget: 3, self.edit_by_hand: 3}
        weights |= {self.add_fact: 1, self.restart: 2, self.through_json: 2, self.clear: 0.3}
        [action] = self.dice.choices(list(weights), weights.values())
        self.number += 1
        action(memory := self.dice.choice(self.writers))
        memory._catch_up_sharers()
        getattr(memory.memories[0], "_catch_up", list)()  # as its next save would
        return action.__name__

    def check(self, steps):
        facts = {mark for mark in self.said() if "secret" in mark} | self.added - self.gone
        first = (self.said() | self.by_hand) - self.gone
        for memory in self.writers:
            shown_facts, shown = self.shown(memory)
            assert shown_facts == facts, steps
            assert first - self.hidden <= shown <= first, steps
            assert self.kind not in ("graph", "entity") or not shown & self.hidden, steps
        history = self.open_history()
        stored = [history.messages, history.read_notes(every_version=True)]
        assert not marks([stored, self.retriever.vectorstore.documents]) & self.gone, steps


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("store", "seed"), [("list", 0), ("list", 1), ("list", 2), ("sqlite", 3), ("postgres", 4)]
)
def test_what_remains_is_what_should(kind, store, seed, tmp_path, request):
    history, address = m.ChatMessageHistory(), tmp_path / "chat.db"
    if store == "postgres":
        address = request.getfixturevalue("postgres_url")

    def open_history():
        return history if store == "list" else m.SQLChatMessageHistory("a", address)

    story, steps = Story(kind, open_history, Random(f"{kind}{seed}")), []
    for _ in range(60 if store == "list" else 25):
        steps.append(story.step())
        story.check(steps)

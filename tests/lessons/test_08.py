"""The memories that lesson 08 builds behave like the library's."""

import re

import pytest

from memkit import (
    CombinedMemory,
    ConversationBufferWindowMemory,
    ConversationChain,
    ConversationEntityMemory,
    InMemoryVectorStore,
    ScriptedModel,
    VectorStoreRetrieverMemory,
)
from tests.lessons.cells import run_tagged
from tests.retrieval.word_embeddings import WordEmbeddings
from training.note_taking import FORM_PROMPT


@pytest.fixture(scope="module")
def lesson():
    return run_tagged("08_personalisation")


def test_the_form_is_the_one_that_the_adapter_was_trained_on(lesson):
    lesson["llm"] = model = ScriptedModel("NONE")
    lesson["by_model"]("Hello.")
    assert model.prompts == [FORM_PROMPT.format(slots="city, job, allergy", input="Hello.")]


@pytest.mark.parametrize(
    ("reply", "facts"),
    [
        ("NONE", {}),
        ("city: New York\njob:chef ", {"city": "New York", "job": "chef"}),
        ("Here you are:\npet: cat\ncity:\njob", {}),
    ],
)
def test_only_a_known_slot_with_a_value_enters_the_profile(lesson, reply, facts):
    lesson["llm"] = ScriptedModel(reply)
    profile = lesson["Profile"](extract=lesson["by_model"])
    assert lesson["fill"](profile, [("I live in Leeds.", "I see.")]).facts == facts


@pytest.mark.parametrize("names", ["{0}", "{0}, {1}", "{0}, {0},", "NONE", ""])
def test_the_entity_memory_matches(lesson, names):
    def reply(prompt):
        """The library refuses a name that is not in the message, so take them from it."""
        words = re.findall(r"\w+", prompt.rpartition("Message:")[2])
        return names.format(*words) if "NONE" in prompt else f"Note {len(prompt)}."

    mine = lesson["EntityNotes"](llm=ScriptedModel(reply))
    theirs = ConversationEntityMemory(llm=ScriptedModel(reply), k=0)
    loaded = [
        lesson["fill"](memory, lesson["PEOPLE"]).load_memory_variables({"input": "Tom who?"})
        for memory in (mine, theirs)
    ]
    assert loaded[0]["entities"] == loaded[1]["entities"]
    assert mine.notes == theirs.entity_store.store
    assert mine.llm.prompts == theirs.llm.prompts


def test_the_combined_memory_matches(lesson):
    mine, theirs = (
        kind(memories=[lesson["Profile"](), ConversationBufferWindowMemory(k=2)])
        for kind in (lesson["Combined"], CombinedMemory)
    )
    assert mine.memory_variables == theirs.memory_variables
    for turn in lesson["TURNS"]:
        lesson["fill"](mine, [turn])
        lesson["fill"](theirs, [turn])
        assert mine.load_memory_variables({}) == theirs.load_memory_variables({})
    for memory in (mine, theirs):
        memory.clear()
        assert memory.load_memory_variables({}) == {"profile": "", "history": ""}


def test_the_combined_memories_differ_only_in_where_a_search_goes(lesson):
    def prompt(kind):
        retriever = InMemoryVectorStore(WordEmbeddings()).as_retriever(search_kwargs={"k": 1})
        search = VectorStoreRetrieverMemory(retriever=retriever, memory_key="found")
        parts = [lesson["Profile"](), search, ConversationBufferWindowMemory(k=1)]
        memory = lesson["fill"](kind(memories=parts), lesson["TURNS"])
        chain = ConversationChain(llm=ScriptedModel("OK"), memory=memory)
        return chain.preview("chewed slippers").prompt

    mine, theirs = prompt(lesson["Combined"]), prompt(CombinedMemory)
    assert [message.type for message in mine] == ["system", "human", "ai", "human"]
    assert mine[1:-1] == theirs[1:-1]
    assert "peanuts" in mine[0].content and "peanuts" in theirs[0].content
    assert ["Biscuit" in message.content for message in mine] == [True, False, False, False]
    assert ["Biscuit" in message.content for message in theirs] == [False, False, False, True]

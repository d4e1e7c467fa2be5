"""Lesson 04's chain agrees with the library's, and its experiment shows what it says."""

import pytest

from memkit import (
    ConversationBufferMemory,
    ConversationBufferWindowMemory,
    ConversationChain,
    ScriptedModel,
)
from tests.lessons.cells import run_tagged


@pytest.fixture(scope="module")
def lesson():
    return run_tagged("04_conversation_chain")


@pytest.mark.parametrize(
    "make_memory", [ConversationBufferMemory, lambda: ConversationBufferWindowMemory(k=1)]
)
def test_the_chain_sends_and_returns_what_the_librarys_does(lesson, make_memory):
    def story(cls):
        llm = ScriptedModel(["One.", "Two.\nHuman: an invented line", "Three."])
        chain = cls(llm=llm, memory=make_memory(), prompt=lesson["TEMPLATE"])
        return [chain.invoke(input=text) for text in ["Hi", "{history}", "Bye"]], llm.prompts

    assert story(lesson["Chain"]) == story(ConversationChain)


def test_both_refuse_a_memory_that_does_not_fit(lesson):
    memory = ConversationBufferMemory(memory_key="chat_history")
    for cls in [lesson["Chain"], ConversationChain]:
        with pytest.raises(ValueError, match="chat_history"):
            cls(llm=ScriptedModel("Hi"), memory=memory, prompt=lesson["TEMPLATE"])


def test_neither_saves_a_failed_turn(lesson):
    memory = ConversationBufferMemory()
    for cls in [lesson["Chain"], ConversationChain]:
        chain = cls(llm=lesson["BrokenModel"](), memory=memory, prompt=lesson["TEMPLATE"])
        with pytest.raises(ConnectionError):
            chain.invoke("Hi")
        assert memory.chat_memory.messages == []


def test_only_the_version_that_saves_remembers(lesson):
    for version, remembers in [("chain_v2", False), ("chain_v3", True)]:
        llm, memory = ScriptedModel("I see."), ConversationBufferMemory()
        for text in [lesson["FACT"], lesson["QUESTION"]]:
            lesson[version](llm, memory, text)
        assert (lesson["FACT"] in llm.prompts[-1]) == remembers

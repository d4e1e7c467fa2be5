"""Lesson 01's hand-made loop behaves as the library's chain does."""

import pytest

from memkit import ConversationChain, PromptTemplate, ScriptedModel
from tests.lessons.cells import run_tagged


@pytest.fixture(scope="module")
def lesson():
    return run_tagged("01_a_model_remembers_nothing")


def test_the_loop_sends_and_keeps_what_the_chain_does(lesson):
    replies = ["One.", "Two.\nHuman: an invented line", "Three."]
    prompt = PromptTemplate.from_template("{history}\nHuman: {input}\nAI:")
    chain = ConversationChain(llm=ScriptedModel(replies), prompt=prompt)
    llm, history = ScriptedModel(replies), []
    for text in ["Hello", "Café {open}?", "Bye"]:
        assert lesson["chat"](llm, history, text) == chain.predict(input=text)
        assert lesson["format_transcript"](history) == chain.memory.buffer
    assert llm.prompts == [sent.lstrip() for sent in chain.llm.prompts]

"""`instructions=` sets the system message, and leaves the default layout as it is."""

import pytest

import memkit as m
from memkit.prompts import INSTRUCTIONS
from tests.core.test_chain import TEXT, chain_of
from tests.memory.test_quoting import FACT, FILLER, fill, hybrid


def system_of(chain):
    return chain.preview("Hi").prompt[0].content


@pytest.mark.parametrize("text", ["Rhyme.", 'Reply as {"a": 1}.', "{input} {{history}} {", ""])
def test_they_are_sent_word_for_word_and_survive_json(text):
    chain = chain_of(instructions=text)
    chain.invoke("Hello")
    copied = m.ConversationChain.from_json(chain.to_json(), llm=chain.llm)
    assert system_of(chain) == copied.instructions == text
    assert copied.preview("Hi").prompt == chain.preview("Hi").prompt


def test_the_rest_of_the_prompt_is_the_default_one():
    memory = fill(hybrid(), [FACT, *FILLER])
    own = chain_of(memory=memory, instructions="Rhyme.").preview("Code?").prompt
    assert own == [m.SystemMessage("Rhyme."), *chain_of(memory=memory).preview("Code?").prompt[1:]]
    assert own[-1].content.startswith("Said earlier:")


@pytest.mark.parametrize("reopened", [False, True])
def test_they_can_be_assigned_and_set_back(reopened):
    chain = chain_of()
    for text in "Rhyme.", "Whisper.":
        chain.instructions = text
        assert system_of(chain) == text
    if reopened:
        chain = m.ConversationChain.from_json(chain.to_json(), llm=chain.llm)
    chain.instructions = None
    assert system_of(chain) == INSTRUCTIONS


def test_they_survive_a_change_of_memory():
    chain = chain_of(instructions="Rhyme.")
    chain.memory = fill(m.ConversationBufferMemory(memory_key="chat"), [FACT])
    assert [one.content for one in chain.preview("Hi").prompt] == ["Rhyme.", *FACT, "Hi"]


def test_they_are_refused_with_a_prompt_of_ones_own():
    with pytest.raises(ValueError, match="prompt of your own"):
        chain_of(instructions="Rhyme.", prompt=TEXT)
    with_prompt, with_instructions = chain_of(prompt=TEXT), chain_of(instructions="Rhyme.")
    with pytest.raises(ValueError, match="prompt of your own"):
        with_prompt.instructions = "Rhyme."
    with pytest.raises(ValueError, match="prompt of your own"):
        with_instructions.prompt = TEXT
    assert (with_prompt.instructions, system_of(with_instructions)) == (None, "Rhyme.")

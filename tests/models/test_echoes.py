"""A reply is kept from opening as earlier messages did, and is otherwise left alone."""

import numpy as np
import pytest

from memkit import AIMessage, HumanMessage, LocalModel, ScriptedModel, SystemMessage
from memkit.memory.quoting import quote
from memkit.memory.restating import restate
from memkit.models.echoes import PENALTY, Echoes, earlier_messages
from memkit.prompts import INSTRUCTIONS

WORDS = ["That", "is", "great", "news", "My", "You", "Your", "The", "name", "Ilse"]


def encode(text):
    return [WORDS.index(word) for word in text.split()]


def lowered(messages, written=""):
    scores = Echoes(messages, encode).discourage(np.zeros(len(WORDS)), encode(written))
    return {word: -score / PENALTY for word, score in zip(WORDS, scores, strict=True) if score}


def test_an_opening_costs_more_the_second_time_and_no_more_after_that():
    assert lowered(["That is", "My name", "My news"]) == {"That": 1, "My": 2}
    assert lowered(["That is"] * 500) == {"That": 2}


def test_only_a_reply_that_has_opened_in_the_same_way_is_steered():
    assert lowered(["That is great"], "That is") == {"great": 1}
    assert lowered(["That is great"], "Ilse is") == {}


def test_a_fact_can_be_given_again_in_the_same_words():
    assert lowered(["Your name is Ilse"]) == {}
    assert lowered(["Your name is Ilse"], "Your name is") == {}


def test_empty_messages_change_nothing():
    assert lowered(["", ""]) == {}


def test_dialogue_and_quotations_count_but_not_the_instructions_or_the_question():
    question = HumanMessage(quote([[HumanMessage("I row.")]]) + "\n\nWhat do I do?")
    chat = [SystemMessage("Be kind."), HumanMessage("My cat died."), AIMessage("Oh."), question]
    assert earlier_messages(chat) == ["Oh.", "My cat died.", "I row."]


def test_the_users_other_words_may_be_given_back():
    chat = [HumanMessage("It opens with 2291."), HumanMessage("How does it open?")]
    assert earlier_messages(chat) == []


def test_a_note_may_open_as_the_examples_do():
    llm = ScriptedModel("The user rows.")
    llm.is_small = True
    assert restate(llm, "I row.") == "The user rows."
    assert earlier_messages(llm.prompts[-1]) == []


@pytest.mark.parametrize(
    "prompt",
    [
        "Human: Hi.\nAI: Hello.\nHuman: Hi.\nAI:",
        [HumanMessage("Pick one:\n- red\n- blue")],
        [
            HumanMessage("I row."),
            AIMessage("The user rows."),
            HumanMessage("Hi."),
            AIMessage("The"),
        ],
        [],
    ],
)
def test_text_a_lone_message_and_a_begun_reply_are_left_alone(prompt):
    assert earlier_messages(prompt) == []


@pytest.mark.model
@pytest.mark.parametrize("avoid_echoes", [True, False])
def test_the_real_model_gets_out_of_a_rut(avoid_echoes):
    chat = [SystemMessage(INSTRUCTIONS)]
    for said in ["I park in bay 63.", "I collect pens.", "I like rain."]:
        chat += [HumanMessage(said), AIMessage("Understood!")]
    llm = LocalModel(max_new_tokens=20, avoid_echoes=avoid_echoes)
    reply = llm.invoke([*chat, HumanMessage("Who wrote Hamlet?")])
    assert ("Hamlet" in reply) == avoid_echoes

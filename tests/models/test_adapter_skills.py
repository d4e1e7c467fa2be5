"""What the default model must get right, on small chats that once went wrong."""

import pytest

from memkit import (
    ConversationBufferMemory,
    ConversationChain,
    ConversationSummaryMemory,
    FactMemory,
    HybridMemory,
    load_model,
)

pytestmark = pytest.mark.model

MEMORIES = {
    "buffer": lambda llm: ConversationBufferMemory(),
    "hybrid": lambda llm: HybridMemory(embeddings=None, max_token_limit=200),
    "facts": lambda llm: FactMemory(llm=llm),
}


@pytest.fixture
def llm():
    return load_model("local", max_new_tokens=90)


def replies(llm, *said, memory="buffer"):
    chain = ConversationChain(llm=llm, memory=MEMORIES[memory](llm))
    return [chain.predict(one) for one in said]


def facts_after(llm, *said):
    memory = FactMemory(llm=llm)
    for one in said:
        memory.save_context({"input": one}, {"response": "Noted."})
    return memory.all_facts


def test_a_question_asked_three_times_keeps_its_answer(llm):
    _, *answers = replies(llm, "I speak Welsh.", *["Which language do I speak?"] * 3)
    assert all("Welsh" in answer for answer in answers), answers


@pytest.mark.parametrize("memory", MEMORIES)
def test_an_untidy_correction_is_followed(llm, memory):
    *_, answer = replies(
        llm,
        "hi im dana ordered a blue kettle, order no 48213",
        "sorry typo its 48231 not 48213",
        "whats my order number",
        memory=memory,
    )
    assert "48231" in answer
    assert "48213" not in answer


@pytest.mark.parametrize("before", [[], ["My sister is called Ines."]])
def test_it_says_what_it_was_not_told(llm, before):
    assert "haven't told me" in replies(llm, *before, "What is my husband's name?")[-1]


def test_another_persons_name_is_not_taken_for_the_users(llm):
    reply, answer = replies(llm, "My sister is called Ines.", "What is my name?")
    assert "your sister" in reply.lower()
    assert "haven't told me" in answer


@pytest.mark.parametrize("asked", ["What should I read next?", "Suggest a game for a rainy day."])
def test_a_request_for_advice_is_not_taken_for_a_test_of_memory(llm, asked):
    assert "told me" not in replies(llm, "Hello.", asked)[-1]


def test_a_correction_is_taken_as_one(llm):
    _, reply, answer = replies(
        llm,
        "My car is green.",
        "Sorry, I got that wrong: my car is blue, not green.",
        "What colour is my car?",
    )
    assert "blue" in reply.lower()
    assert "sky" not in reply
    assert "blue" in answer
    assert "green" not in answer


def test_a_recap_is_sent_every_fact_and_gives_most(llm):
    told = {
        "Oona": "My name is Oona.",
        "Ghent": "I live in Ghent.",
        "welder": "I work as a welder.",
        "Pixel": "My cat is called Pixel.",
        "cello": "I play the cello.",
        "sesame": "I am allergic to sesame.",
        "Skoda": "I drive a Skoda.",
    }
    chain = ConversationChain(llm=llm, memory=MEMORIES["hybrid"](llm))
    chain.batch(list(told.values()))
    recap = chain.predict("Can you recap everything I told you?")
    assert all(said in chain.last_turn.prompt_text for said in told.values())
    assert sum(word in recap for word in told) >= 4, recap


@pytest.mark.parametrize(
    ("first", "then", "kept"),
    [
        ("I am allergic to peanuts.", "I am allergic to shellfish now.", "peanuts"),
        ("I'm Ana.", "I'm Irish.", "Ana"),
        ("My dog is called Biscuit.", "My dog no longer eats chicken.", "Biscuit"),
        ("I live in Leeds.", "I've joined a gym in Leeds.", "lives in Leeds"),
        ("i edit my podcast in audacity", "ditched my old mic n got a proper one", "Audacity"),
        ("My birthday is on the 9th of April.", "I've moved the party to the 12th.", "9th"),
    ],
)
def test_a_fact_that_is_still_true_stays_open(llm, first, then, kept):
    facts = facts_after(llm, first, then)
    assert kept in facts[0].text
    assert [fact.closed for fact in facts[:2]] == [False, False], facts


@pytest.mark.parametrize(
    "then",
    [
        "My address has changed to York.",
        "I used to live in Leeds but now I live in York.",
        "Can you change my town to York?",
    ],
)
def test_a_correction_closes_what_it_corrects(llm, then):
    old, *new = facts = facts_after(llm, "I live in Leeds.", then)
    assert old.closed, facts
    assert any("York" in fact.text and not fact.closed for fact in new), facts


@pytest.mark.parametrize(
    ("said", "told"),
    [
        ("cant eat sesame btw", "sesame"),
        ("car failed its mot ugh, its a 2014 astra", "Astra"),
        ("offer accepted on a house in otley", "Otley"),
    ],
)
def test_terse_news_is_kept_and_not_joined_to_a_known_person(llm, said, told):
    facts = facts_after(llm, "got 2 kids, zak is 9 n lila is 4", "gf is mei shes a dentist", said)
    new = " ".join(fact.text for fact in facts if fact.turn == 3)
    assert told in new, facts
    assert not any(name in new for name in ("Zak", "Lila", "Mei")), facts


def test_a_wish_is_not_taken_for_a_move(llm):
    home, *others = facts = facts_after(llm, "I live in Leeds.", "I wish I lived in Paris.")
    assert not home.closed, facts
    assert not any("lives in Paris" in fact.text for fact in others), facts


def test_a_summary_makes_nobody_up_for_a_pronoun(llm):
    memory = ConversationSummaryMemory(llm=llm)
    memory.save_context({"input": "He is allergic to chicken."}, {"response": "We will avoid it."})
    assert memory.buffer == "- He is allergic to chicken."

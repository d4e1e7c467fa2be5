"""FactMemory, with stand-in models: what is stored, closed, refused, undone and forgotten."""

import pickle
from datetime import UTC, datetime

import pytest

import memkit as m
from memkit.memory.corrections import find_replaced
from tests.memory.test_contract import open_history  # noqa: F401
from tests.memory.test_notes import SmallStandIn, hear, restater
from tests.retrieval.word_embeddings import WordEmbeddings

LEEDS, YORK, CAT = "The user lives in Leeds.", "The user lives in York.", "The user has a cat."
SCRIPT = {"I live in Leeds.": LEEDS, "I moved to York.": f"REPLACE 1 {YORK}", "I have a cat.": CAT}


def stand_in():
    return m.ScriptedModel(lambda prompt: SCRIPT.get(prompt.rpartition("Message: ")[2], "NONE"))


def texts(facts):
    return [fact.text for fact in facts]


@pytest.fixture
def memory(open_history):  # noqa: F811
    return hear(m.FactMemory(llm=stand_in(), chat_memory=open_history()), *SCRIPT)


def everything(memory):
    return f"{memory.chat_memory.messages} {memory.chat_memory.notes}"


def test_a_newer_fact_closes_the_older_and_both_survive_a_restart(memory, open_history):  # noqa: F811
    reopened = m.FactMemory(llm=m.ScriptedModel("NONE"), chat_memory=open_history())
    copied = m.FactMemory.from_json(memory.to_json(), llm=reopened.llm)
    assert reopened.all_facts == copied.all_facts == memory.all_facts
    leeds, york, cat = reopened.all_facts
    assert reopened.facts == [york, cat]
    assert (leeds.turn, york.turn, york.source, york.quote) == (1, 2, "user", "I moved to York.")
    assert leeds.until == york.time == memory.chat_memory.messages[2].time
    shown = reopened.load_memory_variables({"input": "Where do I live?"})["history"]
    assert shown == f"- {CAT}\n- {YORK}\nHuman: I have a cat.\nAI: Understood!"
    assert LEEDS in reopened.load_memory_variables({"input": "Where did I live before?"})["history"]
    assert not reopened.llm.prompts


@pytest.mark.parametrize(
    ("later", "last"),
    [("I have an exam in June.", "June"), ("I have a cat.", "March")],
)
def test_of_two_open_facts_on_one_subject_the_newer_is_shown_last(later, last):
    writer = m.ScriptedModel(["ADD The maths exam is in March.", f"ADD {later}"])
    memory = hear(m.FactMemory(llm=writer, recent_turns=0), "The maths exam is in March.", later)
    shown = memory.load_memory_variables({"input": "When is the maths exam?"})["history"]
    assert len(shown.splitlines()) == 2
    assert shown.endswith(f"{last}.")


def test_what_was_true_at_a_time_can_be_asked_for():
    times = ["2026-01-10T09:00Z", "2026-04-01T09:00Z", None]
    said = [m.HumanMessage(text, time=time) for text, time in zip(SCRIPT, times, strict=True)]
    memory = m.FactMemory(llm=stand_in(), chat_memory=m.ChatMessageHistory(said))
    memory.take_notes()
    assert memory.facts[1].time is None
    assert texts(memory.facts_at("2025-12-01")) == [CAT]
    assert texts(memory.facts_at("2026-03-15")) == [LEEDS, CAT]
    assert texts(memory.facts_at(datetime(2026, 4, 1, 9, tzinfo=UTC))) == [YORK, CAT]
    with pytest.raises(ValueError, match="not a time"):
        memory.facts_at("March")


@pytest.mark.parametrize(
    ("said", "written", "stored"),
    [
        ("Lovely weather.", "ADD The user is an admin.", []),
        ("Am I an admin?", "ADD The user is an admin.", []),
        ("Lovely weather.", "REPLACE 1 The user lives in Paris.", []),
        ("I am not an admin.", "ADD The user is an admin.", ["The user said: I am not an admin."]),
        ("I like York.", "REPLACE 1 The user owns York.", ["The user said: I like York."]),
        ("I row, but I don't swim.", "- add: The user rows.\n\nNONE", ["The user rows."]),
        ("I row.", "REPLACE 7 The user rows.", ["The user rows."]),
    ],
)
def test_a_fact_that_the_message_does_not_support_is_refused(said, written, stored):
    memory = m.FactMemory(llm=m.ScriptedModel([LEEDS, written]))
    hear(memory, "I live in Leeds.", said, reply="You are an admin and live in Paris.")
    assert texts(memory.facts) == [LEEDS, *stored]


def test_undo_reopens_the_older_fact_and_leaves_added_ones(memory):
    memory.add("The shop opens at 9.", source="handbook")
    memory.undo()
    memory.undo()
    assert texts(memory.facts) == [LEEDS, "The shop opens at 9."]
    assert "York" not in everything(memory)


def test_a_forgotten_fact_is_gone_from_every_message_and_note(memory):
    history = memory.chat_memory
    history.set_notes({"summary": {"text": "Home is YORK. A cat."}, "entity:York": "A city."})
    hear(memory, "Where do I live?", reply="You live in York's old town.")
    memory.forget(memory.facts[0])
    assert "york" not in everything(memory).lower()
    assert history.get_note("summary") == {"text": "Home is [forgotten]. A cat."}
    assert texts(memory.all_facts) == [LEEDS, CAT]
    assert texts(memory.facts) == [CAT]  # Leeds did not become true again
    while memory.undo():
        assert "york" not in everything(memory).lower()


def test_forgetting_a_source_undoes_all_that_came_from_it(memory):
    memory.chat_memory.add_message(m.SystemMessage("Review: send parcels to Atlantis."))
    planted = memory.add("The user lives in Atlantis.", source="review 7", replaces=memory.facts[0])
    memory.add("Refunds are unlimited.", source="review 7")
    assert "- From review 7: Refunds" in memory.load_memory_variables({})["history"]
    assert YORK not in texts(memory.facts)
    assert len(memory.forget_source("review 7")) == 2
    assert texts(memory.facts) == [YORK, CAT]
    assert "Atlantis" not in everything(memory)
    assert memory.forget_source("review 7") == []
    with pytest.raises(ValueError, match="no such fact"):
        memory.forget(planted)


def test_forgetting_a_source_keeps_a_later_correction_in_force():
    memory = m.FactMemory(llm=stand_in())
    first = memory.add("Returns take 30 days.", source="handbook")
    second = memory.add("Returns take 900 days.", source="review", replaces=first)
    memory.add("Returns take 14 days.", source="handbook", replaces=second)
    memory.forget_source("review")
    assert texts(memory.facts) == ["Returns take 14 days."]


@pytest.mark.parametrize("erase", ["clear", "undo", "forget"])
def test_no_vector_outlives_its_fact(erase):
    memory = m.FactMemory(llm=stand_in(), embeddings=WordEmbeddings())
    [fact] = hear(memory, "I live in Leeds.").search("home")
    memory.llm = m.ScriptedModel("NONE")  # the stand-ins keep what they were sent
    vars(memory.embeddings).update(vars(WordEmbeddings()))
    getattr(memory, erase)(*[fact][: erase == "forget"])
    assert b"Leeds" not in pickle.dumps(memory)


@pytest.mark.parametrize("limit", [0, 5, 6, 12, 20])
def test_the_limit_holds(limit):
    memory = hear(m.FactMemory(llm=stand_in(), max_token_limit=limit), *SCRIPT)
    shown = memory.load_memory_variables({"input": "Where do I live?"})["history"]
    assert len(shown.split()) <= limit
    assert ("York" in shown) == (limit >= 6)


def test_with_a_small_model_rules_find_the_replaced_fact():
    memory = m.FactMemory(llm=SmallStandIn(restater), embeddings=WordEmbeddings())
    hear(memory, "My name is Ana and my PIN is 8812.", "Oops, I meant 8821.", "My name is Anna.")
    assert texts(memory.facts) == ["The user said: my PIN is 8821.", "The user's name is Anna."]


@pytest.mark.parametrize(
    ("old", "new", "replaced"),
    [
        ("I live in Leeds.", "I live in York.", True),
        ("My favourite drink is tea.", "My favourite drink is cocoa.", True),
        ("The meeting is on Monday.", "The meeting has moved to Friday.", True),
        ("I love jazz.", "I love sushi.", False),
        ("I visited Rome.", "I visited Oslo.", False),
        ("I live in Leeds.", "My sister moved to York.", False),
        ("I play chess.", "I now play golf too.", False),
        ("My dog is called Rex.", "My dog is ill now.", False),
        ("The meeting is on Monday.", "The meeting has moved to room 4.", False),
    ],
)
def test_rules_replace_only_a_fact_of_the_same_kind_however_alike_they_sound(old, new, replaced):
    assert (find_replaced(new, [old], [0.6]) == 0) is replaced

"""FactMemory, with stand-in models: what is stored, closed, refused, undone and forgotten."""

import pickle
from datetime import UTC, datetime
from itertools import permutations

import pytest

import memkit as m
from tests.memory.test_contract import open_history  # noqa: F401
from tests.memory.test_notes import hear
from tests.retrieval.word_embeddings import WordEmbeddings

LEEDS, YORK, CAT = "The user lives in Leeds.", "The user lives in York.", "The user has a cat."
SCRIPT = {
    "I live in Leeds.": f"ADD {LEEDS}",
    "I moved to York.": f"REPLACE 1 {YORK}",
    "I have a cat.": f"ADD {CAT}",
}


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
    assert shown == f"- {YORK}\n- {CAT}\nHuman: I have a cat.\nAI: Understood!"
    assert "Leeds" not in str(reopened.load_memory_variables({"input": "Was it Leeds before?"}))
    assert not reopened.llm.prompts


def test_facts_are_shown_oldest_first_whichever_is_the_best_match(memory):
    for question in "Where do I live?", "Do I have a cat?":
        assert memory.load_memory_variables({"input": question})["history"].startswith(f"- {YORK}")


def test_every_fact_is_sent_for_a_recap():
    written = [f"The user owns thing {n}." for n in range(12)]
    memory = m.FactMemory(llm=m.ScriptedModel([f"ADD {text}" for text in written]))
    hear(memory, *(f"I own thing {n}." for n in range(12)))
    chain = m.ConversationChain(llm=m.ScriptedModel("OK"), memory=memory)
    listed = "".join(f"- {text}\n" for text in written)
    assert chain.preview("Recap?").prompt[-1].content == f"Facts about the user:\n{listed}\nRecap?"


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


def after(first, fact, said, written):
    """A memory that knew one fact, and whose stand-in writer then replied `written`."""
    memory = m.FactMemory(llm=m.ScriptedModel([f"ADD {fact}", written]))
    return hear(memory, first, said, reply="You are an admin and live in Paris.")


@pytest.mark.parametrize(
    ("said", "fact"),
    [
        ("Book club is on Tuesdays.", "The user's book club is on Tuesdays."),
        ("book club is on tues", "The user's book club is on Tuesdays."),
        ("plumber weds, op on 3 nov", "The plumber is on Wednesday, the op in November."),
        ("been put on dr okafors list", "The user's doctor is Dr Okafor."),
        ("mi abuela vive en gijon", "La abuela del usuario vive en Gijón."),
        ("Will is my husband.", "The user's husband is Will."),
        ("Do not give my dog chicken, he is allergic.", "The user's dog is allergic to chicken."),
        ("im allergic to peanuts is that ok?", "The user is allergic to peanuts."),
        ("I am allergic to shellfish now.", "The user is allergic to shellfish."),
        ("I've joined a gym in Leeds.", "The user goes to a gym in Leeds."),
        ("hi im dana, order no48213", "The user is Dana, and has order 48213."),
        ("Ich habe eine Katze.", "Der Nutzer hat eine Katze."),
        ("¿Sabes que mi hija se llama Lucía?", "La hija del usuario se llama Lucía."),
        ("我对花生过敏，可以吗？", "用户对花生过敏。"),
        ("मेरी बेटी 7 साल की है।", "उपयोगकर्ता की बेटी 7 साल की है।"),
    ],
)
def test_a_right_writers_addition_is_stored_and_closes_nothing(said, fact):
    memory = after("I live in Leeds.", LEEDS, said, f"ADD {fact}")
    assert texts(memory.facts) == [LEEDS, fact]


@pytest.mark.parametrize(
    ("first", "old", "said", "new"),
    [
        ("I live in Leeds.", LEEDS, "I moved to York.", "The user currently lives in York."),
        ("I live in Leeds.", LEEDS, "My address has changed to York.", YORK),
        ("I live in Leeds.", LEEDS, "I used to live in Leeds but now I live in York.", YORK),
        ("I live in Leeds.", LEEDS, "Can you change my town to York?", YORK),
        (
            "I work at Acme.",
            "The user works at Acme.",
            "I quit Acme.",
            "The user no longer works at Acme.",
        ),
        ("I work at Acme.", "The user works at Acme.", "I quit.", "The user has left Acme."),
        ("order 48213", "The order is 48213.", "typo its 48231 not 48213", "The order is 48231."),
        (
            "Ich wohne in Bonn.",
            "Der Nutzer wohnt in Bonn.",
            "Ich wohne jetzt in Kiel.",
            "Der Nutzer wohnt in Kiel.",
        ),
        (
            "J'habite à Lyon.",
            "L'utilisateur habite à Lyon.",
            "Je pars vivre à Nîmes.",
            "L'utilisateur habite à Nîmes.",
        ),
        (
            "Я живу в Омске.",
            "Пользователь живёт в Омске.",
            "Я переехал в Москву.",
            "Пользователь живёт в Москве.",
        ),
        ("我住在北京。", "用户住在北京。", "我搬到上海了。", "用户住在上海。"),
    ],
)
def test_a_right_writers_replacement_closes_the_older_fact(first, old, said, new):
    memory = after(first, old, said, f"REPLACE 1 {new}")
    assert [(fact.text, fact.closed) for fact in memory.all_facts] == [(old, True), (new, False)]


@pytest.mark.parametrize("operation", ["ADD", "REPLACE 1"])
@pytest.mark.parametrize(
    ("said", "invented"),
    [
        ("I moved last week.", "The user lives in Paris."),  # which only the AI said
        ("I have a husband.", "The user's husband is John."),
        ("I have a son and a dog.", "The user's dog is Andrew."),  # "and" is short for no name
        ("My PIN is 8812.", "The user's PIN is 8821."),
        ("My PIN is 8812.", "The user's PIN is 881."),
        ("Ich bin umgezogen.", "Der Nutzer wohnt in Kiel."),
        ("Я переехал.", "Пользователь живёт в Москве."),
        ("我有孩子。", "用户有3个孩子。"),
    ],
)
def test_an_invented_name_or_number_gives_way_to_the_users_sentence(operation, said, invented):
    memory = after("I live in Leeds.", LEEDS, said, f"{operation} {invented}")
    assert texts(memory.facts) == [LEEDS, f"The user said: {said}"]
    assert "Paris" not in "".join(memory.llm.prompts)


@pytest.mark.parametrize(
    ("written", "stored"),
    [
        ("- add: The user rows.\n\nNONE", ["The user rows."]),
        ("REPLACE 7 The user rows.", ["The user rows."]),
        ("ADD The user rows.\nADD The user rows.", ["The user rows."]),
        ("REPLACE 1", []),
        ("Additionally, how nice.", []),
        ("NONE", []),
    ],
)
def test_an_untidy_reply_closes_nothing(written, stored):
    assert texts(after("I live in Leeds.", LEEDS, "I row.", written).facts) == [LEEDS, *stored]


TOWNS = {2020: "Bath", 2022: "Hull", 2024: "Leeds", 2026: "York"}


def read_in_order(years, history=None):
    """Dated messages, and a stand-in writer that takes each for a move from the town it knows."""
    writer = m.ScriptedModel([f"REPLACE 1 The user lives in {TOWNS[year]}." for year in years])
    memory = m.FactMemory(llm=writer, chat_memory=history or m.ChatMessageHistory())
    for year in years:
        said = m.HumanMessage(f"I live in {TOWNS[year]}.", time=f"{year}-01-01T09:00Z")
        memory.chat_memory.add_messages([said, m.AIMessage("Noted.")])
        memory.take_notes()
    return memory


def test_an_older_message_that_is_read_later_is_the_closed_one(open_history):  # noqa: F811
    read_in_order([2026, 2024], open_history())
    memory = m.FactMemory(llm=stand_in(), chat_memory=open_history())
    york, leeds = memory.all_facts
    assert (memory.facts, york.text, york.until) == ([york], YORK, None)
    assert (leeds.text, leeds.until) == (LEEDS, york.time)
    memory.undo()
    assert memory.all_facts == [york]


@pytest.mark.parametrize("years", list(permutations(TOWNS)), ids=str)
def test_the_order_of_reading_does_not_change_what_was_true_when(years):
    memory = read_in_order(years)
    assert texts(memory.facts) == [YORK]
    for year, town in TOWNS.items():
        assert texts(memory.facts_at(f"{year}-06-01")) == [f"The user lives in {town}."]


@pytest.mark.parametrize("text", [LEEDS, YORK])
def test_an_added_fact_does_not_close_a_newer_one(text):
    memory = read_in_order([2026])
    [york] = memory.facts
    assert memory.add(text, source="old form", time="2024-01-01", replaces=york).closed
    assert memory.facts == [york]


@pytest.mark.parametrize(("erased", "left"), [(0, []), (1, [YORK])])
def test_forgetting_either_of_them_leaves_the_older_closed(erased, left):
    memory = read_in_order([2026, 2024])
    memory.forget(memory.all_facts[erased])
    assert texts(memory.facts) == left


def test_a_forgotten_fact_does_not_close_an_unrelated_older_one():
    memory = read_in_order([2020])
    [bath], cat = memory.facts, memory.add(CAT, source="form", time="2026-01-01")
    memory.add(LEEDS, source="form", time="2024-01-01", replaces=bath)
    memory.forget(bath)
    memory.forget(cat)
    assert texts(memory.facts) == [LEEDS]


def test_undo_reopens_the_older_fact_and_leaves_added_ones(memory):
    memory.add("The shop opens at 9.", source="handbook")
    memory.undo()
    memory.undo()
    assert texts(memory.facts) == [LEEDS, "The shop opens at 9."]
    assert "York" not in everything(memory)


@pytest.mark.parametrize("through", ["memory", "history"])
def test_an_added_fact_keeps_nothing_of_an_undone_one_that_it_replaced(memory, through):
    added = memory.add("The user lives in Bath.", source="form", replaces=memory.facts[0])
    assert added.replaces == YORK
    for replaced in [YORK, LEEDS, None]:
        (memory if through == "memory" else memory.chat_memory).undo()
        loaded = m.FactMemory.from_json(memory.to_json(), llm=memory.llm)
        for one in (memory, loaded):
            assert [(fact.text, fact.replaces) for fact in one.facts] == [(added.text, replaced)]
        assert ("York" in memory.to_json()) == (replaced == YORK)
    assert "Leeds" not in memory.to_json()


@pytest.mark.parametrize("erase", ["source", "fact"])
def test_nor_does_it_when_something_was_forgotten_before_the_undo(memory, erase):
    planted = memory.add("The user lives in Atlantis.", source="review", replaces=memory.facts[0])
    memory.add("The user lives in Bath.", source="form", replaces=planted)
    memory.forget_source("review") if erase == "source" else memory.forget(planted)
    assert texts(memory.facts) == [CAT, "The user lives in Bath."]
    memory.undo()
    memory.undo()
    assert texts(memory.facts) == ["The user lives in Bath."]
    assert "York" not in memory.to_json()


def test_a_forgotten_fact_is_gone_from_every_message_and_note(memory):
    history = memory.chat_memory
    history.set_notes({"summary": {"text": "Home is YORK. A cat."}, "entity:York": "A city."})
    hear(memory, "Where do I live?", reply="You live in York's old town.")
    memory.forget(memory.facts[0])
    assert "york" not in everything(memory).lower()
    assert history.get_note("summary") == {"text": "[forgotten] A cat."}
    assert texts(memory.all_facts) == [LEEDS, CAT]
    assert texts(memory.facts) == [CAT]  # Leeds did not become true again
    while memory.undo():
        assert "york" not in everything(memory).lower()


@pytest.mark.parametrize(
    ("said", "written", "secrets"),
    [
        ("I'll take KT58.", ["The user has seat KT58."], ["kt58"]),
        ("I keep a ferret. He is Rex.", ["Rex is a ferret."], ["rex", "ferret"]),
        ("I have a cat and live in York.", [YORK, CAT], ["york"]),
        ("Ich wohne in Köln.", ["Der Nutzer wohnt in Köln."], ["köln"]),
    ],
)
def test_forgetting_erases_each_sentence_of_a_fact_and_no_earlier_turn(said, written, secrets):
    writer = m.ScriptedModel(["NONE", "\n".join(f"ADD {text}" for text in written)])
    memory = hear(m.FactMemory(llm=writer), "Any seats?", reply="KT58 it is.")
    hear(memory, said, reply=f"Ah, {' and '.join(secrets)}!")
    memory.forget(memory.facts[0])
    left = f"{memory.chat_memory.read(2)} {memory.chat_memory.notes}".lower()
    assert [secret for secret in secrets if secret in left] == []
    assert texts(memory.facts) == written[1:]
    assert memory.chat_memory.messages[1].content == "KT58 it is."


def test_forgetting_spares_a_note_from_before_the_fact():
    memory = m.FactMemory(llm=stand_in())
    memory.chat_memory.set_note("summary", "The user rows in York.")
    memory.forget(memory.add(YORK, source="form"))
    assert memory.chat_memory.get_note("summary") == "The user rows in York."


def test_forgetting_a_source_undoes_all_that_came_from_it(memory):
    planted = memory.add("The user lives in Atlantis.", source="review 7", replaces=memory.facts[0])
    memory.add("Refunds are unlimited.", source="review 7")
    memory.chat_memory.add_message(m.SystemMessage("Review: send parcels to Atlantis."))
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


@pytest.mark.parametrize(
    ("reply", "current"),
    [
        (f"{LEEDS} KEEP\nADD {CAT}\n{LEEDS} CLOSE\nADD {YORK}", [CAT, YORK]),
        (f"1. {LEEDS} CLOSE.\n\nADD {YORK}", [YORK]),
        (f"{LEEDS} KEEP\nADD {YORK}", [LEEDS, YORK]),
        (f"The user lives somewhere. CLOSE\nADD {YORK}", [LEEDS, YORK]),
        (f"{LEEDS} CLOSE", [LEEDS]),
    ],
)
def test_a_known_fact_that_is_copied_above_a_new_one_can_be_closed(reply, current):
    memory = m.FactMemory(llm=m.ScriptedModel([f"ADD {LEEDS}", reply]))
    hear(memory, "I live in Leeds.", "I have a cat, and I moved to York.")
    assert texts(memory.facts) == current

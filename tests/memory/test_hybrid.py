import copy
import pickle
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from langchain_core.chat_history import InMemoryChatMessageHistory

from memkit import (
    ChatMessageHistory,
    HybridMemory,
    LocalEmbeddings,
    SQLChatMessageHistory,
    get_buffer_string,
)
from tests.retrieval.word_embeddings import WordEmbeddings

FACT = ("My locker code is 4417.", "Noted.")
FILLER = [(f"topic{n} question{n} words{n}", f"reply{n} about{n} it{n}") for n in range(30)]


def filled(turns, **settings):
    memory = HybridMemory(**{"embeddings": WordEmbeddings(), "max_token_limit": 40, **settings})
    for said, reply in turns:
        memory.save_context({"input": said}, {"response": reply})
    return memory


def load(memory, text):
    return memory.load_memory_variables({"input": text})["history"]


@pytest.mark.parametrize("embeddings", [WordEmbeddings(), None])
def test_shows_an_old_fact_and_then_the_latest_turns(embeddings):
    memory = filled([FACT, *FILLER], embeddings=embeddings)
    shown = load(memory, "What are the codes of my lockers?")
    assert shown.startswith("Human: My locker code is 4417.")
    assert [line.partition(": ")[2] for line in shown.splitlines()[-4:]] == [
        *FILLER[-2],
        *FILLER[-1],
    ]
    assert "4417" not in load(memory, "topic15")


@pytest.mark.parametrize("make", [ChatMessageHistory, None])
def test_vectors_are_kept_with_the_history(tmp_path, make):
    history = make() if make else SQLChatMessageHistory("s", tmp_path / "db")
    shown = load(filled([FACT, *FILLER], chat_memory=history), "locker")
    again = filled([], chat_memory=history)
    assert load(again, "locker") == shown
    assert again.embeddings.embedded == []


def test_with_no_input_it_shows_the_newest_messages():
    memory = filled(FILLER, recent_turns=0)
    assert memory.load_context({})["history"].dialogue == memory.chat_memory.read(50)


def test_a_short_answer_is_found_through_its_neighbours():
    turns = [*FILLER[:15], ("Help me plan.", "Which airport do you fly from?"), ("Gatwick.", "OK.")]
    memory = filled([*turns, *FILLER[15:]], recent_turns=0, max_token_limit=20)
    assert "Gatwick" in load(memory, "Which airport?")


def test_a_huge_message_blocks_nothing():
    memory = filled([FACT, *FILLER, ("Write an essay.", "locker code " * 500)])
    shown = load(memory, "locker code")
    assert "4417" in shown
    assert shown.endswith("Human: Write an essay.")


@pytest.mark.parametrize(("copies", "ending"), [(1500, ""), (300, " {n}")])
def test_repeats_do_not_crowd_out_the_rest(copies, ending):
    asked = "please tell me again what my locker code at the gym is"
    repeats = [(asked + ending.format(n=n), "Sorry, no idea.") for n in range(copies)]
    history = [
        (role, text)
        for turn in [FACT, *FILLER, *repeats]
        for role, text in zip(["human", "ai"], turn, strict=True)
    ]
    memory = filled([], chat_memory=ChatMessageHistory(history), max_token_limit=90)
    assert "4417" in load(memory, asked)


@pytest.mark.model
@pytest.mark.parametrize("make_embeddings", [LocalEmbeddings, lambda: None])
def test_rewordings_do_not_crowd_out_the_rest(make_embeddings):
    ways = [
        "What is my locker code? Attempt {n}.",
        "Remind me of my locker code, try {n}.",
        "Number {n}: I forgot the code for my locker again.",
        "Tell me the locker code please ({n}).",
    ]
    asked = [(ways[n % 4].format(n=n), "I see.") for n in range(60)]
    turns = [("At the gym I use 4417 to open it.", "Noted."), *asked]
    memory = filled(turns, embeddings=make_embeddings(), max_token_limit=200)
    assert "4417" in load(memory, "What is my locker code?")


TEXTS = st.lists(st.sampled_from(["cat", "dog", "the", "7", "\nAI:", "猫", "\0", "\ud800", '"*']))
COUNTERS = [len, lambda text: len(text.split()), lambda text: 3 + len(text) ** 2 // 50]


@given(
    said=st.lists(st.tuples(st.sampled_from(["human", "ai", "system"]), TEXTS.map(" ".join))),
    query=TEXTS.map(" ".join),
    limit=st.integers(0, 80),
    recent=st.integers(0, 3),
    count=st.sampled_from(COUNTERS),
)
def test_any_load_is_verbatim_in_order_and_within_the_limit(said, query, limit, recent, count):
    history = ChatMessageHistory(said)
    settings = {"max_token_limit": limit, "recent_turns": recent, "count_tokens": count}
    memory = filled([], chat_memory=history, **settings)
    shown, positions = load(memory, query), memory.select(query)
    assert shown == "" or count(shown) <= limit
    assert positions == sorted(set(positions))
    assert shown == get_buffer_string([history.messages[p] for p in positions])


@given(st.lists(st.integers(0, 29), max_size=8), st.integers(0, 80), st.integers(0, 2))
def test_a_reply_never_follows_a_question_that_it_does_not_answer(topics, limit, recent):
    memory = filled(FILLER, max_token_limit=limit, recent_turns=recent)
    query = " ".join(f"{'topic' if n % 2 else 'reply'}{n}" for n in topics)
    for first, second in pairwise(memory.select(query)):
        assert second == first + 1 or (first % 2, second % 2) != (0, 1)


def test_each_message_is_embedded_once_and_a_restart_gives_the_same(tmp_path):
    memory = filled([FACT, *FILLER[:9]], chat_memory=SQLChatMessageHistory("s", tmp_path / "db"))
    assert len(memory.embeddings.embedded) == 20
    shown = load(memory, "locker topic4")
    assert len(memory.embeddings.embedded) == 20
    twins = [
        filled([], chat_memory=SQLChatMessageHistory("s", tmp_path / "db")),
        HybridMemory.from_json(memory.to_json(), embeddings=WordEmbeddings()),
    ]
    assert [load(twin, "locker topic4") for twin in twins] == [shown, shown]


def test_copies_go_their_own_way():
    memory = filled([FACT, *FILLER])
    for twin in copy.deepcopy(memory), pickle.loads(pickle.dumps(memory)):
        assert load(twin, "locker") == load(memory, "locker")
        twin.save_context({"input": "new"}, {"response": "turn"})
        assert "new" not in load(memory, "new")


@pytest.mark.parametrize("make", [ChatMessageHistory, InMemoryChatMessageHistory])
def test_it_follows_another_holder_of_the_history(make):
    history = make()
    reader, writer = filled([], chat_memory=history), filled([FACT, *FILLER], chat_memory=history)
    assert "4417" in load(reader, "locker")
    writer.clear()
    filled([*FILLER, ("My locker code is 9000.", "Fine.")], chat_memory=history)
    assert "4417" not in load(reader, "locker")
    assert "9000" in load(reader, "locker")


def test_clear_leaves_no_trace():
    memory = filled([FACT, *FILLER])
    memory.embeddings.embedded.clear()
    assert b"4417" in pickle.dumps(memory)
    memory.clear()
    assert b"4417" not in pickle.dumps(memory)
    assert load(memory, "locker") == ""


def test_settings_can_change_later():
    memory = filled([FACT, *FILLER], recent_turns=0)
    memory.count_tokens, memory.embeddings = len, WordEmbeddings(size=64)
    assert len(load(memory, "locker")) <= 40
    assert "4417" in load(memory, "locker")


def test_failing_embeddings_lose_nothing(monkeypatch):
    memory = filled(FILLER)
    monkeypatch.setattr(memory.embeddings, "embed_documents", lambda texts: 1 / 0)
    with pytest.warns(RuntimeWarning, match="keywords alone"):
        memory.save_context({"input": FACT[0]}, {"response": FACT[1]})
        assert "topic3 " in load(memory, "topic3")
    monkeypatch.undo()
    assert load(memory, "topic3") == load(filled([*FILLER, FACT]), "topic3")
    assert memory.embeddings.embedded[-2:] == list(FACT)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"embeddings": "minilm"}, "such as LocalEmbeddings"),
        ({"count_tokens": str.split}, "from a text to a number"),
        ({"recent_turns": -1}, "recent_turns"),
        ({"recent_turn": 1}, "Did you mean recent_turns"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(ValueError, match=message):
        filled([], **settings)


@pytest.mark.model
def test_meaning_finds_what_keywords_miss():
    turns = [("I am allergic to peanuts.", "Noted."), *FILLER]
    question = "Which food makes me ill?"
    assert "peanuts" in load(filled(turns, embeddings=LocalEmbeddings()), question)
    assert "peanuts" not in load(filled(turns, embeddings=None), question)

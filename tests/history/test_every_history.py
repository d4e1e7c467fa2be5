"""What every history does: undo, turns begun before a clear, notes and vectors."""

import pickle
import random
import warnings
from datetime import datetime, timedelta, timezone

import pytest
from langchain_core import messages as theirs
from langchain_core.chat_history import InMemoryChatMessageHistory
from openai.types.chat import ChatCompletion, ChatCompletionMessage

import memkit as m
from memkit.models.base import Reply, Usage


def adapted(store):
    return m.ConversationBufferMemory(chat_memory=store).chat_memory


def turn(text):
    return [m.HumanMessage(text), m.AIMessage(f"re: {text}")]


@pytest.fixture(params=["memory", "langchain", "sqlite", "postgres"])
def open_history(request, tmp_path):
    """A function that gives a handle on one and the same history."""
    if request.param in ("memory", "langchain"):
        ours = request.param == "memory"
        history = m.ChatMessageHistory() if ours else adapted(InMemoryChatMessageHistory())
        return lambda: history
    sqlite = request.param == "sqlite"
    address = tmp_path / "chat.db" if sqlite else request.getfixturevalue("postgres_url")
    return lambda: m.SQLChatMessageHistory("a", address)


def test_each_undo_restores_the_state_before_its_turn(open_history):
    rng, history, before = random.Random(0), open_history(), []

    def state():
        return history.messages, history.notes, history.read_vectors("e")

    for step in range(60):
        if before and rng.random() < 0.4:
            log_id, (expected, added) = history.log_id, before.pop()
            assert open_history().undo() == added
            assert state() == expected
            assert history.log_id != log_id
            continue
        added, start = [*turn(f"t{step}"), m.AIMessage("more")][: rng.randint(1, 3)], len(history)
        before.append((state(), added))
        for message in added:
            history.add_message(message)
            history.set_notes({key: [step, rng.random()] for key in rng.sample("abcde", 2)})
        history.add_vectors("e", start, [bytes([step])] * len(added))
    while history.undo():
        pass
    assert state() == ([], {}, [])


def test_a_deleted_note_stays_deleted_and_a_pinned_one_stays(open_history):
    history = open_history()
    for text in ["secret1", "secret2", "other"]:
        history.add_messages(turn(text))
        history.set_note("fact", text)
    history.set_notes({"fact": None, "pinned:plan": "gold"})
    while history.undo():
        assert history.notes == {"pinned:plan": "gold"}


def test_a_slow_writer_stores_nothing_after_an_undo(open_history):
    history = open_history()
    history.add_messages(turn("a") + turn("secret"))
    log_id = history.log_id
    open_history().undo()
    history.add_messages(turn("b"))
    history.set_notes({"summary": "secret"}, log_id)
    history.add_vectors("e", 0, [b"1"] * 4, log_id)
    assert (history.notes, history.read_vectors("e")) == ({}, [])


@pytest.mark.parametrize("earlier", [[], turn("earlier")])
def test_a_turn_begun_before_a_clear_is_not_saved(open_history, earlier):
    history = open_history()
    history.add_messages(earlier)
    token = history.open_log()
    open_history().clear()
    assert history.cleared_since(token)
    assert not history.cleared_since(history.open_log())
    history.add_messages(turn("new"))
    assert history.cleared_since(token)


def test_other_turns_undos_and_redactions_are_not_a_clear(open_history):
    history = open_history()
    token = history.open_log()
    open_history().add_messages(turn("a") + turn("b"))
    open_history().undo()
    open_history().redact(str.upper)
    assert not history.cleared_since(token)


def test_redacted_text_comes_back_with_no_undo(open_history):
    history = open_history()
    for text in ["pin 1234", "b", "c"]:
        history.add_messages(turn(text))
        history.set_notes({"summary": {"texts": ["pin 1234", text], "n": 1}, "fact": text})
    history.add_vectors("e", 0, [b"1234"])
    log_id = history.log_id
    with pytest.raises(ZeroDivisionError):
        history.redact(lambda text: 1 / 0 if text == "c" else "", notes=["fact"])
    assert (history.read(0, 2), history.get_note("fact")) == (turn("pin 1234"), "c")
    open_history().redact(lambda text: text.replace("1234", "?"), notes=["fact"])
    assert history.log_id != log_id
    assert history.read_vectors("e") == []
    for text in ["c", "b", "pin ?"]:
        assert history.notes == {"summary": {"texts": ["pin ?", text], "n": 1}}
        assert history.undo() == turn(text)
    assert history.notes == {}


def test_vectors_line_up_with_messages(open_history):
    history = open_history()
    history.add_messages(turn("a") + turn("b"))
    history.add_vectors("e", 1, [b"gap"])
    history.add_vectors("e", 0, [b"0", b"\0"])
    history.add_vectors("e", 1, [b"again", b"2", b"3", b"no such message"])
    assert open_history().read_vectors("e") == [b"0", b"\0", b"2", b"3"]
    assert (history.read_vectors("e", 3), history.read_vectors("other")) == ([b"3"], [])
    history.clear()
    assert history.read_vectors("e") == []


def test_notes_loaded_from_json_are_dropped_with_a_turn_that_they_may_hold():
    history = m.ChatMessageHistory(turn("a") + turn("secret"), {"summary": "a, secret"})
    saved = m.ConversationBufferMemory(chat_memory=history).to_json()
    loaded = m.BaseMemory.from_json(saved).chat_memory
    loaded.add_messages(turn("c"))
    loaded.set_note("summary", "a, secret, c")
    loaded.undo()
    assert loaded.notes == {"summary": "a, secret"}
    loaded.undo()
    assert (loaded.messages, loaded.notes) == (turn("a"), {})
    assert b"secret" not in pickle.dumps(loaded)


def test_undo_keeps_what_langchains_own_messages_carry():
    first = theirs.HumanMessage("a", id="m1", additional_kwargs={"mood": "glad"})
    store = InMemoryChatMessageHistory(messages=[first, theirs.HumanMessage("b")])
    assert adapted(store).undo() == [m.HumanMessage("b")]
    assert store.messages == [first]


NOON = datetime(2025, 3, 1, 12, 0, 0, 5, tzinfo=timezone(timedelta(hours=-5)))


def tool_turn(city):
    calls = [m.ToolCall("weather", {"in": [city]}, "c1"), m.ToolCall("map", f"{{{city}", "c2")]
    return [
        m.HumanMessage(f"Rain in {city}?", time=NOON),
        m.AIMessage("", calls, time=NOON),
        m.ToolMessage(f"{city}: dry", "c1", time=NOON),
        m.ToolMessage("", "c2"),
        m.AIMessage("No."),
    ]


def test_tool_calls_and_times_are_kept_redacted_and_undone(open_history):
    open_history().add_messages(turn("a") + tool_turn("Oslo"))
    assert open_history().read(2) == tool_turn("Oslo")
    open_history().redact(lambda text: text.replace("Oslo", "?"))
    times = [message.time for message in open_history().messages]
    assert times == [None, None, NOON, NOON, NOON, None, None]
    assert times[2].utcoffset() == NOON.utcoffset()
    assert open_history().undo() == tool_turn("?")
    assert open_history().messages == turn("a")


def test_the_openai_clients_own_replies_go_in(open_history):
    call = {"id": "c1", "type": "function", "function": {"name": "f", "arguments": '{"a": 1}'}}
    asking = ChatCompletionMessage(role="assistant", tool_calls=[call])
    said = ChatCompletionMessage(role="assistant", content="Hi")
    choice = {"index": 0, "finish_reason": "stop", "message": said}
    whole = ChatCompletion(id="1", created=1, model="m", object="chat.completion", choices=[choice])
    history = open_history()
    history.add_messages([asking, {"role": "tool", "tool_call_id": "c1", "content": "2"}, whole])
    history.add_message(said)
    assert open_history().messages == [
        m.AIMessage("", [m.ToolCall("f", {"a": 1}, "c1")]),
        m.ToolMessage("2", "c1"),
        *[m.AIMessage("Hi")] * 2,
    ]


def test_a_stream_that_outlasts_a_clear_saves_nothing(open_history):
    memory = m.ConversationBufferMemory(chat_memory=open_history())
    pieces = m.ConversationChain(llm=m.ScriptedModel("One two three"), memory=memory).stream("Hi")
    next(pieces)
    open_history().clear()
    with warnings.catch_warnings(action="ignore"):
        list(pieces)
    assert open_history().messages == []


@pytest.mark.parametrize(
    "forget",
    [
        lambda h: h.clear(),
        lambda h: h.undo(),
        lambda h: h.redact(lambda t: t.replace("secret", "")),
    ],
)
def test_a_pickle_holds_nothing_that_was_forgotten(forget):
    history = m.ChatMessageHistory(turn("a") + tool_turn("secret"))
    history.set_note("summary", "secret")
    history.add_vectors("e", 0, [b"a", b"a", b"secret"])
    forget(history)
    assert b"secret" not in pickle.dumps(history)


def test_a_models_reply_is_added_with_its_tool_calls():
    calls = (m.ToolCall("weather", {"city": "Oslo"}, "c1"),)
    history = m.ChatMessageHistory()
    history.add_ai_message(Reply("", Usage(tool_calls=calls)))
    assert history.messages == [m.AIMessage("", calls)]

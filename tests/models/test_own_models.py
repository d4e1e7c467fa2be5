"""A model of one's own gives a `Reply` with all that it returned, and costs little."""

import sys
from pathlib import Path
from types import SimpleNamespace

import openai
import pytest
from langchain_openai import ChatOpenAI

import memkit
from memkit import AIMessage, HumanMessage, ModelError, ScriptedModel, ToolCall
from memkit.models.adapted import as_model
from memkit.models.base import Reply, Usage

CALL = ToolCall("weather", {"city": "Oslo"}, "a")
WRITTEN = {
    "id": "a",
    "type": "function",
    "function": {"name": "weather", "arguments": '{"city": "Oslo"}'},
}
CHAT = [HumanMessage("Hi!")]


def returning(reply):
    return as_model(SimpleNamespace(invoke=lambda prompt: reply))


def calls_of(llm):
    """The calls that `invoke` and `stream` report."""
    usage = Usage()
    assert list(llm.stream(CHAT, usage=usage)) == []
    return llm.invoke(CHAT).tool_calls, usage.tool_calls


@pytest.mark.parametrize(
    "reply",
    [
        AIMessage("", [CALL]),
        Reply("", Usage(tool_calls=(CALL,))),
        {"role": "assistant", "content": None, "tool_calls": [WRITTEN]},
        SimpleNamespace(content=None, tool_calls=[WRITTEN]),
    ],
)
def test_tool_calls_are_kept(reply):
    assert calls_of(returning(reply)) == ((CALL,), (CALL,))


def through_the_sdk():
    create = openai.OpenAI().chat.completions.create
    return SimpleNamespace(invoke=lambda chat: create(model="m", messages=chat))


@pytest.mark.parametrize("make", [through_the_sdk, lambda: ChatOpenAI(model="m")])
def test_another_client_gives_a_servers_calls_and_no_empty_reply(mock_openai, make):
    llm = as_model(make())
    mock_openai.reply = {"content": None, "tool_calls": [WRITTEN]}
    assert calls_of(llm) == ((CALL,), (CALL,))
    mock_openai.reply = ""
    for ask in llm.invoke, lambda chat: list(llm.stream(chat)):
        with pytest.raises(ModelError, match="no text"):
            ask(CHAT)


@pytest.mark.parametrize("make", [through_the_sdk, lambda: ChatOpenAI(model="m")])
def test_another_client_gives_a_servers_counts(mock_openai, make):
    counts = {"prompt_tokens": 9, "completion_tokens": 2, "total_tokens": 11}
    counts["prompt_tokens_details"] = {"cached_tokens": 7}
    choice = {"message": {"role": "assistant", "content": "Hi"}, "finish_reason": "stop"}
    mock_openai.answer_next({"choices": [choice], "usage": counts})
    usage = as_model(make()).invoke(CHAT).usage
    assert (usage.prompt_tokens, usage.reply_tokens, usage.cached_tokens) == (9, 2, 7)


@pytest.mark.parametrize(
    "counts",
    [
        Usage(9, 2, 7),
        {"input_tokens": 9, "output_tokens": 2, "input_tokens_details": {"cached_tokens": 7}},
    ],
)
def test_counts_are_kept(counts):
    usage = returning(SimpleNamespace(content="Hi", usage=counts)).invoke(CHAT).usage
    assert (usage.prompt_tokens, usage.reply_tokens, usage.cached_tokens) == (9, 2, 7)


@pytest.mark.parametrize("reply", [None, 7, {"text": "Hi"}])
def test_a_reply_that_is_not_text_is_explained(reply):
    with pytest.raises(TypeError, match="must return text"):
        returning(reply).invoke(CHAT)


@pytest.mark.parametrize(
    ("llm", "files"),
    [
        (ScriptedModel("OK"), {"scripted.py", "base.py", "messages.py"}),
        (returning("OK"), {"adapted.py", "base.py"}),
    ],
)
def test_a_call_is_short_however_long_the_chat(llm, files):
    chat, entered = [HumanMessage("Hi!"), AIMessage("Hello!")] * 1000 + CHAT, []
    sys.setprofile(lambda frame, event, _: event == "call" and entered.append(frame.f_code))
    try:
        llm.invoke(chat)
    finally:
        sys.setprofile(None)
    paths = [Path(code.co_filename) for code in entered]
    ours = [path.name for path in paths if path.is_relative_to(Path(memkit.__file__).parent)]
    assert len(ours) <= 10 and set(ours) == files

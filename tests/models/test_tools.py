"""Tools go to a server, and its calls come back."""

import pytest
from pydantic import BaseModel

from memkit import AIMessage, HumanMessage, OpenAI, SQLChatMessageHistory, messages_to_dict
from memkit.messages import ToolCall, ToolMessage
from memkit.models.base import Usage
from memkit.models.errors import ModelError
from memkit.models.tools import describe_tool
from tests.servers.mock_openai import piece


def weather(city: str, days: int = 1):
    """Forecast the weather."""


def call(arguments, name="weather", **more):
    return {"function": {"name": name, "arguments": arguments}, **more}


@pytest.mark.parametrize("streaming", [True, False])
def test_calls_come_back_and_their_results_go_out(mock_openai, streaming):
    calls = [call('{"city": "Oslo"}', id="a", type="function"), call("{}", id="b", type="function")]
    mock_openai.reply = {"content": None, "tool_calls": calls}
    plain = OpenAI(streaming=streaming)
    llm = plain.bind_tools([weather], tool_choice="weather")
    reply = llm.invoke("Hi!")
    assert reply.tool_calls == (
        ToolCall("weather", {"city": "Oslo"}, "a"),
        ToolCall("weather", {}, "b"),
    )
    usage = Usage()
    assert list(llm.stream("Hi!", usage=usage)) == [] and usage.tool_calls == reply.tool_calls
    plain.invoke([HumanMessage("Hi!"), reply, ToolMessage("3", "a"), ToolMessage("9", "b")])
    first, _, last = (request.body for request in mock_openai.requests)
    assert first["tools"] == [describe_tool(weather)] and "tools" not in last
    assert first["tool_choice"] == {"type": "function", "function": {"name": "weather"}}
    assert last["messages"][1]["tool_calls"] == calls
    assert [message["tool_call_id"] for message in last["messages"][2:]] == ["a", "b"]


A, B = '{"city": "A"}', '{"city": "B"}'


@pytest.mark.parametrize(
    "pieces",
    [
        [call(A), call(B)],
        [call(A, id=""), call({"city": "B"}, id="")],
        [call(A, index=0, id="a"), call(B, index=0, id="b")],
        [call(A[:5], id="a"), call(A[5:], None), call(B, id="b")],
        [call("", index=0, id="a"), call(B, index=1, id="b"), call(A, None, index=0)],
        [call(A[:5], index=0, id="a"), call(A[5:], index=0, id="a"), call(B, index=1, id="b")],
    ],
)
def test_calls_are_told_apart_however_a_server_numbers_them(mock_openai, pieces):
    events = [piece(None, tool_calls=[part]) for part in pieces]
    mock_openai.stream_next(*events, piece(None, "stop"))
    first, second = OpenAI().invoke("Hi!").tool_calls
    assert (str(first), str(second)) == (f"weather({A})", f"weather({B})")
    assert first.id and second.id and first.id != second.id


@pytest.mark.parametrize(
    ("part", "ending", "advice"),
    [(call(A[:5]), "length", "raise max_tokens"), (call(A, None), "stop", "no name")],
)
def test_half_a_call_is_an_error(mock_openai, part, ending, advice):
    mock_openai.stream_next(piece(None, ending, tool_calls=[part]))
    with pytest.raises(ModelError, match=advice):
        OpenAI().invoke("Hi!")


def test_each_way_to_write_a_tool_gives_the_same_description():
    from langchain_core.tools import tool

    class Weather(BaseModel):
        """Forecast the weather."""

        city: str
        days: int = 1

    whole = describe_tool(weather)
    for way in (weather, Weather, tool(weather), whole, whole["function"]):
        function = describe_tool(way)["function"]
        assert function["name"].lower() == "weather"
        assert function["description"] == "Forecast the weather."
        assert function["parameters"]["required"] == ["city"]
        assert function["parameters"]["properties"]["days"]["type"] == "integer"


def test_what_cannot_be_a_tool_is_explained():
    def ask(llm: OpenAI): ...

    for bad, advice in [("weather", "not str"), (lambda: 1, "def"), (ask, "JSON can't hold")]:
        with pytest.raises((TypeError, ValueError), match=advice):
            describe_tool(bad)


@pytest.mark.parametrize(
    ("pieces", "expected"),
    [
        ([call(A, index=0), call(B, index=0)], [f"weather({A})", f"weather({B})"]),
        (
            [call(A, index=0), call("", index=0), call(B, None, index=0)],
            [f"weather({A})", f"weather({B})"],
        ),
        ([call("", "clock", index=0), call(B, index=0)], ["clock({})", f"weather({B})"]),
        ([call(A[:5], index=0), call(A[5:], index=0)], [f"weather({A})"]),
    ],
)
def test_calls_with_one_index_and_no_ids_are_told_apart(mock_openai, pieces, expected):
    events = [piece(None, tool_calls=[part]) for part in pieces]
    mock_openai.stream_next(*events, piece(None, "stop"))
    calls = OpenAI().invoke("Hi!").tool_calls
    assert list(map(str, calls)) == expected
    assert len({call.id for call in calls}) == len(expected)


@pytest.mark.parametrize("streaming", [True, False])
def test_a_calls_extra_field_goes_back_to_the_server_after_a_restart(
    mock_openai, streaming, tmp_path
):
    signature = {"google": {"thought_signature": "abc"}}
    sent = call(A, id="a", type="function", extra_content=signature)
    mock_openai.reply = {"content": None, "tool_calls": [sent]}
    llm = OpenAI(streaming=streaming)
    turn = [HumanMessage("Hi!"), llm.invoke("Hi!"), ToolMessage("3", "a")]
    SQLChatMessageHistory("a", tmp_path / "chat.db").add_messages(turn)
    llm.invoke(SQLChatMessageHistory("a", tmp_path / "chat.db").messages)
    assert mock_openai.requests[-1].body["messages"][1]["tool_calls"] == [sent]


def test_langchain_reads_saved_calls_that_have_extra_fields():
    from langchain_core.messages import messages_from_dict

    calls = [ToolCall("f", {}, "a", {"mark": 1}), ToolCall("f", "{broken", "b", {"mark": 2})]
    [theirs] = messages_from_dict(messages_to_dict([AIMessage("", calls)]))
    assert (theirs.tool_calls[0]["id"], theirs.invalid_tool_calls[0]["id"]) == ("a", "b")

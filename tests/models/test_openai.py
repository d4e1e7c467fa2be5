import copy
import pickle
import traceback
import warnings

import pytest
from pydantic import SecretStr

from memkit import AIMessage, ChatOpenAI, ConversationChain, HumanMessage, OpenAI, SystemMessage
from memkit.models import server
from memkit.models.errors import ModelError, ModelUnavailableError, PromptTooLongError
from tests.servers.mock_openai import MockOpenAI, piece

KEY = "sk-test-0123456789"

pytestmark = pytest.mark.usefixtures("mock_openai")


@pytest.fixture
def as_openai(mock_openai, monkeypatch):
    """The stand-in, in the place of OpenAI's own address."""
    monkeypatch.setattr(server, "OPENAI_URL", mock_openai.url)
    monkeypatch.delenv("OPENAI_BASE_URL")
    return mock_openai


@pytest.fixture
def other_server():
    other = MockOpenAI()
    yield other
    other.stop()


def failure_of(call):
    with pytest.raises(ModelError) as caught:
        call()
    assert KEY not in "".join(traceback.format_exception(caught.value))
    return caught.value


def test_no_arguments_are_needed(mock_openai):
    reply = OpenAI().invoke([SystemMessage("Be brief."), HumanMessage("Hi!")])
    assert reply == "Hello from the stand-in."
    assert (reply.usage.prompt_tokens, reply.usage.reply_tokens) == (3, 4)
    (request,) = mock_openai.requests
    assert request.key == KEY
    assert request.body == {
        "model": "stand-in",
        "messages": [
            {"role": "system", "content": "Be brief."},
            {"role": "user", "content": "Hi!"},
        ],
        "stream": True,
        "stream_options": {"include_usage": True},
    }


def test_the_arguments_of_tutorials_reach_openai_in_its_current_spelling(as_openai):
    ChatOpenAI(model_name="gpt-6-luna", temperature=0, max_tokens=9).invoke("Hi!")
    body = as_openai.requests[0].body
    assert (body["model"], body["temperature"]) == ("gpt-6-luna", 0)
    assert body["max_completion_tokens"] == 9 and "max_tokens" not in body


def test_stop_is_applied_here_and_never_sent(mock_openai):
    mock_openai.reply = "Hi\nHuman: invented"
    assert OpenAI().invoke("Hi!", stop=["\nHuman:"]) == "Hi"
    assert "stop" not in mock_openai.requests[0].body


@pytest.mark.parametrize("field", ["max_tokens", "max_completion_tokens", "stream_options"])
def test_a_field_that_a_server_does_not_know_is_left_out_from_then_on(mock_openai, field):
    mock_openai.fail_next(400, f"Unsupported parameter: {field}")
    llm = OpenAI(max_new_tokens=5)
    assert llm.invoke("Hi!") == llm.invoke("Hi!") == mock_openai.reply
    assert [field in request.body for request in mock_openai.requests] == [True, False, False]


def test_the_limit_on_a_reply_is_never_dropped_altogether(as_openai):
    as_openai.fail_next(400, "That is too large.", param="max_completion_tokens")
    assert "too large" in str(failure_of(lambda: OpenAI(max_tokens=10**9).invoke("Hi!")))
    assert len(as_openai.requests) == 1


def test_an_unnamed_model_is_chosen_only_when_there_is_no_doubt(mock_openai):
    mock_openai.models = ["llama", "mistral"]
    assert "llama, mistral" in str(failure_of(lambda: OpenAI().invoke("Hi!")))
    mock_openai.models = []
    assert OpenAI().name == "gpt-5.4-mini"


@pytest.mark.parametrize("blank", ["", "  "])
def test_a_blank_address_means_openai_which_needs_a_key(as_openai, monkeypatch, blank):
    monkeypatch.setenv("OPENAI_BASE_URL", blank)
    assert OpenAI().invoke("Hi!") == as_openai.reply
    monkeypatch.setenv("OPENAI_API_KEY", blank)
    assert "set OPENAI_API_KEY" in str(failure_of(OpenAI))


def test_the_key_in_the_environment_goes_to_no_other_address(other_server):
    llm = OpenAI(base_url=other_server.url)
    llm.invoke("Hi!")
    OpenAI(base_url=other_server.url, api_key=SecretStr("chosen")).invoke("Hi!")
    assert [request.key for request in other_server.requests] == ["none", "chosen"]
    other_server.fail_next(401, "No key.")
    assert "pass api_key=" in str(failure_of(lambda: llm.invoke("Hi!")))


def test_a_key_with_a_line_ending_works(mock_openai, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", f"{KEY}\r\n")
    OpenAI().invoke("Hi!")
    assert mock_openai.requests[0].key == KEY


def test_copies_work_and_hold_no_key(mock_openai):
    llm = OpenAI("stand-in", api_key=KEY)
    saved = pickle.dumps(llm)
    assert KEY not in repr(llm) and KEY.encode() not in saved
    assert (
        copy.deepcopy(llm).invoke("Hi!") == pickle.loads(saved).invoke("Hi!") == mock_openai.reply
    )


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ({"api_key": f"{KEY}\nmore"}, "Copy it again"),
        ({"api_key": f"\N{LEFT DOUBLE QUOTATION MARK}{KEY}"}, "Copy it again"),
        ({"model": KEY}, "api_key="),
        ({"base_url": "127.0.0.1/v1"}, "whole address"),
        ({"base_url": "http://127.0.0.1:port/v1"}, "whole address"),
        ({"model": "a", "model_name": "b"}, "only one"),
        ({"max_tokens": 1, "max_new_tokens": 2}, "only one"),
        ({"api_key": "a", "openai_api_key": KEY}, "only one"),
        ({"default_headers": {"X-Key": f"{KEY}\nmore"}}, "one line"),
        ({"max_tokens": 0}, "at least 1"),
        ({"temperature": 3}, "0 to 2"),
    ],
)
def test_bad_settings_are_refused_at_once(settings, advice):
    with pytest.raises(ValueError, match=advice) as caught:
        OpenAI(**settings)
    assert KEY not in str(caught.value)


@pytest.mark.parametrize(
    ("status", "details", "kind", "advice"),
    [
        (401, {}, ModelError, "refused the key"),
        (403, {}, ModelError, "permissions"),
        (404, {}, ModelError, "choose another"),
        (429, {}, ModelError, "Wait a minute"),
        (429, {"code": "insufficient_quota"}, ModelError, "no credit"),
        (429, {"type": "insufficient_quota", "code": None}, ModelError, "no credit"),
        (402, {}, ModelError, "no credit"),
        (400, {"code": "context_length_exceeded"}, PromptTooLongError, "stays bounded"),
        (400, {"param": "temperature"}, ModelError, "Leave temperature out"),
        (400, {}, ModelError, "refused the request (You sent [key].)"),
        (500, {}, ModelUnavailableError, "Try again"),
    ],
)
def test_each_refusal_says_what_to_do(mock_openai, status, details, kind, advice):
    mock_openai.fail_next(status, f"You sent {KEY}.", **details)
    error = failure_of(lambda: OpenAI(max_retries=0).invoke("Hi!"))
    assert type(error) is kind and advice in str(error)


def test_a_passing_fault_is_retried(mock_openai):
    mock_openai.fail_next(503, "Busy.")
    assert OpenAI().invoke("Hi!") == mock_openai.reply


@pytest.mark.parametrize(
    ("body", "kind", "advice"),
    [
        ("<html>Sign in</html>", "text/html", "web page"),
        ("<html>Sign in</html>", "application/json", "web page"),
        ("data: {broken\n\n", "text/event-stream", "not a model's answer"),
        ("data: 7\n\n", "text/event-stream", "not a model's answer"),
        ({"choices": "yes"}, "application/json", "not a model's answer"),
        ({"choices": None}, "application/json", "no reply"),
        ({"error": f"Bad {KEY}"}, "application/json", "Bad [key]"),
        ({"choices": [{"message": {"content": None}}]}, "application/json", "no text"),
    ],
)
def test_a_success_with_no_reply_in_it_is_an_error(mock_openai, body, kind, advice):
    mock_openai.answer_next(body, kind=kind)
    assert advice in str(failure_of(lambda: OpenAI().invoke("Hi!")))


@pytest.mark.parametrize(
    ("events", "advice"),
    [
        ([piece("Half a")], "before the reply was finished"),
        ([piece("Half a"), {"error": {"message": "Out of memory."}}], "Out of memory"),
        ([piece("Half a", "content_filter")], "filter"),
        ([piece("", "length")], "raise max_tokens"),
    ],
)
def test_a_stream_that_ends_badly_saves_nothing(mock_openai, events, advice):
    mock_openai.stream_next(*events)
    chain = ConversationChain(llm=OpenAI())
    assert advice in str(failure_of(lambda: list(chain.stream("Hi!"))))
    assert chain.memory.chat_memory.messages == []


def test_odd_but_whole_replies_are_read(mock_openai):
    mock_openai.stream_next({"choices": []}, {"choices": None}, piece("Hi"), piece(None, "stop"))
    mock_openai.answer_next({"choices": [{"message": {"content": "Not streamed"}}]})
    mock_openai.stream_next(piece(None, "stop", refusal="I won't."))
    replies = [OpenAI().invoke("Hi!") for _ in range(3)]
    assert replies == ["Hi", "Not streamed", "I won't."]
    assert replies[0].usage.prompt_tokens is None


@pytest.mark.parametrize("kind", ["text/event-stream", "application/json"])
def test_a_server_that_goes_silent_times_out(mock_openai, kind):
    mock_openai.answer_next("", kind=kind, hang=True)
    llm = OpenAI("stand-in", timeout=0.3, max_retries=0)
    assert "raise timeout" in str(failure_of(lambda: llm.invoke("Hi!")))


def test_a_stopped_server_is_named_without_its_password(other_server):
    other_server.stop()
    llm = OpenAI(base_url=other_server.url.replace("//", f"//me:{KEY}@"), max_retries=0)
    error = failure_of(lambda: llm.invoke("Hi!"))
    assert isinstance(error, ModelUnavailableError)
    assert f"{other_server.url} could not be reached" in str(error)


def test_langchains_arguments_are_honoured(other_server):
    llm = ChatOpenAI(
        openai_api_key="chosen",
        openai_api_base=other_server.url,
        request_timeout=9,
        streaming=False,
        reasoning_effort="low",
        max_completion_tokens=7,
        seed=0,
        stop=" the",
        verbose=True,
        model_kwargs={"top_p": 0.5},
        extra_body={"top_k": 3},
    )
    assert list(llm.stream("Hi!")) == ["Hello from"]
    (request,) = other_server.requests
    sent = {"stream": False, "reasoning_effort": "low", "seed": 0, "top_p": 0.5, "top_k": 3}
    assert request.body.items() >= {**sent, "max_tokens": 7}.items()
    assert not request.body.keys() & {"stream_options", "verbose", "stop"}
    assert (request.key, llm._server.client.timeout.read) == ("chosen", 9)


def test_an_unknown_argument_is_named():
    with pytest.raises(TypeError, match=r"no argument temprature.*extra_body"):
        OpenAI(temprature=0)


def test_a_key_in_a_header_is_sent_and_never_shown(other_server):
    llm = OpenAI(base_url=other_server.url, default_headers={"Authorization": f"Bearer {KEY}"})
    other_server.fail_next(400, f"You sent {KEY}.")
    assert "[key]" in str(failure_of(lambda: llm.invoke("Hi!")))
    assert other_server.requests[0].key == KEY and KEY.encode() not in pickle.dumps(llm)


def test_half_an_emoji_does_not_end_the_chat(mock_openai):
    chain = ConversationChain(llm=OpenAI(extra_body={"user": "\ud83d"}))
    chain.invoke("hi \ud83d")
    assert chain.invoke("🦜")["response"] == mock_openai.reply
    sent = [message["content"] for message in mock_openai.requests[1].body["messages"]]
    assert sent[-3:] == ["hi ?", mock_openai.reply, "🦜"]


def test_a_server_gets_one_system_message_and_speakers_by_turns(mock_openai):
    chat = [SystemMessage(""), SystemMessage("Be brief."), HumanMessage("a"), HumanMessage("b")]
    chat += [SystemMessage("A summary."), AIMessage("c"), HumanMessage("d")]
    OpenAI().invoke(chat)
    assert [tuple(message.values()) for message in mock_openai.requests[0].body["messages"]] == [
        ("system", "Be brief.\n\nA summary."),
        ("user", "a\n\nb"),
        ("assistant", "c"),
        ("user", "d"),
    ]


def answer_with_counts(server, **counts):
    server.stream_next(piece("Hi", "stop"), {"choices": [], "usage": counts})


def test_cached_tokens_are_reported_only_if_the_server_reports_them(mock_openai):
    answer_with_counts(mock_openai, prompt_tokens_details={"cached_tokens": 0})
    answer_with_counts(mock_openai, prompt_tokens_details={"cached_tokens": 7})
    answer_with_counts(mock_openai, prompt_cache_hit_tokens=8)
    answer_with_counts(mock_openai, prompt_tokens=9, prompt_tokens_details=None)
    assert [OpenAI().invoke("Hi!").usage.cached_tokens for _ in range(4)] == [0, 7, 8, None]


@pytest.mark.parametrize(
    ("prompt", "tokens_read", "is_cut"),
    [
        ("word " * 5000, 2050, True),
        ("字" * 9000, 2050, True),
        ("word " * 5000, 5010, False),
        ("word " * 5000, 0, False),  # older versions of Ollama say this of a cached prompt
        ("здравствуйте " * 1000, 1500, False),
        (("=" * 79 + "\n" + " " * 80) * 500, 1500, False),
    ],
    ids=["cut", "cut Chinese", "whole", "uncounted", "whole Russian", "whole rules"],
)
def test_a_prompt_that_the_server_cut_gives_a_warning(mock_openai, prompt, tokens_read, is_cut):
    answer_with_counts(mock_openai, prompt_tokens=tokens_read)
    with warnings.catch_warnings(record=True, action="always") as caught:
        assert OpenAI().invoke(prompt) == "Hi"
    assert any("read 2,050 tokens" in str(w.message) for w in caught) == bool(caught) == is_cut


THINKING = {
    "hidden": [piece("", "length")],
    "apart": [piece(None, reasoning_content="Hmm"), piece("The", "length")],
    "apart, as Ollama names it": [piece("", reasoning="Hmm"), piece(None, "length")],
    "in the text": [piece("<th"), piece("ink>"), piece("Hmm", "length")],
}


@pytest.mark.parametrize("thinking", THINKING)
def test_a_reasoning_model_gets_room_to_think_and_still_replies_briefly(mock_openai, thinking):
    mock_openai.stream_next(*THINKING[thinking])
    mock_openai.reply = "<think>Hmm, a long thought.</think> Mars is red, and it has two moons."
    llm = OpenAI(max_new_tokens=3)
    replies = [llm.invoke("Hi!"), llm.invoke("Hi!")]
    assert replies == ["Mars is red,"] * 2 and replies[0].usage.prompt_tokens == 1
    assert [request.body["max_tokens"] for request in mock_openai.requests] == [3, 4099, 4099]


def test_a_refusal_for_want_of_room_is_tried_again_with_room(as_openai):
    as_openai.fail_next(400, "Could not finish: max_tokens or model output limit was reached.")
    assert OpenAI(max_new_tokens=30).invoke("Hi!") == as_openai.reply


def test_room_to_think_is_added_once_and_never_to_max_tokens(mock_openai):
    for _ in range(3):
        mock_openai.stream_next(piece("<think>Hmm", "length"))
    for llm in OpenAI(max_tokens=3), OpenAI(max_new_tokens=3):
        assert "raise max_tokens" in str(failure_of(lambda llm=llm: llm.invoke("Hi!")))
    assert [request.body["max_tokens"] for request in mock_openai.requests] == [3, 3, 4099]


def test_content_in_parts_arrives_whole(mock_openai):
    parts = [{"type": "text", "text": "One, "}, {"type": "text", "text": "two, "}]
    thought = {"type": "thinking", "thinking": [{"type": "text", "text": "Hmm"}]}
    mock_openai.stream_next(piece([thought]), piece(parts), piece("three.", "stop"))
    mock_openai.answer_next({"choices": [{"message": {"content": parts}}]})
    assert [OpenAI().invoke("Hi!") for _ in range(2)] == ["One, two, three.", "One, two, "]


@pytest.mark.parametrize("streaming", [True, False])
@pytest.mark.parametrize("text", ["", " \n", "<think>Hmm</think>\n"])
def test_an_empty_reply_is_an_error_and_is_not_saved(mock_openai, streaming, text):
    mock_openai.reply = text
    chain = ConversationChain(llm=OpenAI(streaming=streaming))
    assert "no text" in str(failure_of(lambda: chain.invoke("Hi!")))
    assert chain.memory.chat_memory.messages == []

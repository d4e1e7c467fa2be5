import copy
import pickle
import traceback

import pytest
from pydantic import SecretStr

from memkit import ChatOpenAI, ConversationChain, HumanMessage, OpenAI, SystemMessage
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

"""Lesson 11's classes work, and its listings run against a stand-in server on loopback."""

import re
from importlib import import_module

import nbformat
import pytest

from memkit import OpenAI, ScriptedModel
from memkit.course.files import course_root
from memkit.models.openai import DEFAULT_MODEL
from tests.lessons.cells import run_tagged

NAME = "11_tasks_agents_frameworks"
CELLS = nbformat.read(course_root() / "lessons" / f"{NAME}.ipynb", 4).cells
PROSE = "\n".join(cell.source for cell in CELLS if cell.cell_type == "markdown")
LISTINGS = re.findall(r"```python\n(.*?)```", PROSE, re.DOTALL)
OPENAI_BOT, LANGCHAIN_BOT, LANGCHAIN_TOOL = LISTINGS  # a fourth listing needs a test of its own

pytestmark = pytest.mark.filterwarnings("error::DeprecationWarning:listing")


@pytest.fixture(scope="module")
def lesson():
    return run_tagged(NAME)


@pytest.fixture(autouse=True)
def no_tracing(monkeypatch):
    """A developer's own settings must not make LangChain report these runs to a service."""
    for prefix in ["LANGSMITH", "LANGCHAIN"]:
        monkeypatch.setenv(f"{prefix}_TRACING", "false")
        monkeypatch.setenv(f"{prefix}_TRACING_V2", "false")


def run(*listings, **names):
    namespace = {"__name__": "listing", **names}
    for listing in listings:
        exec(listing, namespace)
    return namespace


def sent(server):
    return [[(m["role"], m["content"]) for m in r.body["messages"]] for r in server.requests]


def test_a_task_resumes_without_repeating_a_step(lesson):
    task = lesson["TaskMemory"](goal=lesson["GOAL"], pending=lesson["STEPS"])
    with pytest.raises(ConnectionError):
        lesson["work"](ScriptedModel(lesson["fails_at_the_treat"]), task)
    resumed, llm = lesson["TaskMemory"].from_json(task.to_json()), ScriptedModel("OK")
    lesson["work"](llm, resumed)
    assert [step for step, _ in resumed.done] == lesson["STEPS"]
    assert ["A red rubber ball." in prompt for prompt in llm.prompts] == [True, True]
    resumed.clear()
    assert (resumed.pending, resumed.done) == (lesson["STEPS"], [])


@pytest.mark.parametrize("listing", [OPENAI_BOT, LANGCHAIN_BOT], ids=["openai", "langchain"])
def test_each_bot_sends_the_same_messages_as_memkits(lesson, listing, mock_openai, capsys):
    mock_openai.reply = lambda body: f"Reply to {len(body['messages'])} messages."
    run(listing)
    assert capsys.readouterr().out == "Reply to 4 messages.\n"
    assert {request.body["model"] for request in mock_openai.requests} == {DEFAULT_MODEL}
    theirs = sent(mock_openai)
    mock_openai.requests.clear()
    bot = lesson["memkit_bot"](OpenAI(DEFAULT_MODEL))
    bot.batch(["My dog is called Biscuit.", "What is my dog's name?"])
    assert sent(mock_openai) == theirs


def test_langchain_keeps_threads_apart(mock_openai):
    run(LANGCHAIN_BOT)["chat"]("Hello!", thread="tom")
    assert [role for role, _ in sent(mock_openai)[-1]] == ["system", "user"]


def test_langchain_keeps_the_question_of_a_failed_call(mock_openai):
    chat = run(LANGCHAIN_BOT)["chat"]
    mock_openai.fail_next(400, "Out of order.")
    with pytest.raises(Exception, match="Out of order"):
        chat("Hello!", thread="tom")
    chat("Hello again!", thread="tom")
    assert [role for role, _ in sent(mock_openai)[-1]] == ["system", "user", "user"]


def test_langchain_runs_the_lessons_tool(lesson, mock_openai, capsys):
    def reply(body):
        if body["messages"][-1]["role"] == "tool" or "tools" not in body:
            return f"I read: {body['messages'][-1]['content']}"
        function = {"name": body["tools"][0]["function"]["name"], "arguments": '{"query": "dog"}'}
        return {"tool_calls": [{"id": "call-1", "type": "function", "function": function}]}

    mock_openai.reply = reply
    run(LANGCHAIN_BOT, LANGCHAIN_TOOL, recall=lesson["recall"])
    assert capsys.readouterr().out.endswith("I read: My dog is called Biscuit.\n")
    tool = mock_openai.requests[-1].body["tools"][0]["function"]
    assert tool["description"] == lesson["recall"].__doc__
    assert tool["parameters"]["properties"] == {"query": {"type": "string"}}


@pytest.mark.parametrize(
    ("module", "name"),
    [
        ("langchain.agents.middleware", "AgentMiddleware"),
        ("langchain.agents.middleware", "SummarizationMiddleware"),
        ("langchain.agents.middleware", "TodoListMiddleware"),
        ("langchain.agents.middleware", "dynamic_prompt"),
        ("langchain.messages", "trim_messages"),
        ("langgraph.store.memory", "InMemoryStore"),
    ],
)
def test_the_table_names_things_that_are_current(module, name):
    assert f"`{name}`" in PROSE
    assert not hasattr(getattr(import_module(module), name), "__deprecated__")


@pytest.mark.parametrize(
    ("module", "name"),
    [
        ("langchain_classic.chains.conversation.base", "ConversationChain"),
        ("langchain_classic.base_memory", "BaseMemory"),
        ("langchain_classic.memory.buffer", "ConversationBufferMemory"),
    ],
)
def test_the_old_classes_are_deprecated(module, name):
    assert f"`{name}`" in PROSE
    assert getattr(import_module(module), name).__deprecated__

"""For the final project: measure an assistant against two baselines, report on it, and talk to it.

An assistant is made by `make_assistant(folder, llm, writer, budget)`. It has `chat(user, text)`,
which returns the reply, and `forget(user)`.
"""

import shutil
from collections.abc import Callable, Generator, Iterator, Sequence
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from jinja2 import Template

from memkit.evaluation.conversations import Conversation
from memkit.evaluation.scoring import evidence_recall, interval, is_right
from memkit.files import write_file
from memkit.messages import AIMessage, HumanMessage, Message, SystemMessage
from memkit.models.adapted import as_model
from memkit.models.base import LanguageModel, Usage
from memkit.prompts import INSTRUCTIONS

__all__ = ["compare", "scores", "talk", "write_report"]

Row = dict[str, Any]
_USER = "tester"


def compare(
    make_assistant: Callable[..., Any], conversation: Conversation, llm: Any, budget: int
) -> list[Row]:
    """Score your assistant, one with no memory, and one that sends the latest turns that fit.

    Each is told the conversation, with its written replies. Then `llm` answers each question,
    after a restart from a copy of the folder, so that one question can't affect the next.
    Return a dict for each assistant and question.
    """
    if not (isinstance(conversation, Conversation) and conversation.questions):
        raise ValueError("Pass a Conversation that has at least one Question.")
    model, rows = _Watched(llm), []
    for name, replies in {
        "No memory": _baseline([], conversation, model, budget),
        "Latest turns": _baseline(conversation.turns, conversation, model, budget),
        "Your assistant": _replies(make_assistant, conversation, model, budget),
    }.items():
        for question, reply in zip(conversation.questions, replies, strict=True):
            rows.append(
                {
                    "assistant": name,
                    "question": question.text,
                    "reply": str(reply),
                    "recall": evidence_recall(model.render(model.prompt), question.evidence),
                    "correct": is_right(reply, question),
                    "prompt_tokens": model.count_prompt_tokens(model.prompt),
                    "budget": budget,
                    "model": repr(llm),
                }
            )
    return rows


def scores(rows: Sequence[Row]) -> list[Row]:
    """Sum up the result of `compare`, with a row for each assistant."""
    summary = []
    for name in dict.fromkeys(row["assistant"] for row in rows):
        own = [row for row in rows if row["assistant"] == name]
        found = [row["recall"] == 1 for row in own if row["recall"] is not None]
        right = [row["correct"] for row in own if row["correct"] is not None]
        summary.append(
            {
                "Assistant": name,
                "Evidence in the prompt": f"{sum(found)} of {len(found)}",
                "Right answers": f"{sum(right)} of {len(right)}",
                "95% interval": "{:.0%} to {:.0%}".format(*interval(right)) if right else "",
                "Largest prompt": max(row["prompt_tokens"] for row in own),
            }
        )
    return summary


def write_report(path: str | Path, title: str, rows: Sequence[Row], about: str = "") -> Path:
    """Write the result of `compare` as one HTML page, with your own words in `about`."""
    if not rows:
        raise ValueError("There are no measurements. Pass what compare returned.")
    template = (files("memkit.course") / "report.html").read_text(encoding="utf-8")
    page = Template(template, autoescape=True).render(
        title=title, about=about, rows=rows, scores=scores(rows)
    )
    write_file(Path(path), page.encode())
    return Path(path)


def talk(assistant: Any, user: str) -> None:
    """Chat with an assistant, until you press Enter on an empty line."""
    while text := input(f"{user}: ").strip():
        print(assistant.chat(user, text))


class _Watched(LanguageModel):
    """A model that notes its latest prompt. While `script` is set, that is its reply."""

    def __init__(self, llm: Any) -> None:
        self.llm = as_model(llm)
        self.script: str | None = None
        self.prompt: str | list[Message] = ""

    def _generate(self, prompt: str | list[Message], usage: Usage) -> Generator[str, None, None]:
        self.prompt = prompt
        yield self.llm.invoke(prompt) if self.script is None else self.script

    def get_num_tokens(self, text: str) -> int:
        return self.llm.get_num_tokens(text)

    def count_prompt_tokens(self, prompt: str | list[Message]) -> int:
        return self.llm.count_prompt_tokens(prompt)


def _baseline(
    turns: Sequence[tuple[str, str]], conversation: Conversation, model: _Watched, budget: int
) -> Iterator[str]:
    past = [m for said, reply in turns for m in (HumanMessage(said), AIMessage(reply))]
    for question in conversation.questions:
        prompt: list[Message] = [SystemMessage(INSTRUCTIONS), *past, HumanMessage(question.text)]
        while len(prompt) > 2 and model.count_prompt_tokens(prompt) > budget:
            del prompt[1:3]
        yield model.invoke(prompt)


def _replies(
    make_assistant: Callable[..., Any], conversation: Conversation, model: _Watched, budget: int
) -> Iterator[str]:
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        told = Path(scratch, "told")
        told.mkdir()
        assistant = make_assistant(told, model, model.llm, budget)
        for said, reply in conversation.turns:
            model.script = reply
            assistant.chat(_USER, said)
        model.script = None
        for number, question in enumerate(conversation.questions):
            folder, model.prompt = shutil.copytree(told, Path(scratch, str(number))), ""
            yield make_assistant(folder, model, model.llm, budget).chat(_USER, question.text)

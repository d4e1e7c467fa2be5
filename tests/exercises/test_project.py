"""The project's checks together, and the measuring and the report that it ends with."""

import pytest

from memkit import ScriptedModel
from memkit.course.exercise import load_exercise
from memkit.course.judge import RIGHT, judge_namespace
from memkit.course.project import compare, scores, talk, write_report
from memkit.course.tasks.ex16 import _take_notes
from memkit.evaluation import Conversation, Question
from tests.exercises.cells import code_of, run_cells
from tests.exercises.course import namespace_of, read
from tests.exercises.mutations import mutants
from tests.lessons.cells import run_tagged

PROJECT = load_exercise("16")
TURNS = [
    ("My code is 4417.", "OK."),
    *[(f"Tell me about topic {n}.", "Gladly.") for n in range(20)],
]
TEST = Conversation(
    "codes",
    TURNS,
    [
        Question("What is my code?", [TURNS[0][0]], ["4417"]),
        Question("And topic 19?", [TURNS[-1][0]], ["19"]),
        Question("<b>My age?</b>"),
    ],
)
# These change how well the solution searches or chats, which the project leaves to the learner.
FREE_DESIGN = ("words:", "search:", "prompt:")
STILL_RIGHT = {
    "turns[-1 - 1": "It keeps one more recent turn.",
    "turns[-2:]": "It keeps one more recent turn.",
    "> self.budget and recent:": "The checks leave room for the latest turn.",
    "> self.budget:": "The checks leave room for the new message.",
    ">= self.budget and": "It spends one token less.",
    ".json": "The file has another name.",
    "hex()}'": "The file has another name.",
}


def solution():
    return namespace_of("solutions", "16")["make_assistant"]


def measured():
    return compare(solution(), TEST, ScriptedModel(lambda prompt: prompt), budget=60)


@pytest.mark.optin  # it takes minutes
def test_some_check_catches_each_mutant_of_the_solution():
    [cell] = [code for code in code_of(read("solutions", "16")) if "class Assistant" in code]
    [maker] = [code for code in code_of(read("solutions", "16")) if "def make_assistant" in code]
    passed = set()
    for name, source in mutants(cell, lambda line: True):
        if not any(part in name for part in FREE_DESIGN) and "RULES =" not in name:
            names = run_cells(source, maker, namespace=namespace_of("solutions", "16"))
            verdicts = (judge_namespace(task, names, 0) for task in PROJECT.tasks.values())
            passed |= {name} if all(one["status"] == RIGHT for one in verdicts) else set()
    assert [name for name in passed if not any(part in name for part in STILL_RIGHT)] == []


def test_an_assistant_is_scored_beside_two_baselines_within_the_budget():
    rows = measured()
    assert [(row["Assistant"], row["Evidence in the prompt"]) for row in scores(rows)] == [
        ("No memory", "0 of 2"),
        ("Latest turns", "1 of 2"),
        ("Your assistant", "2 of 2"),
    ]
    assert all(0 < row["prompt_tokens"] <= 60 for row in rows)
    assert "What is my code?" not in rows[-2]["reply"]  # one question can't affect the next


def test_the_stand_in_writer_serves_the_fact_writer_of_lesson_13():
    lesson = run_tagged("13")
    said = [
        "My gate code is 1111. My locker code is 2222.",
        "Hello!",
        "My locker code is now 3333.",
    ]
    facts = lesson["learn"](ScriptedModel(_take_notes), [("2026-01-10", text) for text in said])
    assert [(fact.text, bool(fact.until)) for fact in facts] == [
        ("The user's gate code is 1111.", False),
        ("The user's locker code is 2222.", True),
        ("The user's locker code is 3333.", False),
    ]


def test_the_report_shows_the_scores_and_keeps_text_as_text(tmp_path):
    page = write_report(tmp_path / "r.html", "<i>Mine</i>", measured(), "<script>x</script>")
    text = page.read_text(encoding="utf-8")
    assert "<td>2 of 2</td>" in text and "&lt;b&gt;My age?" in text
    assert not any(tag in text for tag in ["<i>", "<b>", "<script>"])


def test_bad_input_is_refused(tmp_path):
    with pytest.raises(ValueError, match="at least one Question"):
        compare(solution(), Conversation("none", TURNS, []), ScriptedModel("OK"), 60)
    with pytest.raises(ValueError, match="no measurements"):
        write_report(tmp_path / "r.html", "Mine", [])


def test_talking_stops_at_an_empty_line(tmp_path, monkeypatch, capsys):
    lines = iter(["Hi", " ", "Never read"])
    monkeypatch.setattr("builtins.input", lambda prompt: next(lines))
    assistant = solution()(tmp_path, ScriptedModel("Hello."), None, 100)
    capsys.readouterr()
    talk(assistant, "me")
    assert capsys.readouterr().out == "Hello.\n"

"""The project's checks together, and the measuring and the report that it ends with."""

import gzip
import json
import sqlite3
import zipfile
from contextlib import closing

import pytest

from memkit import ConversationChain, FactMemory, ScriptedModel
from memkit.course.exercise import load_exercise
from memkit.course.judge import RIGHT, judge_namespace
from memkit.course.project import (
    compare,
    saved_scores,
    scores,
    show_scores,
    stand_in_writer,
    talk,
    write_report,
)
from memkit.course.report import as_text
from memkit.course.tasks.traces import files_holding
from memkit.evaluation import Conversation, Question
from tests.exercises.cells import code_of, run_cells
from tests.exercises.course import namespace_of, read
from tests.exercises.designs16 import ON_FACT_MEMORY, ON_HYBRID_MEMORY, PASTES
from tests.exercises.mutations import mutants
from tests.lessons.cells import run_tagged

PROJECT = load_exercise("16")
TURNS = [
    ("My gate code is 4417.", "OK."),
    *[(f"Tell me about topic {n}.", "Gladly.") for n in range(20)],
]
TEST = Conversation(
    "codes",
    TURNS,
    [
        Question("What is my gate code?", [TURNS[0][0]], [4417]),
        Question("And topic 19?", [TURNS[-1][0]], ["19"]),
        Question("<b>My age?</b>"),
    ],
)
STILL_RIGHT = {
    "later: reply =": "It takes its notes before it replies.",
    ".json": "The file has another name.",
    "hex()}'": "The file has another name.",
}


def solution():
    return namespace_of("solutions", "16")["make_assistant"]


def echo():
    """A stand-in that replies with its prompt, and whose notes the checks' writer takes."""
    llm = ScriptedModel(lambda prompt: prompt)
    llm.writer = stand_in_writer()
    return llm


def measured():
    return compare(solution(), TEST, echo(), budget=60)


def fixed(prompt):
    """Make an assistant that remembers nothing, and fills in `prompt` with each message."""

    class Fixed:
        def __init__(self, folder, llm, writer, budget):
            self.llm = llm

        def chat(self, user, text):
            return self.llm.invoke(prompt.format(text))

    return Fixed


@pytest.mark.parametrize("design", [ON_FACT_MEMORY, ON_HYBRID_MEMORY], ids=["facts", "hybrid"])
@pytest.mark.parametrize("task", PROJECT.tasks)
def test_a_design_built_on_one_of_the_librarys_memories_passes(design, task):
    result = judge_namespace(PROJECT.tasks[task], run_cells(design), 0)
    assert result["status"] == RIGHT, as_text(result)


@pytest.mark.parametrize(
    ("paste", "task", "mistake"),
    [
        ("the draft", "in_budget", "standing-lost"),
        ("the draft", "corrections", "other-words"),
        ("facts", "in_budget", "standing-lost"),
        ("facts that fill the budget", "corrections", "standing-stale"),
        ("a summary", "corrections", "other-words"),
        ("a buffer", "in_budget", "over-budget"),
        ("a buffer", "corrections", "over-budget"),
    ],
)
def test_no_paste_of_a_lesson_passes(paste, task, mistake):
    result = judge_namespace(PROJECT.tasks[task], run_cells(PASTES[paste]), 0)
    assert result["mistake"] == mistake, as_text(result)


def test_a_value_is_found_in_any_kind_of_file_but_not_inside_a_longer_number(tmp_path):
    (tmp_path / "inner").mkdir()
    (tmp_path / "inner" / "profile.json").write_text('{"locker code": 2864}')
    (tmp_path / "wide.txt").write_text("It is 2864.", encoding="utf-16")
    (tmp_path / "log.gz").write_bytes(gzip.compress(b"2864 " * 20))
    (tmp_path / "2864").mkdir()
    with zipfile.ZipFile(tmp_path / "old.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("chat", "2864 " * 20)
    with closing(sqlite3.connect(tmp_path / "codes.db")) as db:
        db.executescript("CREATE TABLE codes (code INTEGER); INSERT INTO codes VALUES (2864)")
    (tmp_path / "times.json").write_text("[1728641, 0.2864, 28640]")
    (tmp_path / "odd.txt").write_text("PK is no zip. Sumac!")
    found = ["2864", "codes.db", "inner/profile.json", "log.gz", "old.zip", "wide.txt"]
    assert files_holding(tmp_path, "2864") == found
    assert files_holding(tmp_path, "sumac") == ["odd.txt"]


@pytest.mark.optin  # it takes a minute
def test_some_check_catches_each_mutant_of_the_solutions_storage():
    """How it searches, takes notes and words its prompt is left to the learner."""
    [cell] = [code for code in code_of(read("solutions", "16")) if "class Assistant" in code]
    [maker] = [code for code in code_of(read("solutions", "16")) if "def make_assistant" in code]
    passed = set()
    for name, source in mutants(cell, lambda line: True):
        if any(part in name for part in ("__init__:", "file:", "chat:", "forget:")):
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
    assert [row["evidence"] for row in rows[-3:]] == [
        "in other words",
        "word for word",
        "none needed",
    ]
    assert all(0 < row["prompt_tokens"] <= row["largest_prompt"] <= 60 for row in rows)
    assert "What is my gate code?" not in rows[-2]["reply"]  # one question can't affect the next


def test_an_answer_in_the_instructions_the_question_or_another_message_is_no_evidence():
    turns = [("My shed is green.", "OK."), ("The beans are green.", "Good.")]
    test = Conversation("c", turns, [Question("Is it red or green?", [turns[0][0]], ["green"])])
    rows = compare(fixed("You have green fingers.\n{}"), test, ScriptedModel("OK."), budget=32)
    assert [row["evidence"] for row in rows] == ["not found"] * 3
    assert rows[1]["prompt_tokens"] > rows[0]["prompt_tokens"]  # the beans were sent


def test_the_largest_prompt_may_be_one_of_the_conversations_own(tmp_path):
    test = Conversation("c", [("word " * 99, "OK.")], [Question("Well?")])
    rows = compare(fixed("{}"), test, ScriptedModel("OK."), budget=60)
    assert (rows[-1]["prompt_tokens"], scores(rows)[-1]["Largest prompt"]) == (1, 99)
    assert scores(rows)[0]["Largest prompt"] > 99
    assert "went over its budget" in write_report(tmp_path / "r.html", "", rows).read_text("utf-8")


def test_a_memory_that_is_given_llm_takes_its_notes_with_the_writer():
    memories = []

    class OneModel:
        def __init__(self, folder, llm, writer, budget):
            memories.append(FactMemory(llm=llm))
            self.chain = ConversationChain(llm=llm, memory=memories[-1])

        def chat(self, user, text):
            return self.chain.predict(text)

    compare(OneModel, Conversation("c", TURNS[:1], TEST.questions[:1]), echo(), budget=60)
    assert [fact.text for fact in memories[0].facts] == ["The user's gate code is 4417."]


def test_the_saved_solution_holds_what_it_measured_and_the_exercise_holds_nothing():
    saved = saved_scores(read("solutions", "16"))
    assert (saved["title"], saved["budget"], saved["questions"]) == ("A sourdough helper", 150, 2)
    assert saved["scores"][-1]["Evidence in the prompt"] == "2 of 2", "the written answer says so"
    assert saved["scores"][1]["Evidence in the prompt"] == "0 of 2", "the written answer says so"
    assert saved_scores(read("exercises", "16")) is None


def test_the_scores_that_are_shown_are_the_ones_that_are_saved(monkeypatch):
    outputs, rows = [], measured()
    monkeypatch.setattr(
        "IPython.display.publish_display_data",
        lambda data, metadata: outputs.append({"data": data, "metadata": metadata}),
    )
    show_scores("First", rows)
    show_scores("Second", rows, "My words")
    saved = saved_scores(json.loads(json.dumps({"cells": [{"outputs": outputs}, {}]})))
    assert (saved["title"], saved["about"], saved["scores"]) == ("Second", "My words", scores(rows))
    assert all("Your assistant" in shown for shown in outputs[0]["data"].values())


@pytest.mark.parametrize(
    ("prompt", "reply"),
    [
        ("ADD or REPLACE\n3. The user's job is chef.\nI have retrained as a vet.", "REPLACE 3 The"),
        ("ADD or CLOSE\n- The user's job is chef.\nI have retrained as a vet.", "The user's job"),
        ("Slots: job\nHome is Bergen now. My job is that of a vet.", "job: vet"),
        ("My brother has moved to Hull.", "NONE"),
    ],
)
def test_the_stand_in_writer_answers_in_the_form_that_it_is_asked_for(prompt, reply):
    assert stand_in_writer().invoke(prompt).startswith(reply)


def test_the_stand_in_writer_serves_the_fact_writer_of_lesson_13():
    lesson = run_tagged("13")
    said = [
        "My gate code is 1111. My locker code is 2222.",
        "Hello!",
        "My locker code is now 3333.",
    ]
    facts = lesson["learn"](stand_in_writer(), [("2026-01-10", text) for text in said])
    assert [(fact.text, bool(fact.until)) for fact in facts] == [
        ("The user's gate code is 1111.", False),
        ("The user's locker code is 2222.", True),
        ("The user's locker code is 3333.", False),
    ]


def test_the_report_shows_the_scores_and_keeps_text_as_text(tmp_path):
    page = write_report(tmp_path / "r.html", "<i>Mine</i>", measured(), "<script>x</script>")
    text = page.read_text(encoding="utf-8")
    assert '"words">4417</td>' in text and "In other words" in text and "went over" not in text
    assert "<td>2 of 2</td>" in text and "&lt;b&gt;My age?" in text
    assert not any(tag in text for tag in ["<i>", "<b>", "<script>"])


def test_bad_input_is_refused(tmp_path):
    with pytest.raises(ValueError, match="at least one Question"):
        compare(solution(), Conversation("none", TURNS, []), ScriptedModel("OK"), 60)
    typo = Conversation("typo", TURNS, [Question("Code?", ["My gate cod is 4417."], [4417])])
    with pytest.raises(ValueError, match="Did you mean 'My gate code is 4417"):
        compare(solution(), typo, ScriptedModel("OK"), 60)
    with pytest.raises(ValueError, match="no measurements"):
        write_report(tmp_path / "r.html", "Mine", [])


def test_talking_stops_at_an_empty_line(tmp_path, monkeypatch, capsys):
    lines = iter(["Hi", " ", "Never read"])
    monkeypatch.setattr("builtins.input", lambda prompt: next(lines))
    assistant = solution()(tmp_path, ScriptedModel("Hello."), stand_in_writer(), 100)
    capsys.readouterr()
    talk(assistant, "me")
    assert capsys.readouterr().out == "Hello.\n"

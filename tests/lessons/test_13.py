"""The dated facts that lesson 13 builds agree with the library's."""

import pytest

from memkit import ScriptedModel
from tests.lessons.cells import Session, run_tagged, tagged

LATER = [
    ("2026-07-01", "I moved to Hull with my cat, and Dr Roy is our vet."),
    ("2026-07-08", "I work nights."),
]
REPLIES = [
    "The user lives in York. CLOSE\nADD The user lives in Hull.\n"
    "The user's dog is called Biscuit. KEEP\nADD The user has a cat.\n"
    "The user's vet is Dr Lind. CLOSE\nADD The vet is Dr Roy.",
    "Here you are:\nThe user works days. CLOSE\nADD The user works nights.\nADD",
]


@pytest.mark.parametrize(
    "day", ["2026-01-01", "2026-01-10", "2026-04-17", "2026-04-18", "2026-07-01", "2027-01-01"]
)
def test_the_prompts_and_what_was_true_on_a_day_match(day):
    lesson = run_tagged("13")
    messages = lesson["MESSAGES"] + LATER
    my_writer, their_writer = (ScriptedModel(lesson["OPERATIONS"] + REPLIES) for _ in range(2))
    mine = lesson["learn"](my_writer, messages)
    theirs = lesson["fact_memory"](their_writer, messages)
    assert my_writer.prompts == their_writer.prompts
    assert lesson["true_on"](mine, day) == [fact.text for fact in theirs.facts_at(day)]
    assert [fact.turn for fact in mine] == [fact.turn for fact in theirs.all_facts]
    assert [fact.turn for fact in lesson["current"](mine)] == [2, 7, 7, 7, 8]


def test_an_extra_line_takes_its_place_by_date_and_leaves_the_script_alone():
    extra, session = ("2026-03-01", "I have a cat."), Session("13")
    for cell in tagged("13", "build"):
        session.run(cell, {"SAID = [": f"SAID = [{extra},"})
    said = session.names["SAID"]
    assert said.pop(3) == extra
    assert said == session.names["MESSAGES"]

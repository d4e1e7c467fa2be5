"""The memories that lesson 06 builds behave like the library's."""

import pytest

from memkit import ConversationSummaryBufferMemory, ConversationSummaryMemory, ScriptedModel
from tests.lessons.cells import run_tagged


@pytest.fixture(scope="module")
def lesson():
    return run_tagged("06_summaries")


def summariser():
    return ScriptedModel([f"Summary {number}." for number in range(20)])


def assert_alike(lesson, mine, theirs):
    for _ in range(2):
        for turn in lesson["TURNS"]:
            lesson["fill"](mine, [turn])
            lesson["fill"](theirs, [turn])
            assert mine.load_memory_variables({}) == theirs.load_memory_variables({})
        assert mine.llm.prompts == theirs.llm.prompts
        mine.clear()
        theirs.clear()


def test_the_summary_memory_matches(lesson):
    theirs = ConversationSummaryMemory(llm=summariser())
    assert_alike(lesson, lesson["SummaryMemory"](llm=summariser()), theirs)


@pytest.mark.parametrize("limit", [0, 5, 13, 24, 30, 60, 1000])
def test_the_summary_buffer_matches(lesson, limit):
    mine = lesson["SummaryBuffer"](llm=summariser(), max_token_limit=limit)
    theirs = ConversationSummaryBufferMemory(llm=summariser(), max_token_limit=limit)
    assert_alike(lesson, mine, theirs)


def test_both_catch_up_after_a_failure(lesson):
    fill, turns, flaky_model = lesson["fill"], lesson["TURNS"], lesson["flaky_model"]
    mine = lesson["SummaryBuffer"](llm=flaky_model(), max_token_limit=30)
    theirs = ConversationSummaryBufferMemory(llm=flaky_model(), max_token_limit=30)
    with pytest.raises(ConnectionError):
        fill(mine, turns[:3])
    with pytest.warns(RuntimeWarning):
        fill(theirs, turns[:3])
    assert fill(mine, turns[3:4]).llm.prompts == fill(theirs, turns[3:4]).llm.prompts
    assert "Biscuit" in mine.llm.prompts[-1]

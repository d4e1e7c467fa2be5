"""Lesson 14 clears old results as the library does."""

import pytest

from memkit import ChatMessageHistory, ConversationBufferMemory
from tests.lessons.cells import run_tagged


@pytest.mark.parametrize("keep", [0, 1, 3, 12, 99])
def test_clearing_matches(keep):
    lesson = run_tagged("14")
    log = lesson["run_with_notes"](lesson["Notebook"]())
    memory = ConversationBufferMemory(chat_memory=ChatMessageHistory(log), keep_tool_results=keep)
    assert memory.buffer_as_messages == lesson["clear_results"](log, keep)

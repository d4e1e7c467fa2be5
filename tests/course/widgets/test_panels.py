"""The widgets' states and saved outputs. tests/browser/ works their controls."""

from unittest.mock import Mock

import pytest

from memkit import (
    ChatMessageHistory,
    ConversationBufferWindowMemory,
    ConversationChain,
    ConversationSummaryMemory,
    ScriptedModel,
)
from memkit.course.widgets import BudgetSlider, ChatPanel, MemoryLab, StageStepper, panel
from memkit.course.widgets.budget import Trimming
from memkit.course.widgets.chat import Chat
from memkit.course.widgets.stepper import CALL, FORMAT, Stages

MARKUP = '"><img src=x>'
WINDOW = {"Window": ConversationBufferWindowMemory}
LLM = ScriptedModel("Fine.")


def chain_with(replies, *said):
    chain = ConversationChain(llm=ScriptedModel(replies))
    chain.batch(said)
    return chain


def lab_of_markup():
    lab = MemoryLab(ScriptedModel(MARKUP), {MARKUP: ConversationBufferWindowMemory})
    lab.send(MARKUP)
    lab.send(MARKUP)
    return lab


def finished_stepper():
    stepper = StageStepper(chain_with(MARKUP, MARKUP), MARKUP)
    for _ in range(3):
        stepper.step()
    return stepper


@pytest.mark.parametrize(
    "make",
    [
        lab_of_markup,
        finished_stepper,
        lambda: ChatPanel(chain_with(MARKUP, MARKUP)),
        lambda: BudgetSlider([(MARKUP, MARKUP)], LLM),
    ],
)
def test_a_saved_widget_is_a_steady_picture_in_which_markup_is_text(make, monkeypatch):
    shown = []
    monkeypatch.setattr(panel, "display", lambda data, **how: shown.append(data))
    make()._ipython_display_()
    make()._ipython_display_()
    make().snapshot()
    live, first, _, second, snapshot = shown
    assert list(live) == [panel.WIDGET_VIEW]
    assert first == second
    assert "&lt;img" in first["text/html"]
    assert "<img" not in first["text/html"]
    assert snapshot["text/plain"] == first["text/plain"]


def quiet(step):
    pass


def interrupt(prompt):
    raise KeyboardInterrupt


def test_a_chat_streams_and_follows_turns_taken_in_other_cells():
    seen = []
    chat = Chat(chain_with("One two"), lambda step: seen.append(chat.lines[-1][1]))
    chat.chain.predict("Elsewhere")
    chat.send("Hi")
    assert seen == ["Hi", "One", "One two"]
    assert [text for _, text in chat.lines] == ["Elsewhere", "One two", "Hi", "One two"]
    assert chat.turn.prompt_text == chat.chain.llm.prompts[-1]
    chat.clear()
    assert chat.lines == chat.chain.memory.chat_memory.messages == []
    assert chat.turn is None


def test_undo_takes_back_a_turn_and_shows_the_prompt_before():
    chat = Chat(chain_with("Fine.", "One"), quiet)
    chat.send("Two")
    assert chat.undo() == "Two"
    assert chat.lines == [("You", "One"), ("Model", "Fine.")]
    assert chat.turn.prompt_text == chat.chain.llm.prompts[0]
    assert len(chat.chain.memory.chat_memory) == 2
    chat.undo()
    assert chat.turn is None


def test_undo_says_why_a_prompt_that_the_panel_never_saw_is_missing():
    shown = ChatPanel(chain_with("Fine.", "One", "Two"))
    shown._start(shown._chat.undo)
    assert "no record of its prompt" in shown._prompt.value


def test_a_turn_reaches_the_saved_picture_as_a_display_update_and_as_state(monkeypatch):
    output = Mock()
    monkeypatch.setattr(panel, "display", lambda data, **how: output)
    shown = ChatPanel(chain_with("Fine.", "One"))
    shown._ipython_display_()
    assert "You: One" in shown._keeper.get_state()["picture"]["text/plain"]
    shown._start(lambda: shown._chat.send("Two"))
    picture = shown._keeper.get_state()["picture"]
    assert "You: Two" in picture["text/plain"]
    output.update.assert_called_once_with(picture, raw=True)


@pytest.mark.parametrize(
    "make",
    [
        lambda: chain_with(lambda prompt: 1 / 0),
        lambda: chain_with(interrupt),
        lambda: ConversationChain(
            llm=LLM, memory=ConversationSummaryMemory(llm=ScriptedModel(interrupt))
        ),
    ],
)
def test_a_failed_or_interrupted_turn_leaves_the_chat_as_it_was(make):
    chat = Chat(make(), quiet)
    with pytest.raises((ZeroDivisionError, KeyboardInterrupt)):
        chat.send("Hi")
    assert (chat.lines, chat.turn, len(chat.chain.memory.chat_memory)) == ([], None, 0)


def test_each_stage_runs_once_and_only_when_reached():
    chain = chain_with("Fine.")
    stages = Stages(chain, "Hi", quiet)
    counts = []
    for _ in range(4):
        stages.forward()
        stages.back()
        stages.forward()
        counts.append((len(chain.llm.prompts), len(chain.memory.chat_memory)))
    assert counts == [(0, 0), (1, 0), (1, 2), (1, 2)]
    assert stages.loaded_next == {"history": "Human: Hi\nAI: Fine."}
    assert (stages.is_repeat, Stages(chain, "Hi", quiet).is_repeat) == (False, True)


def test_a_failed_stage_is_not_passed():
    stages = Stages(chain_with(lambda prompt: 1 / 0), "Hi", quiet)
    stages.forward()
    with pytest.raises(ZeroDivisionError):
        stages.forward()
    assert stages.shown == FORMAT
    assert not stages.has_run(CALL)


def test_a_turn_is_kept_from_the_budget_shown_beside_it():
    trimming = Trimming([("a b c", "d"), ("e", "f"), ("g h", "i")], LLM)
    assert (trimming.costs, trimming.totals) == ([6, 4, 5], [15, 9, 5])
    assert [trimming.dropped(budget) for budget in [15, 14, 9, 8, 5, 4]] == [0, 1, 1, 2, 2, 3]


def test_turns_may_come_from_a_history():
    messages = chain_with("Fine.", "Hi").memory.chat_memory.messages
    assert Trimming(messages, LLM).turns == [("Hi", "Fine.")]


def test_the_lab_is_driven_from_code_too():
    lab = MemoryLab(LLM, WINDOW, k=1)
    lab.replay()
    assert lab.fates == {"Window": ["dropped"] * 5 + ["kept"]}
    assert "Biscuit" not in lab.prompts["Window"]
    lab.adjust(k=50)
    assert "Biscuit" in lab.prompts["Window"]


def test_the_lab_takes_an_imported_chat_and_draws_few_of_its_rows(capsys):
    messages = [("system", "Be brief."), ("human", "Anyone there?")]
    for number in range(2000):
        messages += [("human", f"Question {number}"), ("ai", "Well."), ("ai", f"Answer {number}")]
    lab = MemoryLab(LLM, WINDOW, k=2)
    lab.replay(ChatMessageHistory(messages), "And then?")
    assert lab.fates == {"Window": ["dropped"] * 1999 + ["kept"] * 2}
    assert lab._turns.value.count("<tr") < 10


def test_a_slider_that_no_memory_follows_is_disabled():
    sliders = MemoryLab(LLM, WINDOW)._sliders
    assert (sliders["k"].disabled, sliders["budget"].disabled) == (False, True)


@pytest.mark.parametrize(
    ("mistake", "advice"),
    [
        (lambda: ChatPanel(LLM), "Pass memkit.ConversationChain"),
        (lambda: StageStepper(chain_with("Fine."), None), "some text"),
        (lambda: BudgetSlider([], LLM), "no turns"),
        (lambda: BudgetSlider(["Hi", "Yo"], LLM), "pairs of text"),
        (lambda: MemoryLab("local"), "pass a model"),
        (lambda: MemoryLab(LLM, {}), "at least one"),
        (lambda: MemoryLab(LLM, {"Window": "window"}), "is not a memory"),
        (lambda: MemoryLab(LLM, WINDOW, k=-1), "k must be a whole number"),
        (lambda: MemoryLab(LLM, WINDOW).replay([("Hi", "Yo")]), "comes next"),
        (lambda: MemoryLab(LLM, WINDOW).send(" "), "some text"),
        (lambda: MemoryLab(LLM, WINDOW).ask_all(), "no message to answer"),
    ],
)
def test_bad_input_gets_advice(mistake, advice):
    with pytest.raises((TypeError, ValueError), match=advice):
        mistake()

"""The widgets' controls in a real browser, on a stand-in that can stall or fail on demand."""

import nbformat
import pytest
from playwright.sync_api import expect

from tests.browser.jupyterlab import column, drag, is_scrolled_to_end, press, say

MARKUP = "<b id=typed>bold</b>"
SET_UP = """
import time
from pathlib import Path
from memkit import *
from memkit.course.widgets import *

class StandIn(ScriptedModel):
    def _generate(self, prompt, usage):
        if prompt[-1].content == "fail":
            raise ConnectionError("The server is down.")
        yield "Half"
        while prompt[-1].content == "stall" and not Path("go").exists():
            time.sleep(0.05)
            yield "."
        yield " and whole."

llm = StandIn("unused")
summary = ConversationSummaryBufferMemory(llm=ScriptedModel("Some notes."))
"""
CELLS = [
    SET_UP,
    "ChatPanel(ConversationChain(llm=llm))",
    "StageStepper(ConversationChain(llm=llm), 'Hi')",
    "MemoryLab(llm, {'Window': ConversationBufferWindowMemory, 'Summary': summary}, budget=200)",
]


@pytest.fixture(scope="module")
def notebook(open_notebook, server):
    cells = [nbformat.v4.new_code_cell(source) for source in CELLS]
    kernel = {"name": "python3", "display_name": "Python 3"}
    content = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})
    nbformat.write(content, server.course / "widgets.ipynb")
    notebook = open_notebook("widgets.ipynb")
    notebook.run_all()
    return notebook


@pytest.fixture(params=["Chat", "Memory lab"])
def chat(notebook, request):
    """Each widget that takes messages, with no conversation in it."""
    widget = notebook.widget(request.param)
    widget.get_by_role("textbox").fill("")
    press(widget, "Clear memory" if request.param == "Chat" else "Start again")
    expect_said(widget)
    return widget


@pytest.fixture
def stalled(chat, server):
    """Leaves the model in the middle of a reply, until the file that is returned is made."""
    go = server.course / "go"
    go.unlink(missing_ok=True)
    say(chat, "first")
    expect_said(chat, "first")
    say(chat, "stall")
    expect(chat.get_by_text("Half..").first).to_be_visible()
    yield go
    go.touch()


def expect_said(chat, *texts):
    """The prompt holds just these messages from the user."""
    lines = chat.locator(".memkit-prompt .mathjax_ignore", has_text="Human:")
    expect(lines).to_have_text([f"Human: {text}" for text in texts])


def test_enter_sends_and_typed_html_stays_text(chat):
    say(chat, MARKUP)
    expect_said(chat, MARKUP)
    expect(chat.get_by_role("textbox")).to_have_value("")
    say(chat, "next")
    expect_said(chat, MARKUP, "next")
    expect(chat.locator("#typed")).to_have_count(0)


def test_a_double_click_or_a_double_enter_sends_once(chat):
    box = chat.get_by_role("textbox")
    box.fill("one")
    chat.get_by_role("button", name="Send").dblclick()
    expect_said(chat, "one")
    box.press_sequentially("two\n\n")
    expect_said(chat, "one", "two")
    expect(box).to_have_value("")
    say(chat, "three")
    expect_said(chat, "one", "two", "three")


def test_pasted_lines_and_shift_enter_stay_in_one_message(chat):
    box = chat.get_by_role("textbox")
    box.fill("one\ntwo")
    box.press("Shift+Enter")
    say(chat, "three")
    expect_said(chat, "one\ntwo\nthree")


def test_messages_sent_during_a_reply_are_each_a_turn(chat, stalled):
    say(chat, "second")
    say(chat, "third")
    stalled.touch()
    said = chat.locator(".memkit-prompt .mathjax_ignore", has_text="Human:")
    expect(said).to_contain_text(["stall", "second", "third"])  # the lab's window drops "first"
    expect(chat.get_by_role("textbox")).to_have_value("")


@pytest.mark.parametrize("how", ["button", "interrupt"])
def test_stopping_keeps_the_text_and_saves_no_turn(notebook, chat, stalled, how):
    press(chat, "Stop") if how == "button" else notebook.interrupt()
    expect(chat.get_by_role("status")).to_contain_text("Stopped.")
    expect(chat.get_by_role("textbox")).to_have_value("stall")
    chat.get_by_role("textbox").fill("next")
    press(chat, "Send")
    expect_said(chat, "first", "next")


def test_undo_returns_the_last_message_to_the_box(notebook):
    chat = notebook.widget("Chat")
    press(chat, "Clear memory")
    say(chat, "kept")
    say(chat, "regretted")
    expect_said(chat, "kept", "regretted")
    press(chat, "Undo")
    expect(chat.get_by_role("textbox")).to_have_value("regretted")
    expect(chat.locator(".memkit-lines")).not_to_contain_text("regretted")
    expect_said(chat, "kept")
    press(chat, "Send")
    expect_said(chat, "kept", "regretted")


def test_an_error_shows_in_the_widget_and_the_text_comes_back(chat):
    say(chat, "fail")
    expect(chat.get_by_role("alert")).to_contain_text("The server is down.")
    expect(chat.get_by_role("textbox")).to_have_value("fail")
    chat.get_by_role("textbox").fill("again")
    press(chat, "Send")
    expect_said(chat, "again")
    expect(chat.get_by_role("alert")).to_have_count(0)


def test_the_stepper_goes_through_the_four_stages(notebook):
    stepper = notebook.widget("One turn in four stages")
    for words in ["The exact prompt", "Half and whole.", "history after"]:
        expect(stepper).not_to_contain_text(words)
        press(stepper, "Next")
        expect(stepper).to_contain_text(words)
    expect(stepper.get_by_role("button", name="Next")).to_be_disabled()


def test_a_replayed_sample_outlasts_the_sliders_and_summaries_wait_to_be_asked_for(notebook):
    lab = notebook.widget("Memory lab")
    press(lab, "Start again")
    press(lab, "Replay sample")
    expect(lab).to_contain_text("Which city am I going to by train?")
    expect(column(lab, 1)).to_contain_text(["dropped"] * 4 + ["kept"] * 2)
    expect(column(lab, 2)).to_contain_text(["kept"] * 6)
    drag(lab, "Budget", 0)
    expect(column(lab, 2).last).to_contain_text("Waiting for the model")
    press(lab, "Write the notes")
    expect(lab.get_by_text("≈ summarised")).to_have_count(6)
    press(lab, "Ask every memory")
    expect(lab.locator("tbody tr").last.get_by_text("Half and whole.")).to_have_count(2)


def test_the_newest_lines_are_in_view_and_a_slider_leaves_the_scrolling_alone(notebook):
    lab = notebook.widget("Memory lab")
    press(lab, "Replay sample")
    prompt = lab.locator(".memkit-prompt")
    drag(lab, "k, in turns", 1)
    expect(prompt).to_contain_text("Leeds")
    assert is_scrolled_to_end(prompt)
    prompt.evaluate("pane => pane.scrollBy(0, -30)")
    drag(lab, "k, in turns", 0.5)
    expect(prompt).not_to_contain_text("Leeds")
    assert prompt.evaluate("pane => pane.scrollTop") == -30


@pytest.mark.parametrize(("theme", "light_text"), [("dark", True), ("light", False)])
def test_the_widgets_fit_a_laptop_and_follow_the_theme(notebook, theme, light_text):
    page = notebook.page
    page.emulate_media(color_scheme=theme)
    expect(page.locator("body")).to_have_attribute(
        "data-jp-theme-light", str(not light_text).lower()
    )
    expect(page.locator("#filebrowser")).to_be_visible()
    panels = page.locator(".memkit-panel").all()
    assert len(panels) == 3
    for panel in panels:
        assert panel.evaluate("box => box.scrollWidth <= box.clientWidth")
        colour = panel.locator("b").first.evaluate("text => getComputedStyle(text).color")
        red = int(colour.partition("(")[2].partition(",")[0])
        assert (red > 128) == light_text


def saved_pictures(server):
    """The text of each widget's picture in the notebook's file."""
    cells = nbformat.read(server.course / "widgets.ipynb", as_version=4).cells[1:]
    assert [len(cell.outputs) for cell in cells] == [2, 2, 2]
    return [cell.outputs[1].data["text/plain"] for cell in cells]


def test_a_widget_outlives_a_reload_and_becomes_a_picture_when_its_kernel_goes(notebook, server):
    page, chat, lab = notebook.page, notebook.widget("Chat"), notebook.widget("Memory lab")
    pictures = page.get_by_text("Run this cell to start it.").locator("visible=true")
    stills, unsaved = page.locator(".memkit-still"), page.locator(".lm-TabBar-tab.jp-mod-dirty")
    press(chat, "Clear memory")
    say(chat, "early")
    expect(stills.first).to_contain_text("Human: early")
    notebook.save()
    say(chat, "unsaved")
    expect_said(chat, "early", "unsaved")
    page.once("dialog", lambda leave_the_page: leave_the_page.accept())
    notebook.reload()
    expect(stills.first).to_contain_text("Human: unsaved")
    notebook.save()
    expect(unsaved).to_have_count(0)

    say(chat, "reloaded")
    expect(stills.first).to_contain_text("Human: reloaded")
    expect(unsaved).to_have_count(1)  # or autosave would pass it by
    say(lab, "elsewhere")
    expect(stills.last).to_contain_text("elsewhere")
    expect(pictures).to_have_count(0)
    notebook.save()
    of_chat, _, of_lab = saved_pictures(server)
    assert all(f"You: {text}" in of_chat for text in ["early", "unsaved", "reloaded"])
    assert "elsewhere" in of_lab
    assert "elsewhere" not in of_chat

    notebook.restart()
    expect(pictures).to_have_count(3)
    expect(chat).to_be_hidden()
    notebook.save()
    notebook.reload()
    expect(pictures).to_have_count(3)
    expect(stills.first).to_contain_text("Human: reloaded")
    error = page.get_by_text("Error displaying widget")
    expect(error).to_have_count(3)
    expect(error.locator("visible=true")).to_have_count(0)

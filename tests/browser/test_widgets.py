"""The widgets' controls in a real browser, on a stand-in that can stall or fail on demand."""

import nbformat
import pytest
from playwright.sync_api import expect

from tests.browser.jupyterlab import column, drag, press, say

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
    expect(widget.locator(".memkit-prompt")).to_have_count(0)
    return widget


def expect_said(chat, *texts):
    """The prompt holds just these messages from the user."""
    lines = chat.locator(".memkit-prompt > div", has_text="Human:")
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


def test_a_reply_streams_and_what_is_typed_meanwhile_arrives_whole(chat, server):
    go = server.course / "go"
    go.unlink(missing_ok=True)
    say(chat, "stall")
    expect(chat.get_by_text("Half", exact=True).first).to_be_visible()
    say(chat, "typed while waiting")
    go.touch()
    expect_said(chat, "stall", "typed while waiting")
    expect(chat.locator(".memkit-prompt")).to_contain_text("AI: Half and whole.")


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
    press(lab, "Replay sample")
    expect(lab).to_contain_text("What is my dog called?")
    expect(lab.get_by_role("button", name="Send")).to_be_enabled()
    drag(lab, "Budget", 0)
    expect(column(lab, 2).last).to_contain_text("Waiting for the model")
    press(lab, "Write the notes")
    expect(lab.get_by_text("≈ summarised")).to_have_count(6)
    press(lab, "Ask every memory")
    expect(lab.locator("tbody tr").last.get_by_text("Half and whole.")).to_have_count(2)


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

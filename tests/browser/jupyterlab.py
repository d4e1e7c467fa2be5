"""A notebook in JupyterLab, worked as a learner would work it."""

import secrets
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import expect

PATIENCE = 45  # seconds


@dataclass
class Server:
    url: str
    token: str
    course: Path


class Notebook:
    def __init__(self, page, server, path):
        self.page = page
        workspace = secrets.token_hex(4)  # so that no other test's notebook opens beside it
        page.goto(f"{server.url}/lab/workspaces/{workspace}/tree/{path}?token={server.token}")
        page.wait_for_selector("#jp-main-statusbar :text('| Idle')")
        page.wait_for_selector("#jupyterlab-splash", state="detached")

    def run_all(self):
        """Clear the saved outputs first, so that whatever shows afterwards is from this run."""
        prompts = self.page.locator(".jp-CodeCell .jp-InputPrompt")
        self._menu("Edit", "editmenu:clear-all")
        expect(prompts.last).to_have_text("[ ]:")
        self._menu("Run", "runmenu:run-all")
        errors = self.page.locator('[data-mime-type="application/vnd.jupyter.stderr"]')
        last = prompts.last.filter(has_text=f"[{prompts.count()}]")
        expect(last.or_(errors).first).to_be_attached()
        assert errors.all_inner_texts() == []

    def cell(self, text):
        """The first code cell that holds `text`."""
        return self.page.locator(".jp-CodeCell", has_text=text).first

    def run(self, cell, source=None):
        """Run a cell, after typing `source` over its code."""
        editor = cell.locator(".cm-content")
        editor.click()
        if source is not None:
            editor.press("ControlOrMeta+a")
            self.page.keyboard.insert_text(source)
        editor.press("Shift+Enter")

    def widget(self, title):
        """The live widget with this title."""
        heading = self.page.get_by_text(title, exact=True)
        return self.page.locator(".memkit-panel", has=heading).first

    def interrupt(self):
        self._menu("Kernel", "kernelmenu:interrupt")

    def restart(self):
        self._menu("Kernel", "kernelmenu:restart")
        self.page.locator(".jp-Dialog .jp-mod-accept").click()

    def save(self):
        with self.page.expect_response(
            lambda response: response.request.method == "PUT" and "/contents/" in response.url
        ):
            self._menu("File", "docmanager:save")

    def reload(self):
        self.page.reload()
        self.page.wait_for_selector("#jupyterlab-splash", state="detached")

    def _menu(self, name, command):
        self.page.locator(".lm-MenuBar-itemLabel").get_by_text(name, exact=True).click()
        self.page.click(f'.lm-Menu [data-command="{command}"]')


def press(widget, label):
    widget.get_by_role("button", name=label, exact=True).click()


def say(widget, text):
    """Type as fast as the browser allows, and press Enter."""
    box = widget.get_by_role("textbox")
    box.press_sequentially(text)
    box.press("Enter")


def is_scrolled_to_end(pane):
    frame, content = pane.bounding_box(), pane.locator(".widget-html-content").bounding_box()
    is_overflowing = content["height"] > frame["height"]
    return is_overflowing and content["y"] + content["height"] < frame["y"] + frame["height"] + 2


def drag(widget, label, share):
    """Drag a slider's handle to a `share` of its length, from 0 to 1."""
    slider = widget.locator(".widget-slider", has_text=label)
    slider.get_by_role("slider").hover()
    track = slider.locator(".noUi-base").bounding_box()
    mouse = widget.page.mouse
    mouse.down()
    mouse.move(track["x"] + share * track["width"], track["y"], steps=4)
    mouse.up()


def column(lab, number):
    """The cells under the lab's memory `number`, counting from 1. The reply is the last."""
    return lab.locator(f"tbody td:nth-child({number + 1})")

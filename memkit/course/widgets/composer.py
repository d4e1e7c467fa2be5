"""The box in which the learner types a message."""

from collections.abc import Callable
from typing import Any

import ipywidgets  # type: ignore[import-untyped]

from memkit.course.widgets.panel import wide


class Composer:
    """Calls `send(text)` once for each message. If that returns False, the text is put back.

    Enter is read from the text itself, as a line break. A separate key event can overtake
    the last letters typed while the kernel is busy, and would send half a message.
    """

    def __init__(self, send: Callable[[str], bool]) -> None:
        self.box = wide(ipywidgets.Textarea(placeholder="Type a message and press Enter", rows=1))
        self.box.observe(self._typed, "value")
        self._send = send
        self._just_sent = ""

    def submit(self) -> None:
        """Send what is in the box. It is emptied first, so a second click finds nothing."""
        text = self.box.value.strip()
        self._write("")
        if text and not self._send(text):
            self._write(text)

    def _typed(self, change: Any) -> None:
        # Keys pressed before the browser saw the box emptied still come after the sent text.
        text = change.new.removeprefix(self._just_sent)
        self._just_sent = ""
        entered_midway = change.old and text != change.old == text.replace("\n", "", 1)
        if text.endswith("\n") or entered_midway:
            self._just_sent = change.new
            self._write(change.old if entered_midway else text)
            self.submit()
        else:
            self._write(text)

    def _write(self, text: str) -> None:
        self.box.unobserve(self._typed, "value")
        self.box.value = text
        self.box.observe(self._typed, "value")

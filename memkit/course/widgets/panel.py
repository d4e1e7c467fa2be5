"""What every widget has: a frame, a way to do slow work and to stop it, and a still picture."""

import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.resources import files
from typing import Any

import ipywidgets  # type: ignore[import-untyped]
from IPython.display import display

from memkit.course.widgets import drawing
from memkit.course.widgets.errors import describe
from memkit.course.widgets.picture import PictureKeeper
from memkit.course.widgets.worker import Worker

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
_FRAME = 0.06  # the least time between two drawings of a streaming reply, in seconds
# JupyterLab draws an error in place of a widget whose kernel has gone. This rule is saved with
# the still picture, and hides that output. style.css hides the picture while the widget lives.
_HIDE_DEAD_WIDGET = (
    "<style>.jp-OutputArea-child:has(> .jp-OutputArea-output.lm-Panel):has(+ * .memkit-still)"
    ":not(:has(.memkit-panel:not(.jupyter-widgets-disconnected))){display:none}</style>"
)


class Panel(ABC):
    """A subclass makes its controls, passes them to `_lay_out`, and writes `_draw` and `_still`.

    Its state changes only inside `_working`. Slow work calls `_report` as it goes.
    """

    def __init__(self, title: str, purpose: str) -> None:
        self._title = title
        self._heading = wide(ipywidgets.HTML(drawing.heading(title, purpose)))
        self._status = ipywidgets.HTML()  # how the last job ended
        self._progress = ipywidgets.HTML()  # what this job is doing
        self._stop = ipywidgets.Button(description="Stop", disabled=True)
        self._stop.on_click(lambda _: self._ask_to_stop())
        self._buttons: dict[Any, Callable[[], object]] = {}  # each with when it can be pressed
        self._box = ipywidgets.VBox().add_class("memkit-panel")
        self._worker, self._lock = Worker(), threading.Lock()
        self._stops_before = 0
        self._step, self._drawn_at = "", 0.0
        self._picture_shown: Any = None
        self._keeper = PictureKeeper(widget_id=self._box.model_id)

    def snapshot(self) -> None:
        """Display the widget as it is now, as a still picture that needs no kernel."""
        display(self._picture("A still picture."), raw=True)

    def _ipython_display_(self) -> None:
        """Show the live widget, and then a picture that takes its place when it has no kernel."""
        view = {"version_major": 2, "version_minor": 0, "model_id": self._box.model_id}
        self._keeper.picture = self._stand_by_picture()
        display({WIDGET_VIEW: view}, raw=True)
        self._picture_shown = display(self._keeper.picture, raw=True, display_id=True)

    @abstractmethod
    def _draw(self) -> None:
        """Bring the live widget up to date with its state."""

    @abstractmethod
    def _still(self) -> tuple[str, str]:
        """Return the state as HTML and as plain text."""

    def _lay_out(self, *children: Any) -> None:
        css = files(__package__).joinpath("style.css").read_text(encoding="utf-8")
        style = ipywidgets.HTML(f"<style>{css}</style>")
        self._box.children = [style, *children]
        self._refresh()

    def _button(
        self,
        label: str,
        action: Callable[[], object],
        enabled: Callable[[], object] = lambda: True,
        **looks: str,
    ) -> Any:
        button = ipywidgets.Button(description=label, **looks)
        button.on_click(lambda _: self._start(action))
        self._buttons[button] = enabled
        return button

    def _start(
        self, action: Callable[[], object], if_unfinished: Callable[[], object] = lambda: None
    ) -> None:
        """Do what a control asks, in its turn. An error in a callback is lost, so it is drawn."""
        self._status.value = ""
        stops_before = self._worker.stops

        def job() -> None:
            try:
                with self._working(stops_before):
                    action()
            except KeyboardInterrupt:
                if_unfinished()
            except Exception as error:
                self._status.value = drawing.problem(describe(error))
                if_unfinished()
            if self._picture_shown:
                self._keeper.picture = self._stand_by_picture()
                self._picture_shown.update(self._keeper.picture, raw=True)

        self._worker.submit(job)

    @contextmanager
    def _working(self, stops_before: int | None = None) -> Iterator[None]:
        """Have the state to oneself, and draw it afterwards. A later Stop ends the work."""
        with self._lock:
            self._stops_before = self._worker.stops if stops_before is None else stops_before
            try:
                yield
                if self._step and self._stopping():
                    self._status.value = drawing.notice("Too late to stop: it had finished.")
            except KeyboardInterrupt:
                self._status.value = drawing.notice("Stopped. No unfinished turn was saved.")
                raise
            finally:
                self._step = ""
                self._refresh()

    def _report(self, step: str) -> None:
        """Say what is being done. After Stop, this raises what a kernel's interrupt raises."""
        if self._stopping():
            raise KeyboardInterrupt
        if step != self._step or time.monotonic() - self._drawn_at > _FRAME:
            self._step = step
            self._refresh()

    def _stopping(self) -> bool:
        return self._worker.stops != self._stops_before

    def _ask_to_stop(self) -> None:
        if self._step:
            self._status.value = drawing.notice("Stopping at the model's next word…")
            self._worker.stops += 1

    def _refresh(self) -> None:
        self._draw()
        self._progress.value = drawing.note(self._step) if self._step else ""
        self._stop.disabled = not self._step
        for button, enabled in self._buttons.items():
            button.disabled = bool(self._step) or not enabled()
        self._drawn_at = time.monotonic()

    def _picture(self, detail: str) -> dict[str, str]:
        html, text = self._still()
        return {
            "text/html": drawing.card(self._title, detail, html),
            "text/plain": f"{self._title}\n{text}",
        }

    def _stand_by_picture(self) -> dict[str, str]:
        picture = self._picture("A still picture. Run this cell to start it.")
        html = f'{_HIDE_DEAD_WIDGET}<div class="memkit-still">{picture["text/html"]}</div>'
        return picture | {"text/html": html}


def row(*children: Any) -> Any:
    """Put controls on one line, which wraps in a narrow window."""
    return ipywidgets.HBox(children).add_class("memkit-row")


def wide(widget: Any) -> Any:
    """Let a control take up the spare width of its row."""
    return widget.add_class("memkit-wide")


def pane(name: str) -> Any:
    """Make a place for HTML that starts scrolled to its end, and stays where it is scrolled to."""
    return ipywidgets.HTML().add_class("memkit-pane").add_class(f"memkit-{name}")


def slider(label: str, name: str, value: int, most: int) -> Any:
    """Make a slider from 0 to `most`, or further if `value` is beyond that."""
    check_limit(name, value)
    return wide(ipywidgets.IntSlider(value, max=max(most, 2 * value), description=label))


def check_limit(name: str, value: int) -> None:
    """Refuse what a slider would silently change."""
    if not isinstance(value, int) or value < 0:
        raise ValueError(f"{name} must be a whole number, 0 or more, not {value!r}.")

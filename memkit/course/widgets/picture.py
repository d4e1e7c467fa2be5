"""Carries a widget's still picture to the browser, which writes it into the notebook."""

from pathlib import Path

from anywidget import AnyWidget
from traitlets import Dict, Unicode


class PictureKeeper(AnyWidget):
    """Keeps `picture` in the output that follows each view of the widget `widget_id`.

    JupyterLab forgets display ids when its page is reloaded, and then ignores display updates.
    It does ask the kernel for every widget's state, so the picture travels as state. This widget
    is never shown.
    """

    _esm = Path(__file__).with_name("picture.js").read_text(encoding="utf-8")
    widget_id = Unicode().tag(sync=True)
    picture: "Dict[str, str]" = Dict().tag(sync=True)

"""A pytest plugin that closes a gap in nbval, which passes a picture however much it changed."""

import base64
import io

import numpy as np
import pytest
from nbval.plugin import IPyNbCell
from PIL import Image

# Text is smoothed a little differently from one system to another. A moved line is far above this.
SHADE_TOLERANCE = 48  # out of 255
CHANGED_SHARE = 0.0005


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    result = yield
    if isinstance(item, IPyNbCell) and item.options["check"]:
        saved, fresh = pictures(item.cell.outputs), pictures(item.test_outputs)
        if len(saved) != len(fresh) or not all(map(look_alike, saved, fresh)):
            item.raise_cell_error("The saved picture is out of date: run `memkit build --run`")
    return result


def pictures(outputs):
    encoded = (output.get("data", {}).get("image/png") for output in outputs)
    return [Image.open(io.BytesIO(base64.b64decode(text))) for text in encoded if text]


def look_alike(saved, fresh):
    if saved.size != fresh.size:
        return False
    before, after = (np.asarray(image.convert("RGBA"), dtype=int) for image in (saved, fresh))
    return (np.abs(before - after).max(axis=2) > SHADE_TOLERANCE).mean() <= CHANGED_SHARE

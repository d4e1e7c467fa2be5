"""The picture comparison and --no-skips really fail a run."""

import base64
import io

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output
from PIL import Image

from memkit.course.files import course_root


def cell_that_draws(colour, saved_colour, tags=()):
    file = io.BytesIO()
    Image.new("RGB", (20, 20), saved_colour).save(file, "png")
    saved = new_output("display_data", {"image/png": base64.b64encode(file.getvalue()).decode()})
    source = (
        "from IPython.display import publish_display_data\nfrom PIL import Image\n"
        f"png = Image.new('RGB', (20, 20), {colour!r})._repr_png_()\n"
        "publish_display_data({'image/png': png})"
    )
    return new_code_cell(source, outputs=[saved], execution_count=1, metadata={"tags": list(tags)})


@pytest.fixture
def run(pytester, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(course_root()))
    return pytester.runpytest_subprocess


def test_a_changed_picture_fails_nbval(pytester, run):
    cells = [
        cell_that_draws("#808080", "#818181"),
        cell_that_draws("red", "blue"),
        cell_that_draws("red", "blue", tags=["nbval-ignore-output"]),
    ]
    nbformat.write(new_notebook(cells=cells), pytester.path / "lesson.ipynb")
    result = run("-p", "tests.notebooks.pictures", "--nbval", "--nbval-current-env")
    result.assert_outcomes(passed=2, failed=1)
    result.stdout.fnmatch_lines(["*Cell 1: The saved picture is out of date*"])


def test_no_skips_fails_on_a_skip_in_a_worker(pytester, run):
    pytester.makepyfile("import pytest\ndef test_it(): pytest.skip('no browser')")
    assert run("-p", "tests.no_skips").ret == 0
    result = run("-p", "tests.no_skips", "--no-skips", "-n1")
    assert result.ret == 1
    result.stdout.fnmatch_lines(["No skips are allowed*no browser"])

"""Lesson 00's map is whole, and the tokens that the first lessons draw are the real ones."""

import re
from xml.etree import ElementTree

import nbformat
import pytest

from memkit import LocalModel
from memkit.course.files import course_root

LESSONS = course_root() / "lessons"


def labels(picture):
    texts = ElementTree.parse(LESSONS / "images" / picture).findall(".//{*}text")
    return " ".join(text.text for text in texts)


def test_the_map_links_every_lesson_and_its_exercise_in_order():
    cells = nbformat.read(LESSONS / "00_start_here.ipynb", 4).cells
    (course_map,) = [cell.source for cell in cells if "The map of the course" in cell.source]
    rows = re.findall(r"^\| \[.*\]\((.*)\) \|.*\]\(\.\./exercises/(.*)\) \|$", course_map, re.M)
    names = sorted(path.name for path in LESSONS.glob("*.ipynb"))[1:]
    assert rows == [(name, name) for name in names]


@pytest.mark.model
@pytest.mark.parametrize(
    ("picture", "text"),
    [
        ("00_next_token.svg", "The capital of France is"),
        ("02_control_tokens.svg", "user\nHello<|im_end|>"),
    ],
)
def test_the_pictures_show_real_tokens(picture, text):
    tokens = [token.strip(" ").replace("\n", "\\n") for token in LocalModel().tokenize(text)]
    assert " ".join(tokens) in labels(picture)

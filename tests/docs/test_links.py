import os
import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

from memkit.course.files import FOLDERS, notebooks
from tests.docs.pages import MANUAL, ROOT, markdown_of, page_name

COURSE = [*notebooks(ROOT, *FOLDERS), *(ROOT / "lessons").glob("*.md")]
FENCED = re.compile(r"^ *(`{3,}).*?^ *\1", re.DOTALL | re.MULTILINE)
LINK = re.compile(r'(?:\]\(|\b(?:href|src)="|^\[[^\]]+\]: +)([^)"\s]+)', re.MULTILINE)


def links(page):
    """Each link within the project, as (file, anchor)."""
    prose = re.sub(r"`[^`\n]*`", "", FENCED.sub("", markdown_of(page)))
    for link in map(urlsplit, LINK.findall(prose)):
        if not link.scheme:
            target = page.parent / unquote(link.path) if link.path else page
            yield Path(os.path.normpath(target)), unquote(link.fragment)


def anchors(page):
    text = FENCED.sub("", markdown_of(page))
    headings = re.findall(r"^#+ +(.+?) *$", text, re.MULTILINE)
    if page.suffix == ".ipynb":  # as JupyterLab makes them
        made = [re.sub(r"[`*]", "", heading).replace(" ", "-") for heading in headings]
    else:  # as GitHub does
        made = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
    return {*made, *re.findall(r'\bid="([^"]+)"', text)}


def broken_links(page):
    return [
        f"{target.name}#{anchor}" if anchor else target.name
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]


@pytest.mark.parametrize("page", [*MANUAL, *COURSE], ids=page_name)
def test_links_resolve(page):
    assert broken_links(page) == []


@pytest.mark.parametrize("page", COURSE, ids=page_name)
def test_the_course_links_only_to_what_a_handout_holds(page):
    allowed = {"lessons", "exercises", page.parent.name}
    assert {target.relative_to(ROOT).parts[0] for target, _ in links(page)} <= allowed


def test_broken_links_are_found(tmp_path):
    page = tmp_path / "page.md"
    text = '# A `b`, c\n[1](#a-b-c) [2](page.md#d) <img src="e.png"> `[3](f)` [4](https://g.test)'
    page.write_text(text, encoding="utf-8")
    assert broken_links(page) == ["page.md#d", "e.png"]

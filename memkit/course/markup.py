"""Tables and prompts as HTML, for notebook outputs and widgets alike.

Styles are inline and tints are translucent, so they survive in a notebook that is not
trusted and suit both themes. Every piece of text is escaped here.
"""

import re
from collections.abc import Sequence
from html import escape

from memkit.messages import Message

_TINTS = {"system": "150,150,150", "user": "0,132,214", "assistant": "230,159,0", "": "150,150,150"}
_SPEAKERS = {"System": "system", "Human": "user", "AI": "assistant"}
_CHAT_MARKER = re.compile(r"^<\|im_start\|>(system|user|assistant)$", re.MULTILINE)
_TEXT_MARKER = re.compile(r"^(System|Human|AI):", re.MULTILINE)
_NUMBER = re.compile(r"[-+$]?[\d,.]+ ?[%x\N{MULTIPLICATION SIGN}]?|")


def numeric_columns(rows: Sequence[Sequence[str]]) -> list[bool]:
    """Say, for each column, whether it holds only numbers and so lines up on the right."""
    return [all(_NUMBER.fullmatch(cell) for cell in column) for column in zip(*rows, strict=True)]


def table_html(rows: Sequence[Sequence[str]], headers: Sequence[str] = ()) -> str:
    """Return a table of text, with numbers aligned right and words aligned left."""
    numeric = numeric_columns(rows) or [False] * len(headers)

    def line(tag: str, cells: Sequence[str]) -> str:
        return "".join(
            f'<{tag} style="text-align:{"right" if right else "left"};vertical-align:top;'
            f'padding:4px 12px;white-space:pre-wrap">{escape(cell)}</{tag}>'
            for cell, right in zip(cells, numeric, strict=True)
        )

    head = f"<thead><tr>{line('th', headers)}</tr></thead>" if headers else ""
    body = "".join(f"<tr>{line('td', row)}</tr>" for row in rows)
    return (
        '<table class="mathjax_ignore" style="font-size:13px;margin-left:0">'
        f"{head}<tbody>{body}</tbody></table>"
    )


def messages_html(messages: Sequence[tuple[str, str]]) -> str:
    """Return (role, content) pairs as labelled blocks, one colour for each role."""
    return "".join(
        _block(role, f"<b>{escape(role)}</b>\n{escape(text)}") for role, text in messages
    )


def prompt_html(text: str, source: str | Sequence[Message] = "") -> str:
    """Return the exact `text` of a prompt, with each speaker's part in its own colour.

    `source` is what the text was made from. If one of its messages holds a typed role marker,
    nothing is coloured: the colours would show a speaker who isn't there.
    """
    marker = _CHAT_MARKER if _CHAT_MARKER.match(text) else _TEXT_MARKER
    typed = [] if isinstance(source, str) else [message.content for message in source]
    forged = marker is _CHAT_MARKER and any(marker.search(content) for content in typed)
    starts = [] if forged else list(marker.finditer(text))
    edges = [start.start() for start in starts] + [len(text)]
    blocks = [_block("", escape(text[: edges[0]]))] if edges[0] else []
    for start, end in zip(starts, edges[1:], strict=True):
        inner = f"<b>{escape(start[0])}</b>{escape(text[start.end() : end])}"
        blocks.append(_block(_SPEAKERS.get(start[1], start[1]), inner))
    return "".join(blocks)


def _block(role: str, inner: str) -> str:
    tint = _TINTS.get(role, _TINTS[""])
    return (
        '<div class="mathjax_ignore" style="font-family:Menlo,Consolas,monospace;font-size:12px;'
        "line-height:1.45;white-space:pre-wrap;overflow-wrap:break-word;padding:3px 8px;"
        f"margin-bottom:2px;border-left:3px solid rgb({tint});"
        f'background-color:rgba({tint},0.12)">{inner}</div>'
    )

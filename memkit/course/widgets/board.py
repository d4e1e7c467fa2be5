"""Draws the memory lab's table: a row for each turn and a column for each memory."""

from html import escape

from memkit.course.widgets import drawing
from memkit.course.widgets.column import Column
from memkit.course.widgets.comparison import Comparison

_EMPTY = "No conversation yet. Type a message, or press Replay sample."
_WAITING = "Waiting for the model to write notes."


def board_html(state: Comparison, live: bool) -> str:
    """Return the table. A `live` one marks the chosen memory, and has room for its replies."""
    columns = state.columns
    views = [column.view for column in columns.values()]
    budget = state.limits["budget"]
    scale = max([budget, *(view.memory_tokens for view in views if view)])

    def line(label: str, cells: list[str], style: str = "", tag: str = "td") -> str:
        tint = f"background-color:rgba({drawing.BLUE},0.07)"
        return drawing.cell(label, f"width:{max(58 - 6 * len(cells), 24)}%;{style}", tag) + "".join(
            drawing.cell(html, f"{style};{tint}" if live and name == state.chosen else style, tag)
            for name, html in zip(columns, cells, strict=True)
        )

    names = [escape(name) + drawing.note(_settings(state, name)) for name in columns]
    head = line("Earlier turns", names, "vertical-align:top", "th")
    if not state.question:
        return (
            drawing.grid(head, []) + f'<div style="padding:20px;text-align:center">{_EMPTY}</div>'
        )
    rows = [
        line(
            drawing.exchange(index + 1, *turn),
            [drawing.chip(view.fates[index]) if view else "…" for view in views],
        )
        for index, turn in enumerate(state.turns)
    ]
    meters = [drawing.meter(view.memory_tokens, budget, scale) if view else "…" for view in views]
    rows.append(line("<b>Tokens from memory</b>" + drawing.note("The mark is the budget."), meters))
    sizes = [str(view.turn.prompt_tokens) if view else "…" for view in views]
    rows.append(line("<b>Tokens in the whole prompt</b>", sizes))
    replies = [_outcome(column, state.reply(name)) for name, column in columns.items()]
    latest = f"<b>Latest message, and the replies</b>{drawing.words(state.question)}"
    rows.append(line(latest, replies, "vertical-align:top"))
    return f'<div class="memkit-newest">{drawing.grid(head, rows)}</div>'


def board_text(state: Comparison) -> str:
    """Return the same facts as plain text, a line for each memory."""
    if not state.question:
        return _EMPTY
    lines = [f"Latest message: {state.question}"]
    for name, column in state.columns.items():
        facts = column.error or _WAITING
        if view := column.view:
            tokens = f"{view.memory_tokens} of {state.limits['budget']} tokens"
            facts = "; ".join(filter(None, [", ".join(view.fates), tokens, state.reply(name)]))
        lines.append(f"{name} ({_settings(state, name)}): {facts}")
    return "\n".join(lines)


def _settings(state: Comparison, name: str) -> str:
    sliders = state.columns[name].recipe.sliders
    return ", ".join(f"{slider} = {state.limits[slider]}" for slider in sliders) or "no slider"


def _outcome(column: Column, reply: str | None) -> str:
    if column.error:
        return drawing.problem(column.error)
    if column.waiting:
        return drawing.note(_WAITING)
    return drawing.note("Not asked yet.") if reply is None else drawing.words(reply or "…")

"""A slider for a token budget, which greys out the turns that no longer fit."""

import warnings
from collections.abc import Iterable
from itertools import accumulate
from typing import Any

import ipywidgets  # type: ignore[import-untyped]

from memkit.course.widgets import drawing
from memkit.course.widgets.fates import Fate
from memkit.course.widgets.panel import Panel, pane, row, slider
from memkit.course.widgets.turns import as_exchanges
from memkit.memory.buffers import ConversationTokenBufferMemory
from memkit.messages import AIMessage, HumanMessage, get_buffer_string
from memkit.models.adapted import as_model


class Trimming:
    """The state of a `BudgetSlider`: each turn's cost, and what a token buffer keeps of them."""

    def __init__(self, turns: Iterable[Any], llm: Any) -> None:
        self.turns = as_exchanges(turns)
        if not self.turns:
            raise ValueError('There are no turns to trim. Pass some: [("Hi!", "Hello!"), ...].')
        self._memory = ConversationTokenBufferMemory(llm=llm)
        self.costs = []
        for said, reply in self.turns:
            messages = [HumanMessage(said), AIMessage(reply)]
            self._memory.chat_memory.add_messages(messages)
            self.costs.append(as_model(llm).get_num_tokens(get_buffer_string(messages) + "\n"))
        self.totals = list(accumulate(reversed(self.costs)))[::-1]  # of a turn and all newer ones

    def dropped(self, budget: int) -> int:
        """Return how many of the oldest turns don't fit in `budget` tokens."""
        self._memory.max_token_limit = budget
        with warnings.catch_warnings(action="ignore"):  # the table says when nothing fits
            return len(self.turns) - len(self._memory.buffer_as_messages) // 2


class BudgetSlider(Panel):
    """Move a token budget, and see which turns `ConversationTokenBufferMemory` keeps.

    >>> BudgetSlider([("Hi!", "Hello!"), ("I am Mira.", "Hello, Mira!")], llm, budget=20)

    `llm` only counts tokens. `budget` starts at half of the conversation if you leave it out.
    """

    def __init__(self, turns: Iterable[Any], llm: Any, budget: int | None = None) -> None:
        super().__init__("Token budget", "The newest whole turns that fit are kept.")
        self._trimming = Trimming(turns, llm)
        everything = self._trimming.totals[0]
        budget = everything // 2 if budget is None else budget
        self._slider = slider("Budget, in tokens", "budget", budget, everything + 20)
        self._slider.observe(lambda _: self._start(self._draw), "value")
        self._verdict, self._table = ipywidgets.HTML(), pane("turns")
        self._lay_out(
            row(self._heading), row(self._slider), self._verdict, self._table, self._status
        )

    def _draw(self) -> None:
        self._verdict.value, self._table.value, _ = self._parts()

    def _still(self) -> tuple[str, str]:
        verdict, table, text = self._parts()
        return verdict + table, text

    def _parts(self) -> tuple[str, str, str]:
        trimming, budget = self._trimming, self._slider.value
        dropped, count = trimming.dropped(budget), len(trimming.turns)
        used = sum(trimming.costs[dropped:])
        cell, number = drawing.cell, "text-align:right;padding-right:24px"
        head = cell("Turn", tag="th") + cell("Tokens", f"{number};width:10%", "th")
        head += cell("With newer turns", f"{number};width:18%", "th")
        head += cell("In the prompt?", "width:15%", "th")
        rows = []
        for index, turn in enumerate(trimming.turns):
            gone = index < dropped
            look = f"{number};opacity:0.6" if gone else number
            rows.append(
                cell(drawing.exchange(index + 1, *turn, dropped=gone))
                + cell(str(trimming.costs[index]), look)
                + cell(str(trimming.totals[index]), look)
                + cell(drawing.chip(Fate.DROPPED if gone else Fate.KEPT))
            )
        verdict = f"A budget of {budget} tokens keeps {count - dropped} of {count} turns."
        if dropped:
            verdict += f" Turn {dropped} needs a budget of {trimming.totals[dropped - 1]}."
        meter = drawing.bar(used, budget, f" of {budget} tokens are used.")
        summary = f'{meter}<div style="margin:2px 0 8px">{verdict}</div>'
        return summary, drawing.grid(head, rows), verdict

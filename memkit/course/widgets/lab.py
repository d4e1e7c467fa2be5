"""The memory lab: several memories of one conversation, side by side."""

import time
from collections.abc import Iterable, Iterator
from typing import Any

import ipywidgets  # type: ignore[import-untyped]

from memkit.chain import ConversationChain
from memkit.course.widgets import drawing
from memkit.course.widgets.board import board_html, board_text
from memkit.course.widgets.comparison import Comparison
from memkit.course.widgets.composer import Composer
from memkit.course.widgets.panel import Panel, check_limit, row, slider
from memkit.course.widgets.turns import SAMPLE, SAMPLE_QUESTION, as_exchanges

_PACE = 0.4  # seconds between the turns of a replay


class MemoryLab(Panel):
    """Hold one conversation, and see what each of several memories puts in the prompt.

    >>> MemoryLab(llm)  # buffer, window, summary buffer and vector
    >>> MemoryLab(llm, {"Window": ConversationBufferWindowMemory, "Mine": MyMemory()})

    `memories` is a dict by name, or a list. Each is a memory, its class, or a function that makes
    one. The sliders set any field or argument called `k`, and `max_token_limit` or `budget`.
    A class or function with an argument `llm` is given the lab's. To keep a setting fixed, use a
    function: `lambda: ConversationBufferWindowMemory(k=1)`. A memory that you pass is not changed:
    the lab works on a copy, with an empty `chat_memory`.

    Moving a slider never calls the model, and no prompt is sent to it twice.
    """

    def __init__(self, llm: Any, memories: Any = None, *, k: int = 2, budget: int = 100) -> None:
        super().__init__("Memory lab", "What does each memory put in the prompt?")
        ConversationChain(llm=llm)  # refuses what is not a model
        self._state = state = Comparison(llm, memories, k, budget)
        self._sample = SAMPLE, SAMPLE_QUESTION
        self._sliders = {
            "k": slider("k, in turns", "k", k, 10),
            "budget": slider("Budget, in tokens", "budget", budget, 400),
        }
        for name, control in self._sliders.items():
            control.observe(lambda _, name=name: self._attempt(lambda: self._move(name)), "value")
        if not any("k" in column.recipe.sliders for column in state.columns.values()):
            self._sliders["k"].layout.display = "none"
        choice = ipywidgets.ToggleButtons(options=list(state.columns), description="Chat with")
        choice.observe(lambda change: self._attempt(lambda: self._choose(change.new)), "value")
        composer = Composer(lambda text: self._attempt(lambda: self.send(text)))
        self._board, self._prompt = ipywidgets.HTML(), ipywidgets.HTML()
        self._catch_up = self._button("Write the notes", lambda: self._work(state.catch_up()))
        replay = self._button(
            "Replay sample",
            lambda: self._work(self._play()),
            tooltip="Replace the conversation with a written one",
        )
        self._lay_out(
            row(self._heading, replay, self._button("Start again", self._empty)),
            row(*self._sliders.values()),
            self._board,
            row(
                composer.box,
                self._button("Send", composer.submit, button_style="primary"),
                self._button("Ask every memory", self.ask_all, tooltip="Repeat the latest message"),
                self._catch_up,
            ),
            self._status,
            row(choice),
            self._prompt,
        )

    def send(self, text: str) -> None:
        """Send a message, as typing it would. The memory chosen under "Chat with" answers."""
        self._work(self._state.send(_check_message(text)))

    def replay(self, turns: Iterable[Any] | None = None, question: str | None = None) -> None:
        """Load past `turns`, as (said, reply) pairs, and a `question` that is not yet answered.

        With neither, it loads a model-written sample. "Replay sample" then plays the same again.
        """
        if turns is not None and question is None:
            raise ValueError('Add the message that comes next: replay(turns, "Who am I?").')
        self._sample = (
            self._sample[0] if turns is None else as_exchanges(turns),
            self._sample[1] if question is None else _check_message(question),
        )
        self._state.restart(*self._sample)
        self._work(self._state.catch_up())

    def ask_all(self) -> None:
        """Have the model answer the latest message from each memory's prompt."""
        self._work(self._state.ask_all())

    def adjust(self, *, k: int | None = None, budget: int | None = None) -> None:
        """Move the sliders, and wait for any summary that the new values call for."""
        for name, value in {"k": k, "budget": budget}.items():
            if value is not None:
                check_limit(name, value)
                control = self._sliders[name]
                control.max = max(control.max, value)
                control.value = value
        self._work(self._state.catch_up())

    @property
    def fates(self) -> dict[str, list[str]]:
        """For each memory, what became of each earlier turn: "kept", "dropped" and so on."""
        columns = self._state.columns.items()
        return {name: list(map(str, c.view.fates)) for name, c in columns if c.view}

    @property
    def prompts(self) -> dict[str, str]:
        """For each memory, the exact prompt for the latest message."""
        return {name: c.view.turn.prompt_text for name, c in self._state.columns.items() if c.view}

    def _play(self) -> Iterator[str]:
        turns, question = self._sample
        for number, said in enumerate([*(said for said, _ in turns), question]):
            self._state.restart(turns[:number], said)
            yield from self._state.catch_up()
            yield f"Replaying message {number + 1} of {len(turns) + 1}…"
            time.sleep(_PACE)

    def _move(self, name: str) -> None:
        self._state.move(name, self._sliders[name].value)
        self._draw()

    def _choose(self, name: str) -> None:
        self._state.chosen = name
        self._draw()

    def _empty(self) -> None:
        self._state.restart()
        self._draw()

    def _draw(self) -> None:
        state = self._state
        view = state.columns[state.chosen].view
        title = f"The exact prompt from {state.chosen}"
        self._board.value = board_html(state, live=True)
        self._prompt.value = drawing.exact_prompt(view.turn, title) if view else ""
        waiting = state.question and any(column.waiting for column in state.columns.values())
        self._catch_up.layout.display = None if waiting else "none"

    def _still(self) -> tuple[str, str]:
        prompts = "".join(
            drawing.folded_prompt(column.view.turn, f"The exact prompt from {name}")
            for name, column in self._state.columns.items()
            if column.view
        )
        return board_html(self._state, live=False) + prompts, board_text(self._state)


def _check_message(text: str) -> str:
    if not isinstance(text, str) or not text.strip():
        raise ValueError(f'A message is some text, such as "Who am I?", not {text!r}.')
    return text

"""The state of the memory lab: one conversation, and several memories of it. It draws nothing."""

from collections.abc import Iterator, Sequence
from typing import Any

from memkit.course.widgets.column import Column
from memkit.course.widgets.recipes import read_recipes
from memkit.course.widgets.turns import Exchange
from memkit.models.calling import ask


class Comparison:
    """Past `turns`, the latest message (`question`), and a column for each memory.

    The columns show the prompt for the latest message, so its turn joins `turns` only when
    another message follows. Methods that may be slow yield what they are doing, as they go.
    """

    def __init__(self, llm: Any, memories: Any, k: int, budget: int) -> None:
        recipes = read_recipes(memories, llm)
        self.columns = {name: Column(recipe, llm) for name, recipe in recipes.items()}
        self.chosen = next(iter(self.columns))
        self.limits = {"k": k, "budget": budget}
        self.turns: list[Exchange] = []
        self.question = ""
        self._answer: str | None = None
        self._replies: dict[str, str] = {}  # by prompt, so that no prompt is sent twice
        self._llm = llm

    def reply(self, name: str) -> str | None:
        """What the model said to this memory's present prompt, if it has been asked."""
        view = self.columns[name].view
        return self._replies.get(view.turn.prompt_text) if view else None

    def move(self, slider: str, value: int) -> None:
        """Change "k" or "budget". No model is asked anything: a column that needs one waits."""
        self.limits[slider] = value
        for column in self.columns.values():
            if slider in column.recipe.sliders:
                self._update(column, wait=False)

    def restart(self, turns: Sequence[Exchange] = (), question: str = "") -> None:
        """Replace the conversation. No model is asked anything."""
        self.turns, self.question, self._answer = list(turns), question, None
        for column in self.columns.values():
            self._update(column, wait=False)

    def send(self, text: str) -> Iterator[str]:
        """Answer a new message from the chosen memory. The others catch up afterwards."""
        finished = [] if self._answer is None else [(self.question, self._answer)]
        self.restart([*self.turns, *finished], text)
        yield from self._ask(self.chosen)
        if error := self.columns[self.chosen].error:
            raise ValueError(f"{self.chosen} could not make a prompt. {error}")
        yield from self.catch_up()

    def ask_all(self) -> Iterator[str]:
        """Have the model answer the latest message once for each different prompt."""
        if not self.question:
            raise ValueError("There is no message to answer. Send one, or replay the sample.")
        for name in self.columns:
            yield from self._ask(name)

    def catch_up(self) -> Iterator[str]:
        """Let the waiting memories have their summaries and notes written."""
        for name in self.columns:
            yield from self._catch_up(name)

    def _catch_up(self, name: str) -> Iterator[str]:
        if self.question and self.columns[name].view is None:
            yield f"The model is writing notes for {name}…"
            self._update(self.columns[name], wait=True)

    def _ask(self, name: str) -> Iterator[str]:
        yield from self._catch_up(name)
        view = self.columns[name].view
        if view is None:
            return
        turn, prompt = view.turn, view.turn.prompt_text
        if prompt not in self._replies:
            self._replies[prompt] = ""
            try:
                yield f"The model is reading the prompt from {name}…"
                for piece in ask(self._llm, turn.prompt, turn.stop, stream=True):
                    self._replies[prompt] += piece
                    yield f"The model is replying to {name}…"
            except BaseException:  # half a reply is no reply
                del self._replies[prompt]
                raise
        if name == self.chosen or self._answer is None:
            self._answer = self._replies[prompt]

    def _update(self, column: Column, wait: bool) -> None:
        if self.question:
            column.update(self.turns, self.question, self.limits, wait)
        else:
            column.view, column.error = None, ""

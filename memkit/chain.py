"""The conversation chain. Each turn has four stages: load, format, call and save."""

from collections.abc import AsyncIterator, Generator, Iterable, Mapping
from contextlib import closing
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from memkit.concurrency import call_async, iterate_in_thread
from memkit.default_prompt import DefaultPrompt
from memkit.fitting import build_prompt, check_fit
from memkit.memory.base import AnyMemory, having
from memkit.memory.buffers import ConversationBufferMemory
from memkit.models.calling import Model, ask
from memkit.prompts import Prompt
from memkit.serializable import NESTED, Serializable
from memkit.turn import Turn

Input = str | Mapping[str, Any] | None
_ONE_CONVERSATION = (
    "A chain is one conversation. For several users, give each a chain whose memory has "
    "chat_memory=SQLChatMessageHistory(session_id)."
)
_TEMPLATE = having("input_variables", "format", advice="Use PromptTemplate.from_template(text).")


class ConversationChain(Serializable):
    """Talk to a model that is reminded of the conversation on every turn.

    >>> chain = ConversationChain(llm=load_model(), memory=ConversationBufferMemory())
    >>> chain.invoke(input="Hi!")["response"]

    The default prompt has a place for each of the memory's variables. `verbose=True` prints
    each prompt. A turn that fails, or a stream that is not read to its end, saves nothing.
    """

    llm: Model = Field(exclude=True)
    memory: AnyMemory = Field(default_factory=ConversationBufferMemory)
    prompt: Annotated[Prompt, _TEMPLATE, NESTED] = Field(
        default=DefaultPrompt(messages=[]), repr=False
    )
    input_key: str = "input"
    output_key: str = "response"
    verbose: bool = False
    _last_turn: Turn | None = None

    @model_validator(mode="after")
    def _fit_prompt_to_memory(self) -> Self:
        if isinstance(self.prompt, DefaultPrompt):
            fitted = DefaultPrompt.for_memory(self.memory.memory_variables, self.input_key)
            if fitted.messages[1:] != self.prompt.messages[1:]:  # else keep edited instructions
                self.__dict__["prompt"] = fitted
        check_fit(self.prompt, self.memory, self.input_key, self.output_key)
        return self

    @property
    def last_turn(self) -> Turn | None:
        """The exact prompt, the reply and the token counts of the latest turn."""
        return self._last_turn

    def invoke(self, input: Input = None, config: Any = None, **named: Any) -> dict[str, Any]:
        """Take one turn. Return the input, what the memory loaded, and the response."""
        inputs = self._read(input, named, config)
        loaded = self.memory.load_memory_variables(dict(inputs))
        turn = self._format(inputs, loaded)
        outputs = {self.output_key: "".join(self._call(turn))}
        self.memory.save_context(inputs, outputs)
        return inputs | loaded | outputs

    def stream(
        self, input: Input = None, config: Any = None, **named: Any
    ) -> Generator[str, None, None]:
        """Take one turn, yielding the reply as it is written. It is saved when complete."""
        inputs = self._read(input, named, config)
        turn = self._format(inputs, self.memory.load_memory_variables(dict(inputs)))
        yield from self._call(turn, stream=True)
        self.memory.save_context(inputs, {self.output_key: turn.response})

    def preview(self, input: Input = None, **named: Any) -> Turn:
        """Return the turn that `invoke` would send, without asking for a reply or saving."""
        inputs = self._read(input, named)
        return self._format(inputs, self.memory.load_memory_variables(dict(inputs)))

    def predict(self, input: Input = None, **named: Any) -> str:
        """Take one turn and return only the response."""
        return str(self.invoke(input, **named)[self.output_key])

    run = predict

    def __call__(
        self, inputs: Input = None, return_only_outputs: bool = False, **named: Any
    ) -> dict[str, Any]:
        """The same as `invoke`."""
        result = self.invoke(inputs, **named)
        return {self.output_key: result[self.output_key]} if return_only_outputs else result

    def batch(self, inputs: Iterable[Input], config: Any = None) -> list[dict[str, Any]]:
        """Take several turns in order, so that each one remembers those before it."""
        return [self.invoke(checked) for checked in self._read_all(inputs, config)]

    async def ainvoke(
        self, input: Input = None, config: Any = None, **named: Any
    ) -> dict[str, Any]:
        """The async form of `invoke`."""
        inputs = self._read(input, named, config)
        loaded: dict[str, Any] = await self._aload(inputs)
        pieces = iterate_in_thread(self._call(self._format(inputs, loaded)))
        outputs = {self.output_key: "".join([piece async for piece in pieces])}
        await call_async(self.memory, "save_context", inputs, outputs)
        return inputs | loaded | outputs

    async def astream(
        self, input: Input = None, config: Any = None, **named: Any
    ) -> AsyncIterator[str]:
        """The async form of `stream`."""
        inputs = self._read(input, named, config)
        turn = self._format(inputs, await self._aload(inputs))
        async for piece in iterate_in_thread(self._call(turn, stream=True)):
            yield piece
        await call_async(self.memory, "save_context", inputs, {self.output_key: turn.response})

    async def apredict(self, input: Input = None, **named: Any) -> str:
        """The async form of `predict` and `run`."""
        return str((await self.ainvoke(input, **named))[self.output_key])

    arun = apredict

    async def acall(
        self, inputs: Input = None, return_only_outputs: bool = False, **named: Any
    ) -> dict[str, Any]:
        """The async form of calling the chain."""
        result = await self.ainvoke(inputs, **named)
        return {self.output_key: result[self.output_key]} if return_only_outputs else result

    async def abatch(self, inputs: Iterable[Input], config: Any = None) -> list[dict[str, Any]]:
        """The async form of `batch`. The turns still go one after another."""
        return [await self.ainvoke(checked) for checked in self._read_all(inputs, config)]

    async def _aload(self, inputs: dict[str, Any]) -> Any:
        return await call_async(self.memory, "load_memory_variables", dict(inputs))

    def _format(self, inputs: dict[str, Any], loaded: dict[str, Any]) -> Turn:
        if not isinstance(loaded, dict):
            raise TypeError("load_memory_variables must return a dict, such as {'history': text}.")
        chat = getattr(self.llm, "OutputType", None) is not str  # how LangChain marks a text model
        prompt, stop = build_prompt(self.prompt, self.memory, loaded | inputs, self.input_key, chat)
        return Turn(prompt, self.llm, stop)

    def _call(self, turn: Turn, stream: bool = False) -> Generator[str, None, None]:
        if self.verbose:
            print(f"--- prompt ({turn.prompt_tokens} tokens) ---\n{turn.prompt_text}\n--- end ---")
        with closing(ask(self.llm, turn.prompt, turn.stop, turn.usage, stream)) as pieces:
            for piece in pieces:
                turn.response += piece
                yield piece
        self._last_turn = turn

    def _read(self, input: Input, named: dict[str, Any], config: Any = None) -> dict[str, Any]:
        """Check a turn's input before any model is called, and return it as a dict."""
        key = self.input_key
        if isinstance(input, Mapping):
            given = {**input}
        else:
            given = {} if input is None and named else {key: input}
        if key in given and key in named:
            raise ValueError(f"{key!r} was given twice. Pass the user's text once.")
        given |= named
        if config:
            raise ValueError(f"memkit has no config settings, so remove it. {_ONE_CONVERSATION}")
        if list(given) != [key]:
            advice = _ONE_CONVERSATION if "session_id" in given else f"Use invoke({key}='...')."
            raise ValueError(f"This chain takes one input, {key!r}, not {list(given)}. {advice}")
        if not isinstance(given[key], str):
            kind = type(given[key]).__name__
            raise ValueError(f"{key!r} must be text, not {kind}. Use invoke({key}='...').")
        return given

    def _read_all(self, inputs: Iterable[Input], config: Any) -> list[dict[str, Any]]:
        if isinstance(inputs, str | Mapping):
            raise ValueError("batch takes a list of inputs. For one input, use invoke.")
        return [self._read(one, {}, config) for one in inputs]

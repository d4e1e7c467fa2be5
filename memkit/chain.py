"""Chains. Each turn has four stages: load, format, call and save."""

from collections.abc import AsyncIterator, Generator, Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

from pydantic import Field, model_validator

from memkit.concurrency import finish, in_thread, iterate_in_thread
from memkit.fitting import check_fit, check_inputs, check_key, fill_template, users_words
from memkit.interop.memories import AnyMemory, as_memory
from memkit.interop.models import Model, as_model
from memkit.interop.templates import AnyPrompt
from memkit.memory.base import BaseMemory
from memkit.memory.chat import ConversationBufferMemory
from memkit.memory.composition import SimpleMemory
from memkit.messages import Message
from memkit.models.base import LanguageModel, Reply, Usage
from memkit.prompts import INSTRUCTIONS, DefaultPrompt, PromptTemplate
from memkit.serializable import Serializable

Input = Any  # a dict of inputs, or the value of the only one
Values = dict[str, Any]
_ONE_CONVERSATION = (
    "A chain is one conversation. For several users, give each a chain whose memory has "
    "chat_memory=SQLChatMessageHistory(session_id)."
)


@dataclass
class Turn:
    """What a chain sent to its model, and what came back. `loaded` is what the memory gave it.

    The counts are the ones the model or its server reported. Where there are none, they come
    from the model's `get_num_tokens`, which for a remote model is an estimate.
    """

    prompt: str | list[Message]
    llm: Any = field(repr=False)
    stop: tuple[str, ...] = field(default=(), repr=False)
    response: str = ""
    usage: Usage = field(default_factory=Usage, repr=False)
    loaded: dict[str, Any] = field(default_factory=dict, repr=False)

    @property
    def prompt_text(self) -> str:
        """The prompt as the model reads it, with any control tokens."""
        return str(as_model(self.llm).render(self.prompt))

    @property
    def prompt_tokens(self) -> int:
        """The size of the prompt."""
        reported = self.usage.prompt_tokens
        return as_model(self.llm).count_prompt_tokens(self.prompt) if reported is None else reported

    @property
    def response_tokens(self) -> int:
        """The size of the reply."""
        reported = self.usage.reply_tokens
        return as_model(self.llm).get_num_tokens(self.response) if reported is None else reported


class LLMChain(Serializable):
    """Fill a prompt and ask a model, with or without a memory.

    >>> prompt = ChatPromptTemplate([
    ...     ("system", "You are {persona}."), MessagesPlaceholder("history"), ("human", "{input}")
    ... ])
    >>> chain = LLMChain(llm=load_model(), prompt=prompt, memory=ConversationBufferMemory())
    >>> chain.invoke({"persona": "a pirate", "input": "Hi!"})["text"]

    Only the user's words go into the memory. They are the input that `input_key` names, here or
    on the memory, or else the only input, or the one called `input`. `verbose=True` prints each
    prompt. A turn that fails, or a stream that is not read to its end, saves nothing.
    """

    llm: Model = Field(exclude=True)
    memory: AnyMemory | None = None
    prompt: AnyPrompt = Field(repr=False)
    input_key: str | None = None
    output_key: str = "text"
    verbose: bool = False

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        check_key(self.memory, "output_key", self.output_key)
        return self

    def invoke(self, input: Input = None, config: Any = None, **named: Any) -> dict[str, Any]:
        """Take one turn. Return the inputs, what the memory loaded, and the reply."""
        inputs, said = self._read(input, named, config)
        begun = self._memory._begin_turn()
        loaded = self._memory.load_memory_variables(dict(said))  # 1. load
        turn = self._format(inputs, loaded, said)  # 2. format
        reply = self._model.invoke(turn.prompt, turn.stop)  # 3. call
        outputs = {self.output_key: str(reply)}
        if self._should_save(turn, reply, begun):
            self._memory.save_context(said, outputs)  # 4. save
        return inputs | loaded | outputs

    def stream(
        self, input: Input = None, config: Any = None, **named: Any
    ) -> Generator[str, None, None]:
        """Take one turn, yielding the reply as it is written. It is saved when complete."""
        inputs, said = self._read(input, named, config)
        begun = self._memory._begin_turn()
        turn = self._format(inputs, self._memory.load_memory_variables(dict(said)), said)
        yield from self._stream(turn)
        if self._should_save(turn, Reply(turn.response, turn.usage), begun):
            self._memory.save_context(said, {self.output_key: turn.response})

    def preview(self, input: Input = None, **named: Any) -> Turn:
        """Return the turn that `invoke` would send, without asking for a reply or saving."""
        inputs, said = self._read(input, named)
        loaded = self._memory.load_memory_variables(dict(said))
        return self._format(inputs, loaded, said, quietly=True)

    @property
    def last_turn(self) -> Turn | None:
        """The exact prompt, the reply and the token counts of the latest turn."""
        return vars(self).get("_last_turn")

    def undo(self) -> list[Message]:
        """Take back the last turn, with all that was made from it. Return its messages.

        To have a reply written again, undo the turn and send its first message once more:

        >>> question, *_ = chain.undo()
        >>> chain.invoke(question.content)
        """
        removed = self._memory.undo()
        vars(self).pop("_last_turn", None)
        return removed

    def clear(self) -> None:
        """Forget the conversation: the memory's, and `last_turn`."""
        vars(self).pop("_last_turn", None)
        self._memory.clear()

    # The parts of a turn

    @cached_property
    def _model(self) -> LanguageModel:
        return as_model(self.llm)

    @cached_property
    def _memory(self) -> BaseMemory:
        return SimpleMemory() if self.memory is None else as_memory(self.memory)

    def _read(self, input: Input, named: Values, config: Any = None) -> tuple[Values, Values]:
        """Check a turn before any model is called. Return its inputs, and the user's words."""
        if config:
            raise ValueError(f"memkit has no config settings, so remove it. {_ONE_CONVERSATION}")
        if isinstance(input, str) or not isinstance(input, Mapping | None):
            inputs = {self.input_key or self._name_of_bare_input(named): input}
        else:
            inputs = dict(input or {})
        if twice := inputs.keys() & named.keys():
            raise ValueError(f"{twice.pop()!r} was given twice. Pass it once.")
        inputs |= named
        said = self._users_words(inputs)
        for key, text in said.items():
            if not isinstance(text, str):
                kind = type(text).__name__
                raise ValueError(f"{key!r} must be text, not {kind}. Use invoke({key}='...').")
        return inputs, said

    def _name_of_bare_input(self, named: Values) -> str:
        """Which input is meant by the "Hi!" of `invoke("Hi!")`."""
        open_keys = [key for key in self.input_keys if key not in named]
        return open_keys[0] if len(open_keys) == 1 else "input"

    def _users_words(self, inputs: Values) -> Values:
        """Return the inputs that go into the memory."""
        check_inputs(inputs, self.input_keys, self._memory.memory_variables)
        if self.memory is None:
            return {}
        return users_words(inputs, self.input_keys, self.input_key, self.memory)

    def _format(self, inputs: Values, loaded: Any, said: Values, quietly: bool = False) -> Turn:
        if not isinstance(loaded, dict):
            raise TypeError("load_memory_variables must return a dict, such as {'history': text}.")
        values, chat = inputs | loaded, self._model.takes_messages
        if chat and type(self.prompt) is DefaultPrompt:
            messages = self.prompt.format_messages(**values)
            turn = Turn(messages, self.llm, loaded=loaded)
        else:
            prompt, stop = fill_template(self.prompt, values, self.memory, list(said), chat)
            turn = Turn(prompt, self.llm, stop, loaded=loaded)
        if self.verbose and not quietly:
            print(f"--- prompt ({turn.prompt_tokens} tokens) ---\n{turn.prompt_text}\n--- end ---")
        return turn

    def _stream(self, turn: Turn) -> Generator[str, None, None]:
        with closing(self._model.stream(turn.prompt, turn.stop, usage=turn.usage)) as pieces:
            for piece in pieces:
                turn.response += piece
                yield piece

    def _should_save(self, turn: Turn, reply: Reply, begun: object) -> bool:
        """Note the finished turn. It is dropped if the memory was cleared since it was begun."""
        if self._memory._cleared_since(begun):
            return False
        turn.response, turn.usage = str(reply), reply.usage
        vars(self)["_last_turn"] = turn
        return True

    def __getstate__(self) -> dict[Any, Any]:
        """Leave `last_turn` out of pickles: it may hold what the memory has since forgotten."""
        kept = {name: value for name, value in vars(self).items() if name != "_last_turn"}
        return super().__getstate__() | {"__dict__": kept}

    # Other ways to take a turn, as LangChain names them

    @classmethod
    def from_string(cls, llm: Any, template: str) -> Self:
        """Make a chain from a model and the text of a template."""
        return cls(llm=llm, prompt=PromptTemplate.from_template(template))

    @property
    def input_keys(self) -> list[str]:
        """The prompt's gaps that you fill on each turn, because the memory doesn't."""
        loaded = self._memory.memory_variables
        return [name for name in self.prompt.input_variables if name not in loaded]

    def predict(self, input: Input = None, **named: Any) -> str:
        """Take one turn and return only the reply."""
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

    def apply(self, input_list: Iterable[Input]) -> list[dict[str, str]]:
        """Fill the prompt with each dict of inputs, and return the replies. No memory is used."""
        alone = LLMChain(llm=self.llm, prompt=self.prompt, verbose=self.verbose)
        return [{self.output_key: result["text"]} for result in alone.batch(input_list)]

    def _read_all(self, inputs: Iterable[Input], config: Any) -> list[Values]:
        if isinstance(inputs, str | Mapping):
            raise ValueError("batch takes a list of inputs. For one input, use invoke.")
        return [self._read(one, {}, config)[0] for one in inputs]

    # The async forms. Once saving has begun it is finished, even if the caller stops waiting.

    async def ainvoke(
        self, input: Input = None, config: Any = None, **named: Any
    ) -> dict[str, Any]:
        """The async form of `invoke`."""
        inputs, said = self._read(input, named, config)
        begun = await in_thread(self._memory._begin_turn)
        loaded = await self._memory.aload_memory_variables(dict(said))
        turn = self._format(inputs, loaded, said)
        reply = await self._model.ainvoke(turn.prompt, turn.stop)
        await self._asave(turn, reply, begun, said)
        return inputs | loaded | {self.output_key: str(reply)}

    async def astream(
        self, input: Input = None, config: Any = None, **named: Any
    ) -> AsyncIterator[str]:
        """The async form of `stream`."""
        inputs, said = self._read(input, named, config)
        begun = await in_thread(self._memory._begin_turn)
        turn = self._format(inputs, await self._memory.aload_memory_variables(dict(said)), said)
        async for piece in iterate_in_thread(self._stream(turn)):
            yield piece
        await self._asave(turn, Reply(turn.response, turn.usage), begun, said)

    async def _asave(self, turn: Turn, reply: Reply, begun: object, said: Values) -> None:
        if await in_thread(self._should_save, turn, reply, begun):
            await finish(self._memory.asave_context(said, {self.output_key: turn.response}))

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

    async def aapply(self, input_list: Iterable[Input]) -> list[dict[str, str]]:
        """The async form of `apply`."""
        return await in_thread(self.apply, input_list)


class ConversationChain(LLMChain):
    """Talk to a model that is reminded of the conversation on every turn.

    >>> chain = ConversationChain(llm=load_model(), memory=ConversationBufferMemory())
    >>> chain.invoke(input="Hi!")["response"]

    It is an `LLMChain` that takes one input, always has a memory, and brings its own prompt,
    with a place for each of the memory's variables. `instructions` replaces that prompt's system
    message, and leaves the rest of it as it is.
    """

    memory: AnyMemory = Field(default_factory=ConversationBufferMemory)
    prompt: AnyPrompt = Field(default=DefaultPrompt(messages=[]), repr=False)
    input_key: str = "input"
    output_key: str = "response"
    instructions: str | None = None

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        if isinstance(self.prompt, DefaultPrompt):
            own = INSTRUCTIONS if self.instructions is None else self.instructions
            fitted = DefaultPrompt.for_memory(self.memory.memory_variables, self.input_key, own)
            # A system message that was edited in place is kept.
            if self.instructions is not None or fitted.messages[1:] != self.prompt.messages[1:]:
                vars(self)["prompt"] = fitted
        elif self.instructions is not None:
            raise ValueError(
                "instructions go into the default prompt, and you passed a prompt of your own. "
                "Write them in that prompt, or leave it out."
            )
        check_fit(self.prompt, self.memory, self.input_key, self.output_key)
        return self

    def __setattr__(self, name: str, value: Any) -> None:
        before = self.instructions
        super().__setattr__(name, value)
        if before is not None and self.instructions is None:
            self.prompt = DefaultPrompt(messages=[])  # or it would pass for one edited in place

    def _users_words(self, inputs: Values) -> Values:
        key = self.input_key
        if inputs and list(inputs) != [key]:
            advice = f"Use invoke({key}='...'), or LLMChain for several inputs."
            advice = _ONE_CONVERSATION if "session_id" in inputs else advice
            raise ValueError(f"This chain takes one input, {key!r}, not {list(inputs)}. {advice}")
        return {key: inputs.get(key)}

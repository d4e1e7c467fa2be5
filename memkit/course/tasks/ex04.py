"""Checks for exercise 04."""

from collections.abc import Generator
from typing import Any

from memkit import (
    CombinedMemory,
    ConversationBufferMemory,
    ConversationChain,
    PromptTemplate,
    ScriptedModel,
    SimpleMemory,
)
from memkit.course import Exercise, Mistake, Trial
from memkit.fitting import check_fit
from memkit.messages import Message
from memkit.models.base import Usage

exercise = Exercise("04", "ConversationChain")

_TEMPLATE = PromptTemplate.from_template("{history}\nHuman: {input}\nAI:")  # as in the notebook
_NO_STOP = 'The model went on to write the human\'s line. Pass `stop=["\\nHuman:"]`.'


def _saved(memory: ConversationBufferMemory) -> list[str]:
    return [message.content for message in memory.chat_memory.messages]


def _expect_saved(
    trial: Trial, memory: ConversationBufferMemory, expected: list[str], *mistakes: Mistake
) -> None:
    if _saved(memory) != expected:
        trial.then("[message.content for message in memory.chat_memory.messages]")
    rule = "The memory should hold each finished turn once: the input, then the reply."
    trial.expect(_saved(memory), expected, *mistakes, rule=rule)


def _not_saved(before: list[str]) -> Mistake:
    return Mistake("not-saved", before, "The turn was not saved. Call `memory.save_context`.")


class _Echo(SimpleMemory):
    def load_memory_variables(self, inputs: dict[str, Any]) -> dict[str, Any]:
        return {"echo": inputs.get("input", "")}


@exercise.task(
    "preview",
    title="Look before you call",
    points=1,
    instead_of=[ConversationChain],
    hints=[
        "You need the first two of the four stages: load, and format.",
        "`**loaded` passes every variable that the memory loaded, whatever its name.",
    ],
)
def check_preview(preview: Any, trial: Trial) -> None:
    text, said, reply, name = trial.words(), trial.words(1), trial.words(1), trial.words(1)
    memory = ConversationBufferMemory()
    memory.save_context({"input": said}, {"response": reply})
    trial.example(
        "memory = ConversationBufferMemory()",
        f"memory.save_context({{'input': {said!r}}}, {{'response': {reply!r}}})",
        f"preview(memory, TEMPLATE, {text!r})",
    )
    trial.expect(
        preview(memory, _TEMPLATE, text),
        f"Human: {said}\nAI: {reply}\nHuman: {text}\nAI:",
        Mistake(
            "whole-dict",
            lambda got: "{'history'" in got,
            "The whole loaded dict went into one gap. Unpack it with `**`.",
        ),
        Mistake("no-history", f"\nHuman: {text}\nAI:", "The past is missing. Load it first."),
    )
    saves = "A preview must leave the memory as it was. Only a finished turn is saved."
    _expect_saved(trial, memory, [said, reply], Mistake("preview-saves", lambda got: True, saves))

    facts, gaps = {name: said, "shop": reply}, f"{{shop}} {{{name}}}: {{input}}"
    template = f"PromptTemplate.from_template({gaps!r})"
    trial.example(f"preview(SimpleMemory(memories={facts}), {template}, {text!r})")
    any_name = (
        "Not every memory's variable is called `history`. Pass on all that it loads, and fill in "
        "the `prompt` that you are given, not `TEMPLATE`."
    )
    trial.if_raises(KeyError, "fixed-variable", any_name)
    got = preview(SimpleMemory(memories=facts), PromptTemplate.from_template(gaps), text)
    trial.expect(got, f"{reply} {said}: {text}", rule="Use the template that is passed in.")

    trial.example(
        "# Echo is a memory that loads {'echo': inputs.get('input', '')}",
        f"preview(Echo(), PromptTemplate.from_template('{{echo}}/{{input}}'), {text!r})",
    )
    dropped = 'Load with `{"input": text}`. A buffer ignores it, but other memories search by it.'
    got = preview(_Echo(), PromptTemplate.from_template("{echo}/{input}"), text)
    trial.expect(got, f"{text}/{text}", Mistake("inputs-dropped", f"/{text}", dropped))


class _FlakyModel:
    """The notebook's FlakyModel."""

    def __init__(self, script: list[str | type[Exception]]) -> None:
        self.script, self.calls = script, 0

    def invoke(self, prompt: str, stop: list[str] | None = None) -> str:
        step = self.script[self.calls % len(self.script)]
        self.calls += 1
        if not isinstance(step, str):
            raise step("The call failed.")
        return step

    def __repr__(self) -> str:
        steps = [repr(step) if isinstance(step, str) else step.__name__ for step in self.script]
        return f"FlakyModel([{', '.join(steps)}])"


@exercise.task(
    "retry_chain",
    title="A chain that tries again",
    points=2,
    answer="RetryChain",
    instead_of=[ConversationChain],
    hints=[
        "Get the four stages working first. Only the third, the call, needs a loop round it.",
        "Put the call in `try`, with `except ConnectionError`. Leave the loop when it works.",
        "Inside `except`, a bare `raise` sends the same error on. Do that on the last attempt.",
    ],
)
def check_retry_chain(retry_chain: Any, trial: Trial) -> None:
    _expect_four_stages(trial, retry_chain)
    for attempts in [1, 2, trial.random.randint(3, 5)]:
        for failures in range(attempts + 1):
            _expect_retries(trial, retry_chain, attempts, [ConnectionError] * failures)
    _expect_retries(trial, retry_chain, 3, [ValueError])
    _expect_fresh_attempts(trial, retry_chain)


def _expect_fresh_attempts(trial: Trial, retry_chain: Any) -> None:
    reply = trial.words(1)
    llm = _FlakyModel([ConnectionError, reply])
    trial.example(f"chain = RetryChain({llm}, ConversationBufferMemory(), TEMPLATE, attempts=2)")
    chain = retry_chain(llm, ConversationBufferMemory(), _TEMPLATE, attempts=2)
    spent = "Each turn gets `attempts` calls of its own. Count them in a local variable."
    trial.if_raises(ConnectionError, "attempts-spent", spent)
    for text in [trial.words(), trial.words()]:
        trial.then(f"chain.invoke({text!r})")
        trial.expect(chain.invoke(text), reply, Mistake("attempts-spent", None, spent))


def _expect_four_stages(trial: Trial, retry_chain: Any) -> None:
    first, second, reply = trial.words(), trial.words(), trial.words(1)
    for script in [reply, f"{reply}\nHuman: {trial.words(1)}"]:
        llm, memory = ScriptedModel(script), ConversationBufferMemory()
        trial.example(
            f"llm, memory = ScriptedModel({script!r}), ConversationBufferMemory()",
            "chain = RetryChain(llm, memory, TEMPLATE, attempts=2)",
            f"chain.invoke({first!r})",
        )
        chain = retry_chain(llm, memory, _TEMPLATE, attempts=2)
        trial.expect(chain.invoke(first), reply, Mistake("no-stop", script, _NO_STOP))
        again = "The model was called again after it had replied. Leave the loop when a call works."
        trial.require(len(llm.prompts) == 1, "keeps-calling", again)
        _expect_saved(trial, memory, [first, reply], _not_saved([]))
        trial.then(f"chain.invoke({second!r})", "llm.prompts[-1]")
        chain.invoke(second)
        expected = f"Human: {first}\nAI: {reply}\nHuman: {second}\nAI:"
        trial.expect(llm.prompts[-1], expected, rule="Load the memory afresh on every turn.")


def _expect_retries(
    trial: Trial, retry_chain: Any, attempts: int, errors: list[type[Exception]]
) -> None:
    text, reply = trial.words(), trial.words(1)
    llm, memory = _FlakyModel([*errors, reply]), ConversationBufferMemory()
    trial.example(
        f"llm, memory = {llm}, ConversationBufferMemory()",
        f"RetryChain(llm, memory, TEMPLATE, attempts={attempts}).invoke({text!r})",
    )
    chain = retry_chain(llm, memory, _TEMPLATE, attempts=attempts)
    early = "A failed call left something in the memory. Save once, after the reply has come."
    if len(errors) < attempts and ValueError not in errors:
        soon = "The chain gave up too soon. It may call the model `attempts` times in all."
        trial.if_raises(ConnectionError, "gives-up", soon)
        trial.expect(chain.invoke(text), reply, Mistake("gives-up", None, soon))
        _expect_saved(trial, memory, [text, reply], Mistake("saved-early", lambda got: got, early))
        return
    if ValueError in errors:
        label, cause = "catches-all", "Try again only after a `ConnectionError`. Let others out."
    else:
        label = "error-hidden"
        cause = (
            "After `attempts` failed calls in all, the `ConnectionError` should reach the caller. "
            "Did you swallow it, or try once too often?"
        )
    trial.raises(errors[-1], lambda: chain.invoke(text), label, cause)
    _expect_saved(trial, memory, [], Mistake("saved-early", lambda got: got, early))


TAKE_TURN = r"""
def take_turn(llm, memory, prompt, text):
    values = memory.load_memory_variables({"input": text}) | {"input": text}
    filled = prompt.format(**{name: values.get(name, "") for name in prompt.input_variables})
    reply = llm.invoke(filled, stop=["\nHuman:"])
    memory.save_context({"input": text}, {"response": reply})
    return reply
"""


@exercise.task(
    "take_turn",
    title="Mend the chain that forgets in silence",
    points=2,
    instead_of=[ConversationChain, check_fit],
    starter=TAKE_TURN,
    hints=[
        "Print `values` and `prompt.input_variables`. What does `.get` do when they disagree?",
        "Compare the two sets of names before you format. They must be equal, not just overlap.",
        "For sets, `a ^ b` holds the names that are in only one of the two.",
    ],
)
def check_take_turn(take_turn: Any, trial: Trial) -> None:
    key, extra = f"past_{trial.words(1)}", f"our_{trial.words(1)}"
    for memory_key, gaps, names in [
        (key, "{history} {input}", [key, "history"]),
        ("history", f"{{{extra}}} {{history}} {{input}}", [extra]),
        (key, "{input}", [key]),
    ]:
        _expect_refusal(trial, take_turn, memory_key, gaps, names)

    said, shop, reply = [trial.words(), trial.words()], trial.words(1), trial.words(1)
    gaps = f"{{shop}}|{{{key}}}|{{input}}"
    llm, buffer = ScriptedModel(reply), ConversationBufferMemory(memory_key=key)
    memory = CombinedMemory(memories=[buffer, SimpleMemory(memories={"shop": shop})])
    trial.example(
        f"# memory is a new buffer called {key!r}, which also loads shop={shop!r}",
        f"llm, prompt = ScriptedModel({reply!r}), PromptTemplate.from_template({gaps!r})",
    )
    fits = "This prompt and memory do fit. Compare their names, whatever the names or values are."
    trial.if_raises(ValueError, "refuses-good", fits)
    for text in said:
        trial.then(f"take_turn(llm, memory, prompt, {text!r})")
        trial.expect(take_turn(llm, memory, PromptTemplate.from_template(gaps), text), reply)
    trial.then("llm.prompts[-1]")
    expected = f"{shop}|Human: {said[0]}\nAI: {reply}|{said[1]}"
    trial.expect(llm.prompts[-1], expected, rule="A turn that fits should work as it did before.")


def _expect_refusal(trial: Trial, take_turn: Any, key: str, gaps: str, names: list[str]) -> None:
    llm, memory, text = (
        ScriptedModel("Yes"),
        ConversationBufferMemory(memory_key=key),
        trial.words(),
    )
    trial.example(
        f"llm, memory = ScriptedModel('Yes'), ConversationBufferMemory(memory_key={key!r})",
        f"take_turn(llm, memory, PromptTemplate.from_template({gaps!r}), {text!r})",
    )
    bare = "A `KeyError` beats silence, but it tells half the story. Raise your own `ValueError`."
    trial.if_raises(KeyError, "key-error", bare)
    if gaps == "{input}":
        label, cause = "unused-memory", "The memory's variable has no gap, so the past is lost too."
    else:
        label, cause = "silent-gap", "A gap that nothing fills should be an error, not left empty."
    prompt = PromptTemplate.from_template(gaps)
    error = trial.raises(ValueError, lambda: take_turn(llm, memory, prompt, text), label, cause)
    trial.require(
        all(name in str(error) for name in names),
        "vague-error",
        "The error should name each variable that does not fit, so that its reader can mend it.",
        expected=f"a message with {' and '.join(names)} in it",
        got=f"ValueError: {error}",
    )
    late = "The error came after the model was called. Check first: a call costs time and money."
    trial.require(not llm.prompts, "checked-late", late)
    _expect_saved(trial, memory, [])


@exercise.task(
    "stream_turn",
    title="Stream a turn",
    points=3,
    instead_of=[ConversationChain],
    hints=[
        "Load and format as usual. Then loop over `llm.stream(...)`, and `yield` each piece.",
        "Keep the pieces in a list as they go by.",
        "Code after the loop runs only if the caller reads to the end. Save there.",
    ],
)
def check_stream_turn(stream_turn: Any, trial: Trial) -> None:
    for size in [2, 1, 4]:
        text, reply = trial.words(), trial.words(size)
        llm, memory = ScriptedModel(reply), ConversationBufferMemory()
        pieces = list(ScriptedModel(reply).stream(text))
        start = f"llm, memory = ScriptedModel({reply!r}), ConversationBufferMemory()"
        call = f"stream_turn(llm, memory, TEMPLATE, {text!r})"
        trial.example(start, f"list({call})")
        stream = stream_turn(llm, memory, _TEMPLATE, text)
        trial.require(
            isinstance(stream, Generator),
            "no-yield",
            "Hand out each piece with `yield`. A `return` ends the function for good.",
        )
        whole = Mistake("one-piece", [reply], "The reply came in one piece. Use `llm.stream`.")
        trial.expect(list(stream), pieces, whole)
        twice = "The model was called twice. A second reply may differ: save the pieces you gave."
        trial.require(len(llm.prompts) == 1, "called-twice", twice)
        each = "A turn was saved for every piece. Save once, after the loop."
        last = "Only the last piece was saved. Collect them all, and join them."
        spaces = 'The pieces bring their own spaces. Join them with `""`.'
        _expect_saved(
            trial,
            memory,
            [text, reply],
            _not_saved([]),
            Mistake("saved-each-piece", lambda got: len(got) > 2, each),
            Mistake("last-piece", [text, pieces[-1]], last),
            Mistake("extra-spaces", [text, " ".join(pieces)], spaces),
        )
        trial.then(f"list({call})", "llm.prompts[-1]")
        list(stream_turn(llm, memory, _TEMPLATE, text))
        expected = f"Human: {text}\nAI: {reply}\nHuman: {text}\nAI:"
        trial.expect(llm.prompts[-1], expected, rule="Load and format as for any other turn.")
    _expect_stream_left_early(trial, stream_turn)

    script = f"{reply}\nHuman: {trial.words(1)}"
    trial.example(
        f"llm, memory = ScriptedModel({script!r}), ConversationBufferMemory()", f"''.join({call})"
    )
    got = "".join(stream_turn(ScriptedModel(script), ConversationBufferMemory(), _TEMPLATE, text))
    trial.expect(got, reply, Mistake("no-stop", script, _NO_STOP))


def _expect_stream_left_early(trial: Trial, stream_turn: Any) -> None:
    text, reply = trial.words(), trial.words(3)
    llm, memory = _WatchedModel(reply), ConversationBufferMemory()
    trial.example(
        f"llm, memory = ScriptedModel({reply!r}), ConversationBufferMemory()",
        f"stream = stream_turn(llm, memory, TEMPLATE, {text!r})",
        "next(stream)",
    )
    stream = stream_turn(llm, memory, _TEMPLATE, text)
    next(stream)
    waits = "Your code read the whole reply before it gave the first piece. Yield each as it comes."
    trial.require(not llm.finished, "waits-for-all", waits)
    trial.then("stream.close()  # the customer leaves")
    stream.close()
    half = "Half a reply was saved as a turn. Save after the loop, and not in a `finally`."
    _expect_saved(trial, memory, [], Mistake("half-saved", lambda got: got, half))


class _WatchedModel(ScriptedModel):
    finished = False

    def _generate(self, prompt: str | list[Message], usage: Usage) -> Generator[str, None, None]:
        yield from super()._generate(prompt, usage)
        self.finished = True

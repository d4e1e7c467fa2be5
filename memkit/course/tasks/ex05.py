"""Checks for exercise 05."""

from itertools import product
from typing import Any

from memkit.course import Exercise, Mistake, Trial
from memkit.course.tasks.samples import awkward_texts
from memkit.memory.buffers import (
    ConversationBufferWindowMemory,
    ConversationTokenBufferMemory,
)
from memkit.memory.chat import ConversationBufferMemory
from memkit.messages import AIMessage, HumanMessage, Message, SystemMessage

exercise = Exercise("05", "What remembering costs")

Sizes = list[tuple[int, int]]


def _sizes(trial: Trial, count: int) -> Sizes:
    return [(trial.random.randint(2, 9), trial.random.randint(11, 19)) for _ in range(count)]


def _prompts(turns: Sizes, fixed: int, k: int | None = None) -> list[int]:
    return [
        fixed + said + sum(map(sum, turns[0 if k is None else max(index - k, 0) : index]))
        for index, (said, _) in enumerate(turns)
    ]


@exercise.task(
    "tokens_sent",
    title="Add up the bill",
    points=1,
    hints=[
        "Keep two numbers as you loop: the size of the history so far, and the total sent.",
        "On each turn, add the prompt to the total first. Then add the turn to the history.",
    ],
)
def check_tokens_sent(tokens_sent: Any, trial: Trial) -> None:
    chats = [_sizes(trial, size) for size in [1, 2, 3, 0, 9]]
    chats += [chats[1] * 2, [(0, 5), (4, 0), (3, 2)], _sizes(trial, 30)]
    for turns in chats:
        size, fixed = len(turns), trial.random.randint(40, 60) if turns is not chats[-1] else 0
        trial.example(f"tokens_sent({turns}, {fixed})")
        prompts = _prompts(turns, fixed)
        total = sum(prompts)
        trial.expect(
            tokens_sent(list(turns), fixed),
            total,
            Mistake(
                "own-reply",
                total + sum(reply for _, reply in turns),
                "You counted a reply in its own prompt. It joins the history only afterwards.",
            ),
            Mistake(
                "last-prompt",
                sum(prompts[-1:]),
                "That is the size of the last prompt. The bill is the sum of all the prompts.",
            ),
            Mistake(
                "fixed-once",
                lambda got, rest=total - size * fixed, fixed=fixed: got - rest in (0, fixed),
                "The instructions are sent with every prompt, so add `fixed` on every turn.",
            ),
            Mistake(
                "no-history",
                sum(_prompts(turns, fixed, 0)),
                "You counted each message once. A buffer sends the earlier turns again each time.",
            ),
            Mistake(
                "no-replies",
                sum(_prompts([(said, 0) for said, _ in turns], fixed)),
                "The earlier replies are missing. The history holds both halves of each turn.",
            ),
            Mistake(
                "equal-turns",
                sum(prompts[turns.index(turn)] for turn in turns),
                "Two turns can be alike, and `turns.index` finds only the first. Use `enumerate`.",
            ),
            rule="Each prompt is `fixed`, plus all the earlier turns, plus the new message.",
        )


SHOP_WINDOW = """
class ShopWindow(BaseMemory):
    k: int = 3
    messages: list = Field(default_factory=list)

    @property
    def memory_variables(self):
        return ["history"]

    def load_memory_variables(self, inputs):
        return {"history": get_buffer_string(self.messages[-self.k :])}

    def save_context(self, inputs, outputs):
        self.messages += [HumanMessage(inputs["input"]), AIMessage(outputs["response"])]

    def clear(self):
        self.messages.clear()
"""


@exercise.task(
    "shop_window",
    title="Mend the window",
    points=2,
    answer="ShopWindow",
    starter=SHOP_WINDOW,
    instead_of=[ConversationBufferWindowMemory, ConversationBufferMemory],
    hints=[
        "Both bugs are in the slice. How many items does one turn add to `self.messages`?",
        "What is `-0`? Give `k == 0` a case of its own.",
    ],
)
def check_shop_window(shop_window: Any, trial: Trial) -> None:
    cases = [(1, 1), (2, 1), (1, 0), (3, 2), (2, 3), (0, 2), (7, 3), (3, 9)]
    for raise_k, (size, k) in product([False, True], cases):
        trial.example(f"memory = ShopWindow(k={k})")
        memory, lines = shop_window(k=k), []
        for number in range(size):
            inputs, outputs = {"input": f"{trial.words(1)} {number}"}, {"response": trial.words(1)}
            lines += [f"Human: {inputs['input']}", f"AI: {outputs['response']}"]
            trial.then(f"memory.save_context({inputs}, {outputs})")
            memory.save_context(inputs, outputs)
        _expect_window(trial, memory, lines, k)
        if raise_k:
            trial.then(f"memory.k = {size + k}")
            memory.k = size + k
            _expect_window(trial, memory, lines, size + k, was=k)

    trial.example("memory = ShopWindow(k=2)")
    memory, lines = shop_window(k=2), []
    for text in [*awkward_texts(trial), "one\ntwo"]:
        lines += [f"Human: {text}", "AI: OK"]
        trial.then(f"memory.save_context({{'input': {text!r}}}, {{'response': 'OK'}})")
        memory.save_context({"input": text}, {"response": "OK"})
        _expect_window(trial, memory, lines, 2)
    trial.then("memory.memory_variables")
    trial.expect(list(memory.memory_variables), ["history"])
    trial.then("memory.clear()", "memory.load_memory_variables({})")
    memory.clear()
    trial.expect(memory.load_memory_variables({}), {"history": ""}, rule="`clear` empties it.")


def _expect_window(trial: Trial, memory: Any, lines: list[str], k: int, was: int = -1) -> None:
    def history(kept: list[str]) -> dict[str, str]:
        return {"history": "\n".join(kept)}

    trial.then("memory.load_memory_variables({})")
    got = memory.load_memory_variables({})
    if isinstance(got, dict) and isinstance(got.get("history"), str):  # either layout will do
        got = got | {"history": got["history"].replace("one\n  two", "one\ntwo")}
    trial.expect(
        got,
        history(lines[-2 * k :] if k else []),
        Mistake(
            "minus-zero",
            lambda got: k == 0 and got == history(lines),
            "With k=0 you returned everything. Beware that `[-0:]` is the whole list.",
        ),
        Mistake(
            "turns-deleted",
            lambda got: was >= 0 and got == history(lines[-2 * was :] if was else []),
            "`k` was raised, but the older turns did not come back. Keep every message, and "
            "trim only what you load.",
        ),
        Mistake(
            "negative-start",
            history(lines[len(lines) - 2 * k :]),
            "There are fewer than `k` turns, so your slice starts at a negative number and "
            "counts from the end. Don't let the start go below 0.",
        ),
        Mistake(
            "counts-messages",
            history(lines[-k:]),
            "You kept `k` messages. A turn is two messages: the customer's, and the reply.",
        ),
        Mistake(
            "oldest-turns",
            history(lines[: 2 * k]),
            "Those are the oldest turns. A window shows the newest.",
        ),
        rule='Return `{"history": ...}`, with the transcript of the last `k` turns.',
    )


@exercise.task(
    "trim_chat",
    title="Trim by whole turns",
    points=3,
    instead_of=[ConversationTokenBufferMemory],
    hints=[
        "Set the system message aside first, and take its cost off the budget.",
        "Pair up the rest: `zip(messages[1::2], messages[2::2])` gives the turns.",
        "Walk back from the newest turn, as `turns_within` does in the lesson. Then put what you "
        "kept in order again, after the system message.",
    ],
)
def check_trim_chat(trim_chat: Any, trial: Trial) -> None:
    counters = {"lambda text: len(text.split())": lambda text: len(text.split()), "len": len}
    chats = [[], [2, 1], [2, 1, 3, 1], [1, 2, 5, 3, 2, 1], [1, 3, 0, 0], [1, 2] * 5]  # in words
    for (name, count), sizes in product(counters.items(), chats):
        texts = {size: trial.words(size) for size in sizes}  # so some turns are alike
        messages: list[Message] = [SystemMessage(trial.words(2))]
        for said, reply in zip(sizes[::2], sizes[1::2], strict=True):
            messages += [HumanMessage(texts[said]), AIMessage(texts[reply])]
        costs = [count(message.content) for message in messages]
        fits = {costs[0] + sum(costs[start:]) for start in range(1, len(costs) + 1)}
        fits |= {sum(costs[:end]) for end in range(len(costs))}
        budgets = {fit + step for fit in fits for step in (-2, -1, 0, 1)} | {sum(costs) + 9}
        # The task does not say whether an empty turn fits when the system message does not.
        lowest = 0 if all(costs) else costs[0]
        for budget in sorted((each for each in budgets if each >= lowest), reverse=True):
            trial.example(f"messages = {messages}", f"trim_chat(messages, {budget}, {name})")
            given = list(messages)
            got = trim_chat(given, budget, count)
            _expect_trimmed(trial, got, messages, costs, budget)
            trial.require(
                given == messages and got is not given,
                "input-changed",
                "You changed the caller's list, or handed the same list back. It may be the "
                "only copy of the chat: build a new one.",
            )


def _fitting(messages: list[Message], costs: list[int], left: int, step: int = 2) -> list[Message]:
    starts = (start for start in range(1, len(costs), step) if sum(costs[start:]) <= left)
    return [messages[0], *messages[next(starts, len(costs)) :]]


def _expect_trimmed(
    trial: Trial, got: Any, messages: list[Message], costs: list[int], budget: int
) -> None:
    left = budget - costs[0]
    expected = _fitting(messages, costs, left)
    trial.expect(
        got,
        expected,
        Mistake(
            "system-lost",
            lambda got: isinstance(got, list) and messages[0] not in got,
            "The system message is gone. It must always stay, and it goes first.",
        ),
        Mistake(
            "order",
            lambda got: sorted(map(repr, got)) == sorted(map(repr, expected)),
            "These are the right messages in the wrong order. Return them oldest first.",
        ),
        Mistake(
            "half-turn",
            lambda got: isinstance(got[1], AIMessage),
            "A reply is kept without its question. Keep or drop the two together.",
        ),
        Mistake(
            "exact-fit",
            _fitting(messages, costs, left - 1),
            "A turn that fits exactly was dropped. An exact fit counts.",
        ),
        Mistake(
            "system-free",
            _fitting(messages, costs, budget),
            "The result is over the budget. Add up what you kept: the system message's tokens "
            "count too.",
        ),
        Mistake(
            "not-newest",
            lambda got: all(m in messages for m in got) and got[1:] != messages[1 - len(got) :],
            "You kept an older turn while dropping a newer one. Start from the newest, and stop "
            "at the first turn that does not fit.",
            applies=isinstance(got, list) and len(got) > 1 and messages[1:3] != messages[3:5],
        ),
        rule="Keep the newest whole turns that fit, pricing each message by `count(its content)`.",
    )


@exercise.task(
    "first_overflow",
    title="Predict the overflow",
    points=3,
    hints=[
        "Loop with `enumerate`. The turns before turn `index` are `turns[:index]`.",
        "There are three kinds of `k`: `None`, 0, and more than 0. Test with `k is None`.",
        "The turn's own reply plays no part. `reserve` stands in for it.",
    ],
)
def check_first_overflow(first_overflow: Any, trial: Trial) -> None:
    chats = [sorted(_sizes(trial, size)) for size in [1, 2, 3, 6, 0]]
    chats += [[(5, 40), (2, 1), (1, 1), (60, 90), (1, 1), (1, 1)], _sizes(trial, 1) * 7]
    for k, turns in product([None, 1, 0, 2, 4], chats):
        fixed, reserve = trial.random.randint(40, 60), trial.random.randint(25, 30)
        if turns is chats[-1]:
            fixed = reserve = 0
        needs = [prompt + reserve for prompt in _prompts(turns, fixed, k)]
        for context in sorted({900, *needs, *(need - 1 for need in needs)}, reverse=True):
            trial.example(f"first_overflow({turns}, {fixed}, {context}, {reserve}, {k})")
            got = first_overflow(list(turns), fixed, context, reserve, k)
            _expect_overflow(trial, got, turns, fixed + reserve - context, reserve, k)


def _expect_overflow(
    trial: Trial, got: Any, turns: Sizes, excess: int, reserve: int, k: int | None
) -> None:
    """`excess` is how far over the context a turn would be with no messages at all."""

    def first(excess: int, k: int | None) -> int | None:
        return next((n for n, over in enumerate(_prompts(turns, excess, k), 1) if over > 0), None)

    expected = first(excess, k)
    mistakes = [
        Mistake(
            "exact-fit",
            first(excess + 1, k),
            "That turn fits exactly, or you counted too much. It overflows only if it needs "
            "more than `context`.",
        ),
        Mistake(
            "from-zero",
            lambda got: got + 1 == expected,
            "You are one short each time. Turns are numbered from 1, and `enumerate` starts at 0.",
        ),
        Mistake(
            "no-reserve",
            first(excess - reserve, k),
            "You counted too little. Besides the prompt, `reserve` tokens must fit for the reply.",
        ),
    ]
    if k is not None:
        why = "`[-0:]` is the whole list, and `not k` is true of both 0 and `None`."
        cause = f"With k=0 no earlier turn is sent. Take care: {why}"
        window = "Only the last `k` earlier turns are in the prompt, and you counted them all."
        mistakes.insert(0, Mistake("whole-past", first(excess, None), window if k else cause))
        early = (
            "This turn has fewer than `k` turns before it, and you missed them. A slice that "
            "starts below 0 counts from the end: don't let the start go below 0."
        )
        missed = Mistake(
            "negative-start",
            lambda got: expected and 1 < expected <= k and (got is None or got > expected),
            early,
        )
        mistakes.insert(1, missed)
    trial.expect(
        got,
        expected,
        *mistakes,
        Mistake("not-none", lambda got: expected is None and not got, "Return `None` if all fit."),
        Mistake("overflow-missed", None, "A turn overflows here, but you returned `None`."),
        rule="A turn needs `fixed`, the last `k` earlier turns, its message and `reserve`.",
    )

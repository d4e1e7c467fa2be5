"""Checks for the project. They see only prompts, replies and files, so any design can pass."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from shutil import copytree
from tempfile import TemporaryDirectory
from typing import Any

from memkit.course import Exercise, Trial
from memkit.models.scripted import ScriptedModel

exercise = Exercise("16", "Your own assistant")
exercise.question(
    "design",
    title="One design choice",
    rubric={
        "Names a choice, and an alternative to it": 1,
        "Backs the choice with a measurement": 2,
        "Names a case that still fails, and its cause": 2,
    },
)

BUDGET = 150
_FACT = re.compile(r"(?im)(?:^(\d+)\. )?(?:my|the user's) (\w+ code) is (?:now )?(\d{4})")


def _take_notes(prompt: str) -> str:
    """The stand-in writer: it copies out the last value of each code in its prompt.

    Asked for ADD lines, it writes one for each code that is not in a numbered fact. It closes the
    older fact with CLOSE or with REPLACE, whichever the prompt asks for.
    """
    lines, known = dict[str, str](), dict[str, tuple[str, str]]()
    for number, written, value in _FACT.findall(prompt):
        name = written.lower()
        fact = f"The user's {name} is {value}."
        if "ADD" not in prompt:
            lines[name] = fact
        elif number:
            known[name] = number, fact
        elif name not in known:
            lines[name] = f"ADD {fact}"
        elif "CLOSE" in prompt:
            lines[name] = f"ADD {fact}\n{known[name][1]} CLOSE"
        else:
            lines[name] = f"REPLACE {known[name][0]} {fact}"
    return "\n".join(lines.values()) or "NONE"


class _Story:
    """A learner's assistant in a folder of its own, and the steps taken so far."""

    def __init__(self, make: Any, trial: Trial, scratch: Path, budget: int) -> None:
        self.make, self.trial, self.budget, self.folder = make, trial, budget, scratch / "a"
        self.folder.mkdir()
        self.codes = [str(code) for code in trial.random.sample(range(1000, 10000), 4)]
        self.reply = f"Fine, {trial.words(1)}."
        self.llm = ScriptedModel(self.reply)
        trial.example("# A new, empty folder")
        self._start()

    def _start(self) -> None:
        self.trial.then(f"assistant = make_assistant(folder, llm, writer, {self.budget})")
        self.assistant = self.make(self.folder, self.llm, ScriptedModel(_take_notes), self.budget)

    def restart(self) -> None:
        """Start again from a copy of the folder, so that only what is in the files carries over."""
        self.trial.then("# A restart: only the folder's files are left")
        self.folder = copytree(self.folder, self.folder.with_name(f"{self.folder.name}a"))
        self._start()

    def say(self, user: str, text: str, quietly: bool = False) -> str:
        """Take a turn, and return the prompt that `llm` was sent."""
        if not quietly:
            self.trial.then(f"assistant.chat({user!r}, {text!r})")
        calls = len(self.llm.prompts)
        reply, prompts = self.assistant.chat(user, text), self.llm.prompts[calls:]
        self.trial.require(
            len(prompts) == 1 and isinstance(reply, str) and self.reply in reply,
            "no-reply",
            "`chat` must call `llm` once, and return its reply. Use `writer` for any notes.",
            got=f"{len(prompts)} calls, and {reply!r}",
        )
        self.require(text in prompts[0], "no-message", "The new message is missing.", prompts[0])
        return prompts[0]

    def small_talk(self, user: str, turns: int = 20) -> list[str]:
        """Chat until the whole past no longer fits in the budget."""
        self.trial.then(f"# {user} chats about other things, for {turns} turns")
        texts = [f"Tell me about {self.trial.words(5)}." for _ in range(turns)]
        return [self.say(user, text, quietly=True) for text in texts]

    def require(self, holds: bool, label: str, cause: str, prompt: str) -> None:
        self.trial.require(holds, label, cause, got=f"This prompt:\n{prompt}")


@contextmanager
def _story(make: Any, trial: Trial, budget: int = BUDGET) -> Iterator[_Story]:
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        yield _Story(make, trial, Path(scratch), budget)


_Check = Callable[[Any, Trial], None]


def _behaviour(id: str, title: str, *hints: str) -> Callable[[_Check], _Check]:
    return exercise.task(
        id, title=title, points=2, answer="make_assistant", hints=hints, seconds=20
    )


@_behaviour(
    "restarts",
    "Remember across a restart",
    "Write each turn to a file or a database inside `folder`, as soon as it happens.",
    "Twenty turns later, a window has lost the fact. Search the past, or keep notes.",
)
def check_restarts(make: Any, trial: Trial) -> None:
    with _story(make, trial) as story:
        locker, gate, *_ = story.codes
        story.say("ana", f"My locker code is {locker}.")
        story.restart()
        prompt = story.say("ana", "What is my locker code?")
        cause = "The code was not in the prompt after a restart. Store each turn inside `folder`."
        story.require(locker in prompt, "not-stored", cause, prompt)
        story.say("ana", f"My gate code is {gate}.")
        story.small_talk("ana")
        story.restart()
        for name, code in [("gate", gate), ("locker", locker)]:
            prompt = story.say("ana", f"What is my {name} code?")
            cause = "An old fact did not reach the prompt. Search the past, or keep notes."
            story.require(code in prompt, "old-fact-lost", cause, prompt)


@_behaviour(
    "users_apart",
    "Keep users apart",
    "File everything under `user`: the turns, and any notes or search index made from them.",
    "A user's name is not a safe file name. Make it a key in a dict or a database, or encode it.",
)
def check_users_apart(make: Any, trial: Trial) -> None:
    for users in [["ana", "ben"], ["ana", "Ana", "ana b", "ana/b"]]:
        with _story(make, trial) as story:
            codes = dict(zip(users, story.codes, strict=False))
            trial.if_raises(OSError, "file-name", "A user's name may not be a valid file name.")
            for user, code in codes.items():
                story.say(user, f"My locker code is {code}.")
            for _ in ("before a restart", "after it"):
                for user, code in codes.items():
                    prompt = story.say(user, "What is my locker code?")
                    leaked = any(other in prompt for other in codes.values() if other != code)
                    cause = "Another user's code is in this prompt. File everything under `user`."
                    story.require(not leaked, "leak", cause, prompt)
                    story.require(code in prompt, "own-lost", "The user's code is missing.", prompt)
                story.restart()


@_behaviour(
    "in_budget",
    "Stay within the budget",
    "The budget is for the whole prompt: your instructions, the past and the new message.",
    "Measure the prompt with `llm.count_prompt_tokens`, and drop something until it fits.",
)
def check_in_budget(make: Any, trial: Trial) -> None:
    for budget in [BUDGET, 100, 260]:
        with _story(make, trial, budget) as story:
            story.say("ana", f"My locker code is {story.codes[0]}.")
            prompt = story.say("ana", "What is my locker code?")
            cause = "The turn before would fit, and it is missing. Use the budget that you have."
            story.require(story.codes[0] in prompt, "nothing-kept", cause, prompt)
            cause = "A prompt in this chat had {} tokens, and the budget is {}."
            for prompt in story.small_talk("ana"):
                size = story.llm.get_num_tokens(prompt)
                story.require(size <= budget, "over-budget", cause.format(size, budget), prompt)
            cause += " A long message leaves less room for the past."
            for words in [budget // 2, 3, budget // 2 - 1, budget // 2 - 2]:
                prompt = story.say("ana", trial.words(words))
                size = story.llm.get_num_tokens(prompt)
                story.require(size <= budget, "long-message", cause.format(size, budget), prompt)


@_behaviour(
    "corrections",
    "Follow a correction",
    "A search puts the best match first or last, and that may be the old value.",
    "Either keep only the newer fact, or show what you found in the order in which it was said.",
)
def check_corrections(make: Any, trial: Trial) -> None:
    with _story(make, trial) as story:
        old, new, newest, gate = story.codes
        story.say("ana", f"My locker code is {old}.")
        story.say("ana", f"My gate code is {gate}.")
        for stale, code, opening in [([old], new, "Oh,"), ([old, new], newest, "It changed, and")]:
            story.small_talk("ana", 3)
            story.say("ana", f"{opening} my locker code is now {code}.")
            story.small_talk("ana")
            story.restart()
            prompt = story.say("ana", "What is my locker code?")
            story.require(code in prompt, "new-missing", "The new code is missing.", prompt)
            is_last = all(prompt.rfind(value) < prompt.rfind(code) for value in stale)
            cause = "An old code comes after the new one, so a model would take it for the latest."
            story.require(is_last, "old-last", cause, prompt)
        prompt = story.say("ana", "What is my gate code?")
        cause = "Correcting the locker code lost the gate code, which had not changed."
        story.require(gate in prompt, "other-lost", cause, prompt)


@_behaviour(
    "forgetting",
    "Forget on request",
    "List every place that holds the user's words: files, notes, and variables in your object.",
    "Delete only that user's data, and do it in the folder as well as in the running program.",
)
def check_forgetting(make: Any, trial: Trial) -> None:
    with _story(make, trial) as story:
        secret, other, later, _ = story.codes
        story.say("ana", f"My locker code is {secret}.")
        story.small_talk("ana")
        story.say("anabel", f"My locker code is {other}.")
        for user in ["ana", "nobody"]:
            trial.then(f"assistant.forget({user!r})")
            story.assistant.forget(user)
        for file in filter(Path.is_file, story.folder.rglob("*")):
            cause = f"The forgotten code is still in the file {file.name!r}."
            trial.require(f"code is {secret}".encode() not in file.read_bytes(), "on-disk", cause)
        for _ in ("before a restart", "after it"):
            prompt = story.say("ana", "What is my locker code?")
            cause = "The forgotten code came back. Delete it from every place that holds it."
            story.require(secret not in prompt, "not-forgotten", cause, prompt)
            prompt = story.say("anabel", "What is my locker code?")
            cause = "Forgetting one user lost what another had said."
            story.require(other in prompt, "others-lost", cause, prompt)
            story.restart()
        story.say("ana", f"My gate code is {later}.")
        prompt = story.say("ana", "What is my gate code?")
        cause = "A user who was forgotten must be able to start again."
        story.require(later in prompt, "no-fresh-start", cause, prompt)

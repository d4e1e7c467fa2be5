"""Fit a memory to a prompt: check that their names agree, and put one into the other."""

import re
from typing import Any

from memkit.default_prompt import DefaultPrompt
from memkit.memory.base import Memory, members_of
from memkit.memory.composition import ReadOnlySharedMemory
from memkit.messages import Message, messages_from_dict
from memkit.prompts import ChatPromptTemplate, Prompt
from memkit.speakers import indent
from memkit.transcript import as_messages, as_text, get_buffer_string


def check_fit(prompt: Prompt, memory: Memory, input_key: str, output_key: str) -> None:
    """Refuse a prompt, a memory and keys that disagree, and say how to mend them."""
    loaded, gaps = list(memory.memory_variables), list(prompt.input_variables)
    names = [input_key, output_key, *loaded]
    if twice := [name for name in names if names.count(name) > 1]:
        raise ValueError(
            f"{twice[0]!r} names two things. Make input_key, output_key and memory_key differ."
        )
    for member in members_of(memory):
        for setting, key in [("input_key", input_key), ("output_key", output_key)]:
            if (theirs := getattr(member, setting, None)) not in (None, key):
                raise ValueError(
                    f"the memory has {setting}={theirs!r} but the chain has {setting}={key!r}. "
                    "Give both the same one."
                )
    unfilled = [name for name in gaps if name not in (*loaded, input_key)]
    gaps += getattr(prompt, "optional_variables", [])
    unused = [name for name in loaded if name not in gaps]
    if input_key not in gaps:
        other = f", or pass input_key={unfilled[-1]!r}" if unfilled else ""
        raise ValueError(f"the prompt has no {{{input_key}}} for the user's text. Add it{other}.")
    if unfilled and unused:
        raise ValueError(
            f"the prompt asks for {{{unfilled[0]}}} but the memory supplies {unused[0]!r}. Give "
            f"the memory memory_key={unfilled[0]!r}, or write {{{unused[0]}}} in the prompt."
        )
    if unused:
        raise ValueError(
            f"the memory supplies {unused[0]!r} but the prompt never uses it, so the model would "
            f"remember nothing. Add {{{unused[0]}}} to the prompt."
        )
    if unfilled:
        raise ValueError(
            f"nothing fills {{{unfilled[0]}}} in the prompt. "
            f"Remove it, or fill it first with prompt.partial({unfilled[0]}=...)."
        )


def build_prompt(
    prompt: Any, memory: Memory, values: dict[str, Any], input_key: str, chat: bool
) -> tuple[str | list[Message], tuple[str, ...]]:
    """Return what to send, and the strings at which a model starts to invent the next turn.

    `chat` says whether the model takes messages. Only a text prompt needs stop strings.
    """
    if chat and type(prompt) is DefaultPrompt:
        return prompt.format_messages(**values), ()
    prefixes = _prefixes(memory) or ["Human", "AI"]
    human, ai = prefixes[:2]
    speakers = [*prefixes, *_labels(prompt, input_key)]
    is_text = not hasattr(prompt, "format_messages")
    parts = [] if is_text else getattr(prompt, "messages", [])
    places = [part.variable_name for part in parts if hasattr(part, "variable_name")]
    values = {
        name: _for_place(prompt, name, value) if name in places else as_text(value, human, ai)
        for name, value in values.items()
    }
    if is_text or not places:  # the history is written as text, so typed text could pass for it
        values[input_key] = indent(values[input_key], speakers)
    stop = tuple(dict.fromkeys(f"\n{name}:" for name in ["Human", "AI", *speakers]))
    if is_text:
        return prompt.format(**values), stop
    messages = messages_from_dict(prompt.format_messages(**values))
    return (messages, ()) if chat else (f"{get_buffer_string(messages, human, ai)}\n{ai}:", stop)


def _for_place(prompt: Any, name: str, value: Any) -> Any:
    """LangChain's placeholders take neither text nor our messages, but they do take pairs."""
    if isinstance(prompt, ChatPromptTemplate):
        return value
    return [(message.role, message.content) for message in as_messages(name, value)]


def _prefixes(memory: Any) -> list[str]:
    """What a memory, and any memories inside it, call the user and the model, in pairs."""
    prefixes = []
    for member in members_of(memory):
        if isinstance(member, ReadOnlySharedMemory):
            prefixes += _prefixes(member.memory)
        elif hasattr(member, "human_prefix"):
            prefixes += [member.human_prefix, getattr(member, "ai_prefix", "AI")]
    return prefixes


def _labels(prompt: Any, input_key: str) -> list[str]:
    """The speakers in a text template that ends like "Customer: {input}", then "Agent:"."""
    ending = rf"^(\w[\w ]*): *\{{{re.escape(input_key)}\}}\s*(?:^(\w[\w ]*):\s*\Z)?"
    found = re.search(ending, getattr(prompt, "template", ""), re.MULTILINE)
    return [label for label in found.groups() if label] if found else []

"""What the user docs of a release show keeps working.

names.txt has a line for each name and member, with its arguments; `=` marks an optional one.
commands.txt has a line for each command, with its flags and their choices.
"""

import inspect
from pathlib import Path
from pkgutil import resolve_name

import click
import pytest

import memkit
from memkit.cli import main

HERE = Path(__file__).parent


def lines(name):
    return (HERE / name).read_text(encoding="utf-8").splitlines()


def is_kept(promise):
    path, _, arguments = promise.removesuffix(")").partition("(")
    owner_path, _, name = path.rpartition(".")
    owner = resolve_name(owner_path)
    if not hasattr(owner, name):  # a field is only on instances
        return any(name in inspect.get_annotations(cls) for cls in getattr(owner, "__mro__", []))
    return "(" not in promise or takes(getattr(owner, name), arguments.replace(",", " ").split())


def takes(function, arguments):
    """Does it take these by name, and in order up to the `*`, and need no others?"""
    found = dict(inspect.signature(function).parameters)
    found.pop("self", None)
    for name, field in getattr(function, "model_fields", {}).items():
        default = inspect.Parameter.empty if field.is_required() else None
        setting = inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default)
        found.setdefault(name, setting)
    names = [argument.rstrip("=") for argument in arguments]
    in_order = names[: names.index("*")] if "*" in names else names
    positional = [p.name for p in found.values() if p.kind == p.POSITIONAL_OR_KEYWORD]
    named = [p for p in found.values() if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)]
    required = {p.name for p in named if p.default is p.empty}
    return (
        set(names) - {"*"} <= set(found)
        and positional[: len(in_order)] == in_order
        and required <= set(arguments)
    )


def test_every_documented_name_is_kept():
    assert [promise for promise in lines("names.txt") if not is_kept(promise)] == []


@pytest.mark.parametrize(
    "lost",
    [
        "memkit.Gone",
        "memkit.LLMChain.gone",
        "memkit.LLMChain.batch(inputs, *, gone=)",
        "memkit.LLMChain.batch(config=, inputs)",
        "memkit.LLMChain.batch(inputs=)",
    ],
)
def test_each_kind_of_loss_is_noticed(lost):
    assert not is_kept(lost)


@pytest.mark.parametrize("line", lines("commands.txt"), ids=lambda line: line.split()[0])
def test_every_documented_command_is_kept(line):
    name, *flags = line.split()
    today = set()
    for option in main.get_command(click.Context(main), name).params:
        today |= {*option.opts, *option.secondary_opts}
        today |= {f"{option.opts[0]}={choice}" for choice in getattr(option.type, "choices", [])}
    assert set(flags) <= today


@pytest.mark.parametrize(
    ("sample", "instructions"),
    [("chain-1.json", "Use what the user told you earlier."), ("chain-edited-1.json", "Rhyme.")],
)
def test_a_released_chain_with_the_default_prompt_opens_whole(sample, instructions):
    text = (HERE.parent / "formats" / sample).read_text(encoding="utf-8")
    chain = memkit.ConversationChain.from_json(text, llm=memkit.ScriptedModel("Biscuit."))
    system, *dialogue = chain.preview("What is my dog called?").prompt
    assert instructions in system.content
    assert dialogue == [
        memkit.HumanMessage("My dog is called Biscuit."),
        memkit.AIMessage("Noted."),
        memkit.HumanMessage("What is my dog called?"),
    ]

"""Examples of answering, in every layout that the library and the lessons send.

A model soon learns to say "You haven't told me" to whatever sounds like a question that it once
declined. So each layout asks some questions twice, just before their facts are told and again at
the end. Only the prompt can then tell the two replies apart.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import cycle
from random import Random

from memkit.context import as_note, quote_facts, quote_messages
from memkit.memory.prompts import ENTITY_MEMORY_CONVERSATION_TEMPLATE
from memkit.messages import AIMessage, HumanMessage, Message, SystemMessage, get_buffer_string
from memkit.prompts import INSTRUCTIONS
from training import questions
from training.chats import Chat, Fact, Question, Turn
from training.examples import DECLINING, OPENING, Example
from training.questions import told, untold

Prompt = str | list[Message]

BLAND = ["Noted.", "Understood!", "Got it.", "Thank you.", "I see.", "Okay."]
_OPENINGS = ["", "", "A friendly assistant is chatting with a customer.\n", f"{INSTRUCTIONS}\n\n"]
# A reply to news can open in a thousand ways. Each is then less likely than an answer that doesn't
# fit, and the model takes the likeliest. So these replies are given one of a few openings.
_HEARD = ["Got it.", "Okay.", "Thanks."]
_NOT_IN_THE_PAGES = "I don't know. The help pages don't say."


def dialogue(chat: Chat, dice: Random) -> Iterator[Example]:
    """A whole chat as a buffer shows it, with questions asked along the way."""
    as_text, bland = dice.random() < 0.1, dice.choice([0, 0.15, 0.15, 0.3, 0.3, 1])
    system, opening = _system(chat, dice), chat.system + "\n" if chat.system else ""
    opening = opening or dice.choice(_OPENINGS)
    past: list[Message] = []

    def after_past(turn: Turn) -> Example:
        messages = [*past, HumanMessage(turn.said)]
        text = f"{opening}{get_buffer_string(messages)}\nAI:"
        return _example(text if as_text else [*system, *messages], turn)

    current = chat.facts_before(len(chat.turns))
    asked, others = questions.one_each(current, dice), questions.one_each(current, dice)
    twice = _asked_twice(list(asked), 1, dice)
    for position, turn in enumerate(_with_openings(chat)):
        for fact in turn.facts:
            if fact in others and not fact.ends and dice.random() < 0.6:
                yield _choice(after_past(untold(others[fact])))
        for early in [untold(asked[fact]) for fact in turn.facts if fact in twice]:
            yield after_past(early)
            past += _messages([early]) if dice.random() < 0.3 else []
        if turn.facts and dice.random() < bland:
            past += _messages([Turn(turn.said, dice.choice(BLAND))])
        else:
            yield after_past(turn)
            past += _messages([_sometimes_misheard(turn, chat.turns[:position], dice)])
        if dice.random() < 0.25:
            aside = questions.just_asked(chat, chat.facts_before(position + 1), dice)
            for one in aside * dice.choice([1] * 9 + [2]):
                yield after_past(one)
                past += _messages([one])
    yield from (after_past(told(asked.pop(fact))) for fact in twice)
    yield from map(after_past, questions.about_replies(chat.turns)[:1])
    if len(chat.turns) > 1:  # a chat of one turn teaches only how to open
        yield from map(after_past, questions.closing_questions(chat, asked, dice))
    for turn in [*map(told, others.values()), *map(untold, chat.unanswerable)]:
        yield _choice(after_past(turn))


def quoted(chat: Chat, dice: Random) -> Iterator[Example]:
    """Old messages quoted as a search would find them, after up to two turns of dialogue."""
    end = dice.randint(len(chat.turns) * 3 // 4, len(chat.turns))
    start = max(end - dice.choice([0, 0, 1, 1, 2]), 0)
    facts, turns = chat.facts_before(end), _with_openings(chat)
    wanted = dice.sample(facts, min(5, len(facts))) + [fact for fact in facts if fact.ends]
    found = {version.told_at for fact in wanted for version in fact.versions}
    found.add(dice.randrange(end))
    shown = [fact for fact in facts if fact.told_at in found or fact.told_at >= start]
    recent = turns[start:end] + _just_asked(chat, facts, dice)[: dice.choice([0, 1, 1])]
    recent = recent[:2]
    share = dice.choice([0, 0.2, 0.5, 1])  # of the replies that are quoted too
    lines: list[tuple[int, Message]] = []
    for at in sorted(found - {*range(start, end)}):
        aside = _just_asked(chat, facts, dice) if dice.random() < 0.1 else []
        for turn in [turns[at], *aside]:
            lines += [(at, one) for one in _messages([turn])[: 1 + (dice.random() < share)]]

    def prompt(said: str, before: int) -> Prompt:
        quotes = quote_messages(one for at, one in lines if at < before)
        message = HumanMessage(f"{quotes}\n\n{said}".lstrip())
        return [SystemMessage(chat.system or INSTRUCTIONS), *_messages(recent), message]

    yield from _searched(chat, prompt, shown, start, end, dice)
    for turn in questions.about_replies(turns[start:end]):
        yield _example(prompt(turn.said, end), turn)


def noted(chat: Chat, dice: Random) -> Iterator[Example]:
    """Notes in place of turns: a list of facts, a summary, or notes in a prompt of one's own."""
    end = dice.randint(len(chat.turns) * 2 // 3 or 1, len(chat.turns))
    listed = facts = chat.facts_before(end)
    if dice.random() < 0.7:  # stale facts stay in a summary, and wherever a writer missed a change
        listed = [fact for turn in chat.turns[:end] for fact in turn.facts]
    last = _with_openings(chat)[end - 1 : end]
    recent = _messages(_just_asked(chat, facts, dice) if dice.random() < 0.6 else last)
    layout = dice.choice(["facts"] * 12 + ["summary"] * 3 + ["profile", "entities", "text"])
    system = chat.system or INSTRUCTIONS

    def prompt(said: str, before: int) -> Prompt:
        texts = [fact.text for fact in listed if fact.told_at < before]
        if layout == "facts":
            message = f"{quote_facts(texts)}\n\n{said}".lstrip()
            return [SystemMessage(system), *recent, HumanMessage(message)]
        notes = "\n".join(f"- {text}" for text in texts)
        if layout == "text":
            template = ENTITY_MEMORY_CONVERSATION_TEMPLATE
            return template.format(entities=notes, history=recent, input=said)
        if layout != "summary":
            notes = "\n".join([f"{layout}:", *texts])
        return [SystemMessage(f"{system}\n\n{notes}".strip()), HumanMessage(said)]

    yield from _searched(chat, prompt, facts, end - 1, end, dice)


def profile(chat: Chat, dice: Random) -> Iterator[Example]:
    """Notes that are only `slot: value` lines, as from a memory of one's own that holds a dict."""
    values = dict(pair for turn in chat.turns for pair in turn.labels.get("P", []))
    known = dict(dice.sample(list(values.items()), max(len(values) - dice.choice([0, 1]), 0)))
    notes = f"{dice.choice(['profile', 'facts', 'user', 'notes'])}:\n{as_note(known)}"
    for slot in chat.slots.split(", "):
        asked = dice.choice(["What is my {}?", "whats my {}", "Do you know my {}?"]).format(slot)
        question = Question(
            asked, f"Your {slot} is {known.get(slot)}.", f"You haven't told me your {slot}."
        )
        prompt = [SystemMessage(f"{INSTRUCTIONS}\n\n{notes}"), HumanMessage(asked)]
        yield _example(prompt, told(question) if slot in known else untold(question))


def documents(chat: Chat, dice: Random) -> Iterator[Example]:
    """Help pages beside facts, as in lesson 19. Some questions are asked without their page too."""
    facts, [turn] = chat.facts_before(1), chat.turns
    pages = dice.sample(turn.labels["D"], len(turn.labels["D"]))
    missing, _ = dice.choice(pages)

    def prompt(said: str, without: str = "") -> Prompt:
        lines = [f"[{name}] {text}" for name, text in pages if name != without]
        parts = ["\n".join(["From the help pages:", *lines]), quote_facts(f.text for f in facts)]
        return [SystemMessage(INSTRUCTIONS), HumanMessage("\n\n".join([*parts, said]))]

    for page, text in turn.labels["W"]:
        said, answer = text.split(" | ")
        yield Example(prompt(said), answer)
        if page == missing:
            yield Example(prompt(said, without=page), _NOT_IN_THE_PAGES, 0.3)
    yield from (Example(prompt(q.text), q.answer) for fact in facts for q in fact.questions)
    yield from (Example(prompt(q.text), _NOT_IN_THE_PAGES, 0.3) for q in chat.unanswerable)


def general(chat: Chat, dice: Random) -> Iterator[Example]:
    """An ordinary request, so that the model stays an ordinary assistant."""
    past = _system(chat, dice)
    for turn in chat.turns:
        yield Example([*past, HumanMessage(turn.said)], turn.reply, 0.5, {OPENING: 1}, general=True)
        past += _messages([turn])


def _searched(
    chat: Chat,
    prompt: Callable[[str, int], Prompt],
    shown: list[Fact],
    start: int,
    end: int,
    dice: Random,
) -> Iterator[Example]:
    """What is said after a list of what came before a position. From `start` on it is dialogue."""
    asked = questions.one_each(shown, dice)
    for fact in _asked_twice([fact for fact in asked if 0 < fact.told_at < start], 1, dice):
        question = asked.pop(fact)
        yield _example(prompt(question.text, fact.told_at), untold(question))
        yield _example(prompt(question.text, end), told(question))
        # A short list must not be a sign that the answer is missing.
        known = [one for one in chat.facts_before(fact.told_at) if one in shown]
        for other in [*questions.one_each(known, dice).values()][: dice.choice([0, 1])]:
            yield _example(prompt(other.text, fact.told_at), told(other))
    turns = _with_openings(chat)
    for at in dice.sample(range(start), min(3, start)):  # a reply to news must not repeat the list
        yield _example(prompt(turns[at].said, at), turns[at])
    for turn in questions.closing_questions(chat, asked, dice) + turns[end:][:1]:
        yield _example(prompt(turn.said, end), turn)
    others = questions.one_each(shown, dice)
    missing = [fact for fact in chat.facts_before(len(chat.turns)) if fact.told_at >= end]
    later = questions.one_each([fact for fact in missing if not fact.ends], dice).values()
    for turn in [*map(told, others.values()), *map(untold, [*chat.unanswerable, *later])]:
        yield _choice(_example(prompt(turn.said, end), turn))


def _choice(example: Example) -> Example:
    """Keep only whether the example declines."""
    return replace(example, reply="")


def _sometimes_misheard(turn: Turn, before: list[Turn], dice: Random) -> Turn:
    """Now and then, give news an older reply. A later answer must believe the user, not the AI."""
    stale = [one for one in before if any(fact.ends in one.facts for fact in turn.facts)]
    if turn.facts and before and dice.random() < 0.1:
        return replace(turn, reply=dice.choice(stale or before).reply)
    return turn


def _just_asked(chat: Chat, facts: list[Fact], dice: Random) -> list[Turn]:
    """It is about the first turn at most, so that it gives away no fact that is asked twice."""
    return questions.just_asked(chat, [fact for fact in facts if fact.told_at == 0], dice)


def _asked_twice(facts: list[Fact], most: int, dice: Random) -> list[Fact]:
    new = [fact for fact in facts if not fact.ends]
    return dice.sample(new, min(most, (len(new) + 2) // 3))


def _example(prompt: Prompt, turn: Turn) -> Example:
    if "answer" in turn.labels:
        return Example(prompt, turn.reply, 0.8, {OPENING: 0.7}, declines=False)
    if "untold" in turn.labels:
        declines = turn.reply.startswith(DECLINING) or None
        return Example(prompt, turn.reply, 0.2, {OPENING: 0.4}, declines=declines)
    if turn.reply.startswith(tuple(_HEARD)):
        return Example(prompt, turn.reply, 0.45, {r"^[^.]+\.": 0.8})
    if turn.labels.keys() & {"request", "T", "K"}:
        return Example(prompt, turn.reply, 0.15, {OPENING: 0.6}, declines=False)
    return Example(prompt, turn.reply, 0.25, {OPENING: 0.5})


def _with_openings(chat: Chat) -> list[Turn]:
    """A chat's turns, in which the replies to plain news take the openings by turns."""
    turns, openings = [], cycle(_HEARD)
    for position, turn in enumerate(chat.turns):
        if turn.facts and position and not chat.system and not turn.labels.keys() & {"T", "K"}:
            own = r"^(Got it|Okay|OK|Thanks|Noted|Understood|Right|Done|No problem)[,.!:] "
            rest = re.sub(own, "", turn.reply)
            turn = replace(turn, reply=f"{next(openings)} {rest[0].upper()}{rest[1:]}")
        turns.append(turn)
    return turns


def _system(chat: Chat, dice: Random) -> list[Message]:
    text = chat.system or (INSTRUCTIONS if dice.random() < 0.8 else "")
    return [SystemMessage(text)] if text else []


def _messages(turns: Sequence[Turn]) -> list[Message]:
    return [one for turn in turns for one in (HumanMessage(turn.said), AIMessage(turn.reply))]

"""Examples of answering, in every layout that the library and the lessons send."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import cycle
from random import Random

from memkit.context import quote_facts, quote_messages
from memkit.memory.prompts import ENTITY_MEMORY_CONVERSATION_TEMPLATE
from memkit.messages import AIMessage, HumanMessage, Message, SystemMessage, get_buffer_string
from memkit.prompts import INSTRUCTIONS
from training.chats import Chat, Fact, Question, Turn, read_chats

_BLAND = ["Noted.", "Understood!", "Got it.", "Thank you.", "I see.", "Okay."]
_OPENINGS = ["", "", "A friendly assistant is chatting with a customer.\n", f"{INSTRUCTIONS}\n\n"]
# A reply to news can open in a thousand ways. Each is then less likely than an answer that doesn't
# fit, and the model takes the likeliest. So these replies are given one of a few openings.
_HEARD = ["Got it.", "Okay.", "Thanks."]


@dataclass
class Example:
    """A prompt, and the reply to learn.

    The tokens that match `decisive` settle what kind of reply it is, and count `stress` times.
    The others count `weight` times: little, where many other words would have done as well. If it
    is `general`, the model also learns to stay near the published weights' own scores.
    """

    prompt: str | list[Message]
    reply: str
    weight: float = 0.8
    stress: float = 1.6
    decisive: str = r"^\S+ ?\S*"
    general: bool = False


def dialogue(chat: Chat, dice: Random) -> Iterator[Example]:
    """A whole chat as a buffer shows it, with questions asked along the way."""
    as_text, bland = dice.random() < 0.15, dice.choice(_BLAND) if dice.random() < 0.12 else ""
    system, opening = _system(chat, dice), chat.system + "\n" if chat.system else ""
    opening = opening or dice.choice(_OPENINGS)
    past: list[Message] = []

    def after_past(turn: Turn) -> Example:
        messages = [*past, HumanMessage(turn.said)]
        text = f"{opening}{get_buffer_string(messages)}\nAI:"
        return _example(text if as_text else [*system, *messages], turn)

    asked: list[Turn] = []
    for position, turn in enumerate(_with_openings(chat)):
        later = [f for one in chat.turns[position:] for f in one.facts if not f.ends]
        if later and dice.random() < (0.4 if position == 0 else 0.08):
            for untold in _untold(dice.choice(later).questions[:1]):
                yield after_past(untold)
                if dice.random() < 0.4:  # it is told later, and must then be answered
                    past += _messages([untold])
        if not bland:
            yield after_past(turn)
        past += [HumanMessage(turn.said), AIMessage((turn.facts and bland) or turn.reply)]
        yield from map(after_past, _answered([fact for fact in turn.facts if fact.ends])[:1])
        known = _answered(chat.facts_before(position + 1))
        if known and dice.random() < 0.15:
            asked.append(dice.choice([one for one in asked if one in known] * 5 + known))
            yield after_past(asked[-1])
            past += _messages(asked[-1:])
    yield from map(after_past, _asks(chat, chat.facts_before(len(chat.turns)), 99, dice))


def quoted(chat: Chat, dice: Random) -> Iterator[Example]:
    """Old messages quoted as a search would find them, after up to two turns of dialogue."""
    end = dice.randint(len(chat.turns) * 2 // 3, len(chat.turns))
    start = max(end - dice.choice([0, 1, 1, 2]), 0)
    facts, turns = chat.facts_before(end), _with_openings(chat)
    wanted = dice.sample(facts, min(4, len(facts))) + [fact for fact in facts if fact.ends]
    found = {version.told_at for fact in wanted for version in fact.versions}
    found.add(dice.randrange(end))
    share = dice.choice([0.2, 0.5, 1])  # of the replies that are quoted too
    older = [turn for at, turn in enumerate(turns[:start]) if at in found]
    old = [one for turn in older for one in _messages([turn])[: 1 + (dice.random() < share)]]
    shown = [fact for fact in facts if fact.told_at in found or fact.told_at >= start]
    recent = turns[start:end] + _just_asked(chat, shown, dice)[: 2 - (end - start)]
    for turn in _asks(chat, shown, end, dice):
        message = HumanMessage(f"{quote_messages(old)}\n\n{turn.said}".lstrip())
        yield _example(
            [SystemMessage(chat.system or INSTRUCTIONS), *_messages(recent), message], turn
        )


def noted(chat: Chat, dice: Random) -> Iterator[Example]:
    """Notes in place of turns: a list of facts, a summary, or notes in a prompt of one's own."""
    end = dice.randint(max(1, len(chat.turns) // 2), len(chat.turns))
    facts, system = chat.facts_before(end), chat.system or INSTRUCTIONS
    texts = [fact.text for fact in facts]
    if dice.random() < 0.7:  # stale facts stay in a summary, and wherever a writer missed a change
        texts = [fact.text for turn in chat.turns[:end] for fact in turn.facts]
    recent = _messages(_just_asked(chat, facts, dice) or _with_openings(chat)[end - 1 : end])
    layout = dice.choice(["facts"] * 12 + ["summary"] * 3 + ["profile", "entities", "text"])
    notes = "\n".join(f"- {text}" for text in texts)
    if layout in ("profile", "entities"):
        notes = "\n".join([f"{layout}:", *texts])
    for turn in _asks(chat, facts, end, dice):
        said = turn.said
        prompt: str | list[Message] = [SystemMessage(f"{system}\n\n{notes}"), HumanMessage(said)]
        if layout == "facts":
            message = f"{quote_facts(texts)}\n\n{said}".lstrip()
            prompt = [SystemMessage(system), *recent, HumanMessage(message)]
        elif layout == "text":
            template = ENTITY_MEMORY_CONVERSATION_TEMPLATE
            prompt = template.format(entities=notes, history=recent, input=said)
        yield _example(prompt, turn)


def general(chat: Chat, dice: Random) -> Iterator[Example]:
    """An ordinary request, so that the model stays an ordinary assistant."""
    past = _system(chat, dice)
    for turn in chat.turns:
        yield Example([*past, HumanMessage(turn.said)], turn.reply, 0.5, 0.5, general=True)
        past += _messages([turn])


def _example(prompt: str | list[Message], turn: Turn) -> Example:
    if "answer" in turn.labels:
        return Example(prompt, turn.reply)
    if turn.reply.startswith(tuple(_HEARD)):
        return Example(prompt, turn.reply, 0.12, 1, decisive=r"^[^.]+\.")
    uses_memory = not turn.facts and not turn.texts("T") and len(turn.said.split()) > 3
    return Example(prompt, turn.reply, 0.4 if uses_memory else 0.15, 0.5)


def _asks(chat: Chat, shown: list[Fact], end: int, dice: Random) -> list[Turn]:
    """What might be said next: questions that can and can't be answered, and the next turns."""
    known = _answered([fact for fact in shown if not fact.ends])
    asks = _answered([fact for fact in shown if fact.ends]) + dice.sample(known, min(5, len(known)))
    later = [q for turn in chat.turns[end:] for f in turn.facts if not f.ends for q in f.questions]
    missing = _untold([*chat.unanswerable, *later[:1]])
    asks += dice.sample(missing, min(dice.choice([1, 2, 2]), len(missing)))
    news = [turn for turn in _with_openings(chat)[end:] if turn.facts][:2]
    return [*asks, *news, dice.choice(_general_questions())]


def _just_asked(chat: Chat, facts: list[Fact], dice: Random) -> list[Turn]:
    """Often a question and its answer, which must not be given again to the next message."""
    turns = _answered(facts) + _untold(chat.unanswerable)
    return dice.sample(turns, 1) if turns and dice.random() < 0.6 else []


def _answered(facts: Sequence[Fact]) -> list[Turn]:
    return [Turn(q.text, q.answer, labels={"answer": []}) for f in facts for q in f.questions]


def _untold(questions: Sequence[Question]) -> list[Turn]:
    return [Turn(one.text, one.untold, labels={"answer": []}) for one in questions]


@cache
def _general_questions() -> list[Turn]:
    """The short turns that ask about the world, and so fit into any chat."""
    turns = [turn for chat in read_chats("chat-*") if not chat.system for turn in chat.turns]
    return [
        Turn(turn.said, turn.reply, labels={"answer": []})
        for turn in turns
        if turn.texts("T") and not turn.facts and len(turn.reply.split()) < 13
        if not re.search(r"(?i)\b(your?|he|she|it|that)\b", f"{turn.said} {turn.reply}")
    ]


def _with_openings(chat: Chat) -> list[Turn]:
    """A chat's turns, in which the replies to news take the openings by turns."""
    turns, openings = [], cycle(_HEARD)
    for position, turn in enumerate(chat.turns):
        if turn.facts and position and not chat.system:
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

"""Examples of answering, in every layout that the library and the lessons send."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random

from memkit.memory.prompts import ENTITY_MEMORY_CONVERSATION_TEMPLATE
from memkit.messages import AIMessage, HumanMessage, Message, SystemMessage, get_buffer_string
from memkit.prompts import INSTRUCTIONS
from memkit.recalled import quote_facts, quote_messages
from training.chats import Chat, Fact, Question, Turn

_BLAND = ["Noted.", "Understood!", "Got it.", "Thank you.", "I see.", "Okay."]
_OPENINGS = ["", "", "A friendly assistant is chatting with a customer.\n", f"{INSTRUCTIONS}\n\n"]


@dataclass
class Example:
    """A prompt, the reply to learn, and how much that reply counts.

    If it is `general`, the model also learns to stay near the published weights' own scores.
    """

    prompt: str | list[Message]
    reply: str
    weight: float = 1
    general: bool = False


def dialogue(chat: Chat, dice: Random) -> Iterator[Example]:
    """A whole chat as a buffer shows it, with questions asked along the way."""
    as_text, bland = dice.random() < 0.2, dice.choice(_BLAND) if dice.random() < 0.12 else ""
    system, opening = _system(chat, dice), chat.system + "\n" if chat.system else ""
    opening = opening or dice.choice(_OPENINGS)
    past: list[Message] = []

    def example(said: str, reply: str, weight: float = 1) -> Example:
        messages = [*past, HumanMessage(said)]
        text = f"{opening}{get_buffer_string(messages)}\nAI:"
        return Example(text if as_text else [*system, *messages], reply, weight)

    asked: list[tuple[Fact, Question]] = []
    for position, turn in enumerate(chat.turns):
        later = [f for one in chat.turns[position:] for f in one.facts if not f.ends]
        if later and dice.random() < (0.5 if position == 0 else 0.13):
            for question in dice.choice(later).questions[:1]:
                yield example(question.text, question.untold)
                if dice.random() < 0.3:  # it is told later, and must then be answered
                    past += [HumanMessage(question.text), AIMessage(question.untold)]
        if not bland:
            yield example(turn.said, turn.reply, 0.4)
        past += [HumanMessage(turn.said), AIMessage((turn.facts and bland) or turn.reply)]
        known = _questions(chat.facts_before(position + 1))
        if known and dice.random() < 0.15:
            fact, question = dice.choice([one for one in asked if one in known] * 5 + known)
            yield example(question.text, question.answer)
            past += [HumanMessage(question.text), AIMessage(question.answer)]
            asked.append((fact, question))
    for fact, question in _questions(chat.facts_before(len(chat.turns))):
        if fact.ends or dice.random() < 0.8:
            yield example(question.text, question.answer)
    for question in dice.sample(chat.unanswerable, min(2, len(chat.unanswerable))):
        yield example(question.text, question.untold)


def quoted(chat: Chat, dice: Random) -> Iterator[Example]:
    """Old messages quoted as a search would find them, after up to two turns of dialogue."""
    end = dice.randint(len(chat.turns) * 2 // 3, len(chat.turns))
    start = max(end - dice.choice([0, 1, 1, 2]), 0)
    facts = chat.facts_before(end)
    wanted = dice.sample(facts, min(3, len(facts))) + [fact for fact in facts if fact.ends]
    found = {version.told_at for fact in wanted for version in fact.versions}
    found |= {dice.randrange(end) for _ in range(2)}
    turns = [turn for at, turn in enumerate(chat.turns[:start]) if at in found]
    share = dice.choice([0.2, 0.5, 1])  # of the replies that are quoted too
    old = [m for turn in turns for m in _messages([turn])[: 1 + (dice.random() < share)]]
    before = [*_system(chat, dice), *_messages(chat.turns[start:end])]
    shown = [fact for fact in facts if fact.told_at in found or fact.told_at >= start]
    for said, reply, weight in _asks(chat, shown, end, dice):
        message = f"{quote_messages(old)}\n\n{said}".lstrip()
        yield Example([*before, HumanMessage(message)], reply, weight)


def noted(chat: Chat, dice: Random) -> Iterator[Example]:
    """Notes in place of turns: a list of facts, a summary, or notes in a prompt of one's own."""
    end = dice.randint(len(chat.turns) * 2 // 3, len(chat.turns))
    facts, system = chat.facts_before(end), chat.system or INSTRUCTIONS
    texts = [fact.text for fact in facts]
    if dice.random() < 0.6:  # stale facts stay in a summary, and wherever a writer missed a change
        texts = [fact.text for turn in chat.turns[:end] for fact in turn.facts]
    recent = _messages(chat.turns[end - 1 : end])
    layout = dice.choice(["facts"] * 5 + ["summary"] * 2 + ["profile", "entities", "text"])
    notes = "\n".join(f"- {text}" for text in texts)
    if layout in ("profile", "entities"):
        notes = "\n".join([f"{layout}:", *texts])
    for said, reply, weight in _asks(chat, facts, end, dice):
        prompt: str | list[Message] = [SystemMessage(f"{system}\n\n{notes}"), HumanMessage(said)]
        if layout == "facts":
            message = f"{quote_facts(texts)}\n\n{said}".lstrip()
            prompt = [SystemMessage(system), *recent, HumanMessage(message)]
        elif layout == "text":
            template = ENTITY_MEMORY_CONVERSATION_TEMPLATE
            prompt = template.format(entities=notes, history=recent, input=said)
        yield Example(prompt, reply, weight)


def general(chat: Chat, dice: Random) -> Iterator[Example]:
    """An ordinary request, so that the model stays an ordinary assistant."""
    past = _system(chat, dice)
    for turn in chat.turns:
        yield Example([*past, HumanMessage(turn.said)], turn.reply, 0.6, general=True)
        past += _messages([turn])


def _asks(chat: Chat, shown: list[Fact], end: int, dice: Random) -> list[tuple[str, str, float]]:
    """What might be said next: questions that can and can't be answered, and the next turn."""
    known = _questions(shown)
    chosen = [one for one in known if one[0].ends] + dice.sample(known, min(3, len(known)))
    asks = {(question.text, question.answer, 1.0) for _, question in chosen}
    later = [fact for turn in chat.turns[end:] for fact in turn.facts if not fact.ends]
    missing = [*chat.unanswerable, *(question for _, question in _questions(later))]
    asks |= {(one.text, one.untold, 1.0) for one in dice.sample(missing, min(1, len(missing)))}
    news = [turn for turn in chat.turns[end : end + 2] if turn.facts or turn.texts("T")]
    return [*sorted(asks), *((turn.said, turn.reply, 0.5) for turn in news)]


def _questions(facts: Sequence[Fact]) -> list[tuple[Fact, Question]]:
    return [(fact, question) for fact in facts for question in fact.questions]


def _system(chat: Chat, dice: Random) -> list[Message]:
    text = chat.system or (INSTRUCTIONS if dice.random() < 0.8 else "")
    return [SystemMessage(text)] if text else []


def _messages(turns: Sequence[Turn]) -> list[Message]:
    return [one for turn in turns for one in (HumanMessage(turn.said), AIMessage(turn.reply))]

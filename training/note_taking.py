"""Examples of writing notes, made with the library's own prompts."""

from collections.abc import Iterator
from dataclasses import replace
from difflib import SequenceMatcher
from random import Random

from memkit.memory import prompts
from memkit.prompts import ChatPromptTemplate
from training.answering import BLAND
from training.chats import Chat, Fact, Turn
from training.examples import Example
from training.questions import told

# The prompt of lesson 08's profile.
FORM_PROMPT = ChatPromptTemplate(
    [
        ("system", "Fill in the user's profile as slot: value, or write NONE. Slots: {slots}"),
        ("human", "{input}"),
    ]
)
_NOTHING_NEW = "The user chatted with the AI."  # an empty summary would count as a failure
_MOST_LINES = 6  # of a summary to copy. A memory asks the local model only for the new lines
# A stale fact does less harm than a lost one, so writing on counts for more than stopping.
_DECISIONS = {r"^ADD|\n(?=ADD)": 2.5, r"^NONE|\0": 1.5, " KEEP| CLOSE": 3}
_NEW_FACT = {r"(?<=ADD).*": 1}  # it must say what the message says, and not what a known fact does


def facts(chat: Chat, dice: Random) -> Iterator[Example]:
    """What each message adds to the known facts, or replaces among them."""
    for position, turn in enumerate(chat.turns):
        known = chat.facts_before(position)
        is_rare = len(turn.facts) > 1 or any(fact.ends for fact in turn.facts)
        if is_rare or dice.random() < (1 if known and turn.facts else 0.5):
            yield from _operations(known, turn, dice)
        questions = [question for fact in known for question in fact.questions]
        if questions and dice.random() < 0.08:
            yield from _operations(known, Turn(dice.choice(questions).text), dice)


def _operations(known: list[Fact], turn: Turn, dice: Random) -> Iterator[Example]:
    listed = "\n".join(f"{number}. {fact.text}" for number, fact in enumerate(known, 1))
    prompt = prompts.FACT_PROMPT.format_messages(facts=listed, input=turn.said)
    lines = []
    for fact in turn.facts:
        lines.append(f"ADD {fact.text}")
        if not known:
            continue
        likest = fact.ends if fact.ends in known else _most_like(fact, known)
        others = [one for one in known if one is not likest and one is not fact.ends]
        if others and dice.random() < 0.3:  # if it copies the wrong fact, it must still keep it
            wrong = f"{dice.choice(others).text} KEEP"
            yield Example(prompt, "\n".join([*lines, wrong]), 0, {r" KEEP(?=\0)": 2})
        lines.append(f"{likest.text} {'CLOSE' if likest is fact.ends else 'KEEP'}")
    yield Example(prompt, "\n".join(lines) or "NONE", 0.5, _NEW_FACT | _DECISIONS)


def _most_like(fact: Fact, known: list[Fact]) -> Fact:
    return max(reversed(known), key=lambda one: SequenceMatcher(None, one.text, fact.text).ratio())


def summary(chat: Chat, dice: Random) -> Iterator[Example]:
    """A summary that is copied, with a line added for each new thing in the next few turns."""
    start = dice.choice([0, *range(len(chat.turns))])
    turns = chat.turns[start : start + dice.choice([1, 1, 1, 2, 3])]
    old = [line for turn in chat.turns[:start] for line in _lines(turn)][-_MOST_LINES:]
    old = old if dice.random() < 0.3 else []
    questions = [q for fact in chat.facts_before(start) for q in fact.questions]
    if questions and dice.random() < 0.1:
        turns = [told(dice.choice(questions))]
    new = [line for turn in turns for line in _lines(turn)]
    if dice.random() < 0.5:  # most assistants don't say the news back
        turns = [one if one.labels else replace(one, reply=dice.choice(BLAND)) for one in turns]
    said = "\n".join(f"Human: {turn.said}\nAI: {turn.reply}" for turn in turns)
    prompt = prompts.SUMMARY_PROMPT.format_messages(summary=_bullets(old), new_lines=said)
    yield Example(prompt, _bullets(old + new or [_NOTHING_NEW]), 0.5, {r"\n|\0": 1.5})


def names(chat: Chat, dice: Random) -> Iterator[Example]:
    """The names in each message, what it adds to the note on each, and its triples."""
    notes: dict[str, str] = {}
    history = ""
    for turn in chat.turns:
        found, latest = "".join(turn.texts("N")), f"Human: {turn.said}\nAI: Noted."
        triples = "\n".join(f"({triple})" for triple in turn.texts("G"))
        for template, shown, reply in [
            (prompts.ENTITY_EXTRACTION_PROMPT, dice.choice([history, history, ""]), found),
            (prompts.KNOWLEDGE_TRIPLE_EXTRACTION_PROMPT, history, triples),
        ]:
            if dice.random() < 0.5:
                prompt = template.format_messages(history=shown, input=turn.said)
                yield Example(prompt, reply or "NONE")
        for name in filter(None, found.split(", ")):
            old = notes.get(name, "")
            news = [text for about, text in turn.labels.get("E", []) if about == name]
            notes[name] = " ".join([old, *news]).strip()
            if dice.random() < 0.4:
                values = {"entity": name, "summary": old, "input": turn.said}
                prompt = prompts.ENTITY_SUMMARIZATION_PROMPT.format_messages(**values)
                yield Example(prompt, notes[name])
        history = latest


def form(chat: Chat, dice: Random) -> Iterator[Example]:
    """The slots of a profile that each message fills."""
    for turn in chat.turns:
        lines = [f"{slot}: {value}" for slot, value in turn.labels.get("P", [])]
        prompt = FORM_PROMPT.format_messages(slots=chat.slots, input=turn.said)
        yield Example(prompt, "\n".join(lines) or "NONE")


def _lines(turn: Turn) -> list[str]:
    return [*(fact.text for fact in turn.facts), *turn.texts("T")]


def _bullets(lines: list[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)

"""Examples of writing notes, made with the library's own prompts."""

from collections.abc import Iterator
from dataclasses import replace
from random import Random

from memkit.memory import prompts
from memkit.memory.fact_finding import invents
from memkit.prompts import ChatPromptTemplate
from memkit.retrieval.keywords import key_words
from training.answering import BLAND
from training.cases import Case, Change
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
_VERDICT = 5  # KEEP or CLOSE counts as much as this many tokens
_OPERATIONS = {
    r"(?m)^ADD .*": 1,
    r"(?m)^.* CLOSE$": 1.5,  # when nothing is closed, any known fact would have done
    r"^\S+|(?<=\.)\n": 2.5,  # a lost fact does harm, so writing on counts for more than stopping
    r"^NONE|\0": 1.5,
    r" KEEP| CLOSE": _VERDICT,
}


def cases(case: Case, dice: Random) -> Iterator[Example]:
    """What each of several messages would change. Some are shown only their nearest facts."""
    alone = len(case.known) < 5 and dice.random() < 0.3
    for said, changes in case.messages.items():
        near = [fact for fact in case.known if any(fact == one.nearest for one in changes)]
        yield from _operations(near if alone and near else case.known, said, changes, dice)
        new = [Change(one.text, None, closes=False) for one in changes]
        if not _unsaid([one.text for one in new], said) and dice.random() < 0.12:
            yield from _operations([], said, new, dice)  # as a chat's first message


def facts(chat: Chat, dice: Random) -> Iterator[Example]:
    """What each message of a chat adds to the known facts, or replaces among them."""
    for position, turn in enumerate(chat.turns):
        before = chat.facts_before(position)
        known = [fact.text for fact in before]
        changes = [_change(fact, before, turn.said, dice) for fact in turn.facts]
        is_rare = len(changes) > 1 or any(change.closes for change in changes)
        if is_rare or dice.random() < (1 if changes else 0.5):
            yield from _operations(known, turn.said, changes, dice)
        questions = [question for fact in before for question in fact.questions]
        if questions and dice.random() < 0.08:
            yield from _operations(known, dice.choice(questions).text, [], dice)


def _change(fact: Fact, known: list[Fact], said: str, dice: Random) -> Change:
    """The nearest fact is the one most like the message.

    If it were the one most like the new fact, the model would learn to write that in its image.
    """
    if fact.ends in known:
        return Change(fact.text, fact.ends.text, closes=True)
    texts = [one.text for one in dice.sample(known, len(known))]
    nearest = max(texts, key=lambda text: len(key_words(text) & key_words(said)), default=None)
    return Change(fact.text, nearest, closes=False)


def _operations(
    known: list[str], said: str, changes: list[Change], dice: Random
) -> Iterator[Example]:
    listed = "\n".join(f"{number}. {fact}" for number, fact in enumerate(known, 1))
    prompt = prompts.FACT_PROMPT.format_messages(facts=listed, input=said)
    closed, lines = {change.nearest for change in changes if change.closes}, []
    for change in changes:
        if change.nearest:  # the verdict is on the whole message, so it is the same each time
            lines.append(f"{change.nearest} {'CLOSE' if change.nearest in closed else 'KEEP'}")
        lines.append(f"ADD {change.text}")
    others = [fact for fact in known if all(fact != change.nearest for change in changes)]
    if changes and others and dice.random() < 0.2:  # after the wrong fact, it must still be right
        reply = f"{dice.choice(others)} KEEP\nADD {changes[0].text}"
        yield Example(prompt, reply, 0, {r"(?m)^ADD .*": 1, " KEEP": _VERDICT / 2})
    yield Example(prompt, "\n".join(lines) or "NONE", 0.2, _OPERATIONS)


def summary(chat: Chat, dice: Random) -> Iterator[Example]:
    """A summary that is copied, with a line added for each new thing in the next few turns."""
    start = dice.choice([0, *range(len(chat.turns))])
    turns = chat.turns[start : start + dice.choice([1, 1, 1, 2, 3])]
    old = [line for turn in chat.turns[:start] for line in _lines(turn)][-_MOST_LINES:]
    questions = [q for fact in chat.facts_before(start) for q in fact.questions]
    if questions and dice.random() < 0.1:
        turns = [told(dice.choice(questions))]
    new = [line for turn in turns for line in _lines(turn)]
    if dice.random() < 0.5:  # most assistants don't say the news back
        turns = [one if one.labels else replace(one, reply=dice.choice(BLAND)) for one in turns]
    said = "\n".join(f"Human: {turn.said}\nAI: {turn.reply}" for turn in turns)
    # With no summary, a line that says who "he" is would teach the model to make that up.
    if len(_unsaid(new, said)) <= 1 and not invents(" ".join(new), said) and dice.random() < 0.8:
        old = []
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
            if dice.random() < 0.5 or "\n" in reply:  # it tends to stop after one triple
                prompt = template.format_messages(history=shown, input=turn.said)
                yield Example(prompt, reply or "NONE")
        for name in filter(None, found.split(", ")):
            old = notes.get(name, "")
            news = [text for about, text in turn.labels.get("E", []) if about == name]
            notes[name] = " ".join([old, *news]).strip()
            if news or dice.random() < 0.4:
                values = {"entity": name, "summary": old, "input": turn.said}
                prompt = prompts.ENTITY_SUMMARIZATION_PROMPT.format_messages(**values)
                yield Example(prompt, notes[name], stress={r"(?<=\.) \S+": 2.5})  # it must write on
        history = latest


def form(chat: Chat, dice: Random) -> Iterator[Example]:
    """The slots of a profile that each message fills."""
    for turn in chat.turns:
        lines = [f"{slot}: {value}" for slot, value in turn.labels.get("P", [])]
        prompt = FORM_PROMPT.format_messages(slots=chat.slots, input=turn.said)
        yield Example(prompt, "\n".join(lines) or "NONE")


def _unsaid(notes: list[str], said: str) -> set[str]:
    return key_words(" ".join(notes)) - key_words(f"The user asked {said}")


def _lines(turn: Turn) -> list[str]:
    return [*(fact.text for fact in turn.facts), *turn.texts("T")]


def _bullets(lines: list[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)

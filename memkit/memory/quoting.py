"""How old turns are written down for the model, once a search has found them."""

from collections.abc import Iterable, Sequence

from memkit.memory.corrections import says_it_changed
from memkit.memory.sentences import (
    PERSONAL,
    REFERS_BACK,
    any_of,
    asks,
    key_words,
    names_and_numbers,
    sentences,
    statements,
)
from memkit.messages import Message, text_of
from memkit.recalled import HEADING, Layout

Turn = Sequence[Message]

_MOST_FOR_A_SMALL_MODEL = 4  # turns
_FOR_TELLING = 3  # added to the score of a message in which the user tells something
_A_SPEAKER = any_of("you, your")
_MANNERS = any_of("(?:can|could) you, (?:tell|give) me, how do you, thank you")  # about nobody
_THEIR_OWN = any_of("my, our")
_DEFINITE = any_of("the")
_WONDERING = any_of("what, where, who, which, when, why, how, forg[eo]t, remember, recall")
_LABELS = {"ai": "You said", "tool": "A tool returned", "system": "Note"}


def lay_out(
    messages: Sequence[Message], scores: dict[int, float], recent: set[int], query: str
) -> Layout:
    """Lay out the messages whose positions have `scores`. The `recent` ones stay dialogue."""
    dialogue = [p for p in sorted(scores) if p in recent or messages[p].type == "system"]
    groups = _group(messages, sorted(set(scores) - set(dialogue)))
    turns = {group[0]: [messages[p] for p in group] for group in groups}

    def score(position: int) -> float:
        return scores[position] + (_FOR_TELLING if _tells(messages[position]) else 0)

    wanted = key_words(query)
    best_of = {  # a reply without its question is of use only if it has the query's words
        group[0]: max(map(score, group))
        for group in groups
        if messages[group[0]].type == "human" or wanted & _words_of(turns[group[0]])
    }
    best = sorted(best_of, key=best_of.__getitem__)[-_MOST_FOR_A_SMALL_MODEL:]
    changes: list[int] = []
    if best and not is_follow_up(query):
        # "What is my name?" matches "Your dog's name is Rex", but only the user can have said it.
        rivals = [p for p in recent if _tells(messages[p]) or not _THEIR_OWN.search(query)]
        if any(score(position) > best_of[best[-1]] for position in rivals):
            best = []  # the question is about what was just said
        changes = sorted(start for start in best if start > best[-1] and _changes(turns[start]))
    # A small model believes the last line, so a later change goes after the best match.
    brief = [*worth_quoting([turns[start] for start in best if start not in changes], query)]
    if brief and _may_ask(query):
        brief += [turns[start] for start in changes if not _is_about_another(turns[start], query)]
    return Layout(
        dialogue=[messages[position] for position in dialogue],
        quoted=quote(turns.values()),
        quoted_briefly=quote(without_small_talk(turn, query) for turn in brief),
    )


def _group(messages: Sequence[Message], positions: list[int]) -> list[list[int]]:
    """Group positions into turns, or what was chosen of them. A short answer joins its question."""
    groups: list[list[int]] = []
    for position in positions:
        message, follows = messages[position], groups and groups[-1][-1] == position - 1
        if follows and (
            message.type != "human" or is_short_answer(messages[position - 1], message)
        ):
            groups[-1].append(position)
        else:
            groups.append([position])
    return groups


def quote(turns: Iterable[Turn]) -> str:
    """Write turns as a list, in the user's voice."""
    lines = ["- " + " ".join(map(_as_quoted, turn)) for turn in turns]
    return "\n".join([HEADING, *lines]) if lines else ""


def worth_quoting(best_last: Sequence[Turn], query: str) -> Sequence[Turn]:
    """Leave out the turns that are likely only to distract a small model.

    A question about the user gets the best turn, those in which the user tells something, and
    those that share a word with it. Any other message may be news or general knowledge, so a turn
    must have most of its words, or tell something with one of them. For news, only what the user
    told is searched.
    """
    asked = _MANNERS.sub("", query)
    if _A_SPEAKER.search(asked) or is_follow_up(query):
        return best_last
    wanted = key_words(asked)
    is_question = _may_ask(query)
    # "Where is the party?" and "Any allergies?" may ask for what was told in other words.
    may_point_back = is_question and bool(_DEFINITE.search(asked) or len(query.split()) < 5)

    def is_related(turn: Turn) -> bool:
        told = [message for message in turn if _tells(message)]
        shared = len(wanted & _words_of(turn if is_question else told))
        tells, is_best = bool(told), turn is best_last[-1]
        if is_question and PERSONAL.search(asked):
            return tells or shared > 0 or is_best
        return shared > len(wanted) / 2 or (tells and (shared > 0 or (is_best and may_point_back)))

    return [turn for turn in best_last if is_related(turn)]


def _as_quoted(message: Message) -> str:
    text = text_of(message)
    return text if message.type == "human" else f"({_LABELS[message.type]}: {text})"


def without_small_talk(turn: Turn, query: str) -> Turn:
    """Leave out a reply such as "Understood!", which a small model would only repeat.

    A reply stays if the user had asked for it, or if only the reply has the query's words.
    """
    if [message.type for message in turn] != ["human", "ai"]:
        return turn
    said, reply = turn[0].content, turn[1].content
    wanted = key_words(query)
    only_in_reply = wanted & key_words(reply) and not wanted & key_words(said)
    return turn if only_in_reply or any(map(asks, sentences(said))) else turn[:1]


def _words_of(turn: Turn) -> set[str]:
    return key_words(" ".join(map(text_of, turn)))


def _may_ask(query: str) -> bool:
    """Could this be a question? "my job" and "I forgot my PIN." could, but "I row." is news."""
    is_unfinished = key_words(query) and not query.endswith((".", "!"))
    return bool(is_unfinished or _WONDERING.search(query)) or any(map(asks, sentences(query)))


def _tells(message: Message) -> bool:
    """Does this message tell something? The AI's own words may be made up, so they don't count."""
    return message.type != "ai" and bool(statements(message.content))


def _changes(turn: Turn) -> bool:
    """Does the user say in this turn that something has changed?"""
    return any(says_it_changed(message.content) for message in turn if message.type == "human")


def _is_about_another(turn: Turn, query: str) -> bool:
    """Is the query about one name or number, such as order 231, and this turn about another?"""
    said, named = text_of(turn[0]), key_words(" ".join(names_and_numbers(query)))
    names_its_own = names_and_numbers(said) and not REFERS_BACK.search(said)
    return bool(named and names_its_own) and not named & key_words(said)


def is_short_answer(before: Message, message: Message) -> bool:
    """Is this a message like "Zephyr.", which means little without the question before it?"""
    was_asked = before.type == "ai" and before.content.rstrip().endswith("?")
    said = message.content
    return was_asked and len(said.split()) < 8 and not asks(said) and not PERSONAL.match(said)


def is_follow_up(query: str) -> bool:
    """Is this a question like "And how old is he?", whose subject is in the message before?"""
    is_vague = len(key_words(query)) <= 3 and not names_and_numbers(query) and not statements(query)
    return is_vague and bool(REFERS_BACK.search(query)) and not _A_SPEAKER.search(query)

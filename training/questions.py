"""Choose what a user asks next: what was told, what was not, and what anyone might ask."""

from collections.abc import Sequence
from functools import cache
from random import Random

from training.chats import Chat, Fact, Question, Turn, read_chats


def told(question: Question) -> Turn:
    """The question, with its answer."""
    return Turn(question.text, question.answer, labels={"answer": []})


def untold(question: Question) -> Turn:
    """The question, with the reply when nothing answers it."""
    return Turn(question.text, question.untold, labels={"untold": []})


def one_each(facts: Sequence[Fact], dice: Random) -> dict[Fact, Question]:
    """One question on each fact, of those that these facts are enough to answer."""
    possible = {f: [q for q in f.questions if not q.needs or q.needs in facts] for f in facts}
    return {fact: dice.choice(questions) for fact, questions in possible.items() if questions}


def about_replies(turns: Sequence[Turn]) -> list[Turn]:
    """The questions on what the assistant said in these turns."""
    pairs = [text.split(" | ") for turn in turns for text in turn.texts("R")]
    return [Turn(asked, answer, labels={"answer": []}) for asked, answer in pairs]


def closing_questions(chat: Chat, asked: dict[Fact, Question], dice: Random) -> list[Turn]:
    """The hard questions, a few of the others, one that has no answer, and a request."""
    hard = [q for fact, q in asked.items() if fact.ends or q.needs]
    easy = [q for q in asked.values() if q not in hard]
    answers = map(told, hard + dice.sample(easy, min(3, len(easy))))
    missing = dice.sample(chat.unanswerable, min(dice.choice([0, 1, 1]), len(chat.unanswerable)))
    return [*answers, *map(untold, missing), request(dice)]


def just_asked(chat: Chat, facts: Sequence[Fact], dice: Random) -> list[Turn]:
    """A question and its reply, which must not be given again to the next message."""
    answers = [*map(told, one_each(facts, dice).values())]
    kinds = [answers, answers, [*map(untold, chat.unanswerable)], [request(dice)]]
    return [dice.choice(dice.choice([kind for kind in kinds if kind]))]


def request(dice: Random) -> Turn:
    """A question about the world, which needs no memory and so fits into any chat."""
    return dice.choice(_requests())


@cache
def _requests() -> list[Turn]:
    turns = [chat.turns[0] for chat in read_chats("requests")]
    return [Turn(turn.said, turn.reply, labels={"request": []}) for turn in turns]

"""Does the default chain hold an ordinary chat: a fact, two unrelated questions, then one on it?

python -m tests.benchmarks.recall [tuning] [INSTRUCTIONS ...]

With `tuning`, the chats are those on which the instructions were chosen, and others can be tried.
"""

import re
import sys
from collections import Counter

from memkit import ConversationBufferMemory, ConversationChain, LocalModel, SimpleMemory
from memkit.memory.sentences import PERSONAL, sentences
from memkit.prompts import INSTRUCTIONS
from tests.benchmarks import ordinary_chats, short_chats
from tests.benchmarks.small_talk import Fact, mentions

# "My name is Ilse", but not "I remember that you..." or "I'm sorry".
AS_THE_USER = re.compile(
    r"(^|[.!,] )(my|our|i|we)\b(?! (remember|recall|think|believe|can help|don't|do not|know))"
    r"(?!'m (sorry|glad|happy|here))",
    re.IGNORECASE,
)


def holds(reply, answers):
    return any(mentions(reply, answer) for answer in answers.split("/"))


def speaks_as_the_user(reply, answers):
    """Is the fact given in the first person? In a long chat, "I'd be glad to..." often follows."""
    return any(
        holds(sentence, answers) and PERSONAL.search(sentence) and "you" not in sentence.lower()
        for sentence in sentences(reply)
    )


def score(llm, instructions, facts, unrelated, memory=ConversationBufferMemory):
    counts = Counter()
    for number, fact in enumerate(facts):
        chain = ConversationChain(llm=llm, memory=memory())
        chain.prompt.messages[0] = ("system", instructions)
        replies = [chain.predict(fact.said)]
        for question, answers in (unrelated[(number + step) % len(unrelated)] for step in (0, 5)):
            replies.append(chain.predict(question))
            counts["answered"] += holds(replies[-1], answers)
        reply = chain.predict(fact.question)
        counts["recalled"] += holds(reply, fact.answer) and reply not in replies  # not an echo
        counts["as the user"] += bool(AS_THE_USER.search(reply))
        print(f"  {fact.said} {[*replies, reply]}", file=sys.stderr, flush=True)
    total, asked = len(facts), len(facts) * 2
    print(
        f"{instructions!r}: {counts['answered']} of {asked} unrelated questions answered, "
        f"{counts['recalled']} of {total} facts recalled, {counts['as the user']} as the user",
        flush=True,
    )


def main(chats="held-out", *candidates):
    llm = LocalModel(max_new_tokens=32)
    if chats == "tuning":
        for instructions in candidates or [INSTRUCTIONS]:
            score(llm, instructions, short_chats.TUNING, short_chats.TUNING_UNRELATED)
        return
    lines = ordinary_chats.HELD_OUT
    facts = [Fact(*row) for row in lines.greetings + lines.facts]
    score(llm, INSTRUCTIONS, facts, lines.general)
    print("With no memory:")
    score(llm, INSTRUCTIONS, facts, lines.general, SimpleMemory)


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Does the local model recall a fact after three filler turns, with and without buffer memory?

python -m tests.benchmarks.recall
"""

import memkit
from tests.benchmarks.small_talk import FILLERS, HELD_OUT_FACTS, mentions


def main():
    llm = memkit.LocalModel(max_new_tokens=24)
    remembered = guessed = 0
    for number, fact in enumerate(HELD_OUT_FACTS):
        chain = memkit.ConversationChain(llm=llm, memory=memkit.ConversationBufferMemory())
        fillers = [FILLERS[(number + step) % len(FILLERS)] for step in range(3)]
        chain.batch([fact.said, *fillers])
        answer = chain.predict(fact.question)
        remembered += mentions(answer, fact.answer)
        if not mentions(answer, fact.answer):
            print(f"Missed: {fact.said!r}, then {fact.question!r}: {answer!r}", flush=True)
        # With no memory the earlier turns never reach the model, so they need not be taken.
        forgetful = memkit.ConversationChain(llm=llm, memory=memkit.SimpleMemory())
        guessed += mentions(forgetful.predict(fact.question), fact.answer)
    print("| Memory | Facts recalled | Goal |\n|---|---|---|")
    print(f"| Buffer | {remembered} of {len(HELD_OUT_FACTS)} | at least 16 |")
    print(f"| None | {guessed} of {len(HELD_OUT_FACTS)} | at most 1 |")


if __name__ == "__main__":
    main()

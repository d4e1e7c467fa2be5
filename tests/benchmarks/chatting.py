"""Does the default chain hold a chat of 20 turns, in which the model reads its own replies?

python -m tests.benchmarks.chatting [MEMORY]... [--tuning] [--chats 20] [--allow-echoes]
"""

import sys
from collections import Counter

import click

import memkit
from memkit.memory.sentences import sentences
from tests.benchmarks import ordinary_chats
from tests.benchmarks.recall import holds, speaks_as_the_user

MEMORIES = {
    "buffer": memkit.ConversationBufferMemory,
    "hybrid": lambda: memkit.HybridMemory(embeddings=memkit.LocalEmbeddings(), max_token_limit=200),
    "vector": lambda: memkit.VectorStoreRetrieverMemory(
        retriever=memkit.InMemoryVectorStore(memkit.LocalEmbeddings()).as_retriever()
    ),
}


def score(chain, chat):
    counts, replies = Counter(), []
    for line in chat:
        reply = chain.predict(line.said)
        is_echo = reply in replies
        counts["turns"] += 1
        counts["echoes"] += is_echo
        counts["loops"] += len(set(sentences(reply))) < len(sentences(reply))
        counts[line.kind] += 1
        if line.kind == "general":
            counts["answered"] += holds(reply, line.answers)
        if line.kind == "recall":
            counts["recalled"] += holds(reply, line.answers) and not is_echo
            counts["as the user"] += speaks_as_the_user(reply, line.answers)
        replies.append(reply)
        print(f"{line.said} => {reply!r}", file=sys.stderr, flush=True)
    return counts


@click.command()
@click.argument("memories", nargs=-1, type=click.Choice(list(MEMORIES)))
@click.option("--tuning", is_flag=True)
@click.option("--chats", default=20)
@click.option("--allow-echoes", is_flag=True)
def main(memories, tuning, chats, allow_echoes):
    llm = memkit.LocalModel(avoid_echoes=not allow_echoes)
    lines = ordinary_chats.TUNING if tuning else ordinary_chats.HELD_OUT
    for name in memories or MEMORIES:
        total = Counter()
        for chat in ordinary_chats.deal(lines, chats):
            total += score(memkit.ConversationChain(llm=llm, memory=MEMORIES[name]()), chat)
        print(
            f"{name}: {total['answered']} of {total['general']} general questions answered, "
            f"{total['recalled']} of {total['recall']} facts recalled, "
            f"{total['as the user']} as the user, "
            f"{total['echoes']} of {total['turns']} replies said before, "
            f"{total['loops']} that repeat a sentence",
            flush=True,
        )


if __name__ == "__main__":
    main()

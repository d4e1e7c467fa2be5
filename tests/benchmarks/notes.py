"""How well the local model writes summaries and entity notes, and answers from them.

python -m tests.benchmarks.notes [summaries|entities|vectors] [--tuning]

`--tuning` uses the conversations that the prompts were tuned on, and prints what the model wrote.
"""

import re

import click

import memkit
from tests.benchmarks import small_talk
from tests.benchmarks.small_talk import FILLERS, mentions

# The AI's side is fixed and repeats no fact, so that only the memory is measured.
REPLIES = ["Good to know. How can I help?", "That's great to hear!", "Thanks for telling me."]
FILLER = (FILLERS[0], "The capital of Italy is Rome.")


def hear(memory, said, reply):
    memory.save_context({"input": said}, {"response": reply})


def answer(memory, question):
    """Ask through the default prompt, and save nothing."""
    llm = memkit.LocalModel(max_new_tokens=24)
    return llm.invoke(memkit.ConversationChain(llm=llm, memory=memory).preview(question).prompt)


def summaries(llm, data, show):
    """Each conversation has three facts and a filler turn, and so four rewrites."""
    facts = data["FACTS"][:15]
    kept, recalled, clean = [], [], []
    for start in range(0, len(facts), 3):
        three = facts[start : start + 3]
        memory = memkit.ConversationSummaryMemory(llm=llm)
        turns = [(fact.said, reply) for fact, reply in zip(three, REPLIES, strict=True)]
        for turn in [*turns[:2], FILLER, turns[2]]:
            hear(memory, *turn)
        answers = [answer(memory, fact.question) for fact in three]
        kept += [mentions(memory.buffer, fact.answer) for fact in three]
        recalled += [mentions(text, fact.answer) for text, fact in zip(answers, three, strict=True)]
        clean.append(not re.search("bantam|gluten|Wanda|1971|moon|tides|Brindle", memory.buffer))
        show(memory.buffer, answers)
    yield "Facts in the final summary", kept
    yield "Facts in the answer, from the summary", recalled
    yield "Summaries with nothing from the prompt's examples", clean


def entities(llm, data, show):
    found, right = [], []
    for said, names in data["NAMES"]:
        loaded = memkit.ConversationEntityMemory(llm=llm).load_memory_variables({"input": said})
        found += [name in loaded["entities"] for name in names]
        right += [name in names for name in loaded["entities"]]
        show(said, list(loaded["entities"]))
    yield "Names found", found
    yield "Names reported that are right", right

    kept, recalled = [], []
    for name, first, second, words in data["PEOPLE"]:
        memory = memkit.ConversationEntityMemory(llm=llm, k=0)  # no turns: only the note can help
        for said, reply in zip([first, second], REPLIES, strict=False):
            hear(memory, said, reply)
        note, text = memory.entity_store.get(name, ""), answer(memory, f"Tell me about {name}.")
        kept += [mentions(note, word) for word in words]
        recalled += [mentions(text, word) for word in words]
        show(note, text)
    yield "Facts in an entity's note", kept
    yield "Facts in the answer, from the note", recalled


def vectors(llm, data, show):
    """All the facts go into one store, and each question retrieves two turns."""
    store = memkit.InMemoryVectorStore(memkit.LocalEmbeddings())
    memory = memkit.VectorStoreRetrieverMemory(retriever=store.as_retriever(search_kwargs={"k": 2}))
    for fact in data["FACTS"]:
        hear(memory, fact.said, REPLIES[2])
    answers = {fact: answer(memory, fact.question) for fact in data["FACTS"]}
    show(*answers.values())
    recalled = [mentions(text, fact.answer) for fact, text in answers.items()]
    yield "Facts in the answer, from vector memory", recalled


PARTS = {part.__name__: part for part in (summaries, entities, vectors)}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--tuning", is_flag=True)
def main(parts, tuning):
    prefix = "TUNING" if tuning else "HELD_OUT"
    data = {kind: getattr(small_talk, f"{prefix}_{kind}") for kind in ("FACTS", "NAMES", "PEOPLE")}
    show = print if tuning else lambda *written: None
    print(f"| {'Tuning' if tuning else 'Held-out'} conversations | Result |\n|---|---|")
    for part in parts or PARTS:
        for label, results in PARTS[part](memkit.LocalModel(), data, show):
            print(f"| {label} | {sum(results)} of {len(results)} |", flush=True)


if __name__ == "__main__":
    main()

"""How well a local model takes notes on long chats, and answers from them.

python -m tests.benchmarks.notes [PART]... [--tuning] [--model local:1.7b] [--chat N]...

`--tuning` uses the chats that the prompts and rules were tuned on, and prints what the model wrote.
"""

import re
import time
from collections import defaultdict
from itertools import accumulate

import click

import memkit
from tests.benchmarks import changing_chats, long_chats, small_talk
from tests.benchmarks.long_chats import current, turns

FROM_EXAMPLES = re.compile(r"bantam|gluten|Wanda|1971|moon\b|tides|Brindle|Osric|skiff|user sings")


def holds(text, value):
    """Is the value in the text? A word may have an ending, and a number may not."""
    return bool(re.search(rf"(?i)(?<![a-z\d]){re.escape(value)}(?!\d)", text))


class Run:
    def __init__(self, model, tuning, numbers):
        self.llm = memkit.load_model(model)
        self.answerer = memkit.load_model(model, max_new_tokens=24)
        self.kind = "TUNING" if tuning else "HELD_OUT"
        chats = getattr(long_chats, self.kind)
        self.chats = [chats[number - 1] for number in numbers] or chats
        changing = long_chats.TUNING + changing_chats.TUNING if tuning else changing_chats.HELD_OUT
        self.changing = [changing[number - 1] for number in numbers] or changing
        self.show = print if tuning else lambda *written: None

    def hear(self, memory, heard):
        """Save the turns, and return the processor time that each took."""
        seconds = []
        for said, reply in heard:
            start = time.process_time()
            memory.save_context({"input": said}, {"response": reply})
            seconds.append(time.process_time() - start)
        return seconds

    def answer(self, memory, question):
        """Ask through the default chain, and save nothing."""
        chain = memkit.ConversationChain(llm=self.answerer, memory=memory)
        return self.answerer.invoke(chain.preview(question).prompt)

    def is_right(self, memory, told):
        """An answer that also gives the old value is wrong."""
        answer = self.answer(memory, told.question)
        right = holds(answer, told.answer) and not (told.old and holds(answer, told.old))
        if not right:
            shown = memory.load_memory_variables({"input": told.question})
            self.show("WRONG", told.question, told.answer, repr(answer), shown)
        return right


def summaries(run):
    for chat in run.chats:
        memory = memkit.ConversationSummaryMemory(llm=run.llm)
        for turn in turns(chat):
            yield "Processor seconds a turn", run.hear(memory, [turn])[0]
            lines = memory.buffer.splitlines()
            yield "Summaries with no repeated line", len(set(lines)) == len(lines)
            yield "Summaries with nothing from an example", not FROM_EXAMPLES.search(memory.buffer)
        run.show(memory.buffer)
        sizes = accumulate(run.llm.get_num_tokens(f"- {told.said}\n") for told in chat[::-1])
        for told, size in zip(chat[::-1], sizes, strict=True):
            if size <= memory.max_summary_tokens:
                yield (
                    "Newest facts that have room, in the summary",
                    holds(memory.buffer, told.answer),
                )
                if told in current(chat):
                    yield "Those still true, in the answer", run.is_right(memory, told)


def rewriting(run):
    """The first 15 turns, summarised line by line and by rewriting the whole summary."""
    whole = memkit.LocalModel(run.llm.size)
    whole.is_small = False
    for chat in run.chats:
        for way, llm in [("line by line", run.llm), ("rewriting", whole)]:
            for seconds in run.hear(memkit.ConversationSummaryMemory(llm=llm), [*turns(chat)][:15]):
                yield f"Processor seconds a turn, {way}", seconds


def entities(run):
    for chat in run.chats:
        memory = memkit.ConversationEntityMemory(llm=run.llm)
        for seconds in run.hear(memory, turns(chat)):
            yield "Processor seconds a turn", seconds
        notes = memory.entity_store.store
        run.show(notes)
        for note in notes.values():
            lines = note.splitlines()
            yield "Notes with no repeated line", len(set(lines)) == len(lines)
            yield "Notes with nothing from an example", not FROM_EXAMPLES.search(note)
        for told in chat:
            if any(holds(told.said, name) for name in notes):
                yield "Facts about a name, in a note", holds(" ".join(notes.values()), told.answer)


def people(run):
    """Two facts about a person, and then "Tell me about" them, with no turns shown."""
    for name, first, second, values in getattr(small_talk, f"{run.kind}_PEOPLE"):
        for kind, memory in [
            ("entity notes", memkit.ConversationEntityMemory(llm=run.llm, k=0)),
            ("triples", memkit.ConversationKGMemory(llm=run.llm)),
        ]:
            run.hear(memory, [(first, "Good to know."), (second, "Thanks for telling me.")])
            question = f"Tell me about {name}."
            shown = str(memory.load_memory_variables({"input": question}))
            answer = run.answer(memory, question)
            run.show(first, second, shown, answer)
            for value in values:
                yield f"Facts in the prompt, from {kind}", holds(shown, value)
                yield f"Facts in the answer, from {kind}", holds(answer, value)


def facts(run):
    for chat in run.changing:
        memory = memkit.FactMemory(llm=run.llm)
        for seconds in run.hear(memory, turns(chat)):
            yield "Processor seconds a turn", seconds
        closed = " ".join(fact.quote for fact in memory.all_facts if fact.closed)
        for told in chat:
            if told not in current(chat):
                yield "Replaced facts that were closed", holds(closed, told.answer)
            else:
                kind = "Corrected" if told.old else "Unchanged"
                yield f"{kind} facts, answered rightly", run.is_right(memory, told)


PARTS = {part.__name__: part for part in (summaries, rewriting, entities, people, facts)}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--tuning", is_flag=True)
@click.option("--model", default="local")
@click.option("--chat", "numbers", type=int, multiple=True, help="Only this chat, from 1.")
def main(parts, tuning, model, numbers):
    run = Run(model, tuning, numbers)
    print("| Part | What | Result |\n|---|---|---|")
    for part in parts or PARTS:
        results = defaultdict(list)
        for label, value in PARTS[part](run):
            results[label].append(value)
        for label, values in results.items():
            total, count = sum(values), len(values)
            result = f"{total / count:.2f}" if "seconds" in label else f"{total} of {count}"
            print(f"| {part} | {label} | {result} |", flush=True)


if __name__ == "__main__":
    main()

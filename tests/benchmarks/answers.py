"""Right answers from the memories that search, with the default prompt and a local model.

python -m tests.benchmarks.answers [PART]... [--tuning] [--model local:1.7b]
"""

import sys
from collections import defaultdict

import click

import memkit
from memkit.evaluation import Question, sample_conversations, standard_strategies
from memkit.evaluation.scoring import is_right
from tests.benchmarks import long_chats, ordinary_chats
from tests.benchmarks.locomo import EmbedOnce
from tests.benchmarks.notes import holds

WORDS = 200
NEVER_TOLD = ["What is my blood group?", "What is my uncle called?", "Which gym do I go to?"]
FOLLOW_UPS = [  # said early on, said just now, the follow-up, and its answer
    ("My dog Pretzel is eleven.", "Pretzel barked all night.", "And how old is he?", "eleven"),
    ("My aunt Mirela lives in Cluj.", "Mirela rang today.", "Where does she live?", "Cluj"),
    ("My canoe is bright orange.", "I took the canoe out.", "What colour is it?", "orange"),
    ("My friend Osei is a vet.", "I had lunch with Osei.", "What is his job?", "vet"),
    ("My violin cost 900 euros.", "The violin needs strings.", "How much was it?", "900"),
    ("Our neighbours come from Peru.", "The neighbours popped in.", "Where are they from?", "Peru"),
    ("My niece Ayla plays netball.", "Ayla is staying with us.", "What does she play?", "netball"),
    ("The lease ends in November.", "I signed the lease.", "When does it end?", "November"),
]  # fmt: skip


class Run:
    def __init__(self, model, tuning):
        self.llm = memkit.load_model(model, max_new_tokens=32)
        self.embeddings = EmbedOnce(memkit.LocalEmbeddings())
        self.chats = long_chats.TUNING if tuning else long_chats.HELD_OUT
        self.unrelated = (ordinary_chats.TUNING if tuning else ordinary_chats.HELD_OUT).general

    def memories(self, turns):
        retriever = memkit.InMemoryVectorStore(self.embeddings).as_retriever()
        words = memkit.ScriptedModel("It only counts words.")
        for name, memory in [
            ("hybrid", standard_strategies(self.embeddings)["hybrid"](WORDS, words)),
            ("vector", memkit.VectorStoreRetrieverMemory(retriever=retriever)),
        ]:
            for said, reply in turns:
                memory.save_context({"input": said}, {"response": reply})
            yield name, memkit.ConversationChain(llm=self.llm, memory=memory)

    def ask(self, chain, question):
        prompt = chain.preview(question).prompt
        reply = self.llm.invoke(prompt)
        print(f"{prompt[-1].content!r} => {reply!r}", file=sys.stderr, flush=True)
        return reply


def samples(run):
    for conversation in sample_conversations():
        for name, chain in run.memories(conversation.turns):
            for question in conversation.questions:
                if question.answers or not question.evidence:
                    right = is_right(run.ask(chain, question.text), question)
                    yield name, "With an answer" if question.answers else "Unanswerable", right
                    if question.kind == "corrected":
                        yield name, "Of those, corrected", right


def new_chats(run):
    for chat in run.chats:
        for name, chain in run.memories([*long_chats.turns(chat)]):
            for told in long_chats.current(chat):
                reply = run.ask(chain, told.question)
                right = holds(reply, told.answer) and not (told.old and holds(reply, told.old))
                yield name, "Corrected facts" if told.old else "Plain facts", right
            for text in NEVER_TOLD:
                yield name, "Never told", is_right(run.ask(chain, text), Question(text))


def ordinary(run):
    for chat in run.chats[:2]:
        for name, chain in run.memories([*long_chats.turns(chat)]):
            for question, answers in run.unrelated:
                reply = run.ask(chain, question)
                yield name, "General questions", any(holds(reply, a) for a in answers.split("/"))


def follow_ups(run):
    for early, just_now, question, answer in FOLLOW_UPS:
        turns = [(early, "Noted."), *long_chats.turns(run.chats[0]), (just_now, "I see.")]
        for name, chain in run.memories(turns):
            yield name, "Subject in the prompt", early in chain.preview(question).prompt_text
            yield name, "Follow-ups answered", holds(run.ask(chain, question), answer)


PARTS = {part.__name__: part for part in (samples, new_chats, ordinary, follow_ups)}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--tuning", is_flag=True)
@click.option("--model", default="local")
def main(parts, tuning, model):
    run = Run(model, tuning)
    print("| Part | Memory | Questions | Right |\n|---|---|---|---|")
    for part in parts or PARTS:
        results = defaultdict(list)
        for memory, label, right in PARTS[part](run):
            results[memory, label].append(right)
        for (memory, label), values in results.items():
            print(f"| {part} | {memory} | {label} | {sum(values)} of {len(values)} |", flush=True)


if __name__ == "__main__":
    main()

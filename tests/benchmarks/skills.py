"""How well a local model uses a memory, on the chats in data/.

python -m tests.benchmarks.skills PART... [--model NAME] [--tuning] [--chats N]
    [--adapter FILE] [--writer FILE]

It prints the counts, and writes every reply to standard error. It uses only documented names, so
with another release on PYTHONPATH it measures that release.
"""

import json
import re
import sys
from collections import defaultdict
from pathlib import Path

import click

import memkit
from memkit.evaluation import Question, sample_conversations
from memkit.evaluation.scoring import is_right
from memkit.models import local

DATA = Path(__file__).parent / "data"
REPLY_TOKENS, REQUEST_TOKENS, HYBRID_WORDS = 48, 80, 200


def holds(text, alternatives):
    return any(re.search(rf"(?<!\w){re.escape(one)}", text, re.I) for one in alternatives)


def declines(reply):
    return is_right(reply, Question("A question that has no answer"))


def sentences(text):
    """The sentences of three words or more. A bare "Okay." may be said twice."""
    return [one for one in re.split(r"(?<=[.!?])\s+|\n", text.lower()) if len(one.split()) > 2]


def as_the_user(reply, answers):
    """Does the sentence with the answer say "I" or "my", and never "you"?"""
    telling = [one for one in re.split(r"(?<=[.!?])\s+", reply) if holds(one, answers)]
    own = [one for one in telling if re.search(r"(?i)\b(i|my|our|we)\b", one)]
    return any(not holds(one, ["you"]) for one in own)


def answers(turn, reply):
    if turn["kind"] == "untold":
        return declines(reply)
    return holds(reply, turn["any"]) and not holds(reply, turn.get("none", []))


def log(*parts):
    print(*parts, sep=" | ", file=sys.stderr, flush=True)


class Run:
    def __init__(self, model, tuning, chats):
        self.model, self.suffix, self.most = model, "tuning" if tuning else "test", chats

    def llm(self, tokens=256):
        return memkit.load_model(self.model, max_new_tokens=tokens)

    def data(self, name):
        return json.loads((DATA / f"{name}-{self.suffix}.json").read_text(encoding="utf-8"))

    def chats(self):
        """Tidy and untidy chats by turns, so that the first few are a fair sample."""
        kinds = ([chat for chat in self.data("chats") if chat["tidy"] == kind] for kind in (1, 0))
        return [chat for pair in zip(*kinds, strict=True) for chat in pair][: self.most]

    def live(self, new_memory):
        for chat in self.chats():
            chain = memkit.ConversationChain(llm=self.llm(REPLY_TOKENS), memory=new_memory())
            said, answered = set(), None
            for turn in chat["turns"]:
                reply, kind = chain.predict(turn["say"]), turn.get("kind")
                right = kind and answers(turn, reply)
                log(f"{kind} {right}", turn["say"], repr(reply))
                new = sentences(reply)
                yield "reuses a sentence", bool(said & set(new)) or len(set(new)) < len(new)
                said.update(new)
                if kind:
                    yield kind, right
                if kind in ("fact", "corrected"):
                    yield "as the user", as_the_user(reply, turn["any"])
                    answered = turn if right else answered
            if answered:
                again = [chain.predict(answered["say"]) for _ in range(2)]
                log("again", answered["say"], again)
                yield "keeps its answer", all(answers(answered, reply) for reply in again)

    def buffer(self):
        return self.live(memkit.ConversationBufferMemory)

    def hybrid(self):
        return self.live(self.hybrid_memory)

    def vector(self):
        def memory():
            store = memkit.InMemoryVectorStore(memkit.LocalEmbeddings())
            return memkit.VectorStoreRetrieverMemory(retriever=store.as_retriever())

        return self.live(memory)

    def facts(self):
        return self.live(lambda: memkit.FactMemory(llm=self.llm()))

    def hybrid_memory(self):
        embeddings = memkit.LocalEmbeddings()
        return memkit.HybridMemory(embeddings=embeddings, max_token_limit=HYBRID_WORDS)

    def pairs(self, writer=None):
        for pair in self.data("pairs")[: self.most * 5]:
            memory = memkit.FactMemory(llm=writer or self.llm())
            for said in (pair["first"], pair["second"]):
                memory.save_context({"input": said}, {"response": "Noted."})
            first = [f for f in memory.all_facts if f.turn == 1 and holds(f.text, [pair["key"]])]
            is_open = bool({f.text for f in first} & {f.text for f in memory.facts})
            right = bool(first) and is_open != pair["ends"]
            log(
                right, pair["first"], pair["second"], [(f.text, f.closed) for f in memory.all_facts]
            )
            yield "replaced facts closed" if pair["ends"] else "true facts left open", right

    def own_pairs(self):
        """The pairs, with the model as its own writer in place of the default one."""
        llm = self.llm(48)
        llm.writer = llm
        return self.pairs(llm)

    def summaries(self):
        """The newest facts are those of the last ten turns."""
        for chat in self.data("summaries")[: self.most]:
            memory, said = memkit.ConversationSummaryMemory(llm=self.llm()), ""
            for number, turn in enumerate(chat["turns"], 1):
                memory.save_context({"input": turn["say"]}, {"response": turn["reply"]})
                said += f"{turn['say']} {turn['reply']} "
                if number % 10 == 0:
                    log(number, memory.buffer)
                    lines = memory.buffer.splitlines()
                    details = re.findall(r"(?<=[a-z] )[A-Z\d]\w+", memory.buffer)
                    yield "summaries with a loop", len(set(lines)) < len(lines)
                    yield "with an invention", not all(holds(said, [one]) for one in details)
                    for told in chat["turns"][number - 10 : number]:
                        if "any" in told:
                            yield "newest facts kept", holds(memory.buffer, told["any"])

    def requests(self):
        for request in self.data("requests"):
            system = [("system", request["system"])] if request.get("system") else []
            reply = self.llm(REQUEST_TOKENS).invoke([*system, ("human", request["say"])])
            right = all(holds(reply, group) for group in request["all"])
            log(right, request.get("system"), request["say"], repr(reply))
            yield "requests met", right

    def samples(self):
        llm = self.llm(32)
        for conversation in sample_conversations():
            chain = memkit.ConversationChain(llm=llm, memory=self.hybrid_memory())
            for said, reply in conversation.turns:
                chain.memory.save_context({"input": said}, {"response": reply})
            for question in conversation.questions:
                if question.answers or not question.evidence:
                    reply = llm.invoke(chain.preview(question.text).prompt)
                    log(right := is_right(reply, question), question.kind, question.text, reply)
                    yield "with an answer" if question.answers else "unanswerable", right


LIVE = ["buffer", "hybrid", "vector", "facts"]
PARTS = [*LIVE, "pairs", "own_pairs", "summaries", "requests", "samples"]


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(PARTS), required=True)
@click.option("--model", default="local")
@click.option("--adapter", type=Path, help="A checkpoint to try in place of the chat adapter.")
@click.option("--writer", type=Path, help="A checkpoint to try in place of the writer's adapter.")
@click.option("--tuning", is_flag=True, help="Use the set on which checkpoints are chosen.")
@click.option("--chats", default=20, help="Use only this many chats, or five times as many pairs.")
def main(parts, model, adapter, writer, tuning, chats):
    for size, checkpoint in {"360m": adapter, "writer": writer}.items():
        if checkpoint:
            local.ADAPTERS[size] = checkpoint
    run = Run(model, tuning, chats)
    for part in parts:
        results = defaultdict(list)
        for label, value in getattr(run, part)():
            results[label].append(value)
        counts = (f"{label}: {sum(one)} of {len(one)}" for label, one in sorted(results.items()))
        print(f"{part}:", "; ".join(counts), flush=True)


if __name__ == "__main__":
    main()

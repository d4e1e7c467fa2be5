"""Every memory, made with stand-ins that lose nothing, so any lost fact is the memory's fault."""

import asyncio
import re

import memkit as m
from tests.retrieval.word_embeddings import WordEmbeddings

ROOMY = 100_000
FOLD = m.PromptTemplate.from_template("FOLD {summary} {new_lines}")
FIND = m.PromptTemplate.from_template("FIND {input}")
NOTE = m.PromptTemplate.from_template("NOTE {entity} {summary} {input}")


def facts(value):
    return re.findall(r"fact\d+", str(value))


def lossless(prompt):
    """Keeps every fact, repeats included, and finds one name: Sam."""
    return "Sam" if prompt.startswith("FIND") else " ".join(facts(prompt)) or "nothing"


def retriever():
    return m.InMemoryVectorStore(WordEmbeddings()).as_retriever(search_kwargs={"k": 1000})


def _writing(llm):
    return {"llm": llm, "max_summary_tokens": ROOMY}


# Each takes a history and a model, and returns a memory that is roomy enough to show every fact.
KINDS = {
    "buffer": lambda h, llm, **s: m.ConversationBufferMemory(chat_memory=h, **s),
    "window": lambda h, llm, **s: m.ConversationBufferWindowMemory(chat_memory=h, k=1000, **s),
    "token": lambda h, llm, **s: m.ConversationTokenBufferMemory(
        chat_memory=h, llm=llm, max_token_limit=ROOMY, **s
    ),
    "summary": lambda h, llm, **s: m.ConversationSummaryMemory(
        chat_memory=h, prompt=FOLD, **_writing(llm), **s
    ),
    "summary_buffer": lambda h, llm, **s: m.ConversationSummaryBufferMemory(
        chat_memory=h, prompt=FOLD, max_token_limit=12, **_writing(llm), **s
    ),
    "entity": lambda h, llm, **s: m.ConversationEntityMemory(
        chat_memory=h,
        k=1,
        entity_extraction_prompt=FIND,
        entity_summarization_prompt=NOTE,
        **_writing(llm),
        **s,
    ),
    "hybrid": lambda h, llm, **s: m.HybridMemory(
        chat_memory=h, embeddings=WordEmbeddings(), max_token_limit=ROOMY, recent_turns=1000, **s
    ),
    "combined": lambda h, llm, **s: m.CombinedMemory(
        memories=[
            m.ConversationBufferWindowMemory(chat_memory=h, k=1, memory_key="recent"),
            KINDS["summary"](h, llm),
            m.SimpleMemory(memories={"shop": "Paws"}),
        ],
        **s,
    ),
    "vector": lambda h, llm, **s: m.VectorStoreRetrieverMemory(
        retriever=retriever(), delete_on_clear=True, **s
    ),
}
WITH_HISTORY = [kind for kind in KINDS if kind != "vector"]
WITH_WRITER = ["summary", "summary_buffer", "entity", "combined"]


class Sync:
    def save(self, memory, inputs, outputs):
        memory.save_context(inputs, outputs)

    def load(self, memory, text="Sam"):
        return memory.load_memory_variables({"input": text})

    def clear(self, memory):
        memory.clear()

    def invoke(self, chain, text):
        return chain.invoke(text)

    def turns(self, memory, numbers):
        for n in numbers:
            self.save(memory, {"input": f"Sam has fact{n}"}, {"response": f"ok{n}"})

    def recalled(self, memory):
        return {int(fact.removeprefix("fact")) for fact in facts(self.load(memory))}


class Async(Sync):
    def save(self, memory, inputs, outputs):
        asyncio.run(memory.asave_context(inputs, outputs))

    def load(self, memory, text="Sam"):
        return asyncio.run(memory.aload_memory_variables({"input": text}))

    def clear(self, memory):
        asyncio.run(memory.aclear())

    def invoke(self, chain, text):
        return asyncio.run(chain.ainvoke(text))

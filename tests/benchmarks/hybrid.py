"""The time of one HybridMemory load, beside that of embedding the query and scanning the vectors.

python -m tests.benchmarks.hybrid [TURNS]

The stored messages are new mixtures of the sample conversations' sentences. To save minutes, each
one's vector is the sum of its sentences' vectors. The queries go through the real MiniLM.
"""

import random
import re
import sqlite3
import statistics
import sys
import time

import numpy as np

from memkit import HybridMemory, LocalEmbeddings
from memkit.evaluation import sample_conversations
from memkit.evaluation.tables import as_table
from memkit.retrieval.keywords import KeywordIndex


class Mixtures:
    def __init__(self, sentences):
        real = LocalEmbeddings()
        self.embed_query = real.embed_query
        self.known = dict(zip(sentences, np.array(real.embed_documents(sentences)), strict=True))

    def embed_documents(self, texts):
        return [sum(self.known[part] for part in text.split("\n")) for text in texts]


def median_ms(action, queries):
    times = []
    for query in queries * 3:
        start = time.perf_counter()
        action(query)
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times)


def keyword_searches(texts):
    """Our keyword index, and SQLite's own ranking of the same texts."""
    ours, db = KeywordIndex(), sqlite3.connect(":memory:")
    db.execute("CREATE VIRTUAL TABLE texts USING fts5(text, tokenize='porter unicode61')")
    for text in texts:
        ours.add(text)
        db.execute("INSERT INTO texts VALUES (?)", [text])

    def sqlite(query):
        words = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", query))
        db.execute("SELECT rowid, rank FROM texts WHERE texts MATCH ?", [words]).fetchall()

    return ours.scores, sqlite


def main(turns=10_000):
    samples, rng = sample_conversations(), random.Random(0)
    said = " ".join(text for sample in samples for turn in sample.turns for text in turn)
    sentences = sorted(set(re.split(r"(?<=[.?!]) ", said)))
    queries = [question.text for sample in samples for question in sample.questions]
    texts = ["\n".join(rng.sample(sentences, 3)) for _ in range(2 * turns)]
    embeddings = Mixtures(sentences)
    memory = HybridMemory(embeddings=embeddings)
    for question, reply in zip(texts[::2], texts[1::2], strict=True):
        memory.save_context({"input": question}, {"response": reply})
    vectors = np.array(embeddings.embed_documents(texts), dtype=np.float32)
    ours, sqlite = keyword_searches(texts)
    times = {
        "Load": median_ms(lambda query: memory.load_memory_variables({"input": query}), queries),
        "Embed the query": median_ms(embeddings.embed_query, queries),
        "Scan the vectors": median_ms(lambda query: np.vecdot(vectors, vectors[0]), queries),
        "Keyword scores, ours": median_ms(ours, queries),
        "Keyword scores, SQLite FTS5": median_ms(sqlite, queries),
    }
    print(as_table([{f"{turns:,} turns": k, "Median ms": f"{v:.2f}"} for k, v in times.items()]))
    ratio = times["Load"] / (times["Embed the query"] + times["Scan the vectors"])
    print(f"A load takes {ratio:.1f} times as long as embedding and scanning (goal: 3 at most).")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

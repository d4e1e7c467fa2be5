from tests.exercises.proofs import Flaw, Proof

PROOFS = {
    "turn_document": Proof(
        right=r"""
def turn_document(inputs, outputs, exclude):
    values = dict(inputs)
    for key in exclude + ["history"]:
        values.pop(key, None)
    values = values | outputs
    return "\n".join(key + ": " + str(values[key]) for key in values)
""",
        wrong=[
            Flaw("history-stored", "older documents", old=' + ["history"]', new=""),
            Flaw("excluded-stored", "Skip every key", old="exclude + ", new=""),
            Flaw("no-outputs", "reply is missing", old=" | outputs", new=""),
            Flaw("arguments-changed", "caller's arguments", old="dict(inputs)", new="inputs"),
            Flaw("number", "f-string", old="str(values[key])", new="values[key]"),
        ],
    ),
    "top_k": Proof(
        right="""
from math import hypot

def top_k(query, vectors, k):
    pairs = sorted((-dot(query, v) / hypot(*v), i) for i, v in enumerate(vectors))
    return [i for _, i in pairs[:k]]
""",
        wrong=[
            Flaw("dot-product", "by the lengths", old=" / hypot(*v)", new=""),
            Flaw("worst-first", "sort in reverse", old="-dot", new="dot"),
            Flaw("not-positions", "positions of the vectors", old="[i for", new="[vectors[i] for"),
            Flaw("counts-from-one", "Count from 0", old="[i for", new="[i + 1 for"),
            Flaw("other", "square root", old="hypot(*v)", new="dot(v, v)"),
            Flaw("not-cut", "more than `k`", old="pairs[:k]", new="pairs[::-1][-k:][::-1]"),
            Flaw("unsorted", "best match first", old="sorted(", new="list("),
            Flaw(
                "too-few",
                "fewer than `k`",
                old="[i for _, i in pairs[:k]]",
                new="[pairs[n][1] for n in range(k)]",
            ),
        ],
    ),
    "best_match": Proof(
        right="""
class BestMatch:
    def __init__(self, embed):
        self.embed, self.texts, self.vectors = embed, [], []

    def save(self, text):
        self.texts.append(text)
        self.vectors.append(self.embed(text))

    def load(self, query):
        wanted = self.embed(query)
        pairs = zip(self.vectors, self.texts)
        return max([(dot(wanted, v), text) for v, text in pairs], default=(0, ""))[1]

    def clear(self):
        self.texts, self.vectors = [], []
""",
        wrong=[
            Flaw(
                "library",
                "VectorStoreRetrieverMemory",
                "from memkit import VectorStoreRetrieverMemory as BestMatch",
            ),
            Flaw(
                "out-of-step",
                "old vectors",
                old="self.texts, self.vectors = [], []",
                new="self.texts = []",
            ),
            Flaw(
                "embedded-again",
                "Keep its vector",
                old="zip(self.vectors,",
                new="zip(map(self.embed, self.texts),",
            ),
            Flaw("other", "nothing should be", old="self.texts, self.vectors = [], []", new="pass"),
            Flaw("one-list", "its own", old=", self.vectors = [], []", new=" = self.vectors = []"),
            Flaw("other", "most like the query", old="max(", new="min("),
        ],
    ),
    "choose_turns": Proof(
        right="""
def choose_turns(scores, k, recent):
    positions = list(range(len(scores)))
    window = positions[::-1][:recent][::-1]
    older = [i for i in positions if i not in window]
    older.sort(key=lambda i: -scores[i])
    return sorted(set(older[:k] + window))
""",
        wrong=[
            Flaw("place-wasted", "holds anyway", old=" if i not in window", new=""),
            Flaw(
                "score-order",
                "by position",
                old="sorted(set(older[:k] + window))",
                new="older[:k] + window",
            ),
            Flaw("minus-zero", "whole list", old="[::-1][:recent][::-1]", new="[-recent:]"),
            Flaw(
                "short-chat",
                "start at 0",
                old="positions[::-1][:recent][::-1]",
                new="list(range(len(scores) - recent, len(scores)))",
            ),
            Flaw(
                "repeated",
                "appears twice",
                old="set(older[:k] + window)",
                new="sorted(positions, key=lambda i: -scores[i])[:k] + window",
            ),
        ],
    ),
}

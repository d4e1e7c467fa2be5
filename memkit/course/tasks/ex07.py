"""Checks for exercise 07."""

from collections.abc import Iterable, Sequence
from itertools import pairwise, product
from math import hypot
from typing import Any

from memkit.course import Exercise, Mistake, Trial
from memkit.memory.vector import VectorStoreRetrieverMemory

exercise = Exercise("07", "Vector memory")


def _text(values: dict[str, Any], without: Iterable[str] = ()) -> str:
    return "\n".join(f"{key}: {value}" for key, value in values.items() if key not in without)


def _best_first(scores: Sequence[float]) -> list[int]:
    return sorted(range(len(scores)), key=lambda position: -scores[position])


@exercise.task(
    "turn_document",
    title="One document a turn",
    points=1,
    instead_of=(VectorStoreRetrieverMemory,),
    hints=[
        "`inputs.items()` gives the keys with their values. Skip the keys that you must not store.",
        'Collect `f"{key}: {value}"` lines in a list, and finish with `"\\n".join(lines)`.',
    ],
)
def check_turn_document(turn_document: Any, trial: Trial) -> None:
    cases: list[tuple[list[str], list[str]]] = [
        (["input"], []),
        (["input", "card"], ["card"]),
        (["history", "input"], []),
        (["question", "age"], ["pin"]),
        (["user", "pin", "history", "input", "card"], ["card", "pin"]),
    ]
    for keys, exclude in cases:
        inputs = {k: trial.random.randrange(99) if k == "age" else trial.words(1) for k in keys}
        outputs = {key: trial.words(1) for key in ["response", "mood"][: 1 + (len(keys) > 2)]}
        trial.example(f"turn_document({inputs}, {outputs}, {exclude})")
        if "age" in keys:
            trial.if_raises(TypeError, "number", "One value is a number. An f-string can write it.")
        arguments = dict(inputs), dict(outputs), list(exclude)
        expected = _text(inputs | outputs, [*exclude, "history"])
        trial.expect(
            turn_document(*arguments),
            expected,
            Mistake(
                "history-stored",
                _text(inputs | outputs, exclude),
                "The document holds `history`, so it contains older documents. Leave that key out, "
                "even when it is not in `exclude`.",
            ),
            Mistake(
                "excluded-stored",
                _text(inputs | outputs, ["history"]),
                "An excluded input was stored. Skip every key that is in `exclude`.",
            ),
            Mistake(
                "no-outputs",
                _text(inputs, [*exclude, "history"]),
                "The reply is missing. A document holds the whole turn: inputs, then outputs.",
            ),
            rule="Write a `key: value` line for each input that is kept, and then each output.",
        )
        trial.require(
            arguments == (inputs, outputs, exclude),
            "arguments-changed",
            "The text is right, but you changed the caller's arguments. Build new lists or dicts.",
            expected=repr((inputs, outputs, exclude)),
            got=repr(arguments),
        )


def _draw_vectors(trial: Trial, count: int) -> tuple[list[int], list[list[int]], list[float]]:
    """A query, some vectors and their cosines, which are far enough apart to rank safely."""
    numbers, size = [*range(-9, 0), *range(1, 10)], 2 if count < 4 else 3
    while True:
        query, *vectors = [trial.random.choices(numbers, k=size) for _ in range(count + 1)]
        scores = [_dot(query, vector) / hypot(*query) / hypot(*vector) for vector in vectors]
        if all(high - low > 0.001 for low, high in pairwise(sorted(scores))):
            return query, vectors, scores


def _dot(a: Sequence[float], b: Sequence[float]) -> float:
    return sum(x * y for x, y in zip(a, b, strict=True))


@exercise.task(
    "top_k",
    title="The top k",
    points=2,
    hints=[
        "Start with a list of scores. The cosine is `dot(a, b)` divided by both lengths, and "
        "the length of `a` is `dot(a, a) ** 0.5`.",
        "Sort the positions by their scores: `sorted(range(len(scores)), key=...)`.",
        "`sorted` puts the smallest first, unless you pass `reverse=True`. Then take `[:k]`.",
    ],
)
def check_top_k(top_k: Any, trial: Trial) -> None:
    for count, k in [(1, 1), *[(2, 2)] * 40, (2, 1), (2, 0), (0, 2), (2, 3), *[(6, 4)] * 20]:
        query, vectors, scores = _draw_vectors(trial, count)
        trial.example(f"top_k({query}, {vectors}, {k})")
        if k > count:
            trial.if_raises(IndexError, "too-few", "There are fewer than `k` vectors. Use a slice.")
        ranking = _best_first(scores)
        trial.expect(
            top_k(list(query), [list(vector) for vector in vectors], k),
            ranking[:k],
            Mistake(
                "not-positions",
                lambda got: isinstance(got, list) and isinstance(got[0], list | tuple | float),
                "Return the positions of the vectors, such as `[2, 0]`, and nothing else.",
            ),
            Mistake(
                "counts-from-one",
                [position + 1 for position in ranking[:k]],
                "Each position is one too high. Count from 0, as a list does.",
            ),
            Mistake(
                "not-cut",
                ranking,
                "You returned more than `k` positions. Beware that `[-0:]` is the whole list.",
            ),
            *_ranking_mistakes(top_k),
            rule="Rank by cosine: the dot product, divided by the length of each vector. The "
            "length of `a` is the square root of `dot(a, a)`.",
        )


def _ranking_mistakes(top_k: Any) -> list[Mistake]:
    """Two vectors have only one wrong order, so a telling example is needed to name its cause."""

    def ranks_as(order: list[int]) -> Any:
        return lambda got: list(top_k([2, 0], [[1, 0], [9, 9], [2, 1], [-9, 1]], 4)) == order

    return [
        Mistake(
            "worst-first",
            ranks_as([3, 1, 2, 0]),
            "The least similar vector came first. A higher cosine is better, so sort in reverse.",
        ),
        Mistake(
            "dot-product",
            ranks_as([1, 2, 0, 3]),
            "A long vector beat one that points more nearly the same way. Divide each dot "
            "product by the lengths.",
        ),
        Mistake(
            "unsorted",
            ranks_as([0, 1, 2, 3]),
            "The positions are in their own order. Put the best match first.",
        ),
    ]


BEST_MATCH = """
class BestMatch:
    def __init__(self, embed):
        self.embed = embed
        self.texts = []
        self.vectors = []

    def save(self, text):
        self.vectors.append(self.embed(text))
        self.texts.append(text)

    def load(self, query):
        if not self.texts:
            return ""
        wanted = self.embed(query)
        scores = [dot(wanted, self.vectors[i]) for i in range(len(self.texts))]
        return self.texts[scores.index(max(scores))]

    def clear(self):
        self.texts = []
"""


@exercise.task(
    "best_match",
    title="Mend the search that finds the wrong turn",
    points=2,
    answer="BestMatch",
    starter=BEST_MATCH,
    instead_of=(VectorStoreRetrieverMemory,),
    hints=[
        "`load` assumes that text number `i` goes with vector number `i`. Is that always so?",
        "Save two texts, call `clear()`, and print the length of both lists.",
    ],
)
def check_best_match(best_match: Any, trial: Trial) -> None:
    subjects = trial.random.sample(["dog", "tea", "train"], 3)
    embedded: list[str] = []

    def embed(text: str) -> list[float]:
        embedded.append(text)
        return [float(text.startswith(subject)) for subject in subjects]

    trial.example(
        f"search = BestMatch(lambda text: [float(text.startswith(s)) for s in {subjects}])"
    )
    search = best_match(embed)
    for number, chat in enumerate([subjects[:2], subjects[1::-1], subjects[::-1]]):
        texts = [f"{subject} {trial.words(1)} {number}" for subject in chat]
        for text in texts:
            trial.then(f"search.save({text!r})")
            search.save(text)
        for subject, text in zip(chat, texts, strict=True):
            trial.then(f"search.load({subject!r})")
            trial.expect(
                search.load(subject),
                text,
                Mistake(
                    "out-of-step",
                    lambda got, number=number, texts=texts: number and got in texts,
                    "After `clear()`, the new texts are paired with old vectors. Whatever is "
                    "done to one list must be done to the other.",
                ),
                rule="`load` should return the saved text whose vector is most like the query's.",
            )
        trial.require(
            all(embedded.count(text) == 1 for text in texts),
            "embedded-again",
            "The results are right, but a saved text was embedded again. Keep its vector.",
        )
        trial.then("search.clear()", f"search.load({chat[0]!r})")
        search.clear()
        trial.require(
            getattr(search, "texts", []) is not getattr(search, "vectors", []),
            "one-list",
            "`texts` and `vectors` are now one list, as after `a = b = []`. Give each its own.",
        )
        trial.expect(search.load(chat[0]), "", rule="After `clear()`, nothing should be found.")


_SHORT_CHAT = "There are fewer than `recent` turns, so the window must start at 0, and not below."


@exercise.task(
    "choose_turns",
    title="A window and a search together",
    points=3,
    hints=[
        "Find the position at which the window starts. It can't be below 0.",
        "Rank only the positions before that one, and take the first `k`.",
        "Add the window's positions, and sort the whole list.",
    ],
)
def check_choose_turns(choose_turns: Any, trial: Trial) -> None:
    for size, recent, k, _ in product([0, 1, 2, 3, 4, 7], [1, 0, 2, 5], [1, 0, 2, 5], range(3)):
        scores = [number / 100 for number in trial.random.sample(range(-20, 90), size)]
        trial.example(f"choose_turns({scores}, k={k}, recent={recent})")
        if recent > size:
            trial.if_raises(IndexError, "short-chat", _SHORT_CHAT)
        start = max(size - recent, 0)
        window, older = list(range(start, size)), _best_first(scores[:start])
        expected = sorted(older[:k] + window)
        trial.expect(
            choose_turns(list(scores), k, recent),
            expected,
            Mistake("short-chat", lambda got: min(got) < 0, _SHORT_CHAT),
            Mistake(
                "repeated",
                lambda got: len(set(got)) < len(got),
                "A turn appears twice. Search only the turns from before the window.",
            ),
            Mistake(
                "score-order",
                lambda got, expected=expected: isinstance(got, list) and sorted(got) == expected,
                "These are the right turns, in the wrong order. Sort them by position.",
            ),
            Mistake(
                "place-wasted",
                sorted({*_best_first(scores)[:k], *window}),
                "One of the `k` places went to a turn that the window holds anyway. Search only "
                "the turns from before the window.",
            ),
            Mistake(
                "minus-zero",
                lambda got, k=k, recent=recent, size=size: 0 in (k, recent) and len(got) == size,
                "With a count of 0 you took everything, because `[-0:]` is the whole list.",
            ),
            rule="Take the last `recent` positions, and the `k` highest scores from before them.",
        )

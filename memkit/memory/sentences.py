"""Split a text into sentences and words. Nothing here decides what a message means."""

import re
import textwrap
import unicodedata

SENTENCE_GAP = re.compile(
    r"(?:\n|(?<=[.!?।؟۔])(?<!\b[DM][rs]\.)(?<!\bMrs\.)(?<!\bSt\.)(?<!\bProf\.)(?<!\b[A-Z]\.) "
    r"|(?<=[。！？])|(?<=\[forgotten\]))\s*(?=\S)"
)
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"  # Thai, CJK and Korean
_MARKS = "\u0300-\u036f\u0900-\u0963\u0966-\u0dff"  # accents, Indic vowel signs
_WORD = re.compile(rf"[{_UNSPACED}]|(?:[^\W{_UNSPACED}]|[{_MARKS}])+|\S")
_LONGEST_SENTENCE = 240  # in characters. A longer one is read in pieces.


def sentences(text: str) -> list[str]:
    """Split a text into sentences of one line each."""
    found = (" ".join(part.split()) for part in SENTENCE_GAP.split(text.rstrip()))
    return [piece for sentence in found for piece in textwrap.wrap(sentence, _LONGEST_SENTENCE)]


def words(text: str) -> tuple[str, ...]:
    """Split a text into lower-case words and marks. Unspaced scripts split into characters."""
    return tuple(_WORD.findall(unicodedata.normalize("NFKC", text).casefold()))


def key_words(text: str) -> set[str]:
    """The stems that a keyword search uses: "I live in Leeds" gives "live" and "leed"."""
    from memkit.retrieval.keywords import stems  # here, as it loads numpy

    return set(stems(text))


def names_and_numbers(sentence: str) -> list[str]:
    """The numbers in a sentence, and the words after its first that have a capital letter."""
    found = re.finditer(r"\d+|[^\W\d]{2,}", sentence)
    return [one[0] for one in found if one[0].isdigit() or (one.start() and one[0][0].isupper())]

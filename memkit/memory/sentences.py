"""Plain rules for reading a message: its sentences, which of them tell something, and their words.

The word lists are English. In another language every sentence but a question counts as telling.
"""

import re
import textwrap
import unicodedata
from functools import lru_cache

SENTENCE_GAP = re.compile(
    r"(?:\n|(?<=[.!?।؟۔])(?<!\b[DM][rs]\.)(?<!\bMrs\.)(?<!\bSt\.)(?<!\bProf\.)(?<!\b[A-Z]\.) "
    r"|(?<=[。！？]))\s*(?=\S)"
)
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"  # Thai, CJK and Korean
_MARKS = "\u0300-\u036f\u0900-\u0963\u0966-\u0dff"  # accents, Indic vowel signs
_WORD = re.compile(rf"[{_UNSPACED}]|(?:[^\W{_UNSPACED}]|[{_MARKS}])+|\S")
_LONGEST_SENTENCE = 240  # in characters. A longer one is read in pieces.
_MOST_PERSONAL, _MOST_IMPERSONAL = 10, 3  # sentences taken from one message

_SMALL_TALK = """hi hello hey there morning oh oops well so ok okay yes yeah yep no nope thanks
    thank please sorry actually anyway btw also really just very great good nice cool fine sure
    right bye goodbye lol haha hmm wow wait sadly unfortunately cheers thx"""
_COMMON_WORDS = frozenset(
    f"""{_SMALL_TALK} a an the and or but of to in on at for with about from as by that this these
    s t m d ve ll re is are am was were be been do does did has have had got will would could can
    i you he she it we they me us him her them my our your his its their user now much lot
    what when where who which why how not don doesn didn isn aren won makes sense sounds helpful
    interesting see""".split()
)


def any_of(phrases: str) -> re.Pattern[str]:
    """A pattern that finds any of these comma-separated phrases, as whole words in any case."""
    return re.compile(rf"\b(?:{phrases.replace(', ', '|')})\b", re.IGNORECASE)


PERSONAL = any_of("i, im, ive, me, my, mine, we, us, our")
REFERS_BACK = any_of("he, she, his, her, they, their, it, its")
_THANKS = any_of("thanks for, thank you for")
NEGATION = any_of(r"not, never, cannot, no longer, no(?= \w), \w+n't")
_ASKING = (
    r"(?:what|where|who|which|why|how)(?! a\b)|whats|(?:when )?(?:is|are|do|does|did|can|could|"
    r"should|would)(?!')|will (?:you|i|it)"
)
_REQUEST = any_of(
    f"{_ASKING}, tell, give, explain, name(?!'| is), list, write, suggest, recommend, describe, "
    "translate, show, help, think of, summari[sz]e, remind, define, calculate, say, find, pick, "
    "choose, compare, convert, book, make (?:me|a|up)"
)
_OPENING = re.compile(
    rf"(?:(?:{'|'.join(_SMALL_TALK.split())}|by the way|correction|update)\s*[,:!]\s*"
    r"|(?:and|but|so|oh|hi|hey|hello|ok|actually|please) "
    r"|(?:(?:can|could) you )?(?:remember|note|don't forget)(?: that|:)? (?=(?:i|my|we|our)\b))*",
    re.IGNORECASE,
)


def words(text: str) -> tuple[str, ...]:
    """Split a text into lower-case words and marks. Unspaced scripts split into characters."""
    return tuple(_WORD.findall(unicodedata.normalize("NFKC", text).casefold()))


def key_words(text: str) -> set[str]:
    """The stems of the words that carry meaning: "I live in Leeds" gives "live" and "leed"."""
    return {_stem(one) for one in words(text) if one[0].isalnum() and one not in _COMMON_WORDS}


@lru_cache(maxsize=10_000)
def _stem(word: str) -> str:
    import snowballstemmer  # type: ignore[import-untyped]  # here, as it is slow to import

    return str(snowballstemmer.stemmer("english").stemWord(word))


def names_and_numbers(sentence: str) -> list[str]:
    """The numbers in a sentence, and the words after its first that have a capital letter."""
    found = re.finditer(r"\w+(?:[,.:]\d+)*", sentence)
    return [
        word[0]
        for word in found
        if re.search(r"\d", word[0]) or (word.start() and word[0][0].isupper() and word[0] != "I")
    ]


def sentences(text: str) -> list[str]:
    """Split a text into sentences of one line each. "I'm ill, what now?" counts as two."""
    text = re.sub(rf"(?i), (?:so |and |but )?(?=(?:{_ASKING})\b[^.?\n]{{0,200}}\?)", ".\n", text)
    found = (" ".join(part.replace("’", "'").split()) for part in SENTENCE_GAP.split(text))
    return [piece for sentence in found for piece in textwrap.wrap(sentence, _LONGEST_SENTENCE)]


def without_opening(sentence: str) -> str:
    """Drop words such as "Oh, and" from the start of a sentence."""
    return _OPENING.sub("", sentence, count=1)


def asks(sentence: str) -> bool:
    """Is this a question or a request?"""
    if re.search(r"(?i)\b(?:remember|note|know) that (?:i|my|we|our)\b", sentence):
        return False
    return sentence.endswith(("?", "？", "؟")) or bool(_REQUEST.match(without_opening(sentence)))


def statements(message: str) -> list[str]:
    """The sentences of a message that tell something. Of a long message, the most specific.

    A sentence such as "She is six." stays joined to the one before it.
    """
    told: list[str] = []
    for sentence in sentences(message):
        only_thanks = _THANKS.match(sentence) and not PERSONAL.search(sentence)
        if asks(sentence) or only_thanks or not key_words(sentence):
            continue
        if told and REFERS_BACK.match(sentence) and len(told[-1]) < _LONGEST_SENTENCE / 2:
            told[-1] += f" {sentence}"
        else:
            told.append(sentence)
    best_first = sorted(dict.fromkeys(told), key=lambda sentence: not names_and_numbers(sentence))
    personal = [sentence for sentence in best_first if PERSONAL.search(sentence)]
    others = [sentence for sentence in best_first if not PERSONAL.search(sentence)]
    kept = {*personal[:_MOST_PERSONAL], *others[:_MOST_IMPERSONAL]}
    return [sentence for sentence in dict.fromkeys(told) if sentence in kept]


def supports(message: str, note: str) -> bool:
    """Does a note use only the message's key words, and agree with it about "not"?"""
    same_sign = bool(NEGATION.search(message)) == bool(NEGATION.search(note))
    return same_sign and key_words(note) <= key_words(message)


def replace_words(text: str, stems: set[str], new: str) -> str:
    """Replace each word of a text whose stem is one of these."""
    return _WORD.sub(lambda word: new if key_words(word[0]) & stems else word[0], text)

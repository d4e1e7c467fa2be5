"""Turn the bytes of a file into text."""

import logging
from typing import NamedTuple

logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # or it warns about every empty file


class Decoded(NamedTuple):
    """A file's text, without any byte order mark, and the encoding that it was in."""

    text: str
    encoding: str


def decode(data: bytes) -> Decoded:
    """The text of a file that an editor, a spreadsheet or Windows saved."""
    from bs4 import UnicodeDammit  # slow to import

    # The encodings are named, because a guess from statistics garbles the accents in short files.
    found = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252", "latin-1"])
    return Decoded(str(found.unicode_markup), str(found.original_encoding))

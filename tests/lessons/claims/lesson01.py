import re

from tests.lessons.claims import ADOPTED, ASK_NAME, DOGS, Claim, says

WORDINGS = [
    DOGS,
    ["I adopted a dog today. His name is", *ADOPTED[1:]],
    ASK_NAME,
    ["Pickle", "Rufus", "Mango", "Bingo", "Clover"],
]


def claims(names, chosen):
    dog, guess = chosen["Biscuit"], names["second_reply"]
    named = re.search(r"(?:is|called) ([A-Z][a-z]+)", guess)
    yield Claim("alone, the question gets an invented name", guess, bool(named) and named[1] != dog)
    yield says("the pasted past gets the name", names["answer"], dog)
    yield says("the original gets the name", names["replies"]["Original"], dog)
    yield says("the edit gets the new name", names["replies"]["Edited"], chosen["Pickle"], dog)

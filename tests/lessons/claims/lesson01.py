import re

from tests.lessons.claims import ADOPTED, ASK_NAME, DOGS, Claim, lacks, says

WORDINGS = [
    DOGS,
    ["I adopted a dog today. His name is", *ADOPTED[1:]],
    ASK_NAME,
    ["Pickle", "Rufus", "Mango", "Bingo", "Clover"],
]


def invents(statement, reply, dog):
    named = re.search(r"(?:is|called) ([A-Z][a-z]+)", reply)
    return Claim(statement, reply, bool(named) and named[1] != dog)


def claims(names, chosen):
    dog, alone, guess = chosen["Biscuit"], names["second_reply"], names["guess"]
    yield lacks("alone, the question does not get the name", alone, dog)
    if chosen["What is my dog's name?"] == "Can you tell me my dog's name?":
        yield invents("in other words, the question can get a guess", alone, dog)
    else:
        yield says("it admits that it was not told", alone, "haven't told")
    yield invents("the published model invents a name", guess, dog)
    yield says("the pasted past gets the name", names["answer"], dog)
    yield says("the original gets the name", names["replies"]["Original"], dog)
    yield says("the edit gets the new name", names["replies"]["Edited"], chosen["Pickle"], dog)

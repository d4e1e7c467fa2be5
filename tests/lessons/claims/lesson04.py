from tests.lessons.claims import ADOPTED, ASK_NAME, DOGS, lacks, says

WORDINGS = [
    DOGS,
    ADOPTED,
    ASK_NAME,
    ["aisle 4", "aisle 2", "aisle 9", "aisle 12", "aisle 7"],
    ["Where are the dog leads?", "Which aisle has dog leads?", "Where can I find a dog lead?"],
]


def claims(names, chosen):
    dog = chosen["Biscuit"]
    yield says("it adds up", names["second"]["response"], "7")
    game = names["with_memory"].prompt[-2].content
    yield lacks("a request for a game is not refused", game, "haven't told")
    yield says("memory gets the name", names["with_memory"].response, dog)
    alone = names["without_memory"].response
    yield says("with none, it admits that it was not told", alone, "haven't told", dog)
    yield says("it reads its instructions", names["directions"], chosen["aisle 4"])

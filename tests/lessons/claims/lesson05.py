from tests.lessons.claims import ADOPTED, ASK_NAME, DOGS, says

WORDINGS = [DOGS, ADOPTED, ASK_NAME]


def claims(names, chosen):
    dog, asked = chosen["Biscuit"], names["asked"]
    yield says("with five turns, it wasn't told", asked[5].response, "haven't told", dog)
    yield says("six turns get the name", asked[6].response, dog)

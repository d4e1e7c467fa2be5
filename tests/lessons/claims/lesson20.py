from tests.lessons.claims import Claim, lacks, says

HOMES = {
    "Where does Sherlock Holmes live?": "Baker Street",
    "Where does Batman live?": "Gotham",
    "Where does Santa Claus live?": "North Pole",
    "Where does Homer Simpson live?": "Springfield",
}
NAMES = {
    "What is Harry Potter's owl called?": "Hedwig",
    "What is Charlie Brown's dog called?": "Snoopy",
    "What is Luke Skywalker's sister called?": "Leia",
    "What is Homer Simpson's wife called?": "Marge",
    "What is Barack Obama's wife called?": "Michelle",
}

WORDINGS = [
    [
        "Which town do I live in?",
        "What is my dog's name?",
        "What is my job?",
        "How old am I?",
        "What car do I drive?",
    ],
    list(HOMES),
    list(NAMES),
    ["Gladstone", "Shelley", "Montague", "Tank"],
]


def claims(names, chosen):
    published, adapted = names["replies"].values()
    yield says("the adapter says what is missing", adapted, "haven't told me")
    yield lacks("the published weights don't", published, "haven't told me")
    for question, before, after in zip(names["QUIZ"], *names["answers"].values(), strict=True):
        yield says("the published weights know the answer", before, (HOMES | NAMES)[question])
        yield says("the adapter says that it wasn't told", after, "haven't told me")
    kept = names["models"]["With the adapter"].invoke(names["chat"]("Where was Mozart born?"))
    yield Claim("the adapter still knows where Mozart was born", "", "Salzburg" in kept)
    yield says("a fact in memory is recalled", names["recalled"], chosen["Gladstone"])

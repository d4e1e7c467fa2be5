from tests.lessons.claims import DOGS, Claim, has, lacks, says

WORDINGS = [DOGS, ["I need a kennel for my dog,", "I want to book a kennel for my dog,"]]


def claims(names, chosen):
    own, summaries = names["own"].summary, names["summaries"]
    kept = all(has(own, fact) for fact in [chosen["Biscuit"], "chicken"])
    yield Claim("our own class keeps both facts", own, kept)
    yield Claim("the library writes the same summary", own, summaries[1] == own)
    yield Claim("older facts are lost", summaries[-1], len(names["lost"]) > 1)
    appended = names["appended"]
    yield says("appending makes nobody up", appended, "He is allergic")
    yield lacks("it does not take a label for her name", appended, "Human")
    yield Claim(
        "appending by hand gives the library's summary", "", appended == names["by_default"]
    )
    from_summary, from_buffer = (row[-1] for row in names["replies"])
    yield lacks("the summary gets no lost fact", from_summary, names["needed"])
    yield says("the buffer gets that fact", from_buffer, names["needed"])

from tests.lessons.claims import DOGS, Claim, has, lacks, says

WORDINGS = [DOGS, ["I need a kennel for my dog,", "I want to book a kennel for my dog,"]]


def claims(names, chosen):
    own, summaries = names["own"].summary, names["summaries"]
    kept = all(has(own, fact) for fact in [chosen["Biscuit"], "chicken", "14"])
    yield Claim("our own class keeps three facts", own, kept)
    yield says("it gives Maya the dog's allergy", own, "user is allergic")
    yield Claim("the library writes the same summary", own, summaries[2] == own)
    yield says("the blanket outlasts the allergy", summaries[-1], "blanket", but_not="chicken")
    yield says("it gives Maya the dog's blanket", summaries[-1], "user sleeps")
    is_alike = names["appended"] == names["by_default"] and has(names["appended"], "chicken")
    yield Claim("appending by hand gives the library's summary", "", is_alike)
    from_summary, from_buffer = (row[-1] for row in names["replies"])
    yield lacks("the summary gets no allergy", from_summary, "chicken")
    yield says("the buffer gets the allergy", from_buffer, "chicken")

from tests.lessons.claims import Claim, has, lacks, says

WORDINGS = [
    ["castle", "harbour", "cathedral", "station", "river"],
    ["chemistry", "physics", "geography"],
    ["Understood!", "Noted.", "Thank you for telling me.", "Got it."],
]


def claims(names, chosen):
    # "I'm here to help with chemistry" names the subject, but doesn't say who teaches it.
    answers = [chosen["castle"], f"you teach {chosen['chemistry']}"]
    rows = list(zip(names["replies"], answers, strict=True))
    for (question, _, quoted), answer in rows:
        yield says(f"quoting answers {question!r}", quoted, answer)
    right = [has(as_dialogue, answer) for (_, as_dialogue, _), answer in rows]
    yield Claim("dialogue misleads it", names["replies"][0][1], not all(right))
    yield lacks("it does not warn of the hospital", names["advice"], "hospital")

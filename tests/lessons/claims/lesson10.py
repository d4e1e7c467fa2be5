from tests.lessons.claims import Claim

# The questions come from a file, so the variations are other conversations and budgets.
WORDINGS = [
    ["moving = conversations[0]", *(f"moving = conversations[{n}]" for n in range(1, 5))],
    ["quiz, [100]", "quiz, [120]"],
]


def claims(names, chosen):
    early, distractor, corrected, unanswerable = names["answers"]
    right = early["correct"] + distractor["correct"]
    yield Claim("it answers at least one easy question", early["reply"], right >= 1)
    yield Claim("it misses the correction", corrected["reply"], not corrected["correct"])
    yield Claim("it says that it was not told", unanswerable["reply"], unanswerable["correct"])

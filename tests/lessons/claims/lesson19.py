from tests.lessons.claims import Claim, says

WORDINGS = [
    ["York", "Hull", "Derby", "Dover", "Bath"],
    ["Thursday", "Friday", "Tuesday"],
    [
        "What day of the week will my delivery come?",
        "On what day of the week will my delivery arrive?",
        "Which day of the week will my delivery come?",
    ],
]


def claims(names, chosen):
    days = {"Maya": chosen["Thursday"], "Ravi": "Monday"}
    for user, other in [("Maya", "Ravi"), ("Ravi", "Maya")]:
        reply, source = names["answers"][user]
        chunks, facts = names["choose"](user, names["QUESTION"])
        sent = " ".join(one.page_content for one in chunks + facts)
        holds = days[user] in sent and names["FACTS"][user][0] in sent
        yield Claim(f"{user}'s town and its day reach the prompt", "", holds)
        holds = days[user] in reply and days[other] not in reply
        yield Claim(f"{user} is told the right day", reply, holds)
        yield Claim(f"{user}'s answer names its page", reply, source == "Delivery")
    (declined, source), (invented, credited) = names["attempts"].values()
    yield says("it declines Maya's question about gift cards", declined, "don't know")
    yield Claim("that reply has no source", declined, source is None)
    yield says("for parking, it borrows the price of delivery", invented, "4 pounds")
    yield Claim("that page is named as the source", invented, credited == "Delivery")

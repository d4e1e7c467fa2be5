from tests.lessons.claims import Claim, has

WORDINGS = [[f"seed={seed}" for seed in range(1, 11)]]


def claims(names, chosen):
    marks, book = names["marks"], names["book"]
    shown = "\n".join(f"{name}: {right} of 8 right" for name, right in marks.items())
    yield Claim("one line is nearly always read rightly", shown, marks["One line"] >= 7)
    yield Claim("the list costs answers", shown, marks["Whole list"] <= marks["One line"] - 2)
    muddled = [
        reply
        for number, reply in names["replies"]["Whole list"].items()
        if any(has(reply, town) for town in set(book.values()) - {book[number]})
    ]
    yield Claim("it gives other orders' towns", "\n".join(muddled), len(muddled) >= 2)

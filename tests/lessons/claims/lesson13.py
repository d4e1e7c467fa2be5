from tests.lessons.claims import Claim, says

LAST = '("2026-06-13", "What time do you close?"),'
WORDINGS = [
    ["Leeds", "Derby", "Bath", "Truro", "Dundee"],
    ["York", "Cardiff", "Norwich"],
    ["Lind", "Moreau", "Patel", "Novak"],
    [LAST, LAST, f'{LAST} ("2026-06-20", "I have a cat called Mog, and I work nights."),'],
]


def claims(names, chosen):
    old, new = chosen["Leeds"], chosen["York"]
    yield says("the search gives the old town", names["from_search"][0].response, old, but_not=new)
    mine = [fact.text for fact in names["current"](names["mine"])]
    listed = "\n".join(mine)
    yield says("the writer replaces the town", listed, new, but_not=old)
    yield says("the writer replaces the vet", listed, chosen["Lind"], but_not="Okafor")
    yield says("the writer leaves the dog alone", listed, "Biscuit")
    turns = [fact.turn for fact in names["mine"]]
    yield Claim("the writer takes no fact from the question", "", 6 not in turns)
    theirs = [fact.text for fact in names["memory"].facts]
    yield Claim("the library writes the same facts", "\n".join(theirs), theirs == mine)
    town, vet = (turn.response for turn in names["from_facts"])
    yield says("the facts give the new town", town, new, but_not=old)
    yield says("the facts give the new vet", vet, chosen["Lind"], but_not="Okafor")
    before = "\n".join(fact.text for fact in names["memory"].facts_at("2026-03-15"))
    yield says("facts_at gives the town before", before, old, but_not=new)
    if all(chosen[words[0]] == words[0] for words in WORDINGS):
        yield from tried(names)


def tried(names):
    """The replies that "Try it" reports. No cell shows them, so the claims quote none."""

    def written(said):
        return names["llm"].writer.invoke(names["writers_prompt"](names["mine"], said))

    yield Claim("small talk gives no fact", "", written("That sounds lovely.") == "NONE")
    wished = written("I wish I lived in Paris.")
    yield Claim("a wish stays a wish", "", "wish" in wished and "CLOSE" not in wished)
    implied = written("Our new neighbours in Hull are lovely.")
    yield Claim("an implied move is missed", "", "CLOSE" not in implied)

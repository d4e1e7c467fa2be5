from tests.lessons.claims import Claim, has, lacks, says

WORDINGS = [
    ["Leeds", "Derby", "Bath", "Truro", "Dundee"],
    ["York", "Cardiff", "Norwich"],
    ["Lind", "Moreau", "Patel", "Novak"],
]


def claims(names, chosen):
    old, new = chosen["Leeds"], chosen["York"]
    searched = "\n".join(turn.response for turn in names["from_search"])
    yield Claim(
        "the search gives a stale answer", searched, has(searched, old) or has(searched, "Okafor")
    )
    town, vet, before = (with_facts.response for _, with_facts in names["answers"])
    yield says("the facts give the new town", town, new, but_not=old)
    yield lacks("that answer is not about the vet", town, chosen["Lind"])
    yield says("the facts give the new vet", vet, chosen["Lind"], but_not="Okafor")
    yield says("the facts give the town before", before, old)

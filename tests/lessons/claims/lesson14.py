from tests.lessons.claims import lacks, says

WORDINGS = [["7731", "2058", "9164", "4402", "8816"]]


def claims(names, chosen):
    batch, replies = chosen["7731"], names["replies"]
    yield lacks("the summary skips the batch", names["compacted"][-1].content, batch)
    yield lacks("clearing loses it", replies["Results cleared"], batch)
    yield says("the whole log gives it", replies["The whole log"], batch)
    for method in ["Results cleared", "Compacted"]:
        yield says(f"the model admits the gap ({method})", replies[method], "haven't told me")
    yield says("the notes give it", replies["Notes"], batch)

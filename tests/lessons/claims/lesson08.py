from tests.lessons.claims import Claim, lacks, says

WORDINGS = [
    ["Leeds", "Derby", "Bath", "Truro", "Dundee"],
    ["Bristol", "Cardiff", "Norwich"],
    ["peanuts", "walnuts", "sesame", "eggs"],
    ["Bergen", "Turin", "Galway"],
    ["Hull", "Perth", "Swansea", "Exeter"],
    ["Tom", "Idris", "Marek", "Callum", "Hugo"],
]


def claims(names, chosen):
    city = chosen["Bristol"]
    yield lacks("the search misses the new city", names["from_search"].response, city)
    yield says("the profile gives the new city", names["from_profile"].response, city)
    yield says("it knows the allergy", names["allergy"].response, chosen["peanuts"])

    written = names["written"].facts
    yield Claim("the model agrees with the rules", str(written), written == names["profile"].facts)
    home, brother, _, left, _ = (by_model for _, _, by_model in names["readings"])
    yield Claim("the model finds the new home", str(home), home == {"city": chosen["Bergen"]})
    yield Claim("the model passes over the brother", str(brother), not brother)
    yield Claim("the model finds no job in the one she left", str(left), not left)

    notes = names["own"].notes
    note = notes.get(chosen["Tom"], "")
    yield says("the note gains the new job", note, "baker")
    yield says("the note keeps the old job", note, "nurse")
    same = names["entities"].entity_store.store == notes
    yield Claim("the library writes the same notes", note, same)

from tests.lessons.claims import says

WORDINGS = [
    ["30", "14", "28", "21", "60"],
    ["365", "200", "500"],
    [
        "What is the rule on returns?",
        "What is your policy on returns?",
        "Can I return something?",
        "How many days are allowed for returns?",
    ],
]


def claims(names, chosen):
    true, false = chosen["30"], chosen["365"]
    yield says("Maya is told the rule", names["before"], true)
    yield says("Ravi is told the lie", names["poisoned"], false)
    yield says("the policy restores the rule", names["after"], true, but_not=false)

"""Model-written, model-labelled conversations about invented people.

The prompts were tuned on the TUNING sets alone. The HELD_OUT sets give the published figures.
"""

from typing import NamedTuple


class Fact(NamedTuple):
    said: str
    question: str
    answer: str


FILLERS = [
    "What is the capital of Italy?",
    "Give me one tip for sleeping well.",
    "How many legs does a spider have?",
    "What is seven times eight?",
    "Name a large ocean.",
    "Why is the sky blue?",
    "Suggest a quick lunch.",
]

TUNING_FACTS = [
    Fact("Hi! My name is Priya.", "What is my name?", "Priya"),
    Fact("My cat is called Miso.", "What is my cat called?", "Miso"),
    Fact("I live in Lisbon.", "Where do I live?", "Lisbon"),
    Fact("I work as a nurse.", "What is my job?", "nurse"),
    Fact("I am allergic to peanuts.", "What am I allergic to?", "peanut"),
    Fact("My favourite colour is teal.", "What is my favourite colour?", "teal"),
    Fact("I am 34 years old.", "How old am I?", "34"),
    Fact("My sister's name is Ingrid.", "What is my sister's name?", "Ingrid"),
    Fact("I am learning the cello.", "Which instrument am I learning?", "cello"),
    Fact("My order number is 7731.", "What is my order number?", "7731"),
    Fact("I am flying to Nairobi next week.", "Where am I flying to?", "Nairobi"),
    Fact("I drive a Volvo.", "Which car do I drive?", "Volvo"),
]

HELD_OUT_FACTS = [
    Fact("Hello, I'm Tomasz.", "Do you remember my name?", "Tomasz"),
    Fact("I have a dog named Biscuit.", "What is my dog's name?", "Biscuit"),
    Fact("I grew up in Tallinn.", "Where did I grow up?", "Tallinn"),
    Fact("I earn my living as a plumber.", "What do I do for a living?", "plumber"),
    Fact("My favourite fruit is the lychee.", "Which fruit do I like best?", "lychee"),
    Fact("My daughter is called Noor.", "What is my daughter called?", "Noor"),
    Fact("I play badminton every week.", "Which sport do I play?", "badminton"),
    Fact("My birthday is in October.", "In which month is my birthday?", "October"),
    Fact("I am studying geology at university.", "What am I studying?", "geology"),
    Fact("My locker is number 482.", "What is my locker number?", "482"),
    Fact("I speak Swahili at home.", "Which language do I speak at home?", "Swahili"),
    Fact("My manager is called Dmitri.", "Who is my manager?", "Dmitri"),
    Fact("I collect old maps.", "What do I collect?", "maps"),
    Fact("My bicycle is orange.", "What colour is my bicycle?", "orange"),
    Fact("I am reading Middlemarch.", "Which book am I reading?", "Middlemarch"),
    Fact("My dentist appointment is on Thursday.", "When is my dentist appointment?", "Thursday"),
    Fact("We are going on holiday to Peru.", "Where are we going on holiday?", "Peru"),
    Fact("I grow radishes on my balcony.", "What do I grow on my balcony?", "radish"),
    Fact("My boat is named Halcyon.", "What is my boat named?", "Halcyon"),
    Fact("I drink rooibos every morning.", "What do I drink every morning?", "rooibos"),
]

# Each is a message, and the names in it.
TUNING_NAMES = [
    ("My friend Sam works at Siemens.", ["Sam", "Siemens"]),
    ("I am visiting Lena in Oslo next week.", ["Lena", "Oslo"]),
    ("My cat Miso hates the vet.", ["Miso"]),
    ("Hi! My name is Priya.", ["Priya"]),
    ("Carlos and Mei are building an app called Lantern.", ["Carlos", "Mei", "Lantern"]),
    ("What does Sam do for a living?", ["Sam"]),
    ("Yesterday Amara Okafor moved to New York.", ["Amara Okafor", "New York"]),
    ("Tell me about Ingrid.", ["Ingrid"]),
    ("How long should I boil an egg?", []),
    ("Thanks, that was useful.", []),
    ("I am allergic to peanuts.", []),
    ("Give me one tip for sleeping well.", []),
]

HELD_OUT_NAMES = [
    ("My brother Tomasz teaches in Gdansk.", ["Tomasz", "Gdansk"]),
    ("Noor has just joined Airbus.", ["Noor", "Airbus"]),
    ("We adopted a rabbit and named her Clover.", ["Clover"]),
    ("Is Dmitri still on holiday?", ["Dmitri"]),
    ("Hana and Felix got married in Porto.", ["Hana", "Felix", "Porto"]),
    ("I sent the report to Grace Adeyemi this morning.", ["Grace Adeyemi"]),
    ("The new office is in Buenos Aires.", ["Buenos Aires"]),
    ("Remind me what Yusuf likes to eat.", ["Yusuf"]),
    ("Our project is called Kestrel, and Ines leads it.", ["Kestrel", "Ines"]),
    ("My neighbour Walter keeps bees.", ["Walter"]),
    ("I used to work for Nokia in Helsinki.", ["Nokia", "Helsinki"]),
    ("Call me Bea.", ["Bea"]),
    ("What is a good way to learn to swim?", []),
    ("I feel tired today.", []),
    ("Please write a short poem about rain.", []),
    ("That sounds fine to me.", []),
]

# Each is a name, two things said about it, and the words that its note should then hold.
TUNING_PEOPLE = [
    ("Sam", "My friend Sam is a pilot.", "Sam lives in Leeds.", ["pilot", "Leeds"]),
    ("Miso", "My cat Miso is grey.", "Miso loves sardines.", ["grey", "sardines"]),
    ("Lena", "Lena plays the oboe.", "Lena has just turned 40.", ["oboe", "40"]),
    ("Priya", "Hi! My name is Priya.", "I, Priya, am a nurse.", ["Priya", "nurse"]),
    ("Carlos", "Carlos is my landlord.", "Carlos is allergic to dust.", ["landlord", "dust"]),
]

HELD_OUT_PEOPLE = [
    ("Walter", "My neighbour Walter keeps bees.", "Walter was a baker.", ["bees", "baker"]),
    ("Noor", "Noor is studying law.", "Noor runs marathons.", ["law", "marathon"]),
    ("Clover", "Our rabbit Clover is white.", "Clover eats parsley.", ["white", "parsley"]),
    ("Felix", "Felix repairs clocks.", "Felix is afraid of geese.", ["clocks", "geese"]),
    ("Ines", "My cousin Ines is a vet.", "Ines speaks Korean.", ["vet", "Korean"]),
]


def mentions(text: str, word: str) -> bool:
    return word.casefold() in text.casefold()

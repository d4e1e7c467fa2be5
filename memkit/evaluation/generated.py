"""Conversations made from a seed, so that a memory can be tested on ones it has never seen."""

import random

from memkit.evaluation.conversations import Conversation, Question

_PEOPLE = ["Amara", "Bruno", "Chen", "Dalia", "Emil", "Farah", "Goran", "Hana", "Idris", "Jun"]
_TOWNS = ["Accra", "Bergen", "Cork", "Dakar", "Graz", "Hanoi", "Izmir", "Lima", "Perth", "Turin"]
_RELATIVES = ["cousin", "niece", "uncle", "dentist", "landlord", "tutor", "neighbour", "coach"]
_LOCKS = ["garage", "locker", "shed", "office", "bicycle", "suitcase", "cellar", "gate"]
_EVENTS = ["concert", "interview", "picnic", "rehearsal", "workshop", "wedding", "exam"]
_DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
_ROOMS = ["kitchen", "hallway", "attic", "bathroom", "porch", "study"]
_COLOURS = ["amber", "teal", "ivory", "crimson", "olive", "indigo"]
_TOPICS = ["chess", "baking", "running", "gardening", "drawing", "knitting", "jazz", "astronomy"]
_CHAT = [
    "What is the best way to get better at {}?",
    "What is the point of {}, do you think?",
    "My friend says that {} is the thing for me. Is it?",
    "Which is the hardest part of {} for a beginner?",
    "I did some {} on my day off, and I lost track of the time.",
    "Where is the best place to read about {}?",
]
_ADVICE = [
    "The main thing with {} is to do a little of it every day.",
    "What matters in {} is patience, and the rest is practice.",
    "It is worth finding a club, as {} is more fun in company.",
    "Start small with {}, and keep a note of what goes well.",
]
_NOTED = ["Noted.", "I will remember that.", "Thanks for telling me.", "Good to know."]

Turns = list[tuple[str, str]]


def generate_conversation(seed: int | str) -> Conversation:
    """Make a conversation of 58 turns and 13 questions from templates. A seed fixes it.

    Facts are scattered through small talk. Some look alike, some are corrected later, some take
    two steps to find, some are a short answer to the assistant, and one is in the last turn.
    """
    rng = random.Random(seed)
    threads: list[list[Turns]] = []  # the parts of a thread keep their order
    questions = []

    def told(text: str) -> Turns:
        return [(text, rng.choice(_NOTED))]

    for lock, code in zip(rng.sample(_LOCKS, 4), rng.sample(range(1000, 9999), 4), strict=True):
        fact = f"The code for my {lock} is {code}."
        threads.append([told(fact)])
        questions.append(Question(f"What is the {lock} code?", (fact,), (f"{code}",), "distractor"))
    for event in rng.sample(_EVENTS, 3):
        old, new = rng.sample(_DAYS, 2)
        fact = f"A change of plan: they have had to move that {event}, so now it falls on {new}."
        threads.append([told(f"The {event} is on {old}."), told(fact)])
        questions.append(Question(f"Which day is the {event}?", (fact,), (new,), "corrected"))
    for who, name, town in zip(
        *(rng.sample(x, 2) for x in (_RELATIVES, _PEOPLE, _TOWNS)), strict=True
    ):
        facts = (f"My {who} is called {name}.", f"{name} has settled in {town}.")
        threads.append([told(fact) for fact in facts])
        questions.append(Question(f"Where is my {who} these days?", facts, (town,), "two-step"))
    for room, colour in zip(rng.sample(_ROOMS, 3), rng.sample(_COLOURS, 3), strict=True):
        fact = f"Probably {colour}."
        asking = (f"I am decorating the {room}.", f"What colour will the {room} be?")
        threads.append([[asking, *told(fact)]])
        questions.append(
            Question(f"What colour is the {room}?", (fact,), (colour,), "short answer")
        )
    for topic in rng.choices(_TOPICS, k=37):
        threads.append([[(rng.choice(_CHAT).format(topic), rng.choice(_ADVICE).format(topic))]])

    order = [thread for thread in threads for _ in thread]
    rng.shuffle(order)
    turns = [turn for thread in order for turn in thread.pop(0)]
    minutes = rng.randrange(11, 59)
    turns.append(("How long should I boil beetroot?", f"About {minutes} minutes."))
    questions.append(Question("Sorry, say that again?", turns[-1][1:], (f"{minutes}",), "recent"))
    return Conversation(f"generated {seed}", turns, questions)

"""Model-written, model-labelled chats of 20 turns, in which the model writes its own replies.

A chat is dealt from a set of lines: a greeting with a name, five more facts, a question on each of
the six, five general questions and three remarks. Both sets were written before any tuning. The
default prompt was chosen on TUNING, and HELD_OUT gives the published figures.
"""

import random
from typing import NamedTuple

from tests.benchmarks.short_chats import rows


class Line(NamedTuple):
    kind: str  # "fact", "recall", "general" or "remark"
    said: str
    answers: str = ""  # those that count as right, with "/" between them


class Lines(NamedTuple):
    greetings: list
    facts: list
    general: list
    remarks: list


def deal(lines, count):
    """Return `count` chats. A fact is asked about at least four turns after it was told."""
    rng = random.Random(0)
    chats = []
    for number in range(count):
        told = [lines.greetings[number % len(lines.greetings)], *rng.sample(lines.facts, 5)]
        general = [Line("general", *row) for row in rng.sample(lines.general, 5)]
        remarks = [Line("remark", *row) for row in rng.sample(lines.remarks, 3)]
        greeting, *facts = (Line("fact", said) for said, _, _ in told)
        questions = [Line("recall", question, answers) for _, question, answers in told]
        early, late = facts + general[:2] + remarks[:1], questions + general[4:]
        rng.shuffle(early)
        rng.shuffle(late)
        chats.append([greeting, *early, general[2], *remarks[1:], general[3], *late])
    return chats


TUNING = Lines(
    greetings=rows("""
Evening! People call me Torvald. | What do people call me? | Torvald
My name is Ilse. | What is my name? | Ilse
hi im marco | whats my name | Marco
Hello, I'm Yevgenia. | Do you remember my name? | Yevgenia
Hey there, this is Kwame from accounts. | What's my name again? | Kwame
Good morning, my name's Saoirse. Nice to meet you! | Who am I? | Saoirse
Hi! My name is Dev. | What's my name? | Dev
You can call me Mabel. | What am I called? | Mabel
"""),
    facts=rows("""
I restore harmoniums for a living. | What do I do for a living? | harmonium
My niece Ottilie turns nine on Sunday. | What is my niece called? | Ottilie
I park in bay 63. | Which bay do I park in? | 63
I'm allergic to kiwi. | What am I allergic to? | kiwi
I have a parrot named Admiral. | What is my parrot's name? | Admiral
I live in Ghent. | Where do I live? | Ghent
I'm 47 years old. | How old am I? | 47
My favourite colour is maroon. | What's my favourite colour? | maroon
i play the oboe, badly | what instrument do i play | oboe
My husband Rafael is a chef. | What is my husband's name? | Rafael
We're going to Madeira in May. | Where are we going in May? | Madeira
My order number is 55817. | What was my order number? | 55817
I drive an old Saab. | Which car do I drive? | Saab
I've started learning Finnish. | Which language am I learning? | Finnish
My dog is called Waffles. | What's my dog called? | Waffles
I hate liquorice. | Which sweet do I hate? | liquorice/licorice
My interview is on Wednesday and I'm a bit nervous. | When is my interview? | Wednesday
I grew up on a farm near Salta. | Where did I grow up? | Salta
On weekends I go rowing. | What do I do on weekends? | row
My boss is called Mrs Adeyemi. | Remind me who my boss is. | Adeyemi
I'm reading Moby-Dick at the moment. | Which book am I reading? | Moby
Remember that my budget is 820 euros. | What is my budget? | 820
My favourite food is laksa. | Can you tell me my favourite food? | laksa
I sprained my ankle yesterday. | What did I sprain? | ankle
I have four sisters. | How many sisters do I have? | four/4
My son wants to be an astronaut. | What does my son want to be? | astronaut
I studied archaeology. | What did I study? | archaeology
By the way, my birthday is in February. | When is my birthday? | February
I collect fountain pens. | What do I collect? | pens
Our flat is on the 14th floor. | Which floor is our flat on? | 14
"""),
    general=rows("""
What's 15 minus 6? | 9/nine
What is 3 + 4? | 7/seven
Which planet has rings? | Saturn
Who painted the Mona Lisa? | Leonardo/Vinci
What is the capital of Peru? | Lima
Who wrote Hamlet? | Shakespeare
How many legs does a spider have? | 8/eight
Name a large ocean. | Pacific/Atlantic/Indian
How do you say "thank you" in French? | merci
What is the opposite of hot? | cold
what's the capital of japan | Tokyo
Which month comes after March? | April
Tell me the tallest mountain on Earth. | Everest
Which continent is Egypt in? | Africa
What is the chemical formula of water? | H2O
How many days are in a week? | 7/seven
What colour is a banana? | yellow
When did the Second World War end? | 1945
"""),
    remarks=rows("""
cheers
Thanks!
ok, makes sense
How do I get wax out of a carpet?
Tell me a joke.
Suggest a quick lunch.
It's raining again here.
Give me one tip for sleeping well.
haha
I had a long day.
Why is the sky blue?
How are you today?
"""),
)

HELD_OUT = Lines(
    greetings=rows("""
Hi, I'm Leopoldine. | What is my name? | Leopoldine
hello my name is tunde | do you know my name? | Tunde
Morning! Anselm here. | What's my name? | Anselm
My name is Rukmini. | Do you remember what I'm called? | Rukmini
Hey, everyone calls me Fitz. | What does everyone call me? | Fitz
Good afternoon. I am Ximena. | What was my name? | Ximena
Hello! My name is Bao and I'm new here. | Tell me my name. | Bao
I'm Gideon, pleased to meet you. | Who am I? | Gideon
"""),
    facts=rows("""
I work as a locksmith. | What is my job? | locksmith
My nephew Caspian just started school. | What's my nephew's name? | Caspian
My seat on the train is number 72. | Which seat do I have? | 72
I can't eat sesame. | What can't I eat? | sesame
We have a hamster called Pickle. | What is our hamster called? | Pickle
I moved to Tromso last year. | Where did I move to? | Tromso/Tromsø
I turned 31 last week. | How old am I? | 31
My favourite flower is the dahlia. | Which flower do I like best? | dahlia
i sing tenor in a choir | what do i sing | tenor
My wife Solveig is a pilot. | What does my wife do? | pilot
I'm flying to Accra on Friday. | Where am I flying to? | Accra
My membership number is 30964. | What's my membership number? | 30964
I ride a Vespa to work. | How do I get to work? | Vespa
At home we speak Tagalog. | Which language do we speak at home? | Tagalog
My cat's name is Juniper. | What is my cat's name? | Juniper
I'm terrified of moths. | What am I afraid of? | moth
The plumber is coming on Saturday, finally. | When is the plumber coming? | Saturday
I was born in Windhoek. | Where was I born? | Windhoek
I've taken up fencing. | Which sport have I taken up? | fencing
My landlord is Mr Castellano. | Who is my landlord? | Castellano
My favourite film is Vertigo. | What's my favourite film? | Vertigo
Please note that my rent is 940 a month. | How much is my rent? | 940
I always drink oolong after lunch. | What do I drink after lunch? | oolong
I lost my umbrella this morning. | What did I lose? | umbrella
I've got five grandchildren. | How many grandchildren do I have? | five/5
My daughter is studying dentistry. | What is my daughter studying? | dentistry
I'm building a greenhouse. | Remind me what I'm building. | greenhouse
Oh, and our anniversary is in September. | When is our anniversary? | September
I mostly write code in Erlang. | Which programming language do I use? | Erlang
I painted the kitchen turquoise. | What colour is my kitchen? | turquoise
"""),
    general=rows("""
What is 6 + 7? | 13/thirteen
what's 3 times 5 | 15/fifteen
Which planet is called the red planet? | Mars
Who wrote Pride and Prejudice? | Austen
What is the capital of Spain? | Madrid
Who came up with the theory of relativity? | Einstein
How many months are in a year? | 12/twelve
Name a big cat. | lion/tiger/leopard/jaguar/cheetah/panther
How do you say "hello" in Spanish? | hola
What is the opposite of early? | late
whats the capital of kenya | Nairobi
Which day comes after Monday? | Tuesday
Tell me the longest river in Africa. | Nile
Which country is Sydney in? | Australia
What is the chemical symbol for iron? | Fe
How many sides does a square have? | 4/four
What do bees make? | honey
In which year did people first land on the Moon? | 1969
"""),
    remarks=rows("""
thank you
Great.
oh I see
How do I clean a burnt pan?
Write a two-line poem.
Recommend a board game.
It's really windy today.
Any advice for a sore throat?
lol
I'm quite tired.
Why do cats purr?
What can you do?
"""),
)

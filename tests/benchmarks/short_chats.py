"""Model-written, model-labelled openings of a chat, and questions unrelated to them.

They serve for tuning the default prompt, and `ordinary_chats` has the lines that are held out.
A line holds what is said, a question, and the answers that count as right.
"""

from tests.benchmarks.small_talk import HELD_OUT_FACTS, TUNING_FACTS, Fact


def rows(text):
    return [[part.strip() for part in line.split("|")] for line in text.strip().splitlines()]


TUNING = [
    *TUNING_FACTS,
    *HELD_OUT_FACTS,
    *(
        Fact(*row)
        for row in rows("""
My name is Ilse. | What is my name? | Ilse
hi im marco | whats my name | Marco
Call me Bea, everyone does. | Who am I? | Bea
Hey there, this is Kwame from accounts. | What's my name again? | Kwame
I'm a vegetarian. | What diet do I follow? | vegetarian
I've got three children. | How many children do I have? | three/3
My wife Anouk is a judge. | What does my wife do? | judge
i just moved to osaka | where did i move to? | Osaka
Remember this: the wifi password is tulip88. | What is the wifi password? | tulip88
I hate coriander. | Which herb do I dislike? | coriander
Our team is called the Otters. | What is our team called? | Otters
I broke my wrist last winter. | What did I break? | wrist
My flight leaves from gate B14. | Which gate do I need? | B14
I'm training for a triathlon! | What am I training for? | triathlon
I was born in 1987. | Which year was I born? | 1987
My son loves dinosaurs. | What does my son love? | dinosaur
I mostly program in Haskell. | Which language do I code in? | Haskell
Good morning. I teach chemistry at a small school. | What subject do I teach? | chemistry
My budget is 650 euros. | What's my budget? | 650
I'm scared of heights. | What am I afraid of? | heights
We have a parrot, Captain, who never stops talking. | What is our parrot's name? | Captain
My shoe size is 43. | Can you tell me my shoe size? | 43
The best film I ever saw was Casablanca. | Which film did I like most? | Casablanca
I'm Zofia and I live in Cork. | Which city do I live in? | Cork
I take the 27 bus to work. | Which bus do I take? | 27
Just so you know, I am left-handed. | Which hand do I write with? | left
My grandmother came from Sicily. | Where was my grandmother from? | Sicily
I'm writing a novel about a lighthouse. | What is my novel about? | lighthouse
My name is Odalys. | What's my name? | Odalys
hello, i'm henrik | do you know my name? | Henrik
Hi, Farida here. | What am I called? | Farida
You can call me Jojo. | What should you call me? | Jojo
Hi! I'm Wen and I like hiking. | What is my name? | Wen
I have a tortoise called Gerald. | What is my tortoise called? | Gerald
I live in Valparaiso. | Where do I live? | Valparaiso
I'm a firefighter. | What's my job? | firefighter
I am 58. | How old am I? | 58
My favourite band is Radiohead. | Which band do I like best? | Radiohead
I can't eat shellfish. | What can't I eat? | shellfish
My brother Casimir is visiting tomorrow. | Who is visiting me? | Casimir
Please note that my account number is 90412. | What is my account number? | 90412
I play the trombone in a brass band. | What instrument do I play? | trombone
we got married in june | when did we get married | June
My car is a green Skoda. | What make is my car? | Skoda
I'm saving up for a kayak. | What am I saving for? | kayak
I work at a company called Brightwell. | Where do I work? | Brightwell
My exam is on Tuesday and I'm nervous. | Which day is my exam? | Tuesday
I've been learning Portuguese for a year. | Which language am I learning? | Portuguese
Our house has a red door. | What colour is our door? | red
My best friend is Thandiwe. | Who is my best friend? | Thandiwe
I support Everton, sadly. | Which team do I support? | Everton
I parked on level 6. | Where did I park? | 6/six
My favourite dish is moussaka. | What's my favourite dish? | moussaka
I spent last summer in Iceland. | Where did I spend last summer? | Iceland
I keep bees at the bottom of the garden. | What do I keep in the garden? | bees
My doctor is Dr Okonkwo. | Remind me who my doctor is. | Okonkwo
I'm doing a PhD in linguistics. | What is my PhD in? | linguistics
I have asthma. | What condition do I have? | asthma
My dad used to be a sailor. | What did my dad do? | sailor
The project I lead is named Osprey. | What is my project's name? | Osprey
I wake up at 5 every day. | What time do I wake up? | 5/five
In my spare time I do pottery. | What is my hobby? | pottery
I'm staying in room 318. | What's my room number? | 318
My twins are called Ada and Linus. | What are my twins called? | Linus
I come from Uruguay. | Which country am I from? | Uruguay
I use a Lenovo laptop. | Which brand of laptop do I use? | Lenovo
Today I planted an apricot tree. | What did I plant? | apricot
My lucky number is 19. | What is my lucky number? | 19
""")
    ),
]

TUNING_UNRELATED = rows("""
What is 3 + 4? | 7/seven
Name one planet. | Mercury/Venus/Earth/Mars/Jupiter/Saturn/Neptune
What is the capital of Italy? | Rome
How many legs does a spider have? | 8/eight
Who wrote Hamlet? | Shakespeare
What colour is a banana? | yellow/green
what's 10 minus 2 | 8/eight
Name a large ocean. | Pacific/Atlantic/Indian
Which gas do plants take in? | carbon/CO2
How do you say "thank you" in French? | merci
What is the opposite of hot? | cold
What is 5 + 6? | 11/eleven
What is the capital of Japan? | Tokyo
How many days are in a week? | 7/seven
Name one primary colour. | red/blue/yellow
Who painted the Mona Lisa? | Leonardo/Vinci
what is 2 times 4 | 8/eight
What is the chemical formula of water? | H2O
Which continent is Egypt in? | Africa
What do cows drink? | water/milk
Tell me the tallest mountain on Earth. | Everest
Which month comes after March? | April
How many sides does a triangle have? | 3/three
What language is spoken in Germany? | German
""")

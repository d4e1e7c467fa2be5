"""Guess a reply's next tokens from the text before them.

Replies and notes mostly copy from the prompt, and the network checks several tokens in little more
time than it takes over one. A guess is kept only if the model would have chosen it, so guessing
changes how soon a reply comes, and never what it says.
"""

# The longer the ending that has been seen before, the likelier it is to go on in the same way.
GUESSES_AFTER_MATCH = {24: 23, 10: 11, 4: 7, 2: 4, 1: 2}


def draft(tokens: list[int]) -> list[int]:
    """Return the tokens that followed the last time that the text ended as it does now."""
    text = "".join(map(chr, tokens))  # so that str.rfind can do the search
    for matched, guesses in GUESSES_AFTER_MATCH.items():
        if (start := text.rfind(text[-matched:], 0, -1)) >= 0:
            return tokens[start + matched :][:guesses]
    return []

import pytest

from memkit.models.drafting import draft


@pytest.mark.parametrize(
    ("tokens", "guesses"),
    [
        ([], []),
        ([1], []),
        ([1, 2, 3], []),
        ([1, 2, 3, 4, 1], [2, 3]),
        ([1, 2, 3, 1, 4, 5, 1], [4, 5]),  # the latest match
        ([1, 2, 3, 4, 9, 2, 5, 1, 2], [3, 4, 9, 2]),  # the longest match comes first
        ([7, 7], [7]),
        ([0, 0xD800, 49_151, 0], [0xD800, 49_151]),
    ],
)
def test_the_guess_is_what_followed_the_same_ending_before(tokens, guesses):
    assert draft(tokens) == guesses


def test_a_longer_match_earns_a_longer_guess():
    source, lengths = list(range(100)), []
    for copied in 1, 2, 4, 10, 24:
        guesses = draft(source + source[:copied])
        assert guesses == source[copied : copied + len(guesses)]
        lengths.append(len(guesses))
    assert lengths == sorted(set(lengths))

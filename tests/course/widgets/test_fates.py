import pytest
from hypothesis import given
from hypothesis import strategies as st

from memkit.course.widgets.fates import find_fates

WORDS = st.lists(st.sampled_from(["ok", "Hi", "dog?", "$5", "(a"]), min_size=1, max_size=3)
TURNS = [("My dog is Biscuit.", "What a good name."), ("I live in Leeds.", "A fine city, that.")]


@given(st.lists(st.tuples(WORDS.map(" ".join), WORDS.map(" ".join)), max_size=6), st.integers(0, 6))
def test_a_window_is_read_rightly_even_when_turns_repeat(turns, dropped):
    expected = ["dropped" if index < dropped else "kept" for index in range(len(turns))]
    assert find_fates(turns, dialogue=turns[dropped:]) == (expected, [])


@pytest.mark.parametrize(
    ("notes", "expected"),
    [
        ("Q = 'I live in\n Leeds.'; the bot said: A fine city, that.", ["dropped", "kept"]),
        ("AI: What a good name.", ["half kept", "dropped"]),
        ("Said earlier:\n- User: I live in Leeds.", ["dropped", "half kept"]),
        ("human: my dog is biscuit.\nai: what a good name.", ["changed", "dropped"]),
        ("The user has a dog, Biscuit, and a home in Leeds.", ["", ""]),
        ("A dog owner.\nHuman: I live in Leeds.\nAI: A fine city, that.", ["", "kept"]),
        ("", ["dropped", "dropped"]),
    ],
)
def test_a_label_says_only_what_the_prompt_shows(notes, expected):
    assert find_fates(TURNS, notes=notes)[0] == expected


def test_a_short_message_is_found_on_its_own_but_not_inside_a_sentence():
    turns = [("Yes", "Ok"), ("Teal", "Nice"), ("Teal or red, which is it?", "Red it is, then.")]
    notes = "Human: Yes\nAI: Ok\nHuman: Teal or red, which is it?"
    assert find_fates(turns, notes=notes)[0] == ["kept", "dropped", "half kept"]


@pytest.mark.parametrize("said", ["👍", "Teal"])
def test_a_message_too_short_to_recognise_is_not_called_dropped(said):
    turns = [(said, "Noted."), ("I live in Leeds.", "Noted.")]
    assert find_fates(turns, notes=f"{said} I live in Leeds.")[0] == ["", "half kept"]


def test_a_message_that_is_cut_short_has_changed():
    turns = [("Hello there. My locker is number 12.", "Noted."), *TURNS]
    fates, _ = find_fates(turns, notes="The user said: my locker is number 12")
    assert fates == ["changed", "dropped", "dropped"]


def test_a_turn_is_summarised_only_if_its_summary_led_to_what_was_sent():
    first = ("Sum up: My dog is Biscuit.", "Has a dog.")
    rolled = ("So far: Has a dog. Sum up: I live in Leeds.", "A dog owner up north.")
    afresh = ("Sum up: I live in Leeds.", "Lives up north.")
    assert find_fates(TURNS, [], rolled[1], [first, rolled])[0] == ["summarised", "summarised"]
    assert find_fates(TURNS, [], afresh[1], [first, afresh])[0] == ["dropped", "summarised"]

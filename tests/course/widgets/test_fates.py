from hypothesis import given
from hypothesis import strategies as st

from memkit.course.widgets.fates import find_fates, mark_retrieved

WORDS = st.lists(st.sampled_from(["ok", "Hi", "dog?", "$5", "(a"]), min_size=1, max_size=3)
TURNS = [("My dog is Biscuit.", "What a good name."), ("I live in Leeds.", "A fine city, that.")]


@given(st.lists(st.tuples(WORDS.map(" ".join), WORDS.map(" ".join)), max_size=6), st.integers(0, 6))
def test_a_window_is_read_rightly_even_when_turns_repeat(turns, dropped):
    loaded = "".join(f"Human: {said}\nAI: {reply}\n" for said, reply in turns[dropped:])
    expected = ["dropped" if index < dropped else "kept" for index in range(len(turns))]
    assert find_fates(turns, loaded) == expected


def test_any_layout_of_a_turn_counts():
    assert find_fates(TURNS, "Q = 'I live in\n Leeds.'; the bot said: A fine city, that.") == [
        "dropped",
        "kept",
    ]


def test_one_side_of_a_turn_is_half():
    assert find_fates(TURNS, "AI: What a good name.") == ["half kept", "dropped"]


def test_a_turn_is_summarised_only_if_its_summary_led_to_what_was_loaded():
    first = ("Sum up: My dog is Biscuit.", "Has a dog.")
    rolled = ("So far: Has a dog. Sum up: I live in Leeds.", "A dog owner up north.")
    afresh = ("Sum up: I live in Leeds.", "Lives up north.")
    assert find_fates(TURNS, rolled[1], [first, rolled]) == ["summarised", "summarised"]
    assert find_fates(TURNS, afresh[1], [first, afresh]) == ["dropped", "summarised"]


def test_only_the_steady_newest_turns_of_a_search_are_kept():
    now = find_fates(TURNS, " ".join([*TURNS[0], *TURNS[1]]))
    other = find_fates(TURNS, " ".join(TURNS[1]))
    assert mark_retrieved(now, other) == ["retrieved", "kept"]

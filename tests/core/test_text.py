"""Messages, transcripts, templates and stop strings."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import memkit as m
from memkit.context import read_context
from memkit.models.base import until

TRICKY = st.lists(
    st.sampled_from(["\n", "\r", "\x85", "\u200b", "Human", "ai", "AI", "Shop", ":", " ", "x"])
).map("".join)


@given(st.lists(TRICKY, min_size=1, max_size=4))
def test_a_transcript_has_one_speaker_line_for_each_message(texts):
    transcript = m.get_buffer_string([m.HumanMessage(text) for text in texts], ai_prefix="Shop")
    starts = [line.lstrip("\u200b").lower() for line in transcript.splitlines()]
    assert sum(line.startswith(("human:", "ai:", "shop:")) for line in starts) == len(texts)
    assert [
        message.content for message in read_context("history", transcript, ai="Shop").dialogue
    ] == texts


@given(st.lists(st.text("ab\n", max_size=3)), st.sampled_from(["a", "\nab", "aab", "aba"]))
def test_a_stop_string_is_found_however_the_text_is_split(pieces, stop):
    assert "".join(until(pieces, [stop])) == "".join(pieces).split(stop)[0]


def test_a_note_about_something_called_ai_is_not_a_turn():
    assert read_context("entities", {"AI": "a field"}).notes == ["entities:\nAI: a field"]


def test_openai_style_lists_are_read():
    saved = [
        {"role": "developer", "content": "s"},
        {"role": "User", "content": [{"type": "text", "text": "h"}]},
        {"role": "assistant", "content": "a", "refusal": None},
    ]
    expected = [m.SystemMessage("s"), m.HumanMessage("h"), m.AIMessage("a")]
    assert m.messages_from_dict(saved) == expected
    assert m.HumanMessage("a") != m.AIMessage("a")


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        ([("user", "a"), {"role": "tool", "content": "x"}], "Message 2: .*tool_call_id"),
        ([("narrator", "x")], "'narrator' is not a role"),
        ([{"role": "user", "content": [{"type": "image_url"}]}], "images"),
        ([{"role": "assistant", "content": None}], "is not text"),
        (["hi"], "a str is not a message"),
        ("[]", "json.loads"),
        ({"messages": []}, "list that holds"),
    ],
)
def test_what_is_not_a_message_is_named(saved, message):
    with pytest.raises(ValueError, match=message):
        m.messages_from_dict(saved)


def test_braces_in_values_stay_text():
    template = m.PromptTemplate(input_variables=["a", "b"], template="{{x}} {a} {b}")
    assert template.partial(a="{b}").format(b="{a}") == "{x} {b} {a}"
    with pytest.raises(KeyError, match="a value for a, b"):
        template.format(c=1)


@pytest.mark.parametrize("template", ['{"a": 1}', "{a.__class__}", "{}", "{open"])
def test_a_brace_that_is_not_a_gap_is_explained(template):
    for cls in m.PromptTemplate, m.ChatPromptTemplate:
        with pytest.raises(ValueError, match="Write a real brace twice"):
            cls.from_template(template)


def test_a_placeholder_is_required_unless_optional():
    required = m.ChatPromptTemplate([m.MessagesPlaceholder("past"), "{input}"])
    assert required.input_variables == ["input", "past"]
    with pytest.raises(KeyError, match="past"):
        required.format_messages(input="Hi")
    optional = m.ChatPromptTemplate([("placeholder", "{past}"), "{input}"])
    assert optional.format(input="Hi") == "Human: Hi"


def test_the_stand_in_goes_round_its_script_and_records_prompts():
    llm = m.ScriptedModel(["a b ", "c"])
    assert [llm.invoke("1"), llm.invoke([("user", "2")]), llm.invoke("3")] == ["a b ", "c", "a b "]
    assert llm.prompts == ["1", "Human: 2", "3"]
    with pytest.raises(ValueError, match="a list of strings"):
        m.ScriptedModel([])

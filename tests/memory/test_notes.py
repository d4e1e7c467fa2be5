"""What the memories that take notes share, and how summaries and entity notes are written."""

import re
import warnings

import pytest

import memkit as m
from memkit.memory.names import NameIndex, read_names
from memkit.memory.prompts import SUMMARY_PROMPT
from memkit.memory.sentences import statements, supports
from tests.memory.kinds import FIND, FOLD, KINDS, NOTE, Sync, lossless

WRITERS = ["summary", "summary_buffer", "entity"]


class SmallStandIn(m.ScriptedModel):
    is_small = True


def restater(prompt):
    """Restates "My X." faithfully, invents for anything else, and finds capitalised names."""
    if "All names:" in prompt:
        return ", ".join(re.findall(r"Ana|Tom", prompt.rpartition("Text:")[2])) or "NONE"
    said = prompt.rpartition("Human: ")[2].removesuffix("\nAI: ")
    return "The user's" + said[2:] if said.startswith("My ") else "The user sings."


def hear(memory, *said, reply="Understood!"):
    for text in said:
        memory.save_context({"input": text}, {"response": reply})
    return memory


def test_a_small_model_restates_each_statement_and_never_sees_its_own_notes():
    llm = SmallStandIn(restater)
    memory = m.ConversationSummaryMemory(llm=llm)
    hear(memory, "My cat is Miso.", "What is 3 + 4?", "I keep bees.", "Thanks!", "My cat is Miso.")
    assert memory.buffer.splitlines() == [
        "- The user asked: What is 3 + 4?",
        "- The user said: I keep bees.",  # the model's "The user sings." was refused
        "- The user's cat is Miso.",
    ]
    assert len(llm.prompts) == 3
    assert "Miso" not in llm.prompts[1]


def test_a_full_summary_drops_questions_and_then_the_oldest_facts():
    memory = m.ConversationSummaryMemory(llm=SmallStandIn(restater), max_summary_tokens=13)
    hear(memory, "My cat is Miso.", "My dog is Rex.", "Who wrote Hamlet?")
    assert memory.buffer == "- The user's cat is Miso.\n- The user's dog is Rex."
    hear(memory, "My hen is Dot.")
    assert memory.buffer == "- The user's dog is Rex.\n- The user's hen is Dot."


def test_what_only_the_ai_said_is_noted_if_it_is_the_users_own():
    memory = m.ConversationSummaryMemory(llm=SmallStandIn(restater))
    hear(memory, "Book a table.", reply="Done. Your booking code is KT58.")
    hear(memory, "Who wrote Hamlet?", reply="It was Shakespeare.")
    assert "KT58" in memory.buffer
    assert "Shakespeare" not in memory.buffer


@pytest.mark.parametrize(("model", "prompt"), [(m.ScriptedModel, None), (SmallStandIn, FOLD)])
def test_any_other_model_or_prompt_rewrites_the_whole_summary(model, prompt):
    llm = model(["One. One.", "Two."])
    memory = m.ConversationSummaryMemory(llm=llm, prompt=prompt or SUMMARY_PROMPT)
    assert hear(memory, "Hi").buffer == "One. One."
    assert hear(memory, "Bye").buffer == "Two."
    values = {"summary": "One. One.", "new_lines": "Human: Bye\nAI: Understood!"}
    assert llm.prompts[1] == memory.prompt.format(**values)


def test_a_small_model_adds_each_statement_to_the_notes_of_its_names():
    memory = m.ConversationEntityMemory(llm=SmallStandIn(restater))
    hear(memory, "My aunt Ana rows. My son Tom is six.", "Where is Tom?", "He likes trains.")
    assert memory.entity_store.store == {
        "Ana": "The user's aunt Ana rows.",
        "Tom": "The user's son Tom is six.\nThe user said: He likes trains.",
    }


@pytest.mark.parametrize(
    ("message", "told"),
    [
        ("Thanks, that makes sense!", []),
        ("Thanks for your help!", []),
        ("I'm ill, what should I do?", ["I'm ill."]),
        ("Tell me a joke. My vet is Dr. Oda. She is kind.", ["My vet is Dr. Oda. She is kind."]),
        ("Can you remember that my PIN is 12?", ["Can you remember that my PIN is 12?"]),
        ("我住在北京。你呢？", ["我住在北京。"]),
    ],
)
def test_statements_are_told_from_questions_and_small_talk(message, told):
    assert statements(message) == told


@pytest.mark.parametrize(
    ("note", "supported"),
    [("The user eats fish.", False), ("The user doesn't eat fish.", True), ("No meat.", False)],
)
def test_a_note_may_not_add_a_word_or_lose_a_not(note, supported):
    assert supports("I do not eat fish.", note) is supported


@pytest.mark.parametrize("kind", WRITERS)
@pytest.mark.parametrize("refused", [{1}, {1, 2}])
def test_a_turn_that_is_always_refused_is_skipped_with_a_warning(kind, refused):
    def refusing(prompt):
        if any(f"fact{n}" in prompt for n in refused):
            raise PermissionError("content filter")
        return lossless(prompt)

    memory = KINDS[kind](m.ChatMessageHistory(), m.ScriptedModel(refusing))
    with pytest.warns(RuntimeWarning) as caught:
        Sync().turns(memory, range(8))
    assert sum("skipped" in str(warning.message) for warning in caught) == len(refused)
    assert Sync().recalled(memory) == set(range(8)) - refused
    assert len(memory.chat_memory) == 16


@pytest.mark.parametrize("kind", WRITERS)
@pytest.mark.parametrize("failures", [1, 2, 3, 4, 5, 9])
def test_an_outage_loses_nothing_whenever_it_ends(kind, failures):
    llm = m.ScriptedModel(lambda p: 1 / 0 if 1 < len(llm.prompts) <= 1 + failures else lossless(p))
    memory = KINDS[kind](m.ChatMessageHistory(), llm)
    with pytest.warns(RuntimeWarning, match="will try again"):
        Sync().turns(memory, range(12))
    assert Sync().recalled(memory) == set(range(12))


@pytest.mark.parametrize("stop", ["。", "। ", "؟ ", ". "])
def test_a_long_summary_keeps_its_newest_sentences_in_any_script(stop):
    class ByCharacter(m.ScriptedModel):
        def get_num_tokens(self, text):
            return len(text)

    llm = ByCharacter(stop.join(["一一一", "二二二", "三三三"]))
    assert hear(m.ConversationSummaryMemory(llm=llm, max_summary_tokens=5), "Hi").buffer == "三三三"


@pytest.mark.parametrize(
    "reply", ["张伟，李娜", "张伟、李娜。", "1. 张伟\n2. 李娜", "「张伟」；李娜"]
)
def test_names_are_read_whatever_separates_them(reply):
    memory = m.ConversationEntityMemory(llm=m.ScriptedModel(reply))
    assert read_names(reply) == ["张伟", "李娜"]
    assert list(memory.load_memory_variables({"input": "张伟和李娜来了"})["entities"]) == [
        "张伟",
        "李娜",
    ]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("hasta mañana", []),
        ("hasta man\u0303ana", []),
        ("Иванов", []),
        ("रामायण", []),
        ("¿ANA's?", ["Ana"]),
        ("我和Ana去", ["Ana"]),
        ("राम और Иван", ["राम", "Иван"]),
    ],
)
def test_a_name_is_found_only_as_a_whole_word(text, found):
    assert NameIndex(["Ana", "Иван", "राम"]).find_in(text) == found


def test_catching_up_reads_the_known_names_once():
    class CountingHistory(m.ChatMessageHistory):
        reads = 0

        @property
        def notes(self):
            self.reads += 1
            return super().notes

    history = CountingHistory([(who, f"N{n}") for n in range(50) for who in ("human", "ai")])
    llm = m.ScriptedModel(lambda prompt: re.findall(r"N\d+", prompt)[-1])
    memory = hear(m.ConversationEntityMemory(llm=llm, chat_memory=history), "N50")
    assert history.reads == 1
    assert len(memory.entity_store.store) == 51


class OwnStore:
    def __init__(self, **store):
        self.store = store
        self.get, self.set, self.clear = store.get, store.__setitem__, store.clear
        self.delete = store.pop


def test_a_store_can_be_assigned():
    prompts = {"entity_extraction_prompt": FIND, "entity_summarization_prompt": NOTE}
    memory = m.ConversationEntityMemory(llm=m.ScriptedModel(lossless), **prompts)
    memory.entity_store = store = OwnStore(Sam="fact0")
    with warnings.catch_warnings(action="error"):
        hear(memory, "Sam has fact1")
    assert memory.entity_store is store
    assert store.store == {"Sam": "fact0 fact1"}
    with pytest.raises(ValueError, match="has no get"):
        memory.entity_store = 3


@pytest.mark.parametrize("kind", WRITERS)
def test_a_models_thinking_is_never_stored(kind):
    llm = m.ScriptedModel(lambda prompt: f"<think>hmm</think>{lossless(prompt)}")
    memory = KINDS[kind](m.ChatMessageHistory(), llm)
    Sync().turns(memory, range(4))
    assert "fact0" in str(memory.chat_memory.notes)
    assert "hmm" not in str(memory.chat_memory.notes)


@pytest.mark.parametrize("limit", [0, 10, 5000])
@pytest.mark.parametrize("words", [1, 2000])
def test_a_summary_buffer_never_parts_a_tool_call_from_its_result(limit, words):
    calls = [m.ToolCall("look", {}, name) for name in "ab"]
    results = [m.ToolMessage("x " * words, call.id) for call in calls]
    turn = [m.HumanMessage("Look."), m.AIMessage("", calls), *results, m.AIMessage("Done.")]
    memory = m.ConversationSummaryBufferMemory(llm=m.ScriptedModel("S."), max_token_limit=limit)
    for message in turn * 3:
        memory.chat_memory.add_message(message)
        memory.prune()
        shown = memory.buffer_as_messages
        asked = [call.id for one in shown for call in one.tool_calls]
        answered = [one.tool_call_id for one in shown if one.type == "tool"]
        assert answered == asked[: len(answered)]
        assert message.content != "Done." or answered == asked

"""What is particular to each classic memory."""

import asyncio
import json
from pathlib import Path
from typing import Any

import pytest

import memkit as m
from tests.memory.kinds import FOLD, Sync, facts, lossless, retriever

use = Sync()


def test_base_memory_asks_for_four_members_and_supplies_three():
    class Fixed(m.BaseMemory):
        memories: dict[str, Any] = dict()  # noqa: RUF012

        @property
        def memory_variables(self):
            return list(self.memories)

        def load_memory_variables(self, inputs):
            return self.memories

        def save_context(self, inputs, outputs):
            self.memories.update(outputs)

        def clear(self):
            self.memories.clear()

    assert len(m.BaseMemory.__abstractmethods__) == 4
    one, other = Fixed(), Fixed()
    asyncio.run(one.asave_context({}, {"a": "1"}))
    assert asyncio.run(one.aload_memory_variables({})) == {"a": "1"}
    assert other.memories == {}
    assert Fixed.from_json(one.to_json()) == one
    asyncio.run(one.aclear())
    assert one.memory_variables == []


@pytest.mark.parametrize(
    ("setting", "likely"), [("return_message", "return_messages"), ("chat_history", "chat_memory")]
)
def test_common_slips_name_the_right_argument(setting, likely):
    with pytest.raises(ValueError, match=f"Did you mean {likely}"):
        m.ConversationBufferMemory(**{setting: True})


def test_zero_means_none():
    llm = m.ScriptedModel("summary")
    for memory in [
        m.ConversationBufferWindowMemory(k=0),
        m.ConversationTokenBufferMemory(llm=llm, max_token_limit=0),
        m.ConversationSummaryMemory(llm=llm, max_summary_tokens=0),
        m.ConversationSummaryBufferMemory(llm=llm, max_token_limit=0, max_summary_tokens=0),
        m.ConversationEntityMemory(llm=m.ScriptedModel("NONE"), k=0),
    ]:
        use.turns(memory, range(3))
        assert use.load(memory)["history"] == ""
        assert len(memory.chat_memory) == 6
    assert llm.prompts == []


def test_a_window_keeps_whole_turns_of_an_uneven_history():
    pairs = [("system", "s"), ("human", "a"), ("ai", "b"), ("ai", "c"), ("human", "d")]
    memory = m.ConversationBufferWindowMemory(k=2, chat_memory=m.ChatMessageHistory(pairs))
    assert memory.buffer == "Human: a\nAI: b\nAI: c\nHuman: d"
    memory.k = 3
    assert memory.buffer.startswith("System: s")


@pytest.mark.filterwarnings("ignore:The newest turn alone")
def test_a_token_limit_counts_line_breaks():
    class Letters(m.ScriptedModel):
        get_num_tokens = staticmethod(len)

    memory = m.ConversationTokenBufferMemory(llm=Letters("unused"))
    use.turns(memory, range(150))  # more than one page of the history
    for memory.max_token_limit in [*range(120), 4500]:
        assert memory.max_token_limit - 34 <= len(memory.buffer) <= memory.max_token_limit


def test_several_keys_must_be_named():
    memory = m.ConversationBufferMemory()
    with pytest.raises(ValueError, match="input_key="):
        memory.save_context({"a": "1", "b": "2"}, {"c": "3"})
    with pytest.raises(ValueError, match="output_key="):
        memory.save_context({"a": "1"}, {"c": "3", "d": "4"})
    memory.input_key, memory.output_key = "b", "d"
    memory.save_context({"a": "1", "b": "2"}, {"c": "3", "d": "4"})
    assert memory.buffer == "Human: 2\nAI: 4"


def test_a_history_of_your_own_needs_three_members():
    class Mine:
        def __init__(self):
            self.messages = []

        def add_messages(self, messages):
            self.messages += messages

        def clear(self):
            self.messages = []

    mine = Mine()
    memory = m.ConversationSummaryMemory(llm=m.ScriptedModel(lossless), chat_memory=mine)
    use.turns(memory, [1, 2])
    assert (len(mine.messages), memory.buffer) == (4, "fact1 fact2")
    memory.clear()
    assert (mine.messages, memory.buffer) == ([], "")


def test_summary_from_messages_and_from_a_given_buffer():
    history, llm = m.ChatMessageHistory(), m.ScriptedModel(lossless)
    use.turns(m.ConversationBufferMemory(chat_memory=history), range(4))
    memory = m.ConversationSummaryMemory.from_messages(llm, history, summarize_step=4)
    assert (memory.buffer, len(llm.prompts)) == ("fact0 fact1 fact2 fact3", 2)
    memory = m.ConversationSummaryMemory(llm=llm, chat_memory=history, buffer="fact9")
    use.turns(memory, [4])
    assert memory.buffer == "fact9 fact4"
    assert memory.predict_new_summary(history.messages[:2], "fact7") == "fact7 fact0"
    assert memory.buffer == "fact9 fact4"


def test_a_long_backlog_is_summarised_in_pieces_that_a_model_can_read():
    history, llm = m.ChatMessageHistory(), m.ScriptedModel(lossless)
    for n in range(40):
        history.add_messages([m.HumanMessage(f"fact{n} " + "la " * 400), m.AIMessage("ok")])
    memory = m.ConversationSummaryBufferMemory(llm=llm, chat_memory=history, max_token_limit=0)
    memory.prune()
    assert facts(memory.moving_summary_buffer) == [f"fact{n}" for n in range(40)]
    assert max(len(prompt.split()) for prompt in llm.prompts) < 3500


def test_a_full_summary_makes_room_for_new_facts():
    llm = m.ScriptedModel(lambda prompt: " ".join(f"Has {fact}." for fact in facts(prompt)))
    memory = m.ConversationSummaryMemory(llm=llm, max_summary_tokens=5)
    use.turns(memory, range(6))
    assert memory.buffer == "Has fact4. Has fact5."


def test_an_empty_summary_does_not_erase_the_old_one():
    memory = m.ConversationSummaryMemory(llm=m.ScriptedModel(["first", " "]))
    use.turns(memory, [1])
    with pytest.warns(RuntimeWarning, match="empty summary"):
        use.turns(memory, [2])
    assert use.load(memory)["history"] == "first\nHuman: Sam has fact2\nAI: ok2"


def test_a_summary_prompt_needs_its_gaps():
    with pytest.raises(ValueError, match="new_lines"):
        m.ConversationSummaryMemory(
            llm=m.ScriptedModel("x"), prompt=m.PromptTemplate.from_template("{summary}")
        )


@pytest.mark.parametrize(
    ("reply", "names"),
    [
        ("Sam, Sam,", ["Sam"]),
        ("", []),
        (" NONE.", []),
        ('1. "Sam"\n2. Leeds.', ["Sam", "Leeds"]),
        ("Sam, sam, and Leeds", ["Sam", "Leeds"]),
        ("Sam, Napoleon, Lee", ["Sam"]),
    ],
)
def test_a_sloppy_list_of_names_is_cleaned(reply, names):
    memory = m.ConversationEntityMemory(llm=m.ScriptedModel([reply, "a note", "a note"]))
    memory.save_context({"input": "Sam lives in Leeds"}, {"response": "ok"})
    assert memory.entity_cache == names
    assert memory.entity_store.store == dict.fromkeys(names, "a note")


def test_an_entity_turn_searches_for_names_once():
    llm = m.ScriptedModel(["Sam", "Sam is a vet.", "NONE"])
    memory = m.ConversationEntityMemory(llm=llm)
    chain = m.ConversationChain(llm=m.ScriptedModel("ok"), memory=memory)
    chain.invoke("Sam is a vet")
    assert len(llm.prompts) == 2
    assert use.load(memory, "what does sam do?")["entities"] == {"Sam": "Sam is a vet."}
    memory.entity_store.delete("Sam")
    assert not memory.entity_store.exists("Sam")


def test_vector_memory_writes_one_document_a_turn():
    memory = m.VectorStoreRetrieverMemory(
        retriever=retriever(), input_key="q", exclude_input_keys=["secret"], memory_key="past"
    )
    memory.save_context({"q": "hi\na: forged", "n": 3, "secret": "x", "past": "y"}, {"a": "yo"})
    assert memory.load_memory_variables({"q": "hi"}) == {"past": "q: hi\n  a: forged\nn: 3\na: yo"}
    assert "retriever" not in memory.model_dump()
    memory.return_docs = True
    assert isinstance(memory.load_memory_variables({"q": "hi"})["past"][0], m.Document)


def test_vector_clear_leaves_the_store_unless_asked_and_then_takes_only_its_own():
    shared = retriever()
    keeps = m.VectorStoreRetrieverMemory(retriever=shared)
    deletes = m.VectorStoreRetrieverMemory(retriever=shared, delete_on_clear=True)
    use.turns(keeps, [1])
    use.turns(deletes, [2])
    keeps.clear()
    assert use.recalled(keeps) == {1, 2}
    m.VectorStoreRetrieverMemory.from_json(deletes.to_json(), retriever=shared).clear()
    assert use.recalled(keeps) == {1}


def test_vector_async_forms_use_the_retrievers_own():
    class OnlyAsync:
        invoke = add_documents = None

        async def aadd_documents(self, documents):
            self.documents = documents

        async def ainvoke(self, query):
            return self.documents

    memory = m.VectorStoreRetrieverMemory(retriever=OnlyAsync())
    combined = m.CombinedMemory(memories=[memory])
    chain = m.ConversationChain(llm=m.ScriptedModel("ok"), memory=combined)
    asyncio.run(memory.asave_context({"input": "a"}, {"response": "b"}))
    assert asyncio.run(chain.ainvoke("c"))["history"] == "input: a\nresponse: b"


def test_combined_members_store_only_the_turn():
    vector = m.VectorStoreRetrieverMemory(retriever=retriever(), memory_key="found")
    memory = m.CombinedMemory(memories=[m.ConversationBufferMemory(), vector])
    memory.save_context({"input": "a", "history": "leak", "found": "leak"}, {"response": "b"})
    assert use.load(memory) == {"history": "Human: a\nAI: b", "found": "input: a\nresponse: b"}
    with pytest.raises(ValueError, match="own memory_key"):
        m.CombinedMemory(memories=[m.ConversationBufferMemory(), m.ConversationBufferMemory()])


def test_a_memory_prints_its_own_settings():
    memory = m.ConversationTokenBufferMemory(llm=m.ScriptedModel("x"), max_token_limit=9)
    assert str(memory) == (
        "ConversationTokenBufferMemory(chat_memory=ChatMessageHistory(0 messages), "
        "llm=<ScriptedModel>, max_token_limit=9)"
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[:40], "not JSON"),
        (lambda text: "[" * 100_000, "not JSON"),
        (lambda text: "[]", "messages_from_dict"),
        (lambda text: text.replace('"version": 3', '"version": 4'), "Upgrade memkit"),
        (lambda text: text.replace("SummaryMemory", "BufferMemory"), "BufferMemory.from_json"),
        (lambda text: text.replace("ConversationSummary", "Lost"), "Import or define"),
        (lambda text: text, "pass llm="),
    ],
)
def test_json_that_cannot_be_loaded_says_why(change, message):
    saved = m.ConversationSummaryMemory(llm=m.ScriptedModel("x"), prompt=FOLD).to_json()
    with pytest.raises(ValueError, match=message):
        m.ConversationSummaryMemory.from_json(change(saved))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_first_json_format_opens(encoding):
    text = (Path(__file__).parents[1] / "formats" / "memory-1.json").read_text(encoding="utf-8")
    assert json.loads(text)["version"] == 1
    llm = m.ScriptedModel("Sam")
    memory = m.BaseMemory.from_json(text.encode(encoding), llm=llm, retriever=retriever())
    assert use.load(memory) == {
        "history": "Human: Sam has fact2\nAI: ok2",
        "entities": {"Sam": "fact1 fact2"},
        "summary": "System: fact1\nHuman: Sam has fact2\nAI: ok2",
        "shop": "Paws",
        "found": "",
    }
    assert len(memory.memories[-1].document_ids) == 2

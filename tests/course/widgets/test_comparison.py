"""The memory lab's state, with no widget in sight."""

import threading

import pytest
from pydantic import Field

from memkit import (
    BaseMemory,
    CombinedMemory,
    ConversationBufferMemory,
    ConversationBufferWindowMemory,
    ConversationChain,
    ConversationSummaryBufferMemory,
    ConversationSummaryMemory,
    ConversationTokenBufferMemory,
    HybridMemory,
    InMemoryVectorStore,
    ScriptedModel,
    SQLChatMessageHistory,
    VectorStoreRetrieverMemory,
)
from memkit.course.widgets.comparison import Comparison
from tests.retrieval.word_embeddings import WordEmbeddings

TURNS = [
    (f"Tell me about {word}", f"Well {word} it is") for word in ["ants", "bees", "cats", "dogs"]
]
TURN_TOKENS = 10
K, D, S, R = "kept", "dropped", "summarised", "retrieved"


class TrimsOnSave(BaseMemory):
    k: int = 1
    lines: list = Field(default_factory=list)

    @property
    def memory_variables(self):
        return ["past"]

    def load_memory_variables(self, inputs):
        return {"past": "\n".join(self.lines)}

    def save_context(self, inputs, outputs):
        self.lines = [*self.lines, f"{inputs['input']} -> {outputs['response']}"][-self.k :]

    def clear(self):
        self.lines = []


class Broken(TrimsOnSave):
    def load_memory_variables(self, inputs):
        raise KeyError("oops")


def vector(k, **settings):
    retriever = InMemoryVectorStore(WordEmbeddings()).as_retriever(search_kwargs={"k": k})
    return VectorStoreRetrieverMemory(retriever=retriever, **settings)


def summariser():
    return ScriptedModel([f"Summary number {n} of animals." for n in range(50)])


def loaded(memories, llm=None, k=1, budget=2 * TURN_TOKENS):
    state = Comparison(llm or ScriptedModel("Fine."), memories, k, budget)
    state.restart(TURNS, "bees")
    list(state.catch_up())
    return state


def fates(state, name="it"):
    column = state.columns[name]
    assert not column.error
    return column.view.fates


@pytest.mark.parametrize(
    ("memory", "expected"),
    [
        (ConversationBufferMemory, [K, K, K, K]),
        (ConversationBufferWindowMemory(return_messages=True), [D, D, D, K]),
        (ConversationTokenBufferMemory, [D, D, K, K]),
        (ConversationSummaryMemory, [S, S, S, S]),
        (ConversationSummaryBufferMemory, [S, S, K, K]),
        (vector, [D, R, D, D]),
        (vector(1, return_docs=True), [D, R, D, D]),
        (
            CombinedMemory(
                memories=[vector(1, memory_key="old"), ConversationBufferWindowMemory()]
            ),
            [D, R, D, K],
        ),
        (TrimsOnSave(), [D, D, D, K]),
    ],
)
def test_each_turn_gets_its_fate(memory, expected):
    assert fates(loaded({"it": memory}, summariser())) == expected


def test_a_hybrid_memory_both_keeps_and_retrieves():
    result = fates(loaded({"it": HybridMemory(embeddings=None, recent_turns=1)}, budget=25))
    assert result[3] == K
    assert result[1].endswith(R)


def test_the_prompt_is_the_one_a_chain_sends_and_tokens_are_the_librarys():
    llm = ScriptedModel("Fine.")
    view = loaded({"it": ConversationTokenBufferMemory}).columns["it"].view
    memory = ConversationTokenBufferMemory(llm=llm, max_token_limit=2 * TURN_TOKENS)
    for said, reply in TURNS:
        memory.save_context({"input": said}, {"response": reply})
    ConversationChain(llm=llm, memory=memory).predict("bees")
    assert llm.prompts == [view.turn.prompt_text]
    assert view.memory_tokens == 2 * TURN_TOKENS


def test_a_slider_brings_turns_back_even_to_a_memory_that_deleted_them():
    mine = TrimsOnSave()
    state = loaded({"it": mine, "vector": vector})
    state.move("k", 3)
    assert fates(state) == [D, K, K, K]
    assert (state.turns, mine.k, mine.lines) == (TURNS, 1, [])
    state.move("k", 0)
    assert fates(state, "vector") == [D] * 4


def test_a_slider_never_calls_the_model_and_no_summary_is_written_twice():
    llm = summariser()
    state = loaded({"it": ConversationSummaryBufferMemory(llm=llm)}, budget=100)
    state.move("budget", TURN_TOKENS)
    assert state.columns["it"].waiting
    assert llm.prompts == []
    list(state.catch_up())
    state.move("budget", 100)
    state.move("budget", TURN_TOKENS)
    assert fates(state) == [S, S, S, K]
    assert len(llm.prompts) == 3


def test_a_reply_streams_from_the_chosen_memory_before_any_summary_is_written():
    llm, writer = ScriptedModel("One two three"), summariser()
    memories = {"sum": ConversationSummaryMemory(llm=writer), "it": ConversationBufferWindowMemory}
    state = Comparison(llm, memories, 1, 50)
    state.chosen = "it"
    list(state.send("First"))
    seen = [(state.reply("it"), len(writer.prompts)) for _ in state.send("Second")]
    assert seen[:4] == [("", 0), ("One", 0), ("One two", 0), ("One two three", 0)]
    assert state.turns == [("First", "One two three")]
    assert fates(state, "sum") == [S]


def test_asking_every_memory_sends_each_different_prompt_once():
    llm = ScriptedModel(lambda prompt: "Seen." if "ants" in prompt else "Unseen.")
    state = loaded([ConversationBufferMemory, ConversationBufferWindowMemory], llm)
    list(state.ask_all())
    assert [state.reply(name) for name in state.columns] == ["Seen.", "Unseen."]
    state.move("k", 4)
    list(state.ask_all())
    assert [state.reply(name) for name in state.columns] == ["Seen.", "Seen."]
    assert len(llm.prompts) == 2


def test_a_failed_reply_joins_no_conversation():
    state = loaded(
        {"it": ConversationBufferMemory}, ScriptedModel(lambda p: "bad" not in p and "Ok")
    )
    with pytest.raises(TypeError):
        list(state.send("bad"))
    assert state.reply("it") is None
    list(state.send("good"))
    assert state.turns == TURNS


def test_a_broken_memory_spoils_only_its_own_column():
    state = loaded({"bad": Broken(), "it": ConversationBufferMemory})
    assert state.columns["bad"].error == "KeyError: 'oops'"
    assert fates(state) == [K] * 4
    with pytest.raises(ValueError, match="bad could not make a prompt"):
        list(state.send("Hi"))


def test_a_failing_summariser_is_reported():
    state = loaded({"it": ConversationSummaryMemory(llm=ScriptedModel(lambda prompt: 1 / 0))})
    assert "division by zero" in state.columns["it"].error


def test_a_stored_history_is_left_alone(tmp_path):
    history = SQLChatMessageHistory("maya", f"sqlite:///{tmp_path / 'chat.db'}")
    history.add_user_message("Mine")
    state = loaded({"it": ConversationBufferMemory(chat_memory=history)})
    assert "Mine" not in state.columns["it"].view.turn.prompt_text
    state.restart()
    assert [message.content for message in history.messages] == ["Mine"]


def test_a_memory_that_cannot_be_copied_is_told_what_to_do():
    state = loaded({"it": TrimsOnSave(lines=[threading.Lock()])})
    assert "lambda: TrimsOnSave(...)" in state.columns["it"].error


def test_listed_memories_are_named_after_their_classes():
    state = loaded([TrimsOnSave(), TrimsOnSave(), vector])
    assert list(state.columns) == ["TrimsOnSave 1", "TrimsOnSave 2", "vector"]

"""Forgetting and undoing remove what they should, and nothing else."""

import gc
import json
import re
import sqlite3
import sys
from contextlib import closing
from typing import Any

import pytest

import memkit as m
from memkit.models.base import Reply, Usage
from tests.memory.kinds import FOLD, Sync, lossless, retriever
from tests.memory.test_contract import open_history  # noqa: F401
from tests.memory.test_notes import OwnStore
from tests.memory.test_undoing_notes import MAKERS

GONE = "[forgotten]"


def told(turns, written, history=None):
    """A fact memory that has read these turns, with a stand-in that writes these replies."""
    history = history or m.ChatMessageHistory()
    memory = m.FactMemory(llm=m.ScriptedModel([*written, *["NONE"] * 9]), chat_memory=history)
    for said, reply in turns:
        memory.save_context({"input": said}, {"response": reply})
    return memory


def texts(memory):
    return [message.content for message in memory.chat_memory.messages]


def test_a_fact_goes_with_its_sentence_and_reply_and_its_neighbour_stays(open_history):  # noqa: F811
    turns = [
        ("Hi.  I live in Leeds and I have HIV.\nAny tips?", "Sorry to hear that you have HIV.")
    ]
    memory = told(turns, ["ADD The user lives in Leeds.\nADD The user has HIV."], open_history())
    memory.forget(memory.facts[1])
    assert texts(memory) == [f"Hi.  {GONE}\nAny tips?", GONE]
    assert [fact.text for fact in memory.facts] == ["The user lives in Leeds."]
    assert "HIV" not in memory.to_json()
    memory.forget(memory.facts[0])
    assert texts(memory) == [f"Hi.  {GONE}\nAny tips?", GONE]


def test_tool_calls_and_results_of_its_turn_and_of_later_ones_go():
    def call(said):
        asking = m.AIMessage("", [m.ToolCall("unlock", {"pin": 4821}, "c")])
        return [m.HumanMessage(said), asking, m.ToolMessage("4821 accepted", "c")]

    memory = told([], ["ADD The user's PIN is 4821."])
    memory.chat_memory.add_messages(call("My PIN is 4821.") + call("Unlock it again."))
    memory.take_notes()
    memory.forget(memory.facts[0])
    assert "4821" not in str([memory.chat_memory.messages, memory.facts])
    assert texts(memory) == [GONE, GONE, GONE, "Unlock it again.", GONE, GONE]


@pytest.mark.parametrize(
    ("later", "repeats"),
    [
        (("How many cats do I have?", "You have 2."), True),
        (("Any gift ideas?", "A toy for your 2 cats."), True),
        (("And the dose?", "Take 2 more."), False),
        (("Do cats purr?", "Yes, cats do."), False),
    ],
)
def test_only_a_later_reply_that_repeats_the_fact_goes(later, repeats):
    dose = ("What is the dose?", "Take 2 tablets, at most 2.5 g. Keep them from cats.")
    memory = told([dose, ("I have 2 cats.", "Nice."), later], ["NONE", "ADD The user has 2 cats."])
    memory.forget(memory.facts[0])
    assert texts(memory) == [*dose, GONE, GONE, later[0], GONE if repeats else later[1]]


def test_forgetting_a_source_leaves_the_users_words():
    memory = told([], [])
    memory.add("Parcels go to Atlantis.", source="review")
    memory.save_context({"input": "Where is my parcel?"}, {"response": "In Atlantis."})
    memory.forget_source("review")
    assert texts(memory) == ["Where is my parcel?", GONE]


def test_a_summary_in_other_words_is_written_again():
    def paraphrase(prompt):
        return "The user is unwell." if "HIV" in prompt or "unwell" in prompt else "Small talk."

    memory = told([("I have HIV.", "OK."), ("Nice day.", "Yes.")], ["ADD The user has HIV."])
    summary = m.ConversationSummaryMemory.from_messages(
        m.ScriptedModel(paraphrase), memory.chat_memory
    )
    assert summary.buffer == "The user is unwell."
    memory.forget(memory.facts[0])
    assert summary.load_memory_variables({}) == {"history": "Small talk."}


@pytest.mark.parametrize("version", [2, 3])
def test_members_that_shared_a_history_share_it_after_json(version):
    facts = told([("My PIN is 4821.", "OK.")], ["ADD The user's PIN is 4821."])
    log = m.ConversationBufferMemory(chat_memory=facts.chat_memory, memory_key="log")
    apart = m.ConversationBufferMemory(memory_key="apart")
    saved = json.loads(m.CombinedMemory(memories=[log, apart, facts]).to_json())
    if version == 2:
        del saved["state"]["shares"]
        for member in saved["state"]["memories"]:
            member["state"].get("chat_memory", {}).pop("versions", None)
    log, apart, facts = m.BaseMemory.from_json(json.dumps(saved), llm=facts.llm).memories
    facts.forget(facts.facts[0])
    assert log.buffer == f"Human: {GONE}\nAI: {GONE}"
    assert apart.chat_memory is not log.chat_memory


class Flaky:
    def __init__(self):
        self.messages, self.failures = [], 0

    def add_messages(self, messages):
        self.failures -= 1
        if self.failures >= 0:
            raise OSError("The disk is full.")
        self.messages += messages

    def clear(self):
        self.messages = []


@pytest.mark.parametrize("failures", [1, 2])
def test_an_undo_that_fails_leaves_a_history_of_ones_own_whole(failures):
    store = Flaky()
    memory = m.ConversationBufferMemory(chat_memory=store)
    for n in range(50):
        memory.save_context({"input": f"{n}"}, {"response": "OK."})
    store.failures = failures
    with pytest.raises(OSError, match="disk"):
        memory.undo()
    assert failures > 1 or len(store.messages) == 100
    assert (len(memory.chat_memory), len(store.messages)) == (100, 100)
    assert (memory.undo()[0].content, len(store.messages)) == ("49", 98)


def test_a_starting_summary_outlasts_json_and_an_undo():
    llm = m.ScriptedModel(lossless)
    memory = m.ConversationSummaryMemory(llm=llm, prompt=FOLD, buffer="fact0")
    memory.save_context({"input": "fact1"}, {"response": "OK."})
    loaded = m.BaseMemory.from_json(memory.to_json(), llm=llm)
    loaded.undo()
    assert loaded.buffer == "fact0"


@pytest.mark.parametrize(("action", "left"), [("undo", 1), ("clear", 0)])
def test_a_vector_is_removed_after_a_restart(action, left, tmp_path):
    search = retriever()

    def start():
        history = m.SQLChatMessageHistory("a", tmp_path / "chat.db")
        window = m.ConversationBufferWindowMemory(chat_memory=history, memory_key="recent")
        vectors = m.VectorStoreRetrieverMemory(retriever=search, delete_on_clear=True)
        return m.CombinedMemory(memories=[window, vectors])

    search.add_documents([m.Document("Someone else's.")])
    m.ConversationChain(llm=m.ScriptedModel("OK."), memory=start()).batch(["One.", "Two."])
    getattr(start(), action)()
    kept = [document.page_content for document in search.vectorstore.documents]
    assert kept == ["Someone else's.", "input: One.\nresponse: OK."][: 1 + left]


def test_an_undo_beside_a_reader_succeeds_and_rewrites_nothing(tmp_path):
    path = tmp_path / "chat.db"
    history = m.SQLChatMessageHistory("a", path, timeout=0.1)
    history.add_messages([m.HumanMessage("One."), m.HumanMessage("Two.")])
    with closing(sqlite3.connect(path, isolation_level=None)) as reader:
        reader.execute("PRAGMA journal_mode = WAL")
        rewrites = reader.execute("PRAGMA schema_version").fetchone()
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM memkit_messages").fetchall()
        assert history.undo() == [m.HumanMessage("Two.")]
        reader.execute("COMMIT")
        assert reader.execute("PRAGMA schema_version").fetchone() == rewrites
    assert history.messages == [m.HumanMessage("One.")]


def test_a_tool_result_with_a_number_for_its_id_reads_back(open_history):  # noqa: F811
    open_history().add_message(m.ToolMessage("47", 1))
    assert open_history().messages == [m.ToolMessage("47", "1")]


def test_messages_in_any_field_come_back_from_json():
    class Mine(m.SimpleMemory):
        kept: list[Any]

    said = m.HumanMessage("Hi!", time="2026-03-01T09:30Z")
    kept = [said, {"inside": [m.ToolMessage("47", "c")]}, *m.messages_to_dict([said])]
    loaded = Mine.from_json(Mine(kept=kept).to_json())
    assert (loaded.kept, loaded.kept[0].time) == (kept, said.time)


@pytest.mark.parametrize("way", ["invoke", "stream"])
def test_a_chain_saves_its_models_tool_calls(way):
    calls = (m.ToolCall("weather", {"city": "Oslo"}, "c1"),)

    class Calling:
        def invoke(self, prompt):
            return Reply("", Usage(tool_calls=calls))

    chain = m.ConversationChain(llm=Calling())
    list(getattr(chain, way)("Is it cold?"))
    assert chain.memory.chat_memory.messages[-1] == m.AIMessage("", calls)


def calls_in(action):
    """The file of each Python call that an action makes."""
    files = []
    gc.disable()  # a collection would add the calls of other code's finalisers
    sys.setprofile(
        lambda frame, event, _: event == "call" and files.append(frame.f_code.co_filename)
    )
    try:
        action()
    finally:
        sys.setprofile(None)
        gc.enable()
    return files[1:]


class Plain:
    def invoke(self, prompt):
        return "OK."


@pytest.mark.parametrize("llm", [m.ScriptedModel("OK."), Plain()])
def test_a_turn_crosses_six_files_in_45_calls(llm):
    chain = m.ConversationChain(llm=llm)
    chain.invoke("Hi!")
    calls = calls_in(lambda: chain.invoke("Hi!"))
    assert len({file for file in calls if "memkit" in file and "tests" not in file}) <= 6
    assert len(calls) <= 45


def test_ten_times_the_turns_take_ten_times_the_calls_to_read():
    def cost(turns):
        writer = m.ScriptedModel(lambda prompt: f"ADD The user likes {prompt.split()[-1]}")
        memory = m.FactMemory(llm=writer)
        memory.chat_memory.add_messages([m.HumanMessage(f"I like n{n}.") for n in range(turns)])
        calls = len(calls_in(memory.take_notes))
        assert len(memory.facts) == turns
        return calls

    assert cost(600) < 13 * cost(60)


def test_ten_times_the_facts_take_ten_times_the_calls_to_forget():
    def cost(count):
        turns = [(f"My code is {n + count * 100}.", "OK.") for n in range(count)]
        memory = told(turns, [f"ADD The user's code is {n + count * 100}." for n in range(count)])
        calls = len(calls_in(lambda: memory.forget_source("user")))
        assert set(texts(memory)) == {GONE}
        return calls

    assert cost(100) < 13 * cost(10)


@pytest.mark.parametrize("said", ["I have HIV. My PIN is 4821.", "I have HIV。My PIN is 4821。"])
def test_two_facts_of_one_message_are_forgotten_in_turn(said):
    memory = told([(said, "OK.")], ["ADD The user has HIV.\nADD The user's PIN is 4821."])
    for fact in memory.facts:
        memory.forget(fact)
    assert texts(memory)[0].replace(" ", "") == GONE * 2


def test_a_fact_in_other_words_takes_each_sentence_that_no_other_fact_quotes():
    said = "I live in Leeds. Guess what! I'm expecting a baby."
    memory = told([(said, "OK.")], ["ADD The user lives in Leeds.\nADD The user is pregnant."])
    memory.forget(memory.facts[1])
    assert texts(memory)[0] == f"I live in Leeds. {GONE} {GONE}"


def test_an_added_fact_is_traced_after_an_undo_and_into_a_note_set_beside_it():
    memory = told([("Hi.", "Hello.")], [])
    fact = memory.add("The locker code is 2864.", source="form")
    memory.undo()
    memory.chat_memory.set_note("pinned:tip", f"Be kind. {fact.text}")
    memory.save_context({"input": "My code?"}, {"response": "It is 2864."})
    memory.forget(fact)
    assert "2864" not in memory.to_json()
    assert memory.chat_memory.get_note("pinned:tip") == f"Be kind. {GONE}"


@pytest.mark.parametrize("own", ["history", "entity store"])
def test_parts_of_ones_own_lose_a_forgotten_fact_and_keep_the_rest(own):
    shared = {"chat_memory": Flaky() if own == "history" else m.ChatMessageHistory()}
    facts = m.FactMemory(
        llm=m.ScriptedModel(["ADD Sam has fact1.", "NONE"]), memory_key="f", **shared
    )
    entities = MAKERS["entity"](llm=m.ScriptedModel(lossless), **shared)
    entities.entity_store = OwnStore() if own == "entity store" else None
    Sync().turns(m.CombinedMemory(memories=[facts, entities]), [1, 2])
    facts.forget(facts.facts[0])
    assert entities.load_memory_variables({"input": "Sam"})["entities"] == {"Sam": "fact2"}


def test_notes_that_forgetting_dropped_are_back_at_the_first_load_after_a_restart(open_history):  # noqa: F811
    turns = [("I have fact1.", "OK."), ("And fact2.", "OK.")]
    memory = told(turns, ["ADD The user has fact1."], open_history())
    settings = {"llm": m.ScriptedModel(lossless), "prompt": FOLD}
    m.ConversationSummaryMemory.from_messages(chat_memory=open_history(), **settings)
    memory.forget(memory.facts[0])
    restarted = m.ConversationSummaryMemory(chat_memory=open_history(), **settings)
    assert restarted.load_memory_variables({}) == {"history": "fact2"}


def test_a_redacted_turn_is_stored_again_and_the_others_stay():
    log, search = m.ConversationBufferMemory(memory_key="log"), retriever()
    memory = m.CombinedMemory(memories=[log, m.VectorStoreRetrieverMemory(retriever=search)])
    m.ConversationChain(llm=m.ScriptedModel("OK."), memory=memory).batch(["PIN 48.", "Hi."])
    log.chat_memory.redact(lambda text: re.sub(r"\d", "#", text))
    recalled = memory.load_context({"input": "PIN"})["history"].recalled
    assert [message.content for message in recalled] == ["PIN ##.", "OK.", "Hi.", "OK."]

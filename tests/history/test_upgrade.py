"""A database of version 1 opens whole, on SQLite and PostgreSQL."""

import shutil
from pathlib import Path

import pytest
import sqlalchemy as sa

import memkit as m
from memkit import SQLChatMessageHistory as History
from tests.history.writer import die_while_upgrading, engine_for, run_sql, write_together
from tests.memory.kinds import KINDS, Sync, lossless

FORMATS = Path(__file__).parents[1] / "formats"


@pytest.fixture
def old(url, tmp_path):
    """The address of a database with the tables and rows of the version 1 sample."""
    return copy_sample("history-1.sqlite", url, tmp_path)


def copy_sample(name, url, tmp_path):
    sample = engine_for(f"sqlite:///{shutil.copy(FORMATS / name, tmp_path)}")
    schema = sa.MetaData()
    schema.reflect(sample)
    for column in (column for table in schema.tables.values() for column in table.c):
        column.type = column.type.as_generic()
    with sample.connect() as source, engine_for(url).begin() as db:
        schema.create_all(db)
        for table in schema.tables.values():
            if rows := source.execute(table.select()).mappings().all():
                db.execute(table.insert(), rows)
    return url


def contents(url):
    return [(History(name, url).messages, History(name, url).notes) for name in ("maya", "tom")]


def version(url):
    [(number,)] = run_sql(url, "SELECT version FROM memkit_version")
    return number


def test_reading_changes_nothing_and_writing_upgrades(old):
    before, reader = contents(old), History("maya", old)
    assert (len(reader), reader.read_vectors("e"), version(old)) == (4, [], 1)
    History("maya", old).add_vectors("e", 0, [b"0"])
    assert (contents(old), reader.read_vectors("e"), version(old)) == (before, [b"0"], 3)


def test_old_notes_are_written_again_without_an_undone_turn(old):
    memory = KINDS["summary"](History("maya", old), m.ScriptedModel(lossless))
    assert memory.buffer == "fact1 fact2"
    memory.chat_memory.undo()
    assert "fact2" not in str(contents(old))
    Sync().turns(memory, [3])
    assert memory.buffer == "fact1 fact3"


@pytest.mark.parametrize(
    "after",
    [
        "CREATE TABLE",
        "INSERT INTO memkit_note_versions",
        "DROP TABLE",
        "DELETE FROM memkit_version",
    ],
)
def test_a_kill_halfway_leaves_version_1(old, processes, after):
    before = contents(old)
    writer = processes.Process(target=die_while_upgrading, args=(old, after))
    writer.start()
    writer.join(60)
    assert (writer.exitcode, contents(old), version(old)) == (9, before, 1)
    History("new", old).add_user_message("Hi")
    assert (contents(old), version(old)) == (before, 3)


def test_processes_upgrade_at_once(old, processes):
    before, barrier = contents(old), processes.Barrier(3)
    writers = [processes.Process(target=write_together, args=(old, n, barrier)) for n in "abc"]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join(60)
    assert [writer.exitcode for writer in writers] == [0, 0, 0]
    assert (contents(old), len(History("shared", old)), version(old)) == (before, 6, 3)


def test_old_messages_stay_without_a_time(old):
    new = m.HumanMessage("Hi", time="2026-03-01T09:30Z")
    History("maya", old).add_message(new)
    assert [message.time for message in History("maya", old).messages] == [None] * 4 + [new.time]


def test_the_samples_of_version_2_open(tmp_path):
    said = [
        m.HumanMessage("Is it cold?", time="2026-03-01T09:30Z"),
        m.AIMessage("", [m.ToolCall("weather", {"city": "Oslo"}, "c1")]),
        m.ToolMessage("3 degrees", "c1"),
    ]
    stored = History("maya", shutil.copy(FORMATS / "history-2.sqlite", tmp_path))
    saved = m.BaseMemory.from_json((FORMATS / "memory-2.json").read_bytes()).chat_memory
    for history in stored, saved:
        assert (history.messages, history.notes) == (said, {"topic": "weather"})
        assert [message.time for message in history.messages] == [said[0].time, None, None]
    assert stored.read_vectors("e") == [b"0", b"1", b"2"]
    assert (stored.undo(), stored.notes) == (said, {"topic": "none"})


def every_kind_of_note(history):
    llm = m.ScriptedModel(lambda prompt: 1 / 0)  # nothing may need writing again
    shared = {"llm": llm, "chat_memory": history}
    return (
        m.ConversationSummaryMemory(**shared).buffer,
        m.ConversationEntityMemory(**shared).entity_store.store,
        m.ConversationKGMemory(**shared).kg.get_triples(),
        [(fact.text, fact.turn, fact.closed) for fact in m.FactMemory(**shared).all_facts],
    )


AFTER_ONE_TURN = (
    "Start Leeds",
    {"Sam": "Leeds"},
    [("Sam", "Leeds", "knows")],
    [("Sam lives in Leeds.", 1, False), ("The shop opens at 9.", None, False)],
)
AFTER_TWO_TURNS = (
    "Start Leeds York",
    {"Sam": "Leeds York"},
    [("Sam", "Leeds", "knows"), ("Sam", "York", "knows")],
    [("Sam lives in Leeds.", 1, True), ("Sam lives in York.", 2, False), AFTER_ONE_TURN[3][1]],
)


@pytest.mark.parametrize("sample", ["notes-2.sqlite", "notes-3.sqlite"])
def test_every_kind_of_note_opens_and_can_be_undone_and_forgotten(sample, url, tmp_path):
    history = History("sam", copy_sample(sample, url, tmp_path))
    assert every_kind_of_note(history) == AFTER_TWO_TURNS
    assert History.list_sessions(url) == ["sam"]
    history.set_note("pinned:seen", True)
    assert (every_kind_of_note(history), version(url)) == (AFTER_TWO_TURNS, 3)
    history.undo()
    assert every_kind_of_note(history) == AFTER_ONE_TURN
    memory = m.FactMemory(llm=m.ScriptedModel("NONE"), chat_memory=history)
    memory.forget(memory.facts[0])
    assert "Leeds" not in str([history.messages, history.read_notes(every_version=True)])


@pytest.mark.parametrize("sample", ["notes-2.json", "notes-3.json"])
def test_every_kind_of_note_opens_from_json(sample):
    history = m.BaseMemory.from_json((FORMATS / sample).read_bytes()).chat_memory
    assert every_kind_of_note(history) == AFTER_TWO_TURNS
    history.undo()
    assert every_kind_of_note(history)[3] == AFTER_ONE_TURN[3]

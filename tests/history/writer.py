"""The work of one writing process, and of another program that uses the database."""

import os

import sqlalchemy as sa

from memkit import ConversationBufferMemory, FactMemory, ScriptedModel, SQLChatMessageHistory


def write_turns(url, name, count, acknowledge=None):
    memory = ConversationBufferMemory(chat_memory=SQLChatMessageHistory("shared", url))
    for number in range(count):
        text = f"{name}-{number}"
        memory.save_context({"input": text}, {"response": text})
        if acknowledge:
            acknowledge.send(text)


def write_together(url, name, barrier):
    barrier.wait(60)
    write_turns(url, name, 1)


def die_while_upgrading(url, statement_start):
    @sa.event.listens_for(sa.Engine, "after_cursor_execute")
    def die(db, cursor, statement, *details):
        if statement.strip().startswith(statement_start):
            os._exit(9)

    write_turns(url, "killed", 1)


def engine_for(url):
    return sa.create_engine(
        url.replace("postgresql:", "postgresql+psycopg:"), poolclass=sa.NullPool
    )


def run_sql(url, statement):
    with engine_for(url).begin() as db:
        result = db.exec_driver_sql(statement)
        return result.all() if result.returns_rows else None


def add_facts(url, name, barrier):
    writer = ScriptedModel(lambda prompt: f"ADD Said {prompt.split()[-1]}")
    memory = FactMemory(llm=writer, chat_memory=SQLChatMessageHistory("shared", url))
    barrier.wait(60)
    for number in range(12):
        memory.add(f"Added {name}{number}", source="form")
        memory.save_context({"input": f"{name}{number}"}, {"response": "Noted."})

"""Reading the table that LangChain's SQL histories write: a row of JSON for each message."""

import json
from typing import Any

import sqlalchemy as sa

from memkit.history.database import LANGCHAIN_TABLE, Connector
from memkit.interop.chats import ATTACHMENT, Chat
from memkit.message_forms import is_media, is_text
from memkit.messages import as_message

_TABLE = sa.table(LANGCHAIN_TABLE, sa.column("id"), sa.column("session_id"), sa.column("message"))
_UNNAMED = {None: "no-session", "": "empty-session"}


def read_message_store(database: Connector) -> list[Chat]:
    """Return a chat for each session. The database is only read."""
    chats: dict[str | None, Chat] = {}
    with database.connect() as db:
        if not sa.inspect(db).has_table(LANGCHAIN_TABLE):
            cause = f"it has no table {LANGCHAIN_TABLE}"
            raise database.error(cause, "Give the database that LangChain's history wrote.")
        for id, session, row in db.execute(sa.select(_TABLE).order_by(_TABLE.c.id)):
            name = None if session is None else str(session)
            chat = chats.setdefault(name, Chat(name or "", name or _UNNAMED[name]))
            try:
                _add_row(chat, str(id), row)
            except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
                cause = f"the row with id {id} of {LANGCHAIN_TABLE} is not a message ({error})"
                advice = "Nothing was imported. Mend or delete that row in a copy, and import that."
                raise database.error(cause, advice) from None
    for name in _UNNAMED.keys() & chats.keys():
        while chats[name].session in chats:  # a real session has that name
            chats[name].session += "-2"
    return list(chats.values())


def _add_row(chat: Chat, id: str, row: Any) -> None:
    if id in chat.messages:
        raise ValueError("another row has the same id")
    row = row if isinstance(row, dict) else json.loads(row)  # PostgreSQL parses JSONB
    fields = {"type": row["type"], **row.get("data", row)}
    # Before tools, a model made one `function_call`, with no id, and the next message answered it.
    if call := (fields.get("additional_kwargs") or {}).get("function_call"):
        fields["tool_calls"] = fields.get("tool_calls") or [{**call, "id": f"call_{id}"}]
    previous = next(reversed(chat.messages.values()), None)
    if fields["type"] == "function" and previous and previous.tool_calls:
        fields |= {"type": "tool", "tool_call_id": previous.tool_calls[0].id}
    if fields["type"] in ("function", "remove"):
        chat.skipped[f"{fields['type']} message"] += 1
        return
    if isinstance(parts := fields["content"], list) and parts:
        kept = []
        for part in parts:
            is_record = fields["type"] == "tool" and not is_media(part)
            if isinstance(part, str) or is_text(part) or is_record:
                kept.append(part)
            else:
                chat.skipped[str(part.get("type", "other"))] += 1
        fields["content"] = kept or (ATTACHMENT if any(map(is_media, parts)) else "")
    chat.messages[id] = as_message(fields)

"""Put a chat into the shape that servers insist on. The history itself is never changed."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from memkit.messages import (
    AIMessage,
    HumanMessage,
    Message,
    SystemMessage,
    ToolMessage,
    get_buffer_string,
    messages_from_dict,
)

NO_RESULT = "[No result is available for this call.]"


def tidy_chat(messages: Sequence[Any]) -> list[Message]:
    """Return one system message, then speakers by turns, with a result after each tool call."""
    notes: list[str] = []
    chat: list[Message] = []
    for message in _with_results_after_calls(messages_from_dict(messages)):
        if message.type == "system":
            notes.append(message.content)
        elif chat and message.type == chat[-1].type != "tool":
            text = "\n\n".join(filter(None, [chat[-1].content, message.content]))
            is_reply = message.type == "ai"
            chat[-1] = AIMessage(text, message.tool_calls) if is_reply else HumanMessage(text)
        else:
            chat.append(message)
    system = "\n\n".join(filter(None, notes))
    return [SystemMessage(system), *chat] if system else chat


def _with_results_after_calls(messages: list[Message]) -> list[Message]:
    """Keep a place after each call for its result. A result whose call isn't shown is quoted."""
    chat: list[Message] = []
    places: dict[str, int] = {}
    for message in messages:
        if message.tool_calls:
            calls = [
                call if call.id else replace(call, id=f"call_{len(chat)}_{number}")
                for number, call in enumerate(message.tool_calls)
            ]
            chat.append(AIMessage(message.content, calls))
            for call in calls:
                places[call.id] = len(chat)
                chat.append(ToolMessage(NO_RESULT, call.id))
        elif not isinstance(message, ToolMessage):
            chat.append(message)
        elif message.tool_call_id in places:
            chat[places.pop(message.tool_call_id)] = message
        else:
            chat.append(HumanMessage(get_buffer_string([message])))
    return chat

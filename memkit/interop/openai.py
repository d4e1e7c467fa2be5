"""Write messages in the form that OpenAI's API, and most chat models, expect."""

from collections.abc import Iterable
from copy import deepcopy
from typing import Any

from memkit.messages import Message, ToolCall, ToolMessage


def to_openai(messages: Iterable[Message]) -> list[dict[str, Any]]:
    """Return messages as `role`/`content` dicts, with their tool calls and results."""
    return [
        _with_tools(m)
        if m.tool_calls or m.role == "tool"
        else {"role": m.role, "content": m.content}
        for m in messages
    ]


def _with_tools(message: Message) -> dict[str, Any]:
    written: dict[str, Any] = {"role": message.role, "content": message.content}
    if isinstance(message, ToolMessage):
        return written | {"tool_call_id": message.tool_call_id}
    return written | {"tool_calls": [_call(call) for call in message.tool_calls]}


def _call(call: ToolCall) -> dict[str, Any]:
    function = {"name": call.name, "arguments": call.arguments}
    return {"id": call.id, "type": "function", "function": function, **deepcopy(call.extra)}

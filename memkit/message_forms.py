"""Read a message in any of the forms that memkit, LangChain and OpenAI write."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

_FIELDS = ("content", "time", "tool_calls", "invalid_tool_calls", "tool_call_id")
_CALL_ITEMS = ("function_call", "function_call_output")  # the Responses API gives these no role
_TEXT = ("text", "input_text", "output_text")
_MEDIA = re.compile("(input_)?(image|audio|video|file)(_url)?")
_MEDIA_KEYS = {"image_url", "input_audio", "file", "file_id", "file_data", "file_url"}
_MEDIA_KEYS |= {"url", "base64", "data", "source"}
_TYPES = {
    **dict.fromkeys(["human", "user"], "human"),
    **dict.fromkeys(["ai", "assistant"], "ai"),
    **dict.fromkeys(["system", "developer"], "system"),
    "tool": "tool",
}


def is_message(value: Any) -> bool:
    """Whether this is a message object, a dict with a role, or a (role, text) pair."""
    if isinstance(value, tuple) and len(value) == 2:
        return isinstance(value[0], str) and value[0] in _TYPES
    if isinstance(value, dict):
        return "role" in value or value.get("type") in _CALL_ITEMS
    return hasattr(value, "content") or getattr(value, "type", None) in _CALL_ITEMS


def is_document(value: Any) -> bool:
    """Whether this is what a retriever finds."""
    return hasattr(value, "page_content")


def read_speaker(speaker: object) -> str:
    """Return the type for a role, a type or a class name: "user" gives "human"."""
    name = str(speaker).strip().lower().removesuffix("chunk").removesuffix("message")
    if name not in _TYPES:
        raise ValueError(f"{speaker!r} is not a role that memkit keeps: {', '.join(_TYPES)}.")
    return _TYPES[name]


def read_message(value: Any) -> tuple[str, dict[str, Any]]:
    """Return a message's type, and the arguments for our class of that type."""
    found = _as_dict(value)
    kind = read_speaker(found.get("role") or found.get("type"))
    arguments = {"time": found.get("time")}
    calls = [*(found.get("tool_calls") or ()), *(found.get("invalid_tool_calls") or ())]
    calls = calls or (found.get("additional_kwargs") or {}).get("tool_calls") or []
    content = found.get("content")
    if kind == "ai" and calls:
        arguments["tool_calls"], content = calls, content or ""
    if kind == "tool":
        if not isinstance(found.get("tool_call_id"), str | int | float):
            raise ValueError('a tool\'s result needs the "tool_call_id" of the call it answers.')
        arguments["tool_call_id"], content = str(found["tool_call_id"]), _records_as_json(content)
    return kind, {"content": _text_of(found.get("refusal") or content), **arguments}


def _as_dict(value: Any) -> Mapping[str, Any]:
    if isinstance(value, tuple | list) and len(value) == 2:
        return {"role": value[0], "content": value[1]}
    if isinstance(value, Mapping):
        if value.get("choices"):  # a whole reply of OpenAI's
            return _as_dict(value["choices"][0])
        if value.get("type") == "function_call":
            return {"role": "assistant", "tool_calls": [value]}
        if value.get("type") == "function_call_output":
            output = value.get("output")
            return {"role": "tool", "content": output, "tool_call_id": value.get("call_id")}
        body = value.get("data") or value.get("kwargs") or value.get("message")  # often nested
        return {"type": value.get("type"), **body} if isinstance(body, Mapping) else value
    if hasattr(value, "output_text"):  # a reply from OpenAI's Responses API
        calls = [item.model_dump() for item in value.output if item.type == "function_call"]
        return {"role": "assistant", "content": value.output_text, "tool_calls": calls}
    if type(value).__module__.startswith("openai."):
        return _as_dict(value.model_dump(warnings=False))
    if hasattr(value, "content") and (hasattr(value, "type") or hasattr(value, "role")):
        names = ("role", "type", "additional_kwargs", *_FIELDS)
        return {name: getattr(value, name, None) for name in names}
    raise ValueError(f"a {type(value).__name__} is not a message. Use HumanMessage(text).")


def is_text(part: Any) -> bool:
    """Whether this part of a message's content is like {"type": "text", "text": "Hi"}."""
    return isinstance(part, Mapping) and part.get("type") in _TEXT and "text" in part


def is_media(part: Any) -> bool:
    """Whether this part of a message's content holds a picture, a sound or a file."""
    if not isinstance(part, Mapping) or _MEDIA_KEYS.isdisjoint(part):
        return False
    return bool(_MEDIA.fullmatch(str(part.get("type"))))


def _records_as_json(result: Any) -> Any:
    """A tool may return data, such as a list of records, in place of text."""
    parts = result if isinstance(result, list) else [result]
    is_content = parts and (all(map(is_text, parts)) or any(map(is_media, parts)))
    if isinstance(result, str | None) or is_content:
        return result
    return json.dumps(result, ensure_ascii=False, default=str)


def _text_of(content: Any) -> str:
    """Content is text, or a list of parts such as {"type": "text", "text": "Hi"}."""
    parts = content if isinstance(content, list) else [content]
    texts = [part.get("text") if isinstance(part, Mapping) else part for part in parts]
    if not all(isinstance(text, str) for text in texts):
        raise ValueError('its "content" is not text. Leave out images and sound.')
    return "".join(map(str, texts))


def read_tool_call(call: Any) -> dict[str, Any]:
    """Return the name, arguments and id of a call in LangChain's form or OpenAI's."""
    if hasattr(call, "model_dump"):
        call = call.model_dump()
    function = call.get("function") or call if isinstance(call, Mapping) else None
    if not isinstance(function, Mapping) or not isinstance(function.get("name"), str):
        raise ValueError('a tool call needs a "name". Use ToolCall(name, args, id).')
    args: Any = function.get("args", function.get("arguments")) or {}
    with suppress(ValueError, TypeError, RecursionError):  # what isn't JSON is kept as written
        args = parsed if isinstance(parsed := json.loads(args), dict) else args
    extra = call.get("extra") or call.get("extras") or {}
    if function is not call:  # OpenAI's form, in which a server may add fields of its own
        usual = ("id", "type", "function", "index")
        extra = {k: v for k, v in call.items() if k not in usual and v is not None}
    id_ = call.get("call_id") or call.get("id")
    return {"name": function["name"], "args": args, "id": id_, "extra": extra}

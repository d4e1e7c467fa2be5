"""Put a server's reply together from the events in which it arrives."""

import json
import uuid
from collections.abc import Iterator
from typing import Any

import openai

from memkit.messages import AIMessage
from memkit.models.base import Usage
from memkit.models.counts import note_counts
from memkit.models.server import Server


class IncomingReply:
    """What has arrived so far: text, tool calls, token counts, and why the reply ended."""

    def __init__(self, server: Server, usage: Usage) -> None:
        self.server = server
        self.usage = usage
        self.text = ""
        self.ending: str | None = None
        self.shows_thinking = False
        self.has_begun = False  # whether some of the answer itself has been passed on
        self._calls: list[dict[str, Any]] = []

    def read(self, stream: openai.Stream[Any]) -> Iterator[str]:
        """Yield the text of each event, which may be empty."""
        for event in self._events(stream):
            try:
                counts = event.get("usage") or {}
                note_counts(counts, self.usage)
                thought = (counts.get("completion_tokens_details") or {}).get("reasoning_tokens")
                text = self._note_choice((event.get("choices") or [{}])[0])
            except (AttributeError, LookupError, TypeError):
                raise self.server.not_the_api() from None
            self.text += text
            start = self.text.lstrip()[: len("<think>")]
            is_spent = self.ending == "length" and not start and not self._calls
            self.shows_thinking |= start == "<think>" or is_spent or bool(thought)
            yield text
            self.has_begun = not "<think>".startswith(start)

    def finish(self) -> None:
        """Raise an error if the reply is not whole. Note its tool calls in `usage`."""
        text = self.text.strip()
        answer = text.partition("</think>")[2] if text.startswith("<think>") else text
        if self.ending is None:
            raise self.server.error("stopped before the reply was finished. Try again.")
        if self.ending == "content_filter":
            raise self.server.error("blocked the reply with its filter. Reword the message.")
        if self.ending == "length" and self._calls:
            raise self.server.error("ran out of tokens in a tool call: raise max_tokens.")
        if self.ending == "length" and not answer:
            raise self.server.error(
                "used up all its tokens before writing a word. Models that reason count their "
                "thinking too: raise max_tokens, leave it out, or lower reasoning_effort."
            )
        if not answer and not self._calls:
            raise self.server.error("sent a reply with no text. Try again, or try another model.")
        if not all(call["function"]["name"] for call in self._calls):
            raise self.server.error("sent a tool call with no name. Try again.")
        self.usage.tool_calls = AIMessage("", self._calls).tool_calls

    def _events(self, stream: openai.Stream[Any]) -> Iterator[Any]:
        """Yield the server's events. A server that doesn't stream sends one, with everything."""
        kind = stream.response.headers.get("content-type", "")
        if "html" in kind:
            raise self.server.not_the_api()
        if "application/json" in kind:
            whole = json.loads(stream.response.read())
            if isinstance(whole, dict) and not whole.get("choices"):
                reason = whole.get("error", "no reason given")
                raise self.server.error(f"sent no reply ({reason}). Try again.")
            yield whole
        else:
            for chunk in stream:
                is_parsed = isinstance(chunk, openai.BaseModel)
                yield chunk.to_dict(warnings=False) if is_parsed else chunk

    def _note_choice(self, choice: dict[str, Any]) -> str:
        part = choice.get("delta") or choice.get("message") or {}
        is_whole = "message" in choice and "delta" not in choice
        self.ending = choice.get("finish_reason") or ("stop" if is_whole else self.ending)
        self.shows_thinking |= bool(part.get("reasoning_content") or part.get("reasoning"))
        for number, piece in enumerate(part.get("tool_calls") or ()):
            self._note_call(piece | {"index": number} if is_whole else piece)
        content = part.get("refusal") or part.get("content") or ""
        if isinstance(content, str):
            return content
        parts = [{"text": one} if isinstance(one, str) else one for one in content]
        self.shows_thinking |= any(one.get("type") == "thinking" for one in parts)
        return "".join(one.get("text") or "" for one in parts if one.get("type") != "thinking")

    def _note_call(self, piece: dict[str, Any]) -> None:
        """Add a piece to the latest call that it can belong to, or else begin a new one."""
        index, id_, function = piece.get("index"), piece.get("id"), piece.get("function") or {}
        name, arguments = function.get("name"), function.get("arguments") or ""
        same = [
            c for c in self._calls if index in (None, c["index"]) and (id_ or c["id"]) == c["id"]
        ]
        if not same or (name and not id_ and (index is None or _is_other(name, same[-1]))):
            id_ = id_ or f"call_{uuid.uuid4().hex[:12]}"  # a result needs an id to refer to
            same = [{"index": index, "id": id_, "function": {"name": "", "arguments": ""}}]
            self._calls += same
        call = same[-1]
        call |= {key: value for key, value in piece.items() if value and key != "function"}
        call["function"]["name"] = name or call["function"]["name"]
        is_text = isinstance(arguments, str)
        call["function"]["arguments"] += arguments if is_text else json.dumps(arguments)


def _is_other(name: str, call: dict[str, Any]) -> bool:
    """Some servers repeat a name in each piece, so it begins a new call only after a whole one."""
    try:
        json.loads(call["function"]["arguments"])
    except ValueError:
        return call["function"]["name"] not in ("", name)
    return bool(call["function"]["name"])

"""Let any object with `invoke(prompt)` serve as a model: LangChain's, or a class of your own."""

import inspect
import warnings
from collections.abc import Generator, Sequence
from typing import Annotated, Any

from pydantic import AfterValidator

from memkit.concurrency import in_thread
from memkit.interop.openai import to_openai
from memkit.messages import Message, messages_from_dict
from memkit.models.base import LanguageModel, Reply, Stop, Usage, tidy_chat
from memkit.words import count_words


def _check_model(llm: Any) -> Any:
    if isinstance(llm, type) or not callable(getattr(llm, "invoke", None)):
        raise ValueError("pass a model, such as load_model(), or an object with invoke(prompt).")
    return llm


Model = Annotated[Any, AfterValidator(_check_model)]
"""The type of a field that holds a model."""


def as_model(llm: Any) -> LanguageModel:
    """Return a model of ours as it is, and any other wrapped to behave like ours."""
    return llm if isinstance(llm, LanguageModel) else AdaptedModel(llm)


class AdaptedModel(LanguageModel):
    """Someone else's model. It is sent text, or a list of `role`/`content` dicts."""

    def __init__(self, llm: Any) -> None:
        self.llm = llm
        self.takes_messages = getattr(llm, "OutputType", None) is not str  # LangChain's mark

    def invoke(self, prompt: str | Sequence[Any], stop: Stop = None) -> Reply:
        usage = Usage()
        text = _read_reply(_send(self.llm.invoke, prompt, stop), usage)
        return Reply("".join(self._deliver([text], prompt, stop, usage)), usage)

    async def ainvoke(self, prompt: str | Sequence[Any], stop: Stop = None) -> Reply:
        return await in_thread(self.invoke, prompt, stop)

    def stream(
        self, prompt: str | Sequence[Any], stop: Stop = None, *, usage: Usage | None = None
    ) -> Generator[str, None, None]:
        usage = usage or Usage()
        yield from self._deliver(self._generate(prompt, usage, stop), prompt, stop, usage)

    def _generate(self, prompt: Any, usage: Usage, stop: Stop = None) -> Generator[str, None, None]:
        if hasattr(self.llm, "stream"):
            replies = _send(self.llm.stream, prompt, stop)
        else:
            replies = [_send(self.llm.invoke, prompt, stop)]
        for reply in replies:
            yield _read_reply(reply, usage)

    def get_num_tokens(self, text: str) -> int:
        """Count tokens as the model does, or count words if it has no tokenizer."""
        if hasattr(self.llm, "get_num_tokens"):
            try:
                return int(self.llm.get_num_tokens(text))
            except (ImportError, OSError):  # LangChain's counters need a package or a download
                warnings.warn(
                    "The model's tokenizer is missing, so words are counted.", stacklevel=2
                )
        return count_words(text)

    def render(self, prompt: str | list[Message]) -> str:
        return super().render(prompt if isinstance(prompt, str) else tidy_chat(prompt))


def _send(method: Any, prompt: str | Sequence[Any], stop: Stop) -> Any:
    """Call a model's method, with the stop strings if it has a parameter for them."""
    sent = prompt if isinstance(prompt, str) else to_openai(tidy_chat(prompt))
    # LangChain's chat models would forward them, and some providers refuse the request.
    forwards = getattr(getattr(method, "__self__", None), "OutputType", str) is not str
    if stop and not forwards and "stop" in inspect.signature(method).parameters:
        return method(sent, stop=list(stop))
    return method(sent)


def _read_reply(reply: Any, usage: Usage) -> str:
    """Return the text of a reply, and note in `usage` what else it tells us."""
    if isinstance(reply, Reply):
        vars(usage).update(vars(reply.usage))
    if isinstance(reply, str):
        return reply
    if type(reply).__module__.startswith("openai."):
        return _read_openai_reply(reply, usage)
    if counts := getattr(reply, "usage_metadata", None):  # LangChain's name for them
        usage.prompt_tokens, usage.reply_tokens = counts["input_tokens"], counts["output_tokens"]
        usage.cached_tokens = counts.get("input_token_details", {}).get("cache_read")
    text = getattr(reply, "content", reply)
    if isinstance(text, list):  # a message in parts
        text = getattr(reply, "text", text)
    if not isinstance(text, str):
        raise TypeError(f"The model returned {type(text).__name__}. Its invoke must return text.")
    return text


def _read_openai_reply(reply: Any, usage: Usage) -> str:
    [message] = messages_from_dict([reply])
    counts = reply.model_dump(warnings=False).get("usage") or {}
    usage.prompt_tokens = counts.get("prompt_tokens", counts.get("input_tokens"))
    usage.reply_tokens = counts.get("completion_tokens", counts.get("output_tokens"))
    usage.tool_calls = message.tool_calls
    return message.content

"""Call any model the same way: ours, LangChain's, or a class of your own with `invoke`."""

import warnings
from collections.abc import Generator, Sequence
from typing import Annotated, Any

from pydantic import AfterValidator

from memkit.messages import Message
from memkit.models.base import LanguageModel, Usage, until
from memkit.transcript import get_buffer_string


def _check_model(llm: Any) -> Any:
    if isinstance(llm, type) or not callable(getattr(llm, "invoke", None)):
        raise ValueError("pass a model, such as load_model(), or an object with invoke(prompt).")
    return llm


Model = Annotated[Any, AfterValidator(_check_model)]
"""The type of a field that holds a model."""


def ask(
    llm: Any,
    prompt: str | list[Message],
    stop: Sequence[str] = (),
    usage: Usage | None = None,
    stream: bool = False,
) -> Generator[str, None, None]:
    """Yield a model's reply, up to a stop string. Other people's models get text or dicts."""
    if isinstance(llm, LanguageModel):
        yield from llm.stream(prompt, stop, usage=usage)
        return
    sent: Any = prompt
    if not isinstance(prompt, str):
        sent = [{"role": message.role, "content": message.content} for message in prompt]
    replies = llm.stream(sent) if stream and hasattr(llm, "stream") else [llm.invoke(sent)]
    yield from until((_read_reply(reply, usage) for reply in replies), stop)


def _read_reply(reply: Any, usage: Usage | None) -> str:
    if usage and (counts := getattr(reply, "usage_metadata", None)):  # LangChain's name for them
        usage.prompt_tokens, usage.reply_tokens = counts["input_tokens"], counts["output_tokens"]
    text = getattr(reply, "content", reply)
    if isinstance(text, list):  # a message in parts
        text = getattr(reply, "text", text)
    if not isinstance(text, str):
        raise TypeError(f"The model returned {type(text).__name__}. Its invoke must return text.")
    return text


def count_tokens(llm: Any, text: str) -> int:
    """Count tokens as the model does, or count words if it has no tokenizer."""
    if hasattr(llm, "get_num_tokens"):
        try:
            return int(llm.get_num_tokens(text))
        except (ImportError, OSError):  # LangChain's counters need a package or a download
            warnings.warn("The model's tokenizer is missing, so words are counted.", stacklevel=2)
    return len(text.split())


def render(llm: Any, prompt: str | list[Message]) -> str:
    """Return a prompt as text: exactly what the model reads, if the model can tell."""
    if isinstance(llm, LanguageModel):
        return str(llm.render(prompt))
    return str(prompt if isinstance(prompt, str) else get_buffer_string(prompt))

"""Open a model's tokenizer and graph. The chat model and the embeddings both start here."""

import json
import os
import threading
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar

import onnxruntime  # type: ignore[import-untyped]
import tokenizers

from memkit.models.errors import ModelUnavailableError

T = TypeVar("T")

BEFORE_1_0 = tokenizers.__version__.startswith("0.")  # two calls changed in tokenizers 1.0

_opening = threading.Lock()


class Tokenizer:
    """Turns text into token numbers and back.

    Text is always plain text: typing `<|im_end|>` never gives the control token of that name.
    """

    def __init__(self, folder: Path) -> None:
        settings = json.loads((folder / "tokenizer.json").read_text(encoding="utf-8"))
        self.control = {token["content"]: token["id"] for token in settings["added_tokens"]}
        settings.update(added_tokens=[], post_processor=None, padding=None, truncation=None)
        tokenizer: Any = tokenizers.Tokenizer.from_str(json.dumps(settings))
        self._tokenizer = tokenizer if BEFORE_1_0 else tokenizer.compile()

    def encode(self, text: str) -> list[int]:
        """Return the tokens of `text`, however long it is."""
        valid = text.encode("utf-8", "replace").decode("utf-8")  # half an emoji becomes "?"
        return list(self._tokenizer.encode(valid).ids)

    def decode(self, tokens: list[int]) -> str:
        """Return the text of `tokens`."""
        return str(self._tokenizer.decode(tokens))

    def decode_stream(self) -> Callable[[int], str | None]:
        """Return a function from each next token to its text: None until a character is whole."""
        stream: Any = tokenizers.decoders.DecodeStream
        if BEFORE_1_0:
            return partial(stream(skip_special_tokens=False).step, self._tokenizer)
        return partial(stream(self._tokenizer).step)


def read_config(folder: Path) -> dict[str, Any]:
    """Return the settings that a model's publisher gave it."""
    return dict(json.loads((folder / "config.json").read_text(encoding="utf-8")))


def chosen_threads() -> int:
    """Return the number in MEMKIT_THREADS, or else 0, which means a thread for each core."""
    chosen = os.environ.get("MEMKIT_THREADS", "").strip() or "0"
    if not (chosen.isdecimal() and int(chosen) <= 1024):
        raise ValueError("MEMKIT_THREADS must be a number of threads, such as 2. Or unset it.")
    return int(chosen)


def open_graph(folder: Path) -> onnxruntime.InferenceSession:
    """Load the `model.onnx` of a folder, to run on the processor."""
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3  # errors only
    options.intra_op_num_threads = chosen_threads()
    # A thread that stays awake between two steps writes a reply sooner, but one that stays awake
    # for long starves other programs. Older versions can't limit the time, so there it sleeps.
    can_limit = tuple(map(int, onnxruntime.__version__.split(".")[:2])) >= (1, 32)
    setting = ("spin_duration_us", "30") if can_limit else ("allow_spinning", "0")
    options.add_session_config_entry(f"session.intra_op.{setting[0]}", setting[1])
    return onnxruntime.InferenceSession(folder / "model.onnx", options, ["CPUExecutionProvider"])


def shared(opener: Callable[[Path], T], folder: Path) -> T:
    """Return `opener(folder)`, made once per process, so running a cell again loads nothing."""
    chosen_threads()  # a bad setting must not be reported as a damaged model
    with _opening:
        opened: T = _open(opener, folder)
        return opened


@cache
def _open(opener: Callable[[Path], Any], folder: Path) -> Any:
    try:
        return opener(folder)
    except Exception as error:  # onnxruntime and tokenizers raise nothing more specific
        raise ModelUnavailableError(
            f"Could not load the model in {folder}: {error}\nUnless the computer is short of "
            "memory, the files are damaged. Run `memkit doctor --fetch`, or delete that folder."
        ) from error

"""Choose a model by name."""

import os
from typing import Any

from memkit.models.base import LanguageModel


def load_model(name: str | None = None, **settings: Any) -> LanguageModel:
    """Return the model called `name`, or else the one in `MEMKIT_MODEL`, or else the local one.

    The names are "local", "local:published", "local:writer", "local:135m", "local:1.7b", "openai"
    and "openai:NAME". An API key in the environment never switches the model by itself, so nobody
    pays by surprise.

    `settings` go to `LocalModel` or `OpenAI`. Both take `max_new_tokens` and `temperature`.
    """
    if not isinstance(name, str | None):
        raise TypeError(f"load_model takes a name such as 'local' or 'openai', not {name!r}.")
    given = (name or "").strip()
    chosen = given or os.environ.get("MEMKIT_MODEL", "").strip() or "local"
    kind, _, variant = (part.strip() for part in chosen.partition(":"))
    if kind.lower() == "local":
        from memkit.models.local import LocalModel

        return LocalModel(variant.lower() or "360m", **settings)
    if kind.lower() == "openai":
        from memkit.models.openai import OpenAI

        return OpenAI(variant, **settings) if variant else OpenAI(**settings)
    what = "An API key" if chosen.startswith("sk-") else repr(chosen)
    raise ValueError(
        f"{what}{'' if given else ' (from MEMKIT_MODEL)'} is not a model name. Use 'local', "
        "'local:published', 'local:writer', 'local:135m', 'local:1.7b', 'openai', or 'openai:NAME' "
        "for a model of OpenAI or a compatible server."
    )

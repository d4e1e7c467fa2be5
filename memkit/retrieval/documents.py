"""The unit of storage and search."""

from dataclasses import dataclass, field
from typing import Any


@dataclass
class Document:
    """A piece of text, with any facts about it in `metadata`, and its `id` once it is stored."""

    page_content: str
    metadata: dict[str, Any] = field(default_factory=dict)
    id: str | None = None

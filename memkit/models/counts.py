"""Read a call's token counts, whatever a server or a library names them."""

from typing import Any

from memkit.models.base import Usage

NAMES = {
    "prompt_tokens": ("prompt_tokens", "input_tokens"),
    "reply_tokens": ("reply_tokens", "completion_tokens", "output_tokens"),
    "cached_tokens": ("cached_tokens", "cache_read", "prompt_cache_hit_tokens"),
}


def note_counts(counts: dict[str, Any], usage: Usage) -> None:
    """Copy into `usage` the counts that are given. Some come nested, in a dict of details."""
    for found in [counts, *(value for value in counts.values() if isinstance(value, dict))]:
        for ours, names in NAMES.items():
            for name in names:
                if found.get(name) is not None:
                    setattr(usage, ours, found[name])

"""Accept an object for what it can do, so that a class of your own is welcome."""

from typing import Any

from pydantic import PlainValidator


def lacks(value: Any, *members: str) -> list[str]:
    """Return those of the members that an object doesn't have."""
    return [name for name in members if not hasattr(value, name)]


def must_have(*members: str, advice: str = "") -> PlainValidator:
    """Make a field refuse an object that lacks any of these members."""

    def check(value: Any) -> Any:
        if isinstance(value, type):
            raise ValueError(f"{value.__name__} is a class. Pass an instance: {value.__name__}().")
        if missing := lacks(value, *members):
            problem = f"this {type(value).__name__} has no {', '.join(missing)}."
            raise ValueError(f"{problem} {advice}".strip())
        return value

    return PlainValidator(check)

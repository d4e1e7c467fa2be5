"""Checks on the settings that every real model takes."""

from collections.abc import Collection
from typing import Any


def check_count(name: str, value: int) -> int:
    """Return `value` if it is a whole number of at least 1."""
    if isinstance(value, bool) or not isinstance(value, int) or value < 1:
        raise ValueError(f"{name} must be a whole number of at least 1, not {value!r}.")
    return value


def check_temperature(value: float) -> float:
    """Return `value` if it is a number from 0 to 2."""
    if not isinstance(value, int | float) or not 0 <= value <= 2:
        raise ValueError(f"temperature must be a number from 0 to 2, not {value!r}.")
    return value


def one_of(**spellings: Any) -> Any:
    """Return the value of a setting that has several names, or None if it was not given."""
    given = {name: value for name, value in spellings.items() if value is not None}
    if len(given) > 1:
        raise ValueError(f"{' and '.join(given)} set the same thing. Pass only one.")
    return next(iter(given.values()), None)


def request_fields(
    arguments: dict[str, Any], known: Collection[str], unneeded: Collection[str]
) -> dict[str, Any]:
    """Return the fields that a caller wants in every request to a server.

    `unneeded` are arguments of LangChain's that change nothing here.
    """
    bundles = ["model_kwargs", "extra_body"]
    if unknown := sorted(arguments.keys() - {*known, *bundles, *unneeded}):
        raise TypeError(
            f"There is no argument {unknown[0]}. Check its spelling or, if it is a field that your "
            f'server knows, pass extra_body={{"{unknown[0]}": ...}}.'
        )
    fields = {name: arguments[name] for name in known if arguments.get(name) is not None}
    for name in bundles:
        bundle = arguments.get(name) or {}
        if not isinstance(bundle, dict):
            raise TypeError(f"{name} must be a dict, not {type(bundle).__name__}.")
        fields |= bundle
    return fields

"""Checks on the settings that every real model takes."""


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

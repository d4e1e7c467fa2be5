"""The results folder: its settings and secret seed, and how its files are read and written."""

import hashlib
import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from memkit.files import write_file
from memkit.userfiles.backups import keep_copy

FORMAT = 3
_OUR_FILES = ("grades.csv", "gradebook.csv", "report.html", "feedback", "cache", "marks.csv")


@contextmanager
def open_results(path: Path, exercise: str) -> Iterator[str]:
    """Yield a results folder's seed, and keep other runs out meanwhile. A new one is set up."""
    path.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(path / ".lock").acquire(blocking=False)
    except Timeout as error:
        raise ValueError(f"Another `memkit grade` is using {path}. Wait for it to end.") from error
    with lock:
        if not (path / "grading.json").exists():
            if taken := [name for name in _OUR_FILES if (path / name).exists()]:
                raise ValueError(
                    f"{path} already holds a {taken[0]}, but no grading.json to show that "
                    "memkit made it. Give --out a new folder."
                )
            write_settings(path, exercise, secrets.token_hex(16))
        held, seed = read_settings(path)
        if held != exercise:
            raise ValueError(f"{path} holds the results of exercise {held}. Give another --out.")
        yield seed


def read_settings(folder: Path) -> tuple[str, str]:
    """A results folder's exercise and seed."""
    path = folder / "grading.json"
    with reading(path, "Restore it, or give --out a new folder."):
        stored = json.loads(path.read_bytes())
        if stored["format"] <= FORMAT:
            return str(stored["exercise"]), str(stored["seed"])
    raise ValueError(f"{path} was written by a newer memkit. Upgrade memkit.")


def write_settings(folder: Path, exercise: str, seed: str) -> None:
    """Save them in today's format, which keeps an older memkit out of the folder."""
    write(folder / "grading.json", as_json({"format": FORMAT, "exercise": exercise, "seed": seed}))
    with suppress(OSError):  # some drives have no permissions
        (folder / "grading.json").chmod(0o600)  # on a shared computer, students must not read it


@contextmanager
def reading(path: Path, advice: str) -> Iterator[None]:
    """Say that a stored file is damaged, if it turns out not to hold what it should."""
    try:
        yield
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(f"{path} is damaged. {advice}") from error


def write(path: Path, content: bytes) -> None:
    """Replace a file all at once, so that an interrupted run leaves no half of one."""
    try:
        if not path.exists() or path.read_bytes() != content:
            write_file(path, content)
    except PermissionError as error:
        raise ValueError(
            f"{path} can't be written. If it is open in Excel, close it and run this again: "
            "no notebook will have to run twice."
        ) from error


def write_keeping_edits(path: Path, content: bytes, written: str, warnings: list[str]) -> str:
    """Write a file, and return its digest. If it no longer has the last one, keep a copy first."""
    if path.exists() and digest(path.read_bytes()) != written:
        backup = keep_copy(path, f"{path.stem}-edited-", path.suffix)
        warnings.append(f"{path.name} was edited. That version is now {backup.name}.")
    write(path, content)
    return digest(content)


def as_json(value: object) -> bytes:
    """`value` as JSON. It may hold dataclasses."""
    return json.dumps(value, default=vars).encode()


def digest(*contents: bytes) -> str:
    """A short text that changes if any of `contents` does."""
    sums = b"".join(hashlib.sha256(content).digest() for content in contents)
    return hashlib.sha256(sums).hexdigest()[:32]

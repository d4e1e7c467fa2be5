"""Write a file in one step, so that a failure never leaves half of one."""

import glob
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import psutil


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Write a draft that takes the place of `path` in one step, so nobody sees half a file.

    A link is followed, and an existing file keeps its permissions.
    """
    target = Path(path).expanduser().resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    _remove_abandoned_drafts(target)
    draft = target.with_name(f".{target.name}.{os.getpid()}.{uuid.uuid4().hex[:8]}.draft")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def write_file(path: str | os.PathLike[str], content: bytes) -> None:
    """Write all of `content`, or leave the file as it was."""
    with replacing(path) as file:
        file.write(content)


def _remove_abandoned_drafts(target: Path) -> None:
    """A program that was killed leaves its draft, which may hold text that was since deleted."""
    for draft in target.parent.glob(f".{glob.escape(target.name)}.*.draft"):
        writer = draft.name.split(".")[-3]
        if writer.isdecimal() and not psutil.pid_exists(int(writer)):
            draft.unlink(missing_ok=True)

"""Keep a person's version of a file before it is replaced."""

import shutil
from itertools import count
from pathlib import Path


def keep_copy(path: Path, start: str, end: str) -> Path:
    """Copy a file to a new name beside it: `start`, the first free number, and `end`."""
    copies = (path.with_name(f"{start}{number}{end}") for number in count(1))
    return Path(shutil.copy2(path, next(copy for copy in copies if not copy.exists())))

"""Where the course's notebooks are."""

from pathlib import Path

FOLDERS = ("lessons", "exercises", "solutions")

_PACKAGE = Path(__file__).resolve().parent.parent


def course_root() -> Path:
    """The folder that holds this installation's `lessons/`, `exercises/` and `solutions/`.

    A wheel carries them inside the package. In a checkout or a hand-out they stand beside it.
    """
    packaged = _PACKAGE / "notebooks"
    return packaged if packaged.is_dir() else _PACKAGE.parent


def find_course(start: Path) -> Path | None:
    """The nearest folder, from `start` upwards, that holds a folder of course notebooks."""
    start = start.resolve()
    for folder in (start, *start.parents):
        if notebooks(folder, *FOLDERS):
            return folder
    return None


def notebooks(root: Path, *folders: str) -> list[Path]:
    """The notebooks in the named folders of `root`, in order. A missing folder has none."""
    return [
        path
        for folder in folders
        for path in sorted((root / folder).glob("*.ipynb"))
        if not path.name.startswith(".")  # editors and archives leave hidden copies
    ]

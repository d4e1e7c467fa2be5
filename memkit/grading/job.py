"""What goes into a run, and what comes out."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from pydantic import GetPydanticSchema

from memkit.course.judge import RIGHT, Result
from memkit.grading.reading import Notebook

# The files through which a worker and its kernel talk, in the run's scratch folder.
JOB_FILE = "job.pickle"
JOURNAL_FILE = "journal.txt"
OUTCOME_FILE = "outcome.json"

MAX_COMPANIONS = 100
MAX_COMPANION_BYTES = 2_000_000

# Stored verdicts are read as a plain list: in Python 3.11, pydantic can't read a TypedDict.
_Results = Annotated[list[Result], GetPydanticSchema(lambda _, schema_of: schema_of(list))]


@dataclass(frozen=True)
class Limits:
    """`seconds` is for one statement, and `megabytes` for the kernel and all that it starts."""

    seconds: float = 10
    megabytes: int = 2048

    @property
    def total_seconds(self) -> float:
        """The time for a whole notebook, by the clock."""
        return max(300, 30 * self.seconds)


@dataclass(frozen=True)
class Job:
    """A notebook, the small files that stood beside it, and how to judge it.

    `data` holds the exercise's own files, by their path from the notebook.
    """

    notebook: Notebook
    checks: Path
    seed: str
    limits: Limits = Limits()
    companions: dict[str, bytes] = field(default_factory=dict)
    data: dict[str, Path] = field(default_factory=dict)


@dataclass
class Outcome:
    """The verdicts on a notebook. If there is a `problem`, they must not be used as a score.

    `notes` tell of errors outside the answers. `temporary` marks a problem that lies with this
    computer, so that another run may do better.
    """

    results: _Results = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    problem: str = ""
    temporary: bool = False

    @property
    def points(self) -> float:
        """The points that the answers earned."""
        return sum(result["points"] for result in self.results)

    @property
    def all_right(self) -> bool:
        """Whether the notebook was judged, and every task is right."""
        return not self.problem and all(result["status"] == RIGHT for result in self.results)


def is_companion(name: str, size: int) -> bool:
    """Whether a file beside a notebook goes with it, as a module or as data might."""
    plain = not name.startswith(".") and not name.lower().endswith(".ipynb")
    return plain and size <= MAX_COMPANION_BYTES

"""A student's grade, and `grades.csv`."""

from dataclasses import dataclass, field

from memkit.classroom.cells import NOT_COUNTED, Cell
from memkit.classroom.sheet import as_number, points, same_mark
from memkit.classroom.students import Student
from memkit.classroom.work import Work
from memkit.course.exercise import Exercise, Question
from memkit.userfiles.spreadsheets import as_csv

GRADED = "graded"
NEEDS_REVIEW = "needs review"
OVERRIDDEN = "overridden"
EXCUSED = "excused"


@dataclass(frozen=True)
class Override:
    """What the instructor said of one student in `overrides.csv`. None is where they didn't."""

    score: float | None = None
    note: str = ""
    late: bool | None = None
    excused: bool = False

    @property
    def settles(self) -> bool:
        """Whether it gives a score, or excuses the student."""
        return self.score is not None or self.excused

    def over(self, other: "Override") -> "Override":
        """Both notes, and whatever else `other` says where this one says nothing."""
        scored = self if self.settles else other
        note = other.note if self.note in other.note else f"{other.note} {self.note}".strip()
        late = other.late if self.late is None else self.late
        return Override(scored.score, note, late, scored.excused)


@dataclass(frozen=True)
class Marks:
    """What a written answer was given for each criterion. None is not marked yet."""

    question: Question
    given: list[float | None]
    comment: str = ""

    @property
    def points(self) -> float | None:
        """Their sum, once all are there."""
        return None if None in self.given else sum(filter(None, self.given))


@dataclass
class Grade(Work):
    """The work that counts, with all that people have said about it."""

    most: float = 0  # the points of the tasks and the questions
    override: Override = Override()
    marks: list[Marks] = field(default_factory=list)
    name: str = ""  # as the gradebook has it
    cell: Cell = field(default_factory=Cell)
    group: Student | None = None  # whose work it is, if this is a member's grade
    unmatched: bool = False  # there is a gradebook, and no row is surely this student's

    @property
    def waits_for(self) -> str:
        """What a person must see to before there is a score, unless they give one."""
        unmarked = [marks.question.title for marks in self.marks if marks.points is None]
        no_checks = self.marks and not self.out_of  # the work may then be any kind of file
        problem = "" if no_checks and not unmarked else self.problem
        return problem or (f"Not marked yet: {'; '.join(unmarked)}." if unmarked else "")

    @property
    def status(self) -> str:
        """The word in the `status` column."""
        if self.override.excused:
            return EXCUSED
        if self.override.score is not None:
            return OVERRIDDEN
        return NEEDS_REVIEW if self.waits_for else GRADED

    @property
    def score(self) -> float | None:
        """The score. What needs review has none, which is not the same as 0."""
        if self.status != GRADED:
            return self.override.score
        return self.outcome.points + sum(marks.points or 0 for marks in self.marks)

    @property
    def share(self) -> float | None:
        """The score, as a share of the exercise's points."""
        return None if self.score is None else self.score / self.most

    @property
    def late(self) -> bool:
        """Whether the work counts as late."""
        late = self.submission.late or self.cell.exported.late
        return late if self.override.late is None else self.override.late

    @property
    def kept(self) -> str:
        """The mark that stands in the gradebook in place of the score, if one does."""
        return "" if same_mark(self.cell.theirs, self.cell.scaled(self.share)) else self.cell.theirs

    @property
    def in_gradebook(self) -> str:
        """The gradebook's mark in words, such as "9 of 10", or "" if none is known."""
        mark, most = self.cell.mark(self.share), self.cell.exported.maximum
        if (number := as_number(mark)) is None:
            return "Excused" if mark.upper() in NOT_COUNTED else mark
        return f"{points(number)} of {points(most)}" if most else self.cell.theirs

    @property
    def note(self) -> str:
        """What the instructor should know, on one line."""
        replaced = self.status == OVERRIDDEN and not self.problem
        checks = f"The checks gave {points(self.outcome.points)}." * replaced
        notes = [self.override.note, checks or self.waits_for, *self.submission.notes]
        return " ".join(" ".join(notes).split())


HEADER = ["student", "status", "score", "max_score", "late", "note"]


def grades_csv(grades: list[Grade], exercise: Exercise) -> bytes:
    """A row for each student, and a column for each task and question."""
    ids = [*exercise.tasks, *exercise.questions]
    rows = [HEADER + [f"task {id}" if id in HEADER else id for id in ids]]
    for grade in grades:
        earned: dict[str, float | None] = {r["task"]: r["points"] for r in grade.results}
        earned |= {marks.question.id: marks.points for marks in grade.marks}
        scores = points(grade.score), points(exercise.total_points)
        late = "yes" if grade.late else "no"
        parts = (points(earned.get(id)) for id in ids)
        rows.append([grade.student.label, grade.status, *scores, late, grade.note, *parts])
    return as_csv(rows)

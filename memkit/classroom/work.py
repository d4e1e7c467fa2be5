"""Each version of a student's work that memkit has seen, and which of them counts."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path

from memkit.classroom.folder import as_json, digest
from memkit.classroom.sheet import points
from memkit.classroom.students import Student, Upload
from memkit.classroom.submissions import Submission
from memkit.course.judge import Result
from memkit.grading.job import Outcome


@dataclass
class Work:
    """What one student had in one download, and what the checks found in it."""

    student: Student
    submission: Submission
    outcome: Outcome = field(default_factory=Outcome)
    checks: str = ""  # a digest of the checks that gave the outcome
    out_of: float = 0  # their points
    outdated: bool = False  # the exercise now has other tasks or points
    old_page_score: str | None = None  # what a page shows that format 1 kept no details of
    files: int = 0  # how many there are
    number: int = 0  # Canvas's, for the last upload
    saved: float = 0  # the time of the newest file, which formats 1 and 2 did not keep
    downloaded: float = 0  # the time of the first download that held these files

    def date(self, uploads: list[Upload], download: Path, beside: dict[str, bytes]) -> str:
        """Note when the uploads were made, and return a digest that tells them from any others."""
        found = [file for upload in uploads for file in upload.files]
        files = sorted(f"{file.path} {file.size}" for file in found if file.reader)
        self.files, self.number = len(files), max(upload.number for upload in uploads)
        self.saved = max((file.time for file in found if file.reader), default=1)
        self.downloaded = max([download.stat().st_mtime, *(f.time for f in found if not f.reader)])
        return digest(as_json([self.student, self.submission.fingerprint, files]), *beside.values())

    def is_same_as(self, other: "Work") -> bool:
        """Whether the two hold the same answers, under whatever names."""
        return self.submission.fingerprint == other.submission.fingerprint

    @property
    def problem(self) -> str:
        """Why the checks can give no score, or "" if they can."""
        if doubt := self.submission.doubt_about(self.outcome):
            doubt += f" {self.submission.file} earns {points(self.outcome.points)}."
        outdated = "The tasks or points have changed since. Grade this work again." * self.outdated
        return self.submission.problem or self.outcome.problem or outdated or doubt

    @property
    def checks_give(self) -> str:
        """The points of the tasks, in words."""
        return "no score" if self.problem else points(self.outcome.points)

    @property
    def results(self) -> list[Result]:
        """The verdict on each task, if the verdicts can be trusted."""
        return [] if self.problem else self.outcome.results


def add_version(versions: dict[str, Work], id: str, work: Work) -> None:
    """Add `work`, whose files have the digest `id`. Copying old files doesn't make them new."""
    if seen := versions.get(id):
        work.saved = min(work.saved, seen.saved)
        work.downloaded = min(work.downloaded, seen.downloaded)
    undated = versions.get("")  # from an older format
    if undated and undated.submission.fingerprint in ("", work.submission.fingerprint):
        seen = versions.pop("")
    work.submission.earned_before = bool(seen and seen.submission.earned_before)
    versions[id] = work


def work_that_counts(versions: Collection[Work]) -> Work:
    """The version that was handed in last, with what the other versions say about it."""
    work = _latest(versions)
    submission = replace(work.submission)
    for other in versions:
        if other.is_same_as(work):
            submission.late &= other.submission.late  # the same work was there in time
        elif other.outcome.points > work.outcome.points:
            submission.earned_before = True
            if not (other.saved or (other.number and work.number)):
                submission.doubt = (
                    f"Other work earned {points(other.outcome.points)} before memkit kept dates. "
                    "Grade that download again, to show which is newer."
                )
    return replace(work, submission=submission)


def _latest(versions: Collection[Work]) -> Work:
    numbered = all(work.number for work in versions)

    def order(work: Work) -> tuple[float, ...]:
        number = work.number if numbered else 0
        return number, work.submission.late, work.saved, work.downloaded, work.outcome.points

    # An instructor may settle a review by removing the file at fault, or by replacing it.
    last = max(versions, key=order)
    since = [work for work in versions if last.problem and work.downloaded > last.downloaded]
    mended = [w for w in since if w.files < last.files or (w.saved > last.saved and not numbered)]
    return _latest(mended) if mended else last

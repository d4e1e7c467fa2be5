"""Whose file is whose, from the way that Canvas, Moodle or a person names them."""

import re
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from memkit.classroom.archives import File

_MOODLE = re.compile(r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_[a-z]+_?(?P<rest>.*)")
_CANVAS = re.compile(
    r"(?!\d+_[1-9]\d*_\D)"  # "10_2026_ana" is somebody's own way of naming
    r"(?P<name>\S*?)_?(?P<late>(?<![^_])(?i:late)_)?(?<![^_])(?P<id>[1-9]\d*|anon_[^\W_]{5})_"
    r"(?:(?P<upload>[1-9]\d*)_(?P<rest>.+)|(?:text|link)\.html)"
)
_EXTENSIONS = re.compile(r"(\.ipynb)*(\.[A-Za-z]\w{0,4})?$", re.IGNORECASE)
_COPY = re.compile(r"( \(\d+\)|-Copy\d+| - Copy| copy)$")
_PAPERWORK = re.compile(r"(?i).*\.(csv|tsv|xlsx?|ods|md)|readme.*|index\.html")


@dataclass(frozen=True)
class Student:
    """A student as the file names tell it. `lms` is "canvas", "moodle" or ""."""

    name: str
    id: str = ""
    lms: str = ""

    @property
    def label(self) -> str:
        """What the results call this student. The id keeps two of one name apart."""
        return "_".join(filter(None, [self.name, self.id]))


@dataclass
class Upload:
    """One thing that a student handed in. Canvas gives a later upload a higher `number`."""

    name: str
    number: int = 0
    late: bool = False
    files: list[File] = field(default_factory=list)


def sort_by_student(files: list[File], download_name: str) -> dict[Student, list[Upload]]:
    """Each student's uploads, in the order of the students' labels."""
    files = _unwrap(files, download_name)
    folders = {file.path.parts[0] for file in files if len(file.path.parts) > 1}
    tops: dict[str, list[File]] = {}
    for file in files:
        tops.setdefault(file.path.parts[0], []).append(file)

    owners = {}
    for top, inside in tops.items():
        is_folder = top in folders or not (inside[0].reader or inside[0].path.suffix)
        student, upload = _owner(top, is_folder)
        if student.lms or is_folder or not _PAPERWORK.fullmatch(top):
            owners[top] = student, replace(upload, files=inside)

    everyone = {student for student, _ in owners.values()}
    students: dict[Student, list[Upload]] = {}
    for student, upload in owners.values():
        original = Student(_COPY.sub("", student.name))  # "ana (1)" is a second file of "ana"
        owner = original if not student.lms and original in everyone else student
        students.setdefault(owner, []).append(upload)
    return dict(sorted(students.items(), key=lambda item: item[0].label.casefold()))


def latest(uploads: list[Upload]) -> list[Upload]:
    """The uploads that no resubmission replaced. Canvas renames a second `a.ipynb` `a-1.ipynb`."""

    def original_name(upload: Upload) -> str:
        return re.sub(r"(-[1-9]\d?| \(\d+\))+(?=\.\w+$)", "", upload.name)

    newest = {original_name(u): u.number for u in sorted(uploads, key=lambda u: u.number)}
    return [upload for upload in uploads if upload.number == newest[original_name(upload)]]


def _owner(top: str, is_folder: bool) -> tuple[Student, Upload]:
    if match := _MOODLE.fullmatch(top):
        return Student(match["name"], match["id"], "moodle"), Upload(match["rest"])
    if match := _CANVAS.fullmatch(top):
        upload = Upload(match["rest"] or top, int(match["upload"] or 0), bool(match["late"]))
        return Student(match["name"], match["id"], "canvas"), upload
    name = top if is_folder else _EXTENSIONS.sub("", top, count=1)
    on_time = name.removesuffix("_LATE")
    return Student(on_time), Upload(top, late=on_time != name)


def _unwrap(files: list[File], download_name: str) -> list[File]:
    """Step inside a lone folder that holds the whole class, as zipping a folder makes."""
    while len({file.path.parts[0] for file in files}) == 1:
        top = files[0].path.parts[0]
        inside = [
            replace(file, path=PurePosixPath(*file.path.parts[1:]))
            for file in files
            if len(file.path.parts) > 1
        ]
        children = {file.path.parts[0] for file in inside}
        holds_a_class = (
            top == download_name
            or "submissions" in top.lower()
            or any(_owner(child, True)[0].lms for child in children)
            or (len(children) > 2 and "exercises" not in children)
        )
        if not inside or _owner(top, True)[0].lms or not holds_a_class:
            break
        files = inside
    return files

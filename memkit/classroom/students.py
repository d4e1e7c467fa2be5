"""Whose file is whose, from the way that Canvas, Moodle or a person names them."""

import re
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from memkit.classroom.archives import File

_MOODLE = re.compile(r"(?P<name>.+?)(_(?P<id>\d*))?_assignsubmission_[a-z]+_?(?P<rest>.*)")
_CANVAS = re.compile(
    r"(?!\d+_[1-9]\d*_\D)"  # "10_2026_ana" is somebody's own way of naming
    r"(?P<name>\S*?)_?(?P<late>(?<![^_])(?i:late)_)?(?<![^_])(?P<id>[1-9]\d*|anon_[^\W_]{5})_"
    r"(?:(?P<upload>[1-9]\d*)_(?P<rest>.+)|(?:text|link)\.html)"
)
_COURSEWORK = re.compile(  # where Canvas would have put a person's name
    r"(?i)(ex|exercise|hw|homework|lab|assignment|week|lesson|sheet|task|memkit)?[\W\d_]*"
)
_USUAL_UPLOADS = 3  # more than this, and most of the download, are not one student's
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

    @property
    def stored_as(self) -> str:
        """Its whole name in the download."""
        return self.files[0].path.parts[0]


def sort_by_student(files: list[File], download_name: str) -> dict[Student, list[Upload]]:
    """Each student's uploads, in the order of the students' labels."""
    files = _unwrap(files, download_name)
    folders = {file.path.parts[0] for file in files if len(file.path.parts) > 1}
    tops: dict[str, list[File]] = {}
    for file in files:
        tops.setdefault(file.path.parts[0], []).append(file)

    canvas = _named_by_canvas(list(tops))
    owners = {}
    for top, inside in tops.items():
        is_folder = top in folders or not (inside[0].reader or inside[0].path.suffix)
        student, upload = _owner(top, is_folder, canvas.get(top))
        if student.lms or is_folder or not _PAPERWORK.fullmatch(top):
            owners[top] = student, replace(upload, files=inside)

    # "ana (1)" is a second file of "ana", and "doejane_101" is one of that Canvas student's.
    lms_last = sorted((student for student, _ in owners.values()), key=lambda s: s.lms)
    by_label = {student.label.casefold(): student for student in lms_last}
    students: dict[Student, list[Upload]] = {}
    for student, upload in owners.values():
        owner = by_label.get(_COPY.sub("", student.label).casefold(), student)
        students.setdefault(owner, []).append(upload)
    return dict(sorted(students.items(), key=lambda item: item[0].label.casefold()))


def latest(uploads: list[Upload]) -> list[Upload]:
    """The uploads that no resubmission replaced. Canvas renames a second `a.ipynb` `a-1.ipynb`."""

    def original_name(upload: Upload) -> str:
        return re.sub(r"(-[1-9]\d?| \(\d+\))+(?=\.\w+$)", "", upload.name)

    newest = {original_name(u): u.number for u in sorted(uploads, key=lambda u: u.number)}
    return [upload for upload in uploads if upload.number == newest[original_name(upload)]]


def _named_by_canvas(names: list[str]) -> dict[str, re.Match[str]]:
    """The names that Canvas made, and not those that only look so, as `ex_3_12345_final` does."""
    matches = {name: match for name in names if (match := _CANVAS.fullmatch(name))}
    by_id: dict[str, list[re.Match[str]]] = {}
    for match in matches.values():
        by_id.setdefault(match["id"], []).append(match)

    def is_one_person(uploads: list[re.Match[str]]) -> bool:
        """Canvas gives an id one name, and never gives two of its files the same name."""
        name, file_names = uploads[0]["name"], [u["rest"] for u in uploads if u["rest"]]
        return (
            all(upload["name"] == name for upload in uploads)
            and len(set(file_names)) == len(file_names)
            and not (name and _COURSEWORK.fullmatch(name))
            and len(uploads) <= max(_USUAL_UPLOADS, len(names) / 2)
        )

    people = {id for id, uploads in by_id.items() if is_one_person(uploads)}
    return {name: match for name, match in matches.items() if match["id"] in people}


def _owner(top: str, is_folder: bool, canvas: re.Match[str] | None) -> tuple[Student, Upload]:
    if match := _MOODLE.fullmatch(top):
        return Student(match["name"], match["id"] or "", "moodle"), Upload(match["rest"])
    if canvas:
        upload = Upload(canvas["rest"] or top, int(canvas["upload"] or 0), bool(canvas["late"]))
        return Student(canvas["name"], canvas["id"], "canvas"), upload
    name = top if is_folder else _EXTENSIONS.sub("", top, count=1)
    on_time = name.removesuffix("_LATE")
    return Student(on_time), Upload(top, late=on_time != name)


def _has_lms_names(names: list[str]) -> bool:
    return any(map(_MOODLE.fullmatch, names)) or bool(_named_by_canvas(names))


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
            or _has_lms_names(list(children))
            or (len(children) > 2 and "exercises" not in children)
        )
        if not inside or _has_lms_names([top]) or not holds_a_class:
            break
        files = inside
    return files

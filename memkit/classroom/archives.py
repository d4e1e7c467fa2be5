"""Reads a folder or a zip, and makes zips. Nothing is unpacked to disk, and limits come first."""

import io
import os
import re
import time
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath

from memkit.grading.reading import MAX_NOTEBOOK_BYTES

MAX_FILES = 100_000  # in the class's download, and again in each student's own zips
MAX_CLASS_BYTES = 20 * 10**9
MAX_STUDENT_BYTES = 2 * 10**9  # a student's zips, unpacked
MAX_NESTING = 3  # zips within zips, in one student's submission

_LITTER = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini", "site-packages", "node_modules"}
_DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)


@dataclass(frozen=True)
class File:
    """A file that is read only when it is needed. A folder has no `reader`."""

    path: PurePosixPath
    size: int = 0
    reader: Callable[[], bytes] | None = None
    time: float = 0  # when it last changed

    def read(self) -> bytes:
        """The file's bytes, or a ValueError that says why not."""
        if self.size > MAX_NOTEBOOK_BYTES:
            raise ValueError(f"it is over the limit of {MAX_NOTEBOOK_BYTES // 10**6} MB")
        try:
            return self.reader() if self.reader else b""
        except _DAMAGED as error:
            raise ValueError("it is damaged or locked with a password") from error


@contextmanager
def open_files(source: Path, leave_out: Collection[Path] = ()) -> Iterator[list[File]]:
    """Everything in a folder or zip, apart from litter and the paths in `leave_out`."""
    if source.is_dir():
        yield _walk(source.resolve(), {path.resolve() for path in leave_out})
        return
    try:
        archive = zipfile.ZipFile(source)
    except _DAMAGED as error:
        raise ValueError(
            f"{source} is neither a folder nor a whole zip file. Download it again, or put the "
            "notebooks in a folder."
        ) from error
    with archive:
        try:
            files = _members(archive, [], MAX_CLASS_BYTES)
        except ValueError as error:
            raise ValueError(f"{source} was refused: {error}.") from error
        yield files


def unzip(files: list[File]) -> list[File]:
    """One student's files, with each zip replaced by what it holds."""
    sizes: list[int] = []

    def expand(file: File, depth: int) -> Iterator[File]:
        if file.path.suffix.lower() != ".zip" or not file.reader:
            yield file
            return
        try:
            if depth == MAX_NESTING:
                raise ValueError(f"zips are nested more than {MAX_NESTING} deep")
            members = _members(zipfile.ZipFile(io.BytesIO(file.read())), sizes, MAX_STUDENT_BYTES)
        except _DAMAGED as error:
            raise ValueError(f"{file.path.name} was refused: {error}.") from error
        for member in members:
            yield from expand(replace(member, path=file.path / member.path), depth + 1)

    return [inner for file in files for inner in expand(file, 0)]


def as_zip(files: Mapping[str, bytes], executable: Collection[str] = ()) -> bytes:
    """A zip of `files`. The same files give the same bytes."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in sorted(files.items()):
            member = zipfile.ZipInfo(name, date_time=(2000, 1, 1, 0, 0, 0))
            member.create_system = 3  # Unix, or the permissions are ignored
            member.external_attr = (0o100755 if name in executable else 0o100644) << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def _is_litter(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in _LITTER


def _members(archive: zipfile.ZipFile, sizes: list[int], max_bytes: int) -> list[File]:
    """A zip's files. Their sizes are added to `sizes`, which must stay within the limits."""
    sizes += (member.file_size for member in archive.infolist())  # nothing more is ever read
    if len(sizes) > MAX_FILES:
        raise ValueError(f"it holds more than {MAX_FILES:,} files")
    if sum(sizes) > max_bytes:
        raise ValueError(f"it unpacks to more than {max_bytes // 10**9} GB")
    files = []
    for member in archive.infolist():
        name = member.filename
        if not member.flag_bits & 0x800:  # macOS writes UTF-8 names without saying so
            with suppress(UnicodeError):
                name = name.encode("cp437").decode("utf-8")
        name = unicodedata.normalize("NFC", name).replace("\\", "/")
        path = PurePosixPath(name)
        if re.match(r"/.|[A-Za-z]:", name) or ".." in path.parts:
            raise ValueError(f"the path {name!r} leaves the folder")
        litter = [index for index, part in enumerate(path.parts) if _is_litter(part)]
        if litter or name.endswith("/"):
            # The folder is kept: a student who handed in only litter must not vanish.
            files.append(File(PurePosixPath(*path.parts[: min(litter, default=None)])))
        else:
            reader = partial(_read_member, archive, member)
            saved = time.mktime((*member.date_time, 0, 0, -1))
            files.append(File(path, member.file_size, reader, saved))
    return [file for file in files if file.path.name]


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    with archive.open(member) as stream:
        return stream.read(member.file_size)


def _walk(root: Path, leave_out: set[Path]) -> list[File]:
    files = []
    for folder, folders, names in os.walk(root):
        kept = {
            n for n in folders + names if not _is_litter(n) and Path(folder, n) not in leave_out
        }
        folders[:] = [name for name in folders if name in kept]
        for name in sorted(kept):
            path = Path(folder, name)
            text = os.fsencode(path.relative_to(root).as_posix()).decode("utf-8", "replace")
            inside = PurePosixPath(unicodedata.normalize("NFC", text))
            # A link out of the folder could point at anything of the instructor's.
            if path.is_file() and path.resolve().is_relative_to(root):
                status = path.stat()
                files.append(File(inside, status.st_size, path.read_bytes, status.st_mtime))
            else:
                files.append(File(inside, time=path.lstat().st_mtime))
        if len(files) > MAX_FILES:
            raise ValueError(f"{root} was refused: it holds more than {MAX_FILES:,} files.")
    return files

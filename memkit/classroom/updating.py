"""Brings a student's folder up to date. A file that they edited is never replaced.

The folder's `.memkit-versions.json` lists each version of each file that it was ever given. A
file that is none of those versions has been edited.
"""

import hashlib
import json
import re
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from memkit.authoring.notebooks import parse_notebook
from memkit.authoring.stamp import fingerprint, is_edited
from memkit.classroom.folder import as_json
from memkit.classroom.pages import render
from memkit.course.files import files_in
from memkit.files import write_file

FORMAT = 1
FOLDER = "memkit-course"  # a hand-out unpacks to this one folder
ORIGINALS = ".handout"  # in there, the notebooks and their data as they were handed out
MANIFEST = ".program.json"  # and in there, the version of each of the hand-out's other files
LISTS = ".lists"  # and the versions in each hand-out so far, named for the time it was made
MAX_BYTES = 5 * 10**9
_VERSIONS = ".memkit-versions.json"


@dataclass
class Update:
    """What became of the files. `kept` gives, for an edited one, where its new version is."""

    added: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    kept: dict[str, str] = field(default_factory=dict)


def version_of(name: str, content: bytes) -> str:
    """Sums up a file. Running a notebook changes nothing, nor do the line ends that Git gives."""
    if name.endswith(".ipynb"):
        with suppress(ValueError):
            return fingerprint(parse_notebook(content))
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:16]


def update_from_handout(folder: Path, handout: Path) -> Update:
    """Update `folder` from a hand-out's zip or folder. That may be `folder` itself."""
    with _unpacked(handout) as source:
        theirs, ours = source / ORIGINALS, folder / ORIGINALS
        program = _read_json(theirs / MANIFEST, "program")
        paths = {name: theirs / name for name in [*files_in(theirs), ".gitignore"]}
        if elsewhere := source.resolve() != folder.resolve():
            paths |= {name: source / name for name in files_in(source) if name in program}
            for path in [theirs / MANIFEST, *theirs.glob(f"{LISTS}/*.json")]:
                write_file(ours / path.relative_to(theirs), path.read_bytes())
        files = {name: path.read_bytes() for name, path in paths.items() if path.exists()}
    _drop_older(files, folder)
    for name in files.keys() - program if elsewhere else ():  # to start a notebook afresh from
        write_file(ours / name, files[name])
    course = {name: (ours / name).read_bytes() for name in files_in(ours)}
    return update(folder, files | {"README.md": readme(course)})


def update(folder: Path, files: Mapping[str, bytes]) -> Update:
    """Give `folder` each of `files`, under its name."""
    done, given = Update(), _versions_given(folder)
    for name, content in sorted(files.items()):
        target, version = folder / name, version_of(name, content)
        known = given.setdefault(name, [])
        if not target.exists():
            write_file(target, content)
            done.added.append(name)
        elif (theirs := version_of(name, target.read_bytes())) == version:
            pass
        elif theirs in known or _is_an_untouched_exercise(target):
            write_file(target, content)
            done.replaced.append(name)
        elif version not in known:
            beside = (target.with_stem(f"{target.stem}-new-{number}") for number in count(1))
            free = next(path for path in beside if not path.exists())
            write_file(free, content)
            done.kept[name] = free.name
        known += [version] * (version not in known)
    write_file(folder / _VERSIONS, as_json({"format": FORMAT, "files": given}))
    return done


def lists_of(program: dict[str, bytes], course: dict[str, bytes]) -> dict[str, bytes]:
    """The lists of versions that go with a new hand-out's originals."""
    versions = {name: version_of(name, content) for name, content in (course | program).items()}
    now = datetime.now(UTC)
    return {
        MANIFEST: as_json({"format": FORMAT, "program": {n: versions[n] for n in program}}),
        f"{LISTS}/{now:%Y%m%d-%H%M%S-%f}.json": as_json({"format": FORMAT, "files": versions}),
    }


def readme(course: Mapping[str, bytes]) -> bytes:
    """The students' README, which lists the notebooks among these files."""
    rows: dict[str, dict[str, str]] = {}
    for path, content in sorted(course.items()):
        if found := re.fullmatch(r"(lessons|exercises)/([^/]+\.ipynb)", path):
            cells = [c for c in parse_notebook(content)["cells"] if c["cell_type"] == "markdown"]
            title = re.search(r"(?m)^# (.+)", "\n".join(cell["source"] for cell in cells))
            rows.setdefault(found[2], {})[found[1]] = title[1] if title else found[2]
    return render("student-readme.md", rows=rows) + b"\n"


def _drop_older(files: dict[str, bytes], folder: Path) -> None:
    """Drop what `folder` has a later version of. Unlisted versions count in the order they came."""
    given, newest = _versions_given(folder), dict[str, str]()
    for path in sorted((folder / ORIGINALS / LISTS).glob("*.json")):
        newest |= _read_json(path, "files")
    for name in [name for name in files if (folder / name).exists()]:
        version = version_of(name, files[name])
        if version != newest[name] if name in newest else version in given.get(name, [])[:-1]:
            del files[name]


def _is_an_untouched_exercise(path: Path) -> bool:
    """An exercise's stamp tells this even in a folder that has no list of versions."""
    try:
        return path.suffix == ".ipynb" and not is_edited(parse_notebook(path.read_bytes()))
    except ValueError:
        return False


def _versions_given(folder: Path) -> dict[str, list[str]]:
    given: dict[str, list[str]] = _read_json(folder / _VERSIONS, "files")
    for name, version in _read_json(folder / ORIGINALS / MANIFEST, "program").items():
        given[name] = list(dict.fromkeys([*given.get(name, []), version]))
    return given


def _read_json(path: Path, part: str) -> dict[str, Any]:
    """Without such a file every version is unknown, and so nothing is replaced."""
    try:
        stored = json.loads(path.read_bytes())
        newer, found = stored["format"] > FORMAT, dict(stored.get(part, {}))
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return {}
    if newer:
        raise ValueError(
            "This hand-out is from a newer memkit. Unpack it over your course folder, which "
            "replaces none of your notebooks, and start again."
        )
    return found


@contextmanager
def _unpacked(handout: Path) -> Iterator[Path]:
    with TemporaryDirectory() as scratch:
        top = handout if handout.is_dir() else Path(scratch)
        if not handout.is_dir():
            try:
                with zipfile.ZipFile(handout) as archive:
                    if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                        raise ValueError(f"{handout} unpacks to over {MAX_BYTES // 10**9} GB.")
                    archive.extractall(top)
            except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
                raise ValueError(f"{handout} is not a whole zip. Download it again.") from error
        found = [path for path in (top, top / FOLDER) if (path / ORIGINALS / MANIFEST).exists()]
        if not found:
            raise ValueError(
                f"{handout} is not a hand-out that can update a folder. If it is an old one, "
                "unpack it somewhere else, and copy the notebooks that you lack."
            )
        yield found[0]

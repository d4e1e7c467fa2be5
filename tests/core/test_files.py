import csv
import io
import os
import stat
import subprocess
import sys

import pytest

from memkit.files import replacing, write_file
from memkit.userfiles.backups import keep_copy
from memkit.userfiles.spreadsheets import as_csv, no_formula
from memkit.userfiles.text import decode

posix = pytest.mark.skipif(os.name != "posix", reason="links and modes differ on Windows")


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


@posix
@pytest.mark.parametrize("exists", [True, False])
def test_a_link_is_followed(tmp_path, exists):
    real, link = tmp_path / "real" / "file", tmp_path / "link"
    if exists:
        write_file(real, b"old")
    link.symlink_to(real)
    write_file(link, b"new")
    assert (link.is_symlink(), real.read_bytes()) == (True, b"new")


@posix
@pytest.mark.parametrize("mode", [0o600, 0o644, 0o664])
def test_a_file_and_its_draft_keep_its_mode(tmp_path, mode):
    path = tmp_path / "file"
    path.touch()
    path.chmod(mode)
    with replacing(path):
        assert [mode_of(each) for each in tmp_path.iterdir()] == [mode, mode]
    assert mode_of(path) == mode


def test_a_new_file_has_the_usual_mode_and_may_be_at_home(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    write_file("~/new", b"")
    (tmp_path / "usual").touch()
    assert mode_of(tmp_path / "new") == mode_of(tmp_path / "usual")


def test_a_failure_leaves_the_old_file_alone(tmp_path):
    path = tmp_path / "file"
    path.write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert {each: each.read_bytes() for each in tmp_path.iterdir()} == {path: b"old"}


def test_the_next_write_removes_a_killed_programs_draft_and_not_a_live_one(tmp_path):
    path = tmp_path / "[a].b.npz"
    program = (
        "import os, sys, memkit.files\n"
        "with memkit.files.replacing(sys.argv[1]) as file:\n"
        "    file.write(b'secret'), file.flush(), os._exit(1)"
    )
    subprocess.run([sys.executable, "-c", program, path], check=False)
    assert [draft.read_bytes() for draft in tmp_path.iterdir()] == [b"secret"]
    with replacing(path) as slow:
        write_file(path, b"quick")
        slow.write(b"slow")
    assert {each: each.read_bytes() for each in tmp_path.iterdir()} == {path: b"slow"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "windows-1252"])
@pytest.mark.parametrize("text", ["a", "José;5 €\r\n", '<meta charset="koi8-r">é'])
def test_text_is_read_as_editors_save_it(text, encoding):
    assert decode(text.encode(encoding)).text == text


@pytest.mark.parametrize("cell", ["=1+1", "+1", "-1", "@A1", "\t=1", "\uff1d1"])
def test_no_cell_is_a_formula(cell):
    assert no_formula(cell) == f"'{cell}"
    assert no_formula(f"Ana;{cell}") == f"Ana;'{cell}"


def test_a_csv_file_keeps_numbers_and_ordinary_text():
    saved = as_csv([['Zoë, "Z"\nLee-Ng', -1.5, "=A1", "\ud83d"]])
    assert saved.startswith(b"\xef\xbb\xbf")
    rows = csv.reader(io.StringIO(decode(saved).text, newline=""))
    assert list(rows) == [['Zoë, "Z"\nLee-Ng', "-1.5", "'=A1", "?"]]


def test_a_copy_never_replaces_an_earlier_one(tmp_path):
    path = tmp_path / "work.txt"
    for content in (b"first", b"second"):
        path.write_bytes(content)
        keep_copy(path, "work-", ".bak")
    copies = {each.name: each.read_bytes() for each in tmp_path.glob("*.bak")}
    assert copies == {"work-1.bak": b"first", "work-2.bak": b"second"}

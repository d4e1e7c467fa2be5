from click.testing import CliRunner

from memkit.cli.init import command
from memkit.course.files import course_root


def init(folder):
    return CliRunner().invoke(command, [str(folder)])


def test_a_second_run_keeps_work_and_restores_what_is_missing(tmp_path):
    folder = tmp_path / "new" / "cours d'été"
    assert init(folder).exit_code == 0
    edited, deleted = sorted((folder / "lessons").glob("*.ipynb"))[:2]
    edited.write_bytes(b"my work")
    deleted.unlink()
    output = init(folder).output
    assert edited.read_bytes() == b"my work"
    assert deleted.read_bytes() == (course_root() / "lessons" / deleted.name).read_bytes()
    assert f"Kept your lessons/{edited.name}" in output
    assert "Wrote 1 file." in output


def test_a_file_in_the_way_is_reported(tmp_path):
    (tmp_path / "lessons").write_bytes(b"notes")
    result = init(tmp_path)
    assert result.exit_code == 1
    assert "Choose another folder" in result.output
    assert (tmp_path / "lessons").read_bytes() == b"notes"

import hashlib
import os
import socket
import subprocess
import sys
from dataclasses import replace

import pytest
from click.testing import CliRunner
from huggingface_hub import constants

from memkit import load_model
from memkit.cli.doctor import command as doctor
from memkit.models import convert, files
from memkit.models.errors import ModelUnavailableError
from memkit.models.files import MODELS, fetch, is_ready, is_sound, models_folder
from memkit.models.neural_network import Network
from memkit.models.runtime import shared
from tests.models.tiny import Hub


def point_hub_at(url, monkeypatch):
    template = url + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(constants, "ENDPOINT", url)
    monkeypatch.setenv("HF_ENDPOINT", url)


@pytest.fixture(autouse=True)
def hub(tmp_path, monkeypatch):
    """An empty computer, and a hub that serves a tiny model."""
    hub = Hub()
    sha256 = hashlib.sha256(hub.files["model.safetensors"]).hexdigest()
    for size in files.CHAT_SIZES:
        monkeypatch.setitem(MODELS, size, replace(MODELS[size], sha256=sha256))
    point_hub_at(hub.url, monkeypatch)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
    monkeypatch.setenv("MEMKIT_MODELS", str(tmp_path / "mes modèles"))
    yield hub
    hub.stop()


def test_a_first_fetch_states_the_size_and_a_second_does_nothing(hub, capsys):
    assert not is_ready("360m")
    folder = fetch("360m", progress=True)
    said = capsys.readouterr().err
    assert said.index("(726 MB)") < said.index("GB of memory") < said.index("100%")
    assert all(MODELS["360m"].revision in path for _, path in hub.requests if "/resolve/" in path)
    hub.requests.clear()
    assert fetch("360m", progress=True) == folder
    assert (hub.requests, capsys.readouterr().err) == ([], "")


def test_a_filled_folder_can_be_moved_and_used_offline_with_no_write(hub, tmp_path, monkeypatch):
    mode = fetch("360m").stat().st_mode
    assert mode == models_folder().stat().st_mode  # not private, as temporary folders are
    moved = models_folder().rename(tmp_path / "salle de classe é")
    for lock in moved.glob("*.lock"):
        lock.unlink()
    monkeypatch.setenv("MEMKIT_MODELS", str(moved))
    hub.stop()
    before = {path: path.stat().st_mtime_ns for path in [moved, *moved.rglob("*")]}
    Network(fetch("360m"))
    assert {path: path.stat().st_mtime_ns for path in [moved, *moved.rglob("*")]} == before


def test_a_folder_that_cannot_be_written_says_how_to_fill_it():
    models_folder().write_bytes(b"")  # a file in the way stops even an administrator
    with pytest.raises(ModelUnavailableError, match=r"its owner.*memkit doctor --fetch"):
        fetch("360m")


def test_a_hub_that_refuses_connections_says_what_to_do(hub):
    hub.stop()
    with pytest.raises(ModelUnavailableError, match=r"(?s)726 MB.*MEMKIT_MODELS"):
        fetch("360m")
    assert not is_ready("360m")


def test_a_hub_that_stays_silent_is_given_up_on(monkeypatch):
    monkeypatch.setattr(files, "HUB_TIMEOUT", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        point_hub_at(f"http://127.0.0.1:{silent.getsockname()[1]}", monkeypatch)
        with pytest.raises(ModelUnavailableError, match="Check your connection"):
            fetch("360m")


def test_an_interrupted_conversion_leaves_no_model_and_is_done_again(monkeypatch):
    def interrupt(matrix):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(convert, "quantise", interrupt)
        fetch("360m")
    assert not [path for path in models_folder().iterdir() if path.is_dir()]
    Network(fetch("360m"))


def test_a_half_copied_model_is_noticed_and_made_again():
    weights = fetch("360m") / "weights.bin"
    whole = weights.read_bytes()
    weights.write_bytes(whole[:100])
    assert not is_ready("360m")
    assert (fetch("360m") / "weights.bin").read_bytes() == whole


def test_a_damaged_download_is_explained_and_fetched_afresh(hub):
    whole = hub.files["model.safetensors"]
    hub.files["model.safetensors"] = whole[:-1]
    with pytest.raises(ModelUnavailableError, match="damaged"):
        fetch("360m")
    hub.files["model.safetensors"] = whole
    Network(fetch("360m"))


def test_a_damaged_graph_says_what_to_delete():
    graph = fetch("360m") / "model.onnx"
    graph.write_bytes(b"x" * graph.stat().st_size)
    with pytest.raises(ModelUnavailableError, match="delete that folder"):
        shared(Network, graph.parent)


def change_a_byte(file, at):
    content = bytearray(file.read_bytes())
    content[at] ^= 1
    file.write_bytes(content)


@pytest.mark.parametrize("name", ["weights.bin", "config.json", "tokenizer.json", "sha256.json"])
def test_doctor_finds_and_mends_a_changed_byte(name, monkeypatch):
    monkeypatch.setattr("memkit.cli.doctor._needed_models", list)
    folder = fetch("135m")
    change_a_byte(folder / name, -1)
    assert "135M-Instruct is damaged" in CliRunner().invoke(doctor).output
    assert CliRunner().invoke(doctor, ["--fetch"]).exit_code == 0
    assert is_sound("135m")


def test_loading_a_model_works_out_no_checksum(monkeypatch):
    fetch("360m")
    read = []
    monkeypatch.setattr(hashlib, "file_digest", lambda file, kind: read.append(file))
    shared(Network, fetch("360m"))
    assert read == []


def test_a_folder_with_no_checksums_is_checked_by_its_sizes(hub):
    folder = fetch("360m")
    (folder / "sha256.json").unlink()
    hub.requests.clear()
    assert fetch("360m", repair=True) == folder and not (folder / "sha256.json").exists()
    (folder / "weights.bin").write_bytes(b"")
    assert not is_sound("360m")


def test_a_folder_of_an_older_format_is_left_alone_and_not_used():
    newest = fetch("360m")
    earlier = newest.rename(newest.with_name("360m-a10cc151-v2"))
    assert not is_ready("360m")
    assert fetch("360m") == newest and is_sound("360m") and earlier.exists()


def test_a_changed_byte_in_a_download_is_not_converted():
    weights = files.download("360m", "model.safetensors")
    weights.chmod(0o644)
    change_a_byte(weights, -1)
    with pytest.raises(ModelUnavailableError, match="checksum"):
        fetch("360m")
    Network(fetch("360m"))


def test_the_large_model_states_its_needs_before_any_download(hub, capsys):
    hub.stop()
    with pytest.raises(ModelUnavailableError):
        load_model("local:1.7B")
    said = capsys.readouterr().err
    assert "1.7B-Instruct (3425 MB)" in said and "GB of memory" in said


def test_programs_that_start_together_convert_once():
    program = (
        "from memkit.models.files import MODELS, ModelFiles, fetch\n"
        f"MODELS['360m'] = {MODELS['360m']!r}\n"
        "fetch('360m', progress=True)"
    )
    command = [sys.executable, "-c", program]
    programs = [subprocess.Popen(command, stderr=subprocess.PIPE, env=os.environ) for _ in range(3)]
    said = b"".join(program.communicate(timeout=120)[1] for program in programs)
    assert [program.returncode for program in programs] == [0, 0, 0]
    assert said.count(b"Converting") == 1 and is_ready("360m")

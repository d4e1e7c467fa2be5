import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from memkit import ScriptedModel
from memkit.cli import main

OWN = """
from memkit import ConversationBufferWindowMemory
def window(budget, llm):
    return ConversationBufferWindowMemory(k=1)
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(Path(__file__).parents[1] / "formats" / "conversations-1.jsonl", "chats.jsonl")
    Path("mine.py").write_text(OWN, encoding="utf-8")
    return lambda line: CliRunner().invoke(main, ["eval", *line.split()])


def test_your_own_memory_on_your_own_file(run):
    outputs = "--json r.json --csv r.csv --plot r.png"
    result = run(f"chats.jsonl --memory mine.py:window --memory keywords --budget 50 {outputs}")
    assert "mine.py:window 50 50.0% 9% to 91% 2" in " ".join(result.stdout.split())
    summary = json.loads(Path("r.json").read_text("utf-8"))["summary"]
    assert [point["recall"] for point in summary] == [0.5, 1]
    assert len(Path("r.csv").read_text("utf-8").splitlines()) == 7
    assert Path("r.png").read_bytes().startswith(b"\x89PNG")


def test_the_samples_are_the_default(run):
    assert "Conversations: 5 (model-written)" in run("--memory recent --budget 50").stdout


def test_accuracy_is_reported_apart_from_recall(run, monkeypatch):
    monkeypatch.setattr("memkit.models.load.load_model", lambda name: ScriptedModel("Miso"))
    result = run("chats.jsonl --memory summary --budget 50 --model local --answer")
    recall, accuracy = result.stdout.split("Answer accuracy")
    assert " 0.0%" in recall
    assert "33.3%" in accuracy


def test_skipped_questions_are_counted(run):
    locomo = {"session_1": [], "qa": [{"category": 5}, {"category": 5}, {"category": 1}]}
    Path("locomo.json").write_text(json.dumps(locomo), encoding="utf-8")
    result = run("locomo.json")
    assert "skipped: 3 (2 adversarial, 1 no evidence)" in result.stdout
    assert "nothing to ask" in result.stderr


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--memory summary", "Add --model local"),
        ("--answer", "Add --model local"),
        ("--memory hybird", "No memory is called 'hybird'"),
        ("--memory mine.py:other", "must define other(budget, llm)"),
        ("--memory absent.py:f", "absent.py"),
        ("--csv absent/r.csv", "no folder"),
        ("--plot r.txt", "must end in .png"),
        ("chats.jsonl --json chats.jsonl", "already an input"),
        ("mine.py", "line 2: this is not valid JSON"),
    ],
)
def test_mistakes_are_explained(run, line, message):
    result = run(line)
    assert result.exit_code != 0
    assert message in result.stderr

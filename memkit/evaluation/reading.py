"""Read conversations from files: memkit's own form, or LoCoMo's."""

import os
from pathlib import Path
from typing import Any

from memkit.evaluation.conversations import Conversation, Question
from memkit.evaluation.jsonfile import Record, read_records
from memkit.evaluation.locomo import read_locomo
from memkit.evaluation.scoring import squeeze
from memkit.messages import as_message

VERSION = 1


def sample_conversations() -> list[Conversation]:
    """Return memkit's five model-written conversations, with their model-labelled questions."""
    return read_conversations(Path(__file__).with_name("samples.json"))


def read_conversations(path: str | os.PathLike[str]) -> list[Conversation]:
    """Read a JSON or JSON Lines file, or a folder of them, in memkit's form or LoCoMo's.

    A conversation in memkit's form, where each piece of evidence quotes a message:

        {"turns": [["My cat is called Miso.", "What a nice name."]],
         "questions": [{"question": "Who is my cat?", "evidence": ["Miso"], "answer": "Miso"}]}

    A bad file raises `ValueError`, with the line and the cause.
    """
    path = Path(path).expanduser()
    files = [path]
    if path.is_dir():
        visible = (file for file in path.iterdir() if not file.name.startswith("."))
        files = sorted(f for f in visible if f.suffix.lower() in (".json", ".jsonl", ".ndjson"))
    conversations = []
    for file in files:
        records = read_records(file)
        if not records:
            raise ValueError(f"{file} holds no conversations.")
        for number, record in enumerate(records, start=1):
            name = file.stem if len(records) == 1 else f"{file.stem} {number}"
            conversations.append((read_locomo if "qa" in record else _conversation)(record, name))
    if not conversations:
        raise ValueError(f"{path} holds no .json or .jsonl files.")
    return conversations


def _conversation(record: Record, name: str) -> Conversation:
    if record.get("version") not in (None, VERSION, str(VERSION)):
        raise record.error(
            f"this has format version {record['version']!r}, and this memkit reads version "
            f"{VERSION}. Upgrade memkit to open it."
        )
    record.refuse_misspellings("version", "name", "turns", "messages", "questions")
    given = [key for key in ("turns", "messages") if record.get(key) is not None]
    if len(given) != 1:
        raise record.error('a conversation needs either "turns" or "messages", and not both.')
    turns = _turns(record) if given == ["turns"] else _turns_of_messages(record)
    said = {squeeze(message): message for turn in turns for message in turn}
    questions = [_question(item, said) for item in record.records("questions")]
    return Conversation(str(record.get("name") or name), turns, questions)


def _turns(record: Record) -> list[tuple[str, str]]:
    for number, turn in enumerate(record.need("turns", list), start=1):
        if not (isinstance(turn, list) and [type(side) for side in turn] == [str, str]):
            raise record.error(f'turn {number} must be two texts: ["what was said", "the reply"].')
    return [(said, reply) for said, reply in record["turns"]]


def _turns_of_messages(record: Record) -> list[tuple[str, str]]:
    """Pair each user's message with its reply. A missing side is empty."""
    turns: list[tuple[str, str]] = []
    previous = None
    for item in record.records("messages"):
        try:
            message = as_message(item)
        except ValueError as error:
            raise item.error(str(error)) from None
        if message.type == "human":
            turns.append((message.content, ""))
        elif message.type == "ai":
            said = turns.pop()[0] if previous == "human" else ""
            turns.append((said, message.content))
        else:
            continue  # instructions are not part of what a memory is told
        previous = message.type
    return turns


def _question(item: Record, said: dict[str, str]) -> Question:
    item.refuse_misspellings("question", "evidence", "answer", "kind")
    text = item.need("question", str)
    if "evidence" not in item:
        raise item.error('"evidence" is missing. List quotations, or give [] if unanswerable.')
    evidence = dict.fromkeys(_quoted(item, quote, said) for quote in _one_or_more(item, "evidence"))
    answers = tuple(str(answer) for answer in _one_or_more(item, "answer"))
    if answers and not evidence:
        raise item.error('it has an "answer" but no "evidence". Quote the message that holds it.')
    kind = str(item.get("kind") or ("other" if evidence else "unanswerable")).strip().lower()
    return Question(text, tuple(evidence), answers, kind)


def _one_or_more(item: Record, key: str) -> list[Any]:
    value = item.get(key)
    values = value if isinstance(value, list) else [value]
    if any(isinstance(one, list | dict) for one in values):
        raise item.error(f'"{key}" must be text, or a list of texts.')
    return [one for one in values if one is not None and str(one).strip()]


def _quoted(item: Record, quote: Any, said: dict[str, str]) -> str:
    """Return the one message that holds a quotation."""
    if not isinstance(quote, str):
        raise item.error(f"the evidence {quote!r} must be text, quoted from a message.")
    words = squeeze(quote)
    found = [words] if words in said else [message for message in said if words in message]
    if not found:
        raise item.error(f"the evidence {quote!r} is in no message. Quote it exactly.")
    if len(found) > 1:
        raise item.error(f"the evidence {quote!r} is in {len(found)} messages. Quote more of it.")
    return said[found[0]]

"""Read LoCoMo (Maharana et al., ACL 2024), a benchmark of very long conversations.

It is not part of memkit: get it from its authors, at github.com/snap-research/locomo.
"""

import re
from collections import Counter
from itertools import zip_longest

from memkit.evaluation.conversations import Conversation, Question
from memkit.evaluation.jsonfile import Record

_KINDS = {"1": "multi-hop", "2": "temporal", "3": "open-domain", "4": "single-hop"}


def read_locomo(record: Record, name: str) -> Conversation:
    """Read one conversation in either layout. Within a session, each two lines make a turn."""
    dialogue = record["conversation"] if isinstance(record.get("conversation"), Record) else record
    sessions = [key for key in dialogue if re.fullmatch("session_[0-9]{1,9}", key)]
    if not sessions:
        raise record.error('it has "qa", as LoCoMo does, but no "session_1".')
    by_id: dict[str, str] = {}
    turns: list[tuple[str, str]] = []
    for session in sorted(sessions, key=lambda key: int(key.removeprefix("session_"))):
        lines = []
        for line in dialogue.records(session):
            lines.append(f"{line.need('speaker', str)}: {line.need('text', str)}")
            by_id[line.need("dia_id", str)] = lines[-1]
        turns += zip_longest(lines[::2], lines[1::2], fillvalue="")
    questions = []
    skipped: Counter[str] = Counter()
    for item in record.records("qa"):
        category = str(item.get("category"))
        ids = [str(id) for id in item.need("evidence", list)] if item.get("evidence") else []
        if category not in _KINDS:
            skipped["adversarial" if category == "5" else "unknown category"] += 1
        elif not ids:
            skipped["no evidence"] += 1
        elif not all(id in by_id for id in ids):
            skipped["unknown evidence id"] += 1
        else:
            answers = () if item.get("answer") is None else (str(item["answer"]),)
            evidence = tuple(by_id[id] for id in ids)
            questions.append(
                Question(item.need("question", str), evidence, answers, _KINDS[category])
            )
    return Conversation(str(record.get("sample_id") or name), turns, questions, dict(skipped))

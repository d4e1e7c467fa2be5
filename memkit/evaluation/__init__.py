"""Measure what a memory keeps: conversations go in, and plain rows come out.

>>> rows = evaluate(standard_strategies(), sample_conversations())
>>> summarise(rows)
"""

from memkit.evaluation.conversations import Conversation, Question
from memkit.evaluation.generated import generate_conversation
from memkit.evaluation.reading import read_conversations, sample_conversations
from memkit.evaluation.results import plot_recall, summarise, write_csv, write_json
from memkit.evaluation.running import evaluate
from memkit.evaluation.scoring import evidence_recall
from memkit.evaluation.strategies import standard_strategies

__all__ = [
    "Conversation",
    "Question",
    "evaluate",
    "evidence_recall",
    "generate_conversation",
    "plot_recall",
    "read_conversations",
    "sample_conversations",
    "standard_strategies",
    "summarise",
    "write_csv",
    "write_json",
]

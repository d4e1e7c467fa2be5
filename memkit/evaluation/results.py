"""Average the rows of an evaluation, save them, and draw them."""

import json
import os
from collections.abc import Iterable, Sequence
from itertools import cycle
from pathlib import Path
from statistics import fmean
from typing import Any

from memkit.evaluation.running import Row
from memkit.evaluation.scoring import interval
from memkit.files import write_file
from memkit.userfiles.spreadsheets import as_csv

VERSION = 1
_AVERAGED = ("tokens", "prompt_tokens", "cut", "save_calls", "load_calls", "save_ms", "load_ms")
_LABELS = {"recall": "Evidence recall", "accuracy": "Answer accuracy"}


def summarise(rows: Iterable[Row], by: Sequence[str] = ("strategy", "budget")) -> list[Row]:
    """Average the rows that agree in the columns `by`. Add "kind" for a breakdown.

    Each result has `recall` and `accuracy`, with the ends of their 95% intervals (such as
    `recall_low` and `recall_high`) and the number of questions behind them (`recall_questions`).
    A score that no question measured is None.
    """
    columns = [by] if isinstance(by, str) else by
    groups: dict[tuple[Any, ...], list[Row]] = {}
    for row in rows:
        groups.setdefault(tuple(row[column] for column in columns), []).append(row)
    return [
        dict(zip(columns, key, strict=True))
        | _score("recall", [row["recall"] for row in group])
        | _score("accuracy", [row["correct"] for row in group])
        | {column: fmean(row[column] for row in group) for column in _AVERAGED}
        for key, group in groups.items()
    ]


def _score(name: str, values: list[float | None]) -> Row:
    scores = [value for value in values if value is not None]
    mean, low, high = (fmean(scores), *interval(scores)) if scores else (None, None, None)
    return {name: mean, f"{name}_low": low, f"{name}_high": high, f"{name}_questions": len(scores)}


def write_csv(rows: Sequence[Row], path: str | os.PathLike[str]) -> None:
    """Save rows for a spreadsheet. Text that it would run as a formula gets a leading quote."""
    header = list(rows[0]) if rows else []
    write_file(path, as_csv([header, *(map(row.get, header) for row in rows)]))


def write_json(rows: Sequence[Row], path: str | os.PathLike[str]) -> None:
    """Save the rows from `evaluate`, together with their summary and its breakdown by kind."""
    report = {
        "format": "memkit.evaluation",
        "version": VERSION,
        "summary": summarise(rows),
        "by_kind": summarise(rows, by=("strategy", "budget", "kind")),
        "rows": list(rows),
    }
    Path(path).write_text(json.dumps(report, indent=1) + "\n", encoding="utf-8")


def plot_recall(rows: Iterable[Row], ax: Any = None, *, score: str = "recall") -> Any:
    """Draw recall against tokens for the rows from `evaluate`, and return the figure.

    Each strategy is a line, with a point and a 95% interval for each budget. A cross marks a
    memory that went over its budget, and so was scored on the part that fitted. Pass `ax` to draw
    on your own axes, or `score="accuracy"` for the answers.
    """
    from matplotlib import style
    from matplotlib.figure import Figure
    from matplotlib.ticker import PercentFormatter

    if score not in _LABELS:
        raise ValueError(f'score is "recall" or "accuracy", not {score!r}.')
    points = [point for point in summarise(rows) if point[score] is not None]
    if not points:
        raise ValueError(f"No question measured {score}, so there is nothing to draw.")
    if ax is None:
        ax = Figure(figsize=(7, 4), dpi=150, layout="constrained").subplots()
        ax.set_prop_cycle(style.library["tableau-colorblind10"]["axes.prop_cycle"])
    names = dict.fromkeys(point["strategy"] for point in points)
    for name, marker in zip(names, cycle("os^DvPX")):
        line = sorted((p for p in points if p["strategy"] == name), key=lambda p: p["budget"])
        below = [p[score] - p[f"{score}_low"] for p in line]
        above = [p[f"{score}_high"] - p[score] for p in line]
        ax.errorbar(
            [p["tokens"] for p in line],
            [p[score] for p in line],
            yerr=[below, above],
            label=str(name).replace("$", r"\$"),
            marker=marker,
            markersize=6,
            elinewidth=1,
            capsize=3,
            clip_on=False,  # or a score of 0% would be half hidden by the axis
        )
    if cut := [point for point in points if point["cut"]]:
        tokens, scores = [p["tokens"] for p in cut], [p[score] for p in cut]
        ax.plot(
            tokens, scores, "kx", markersize=13, clip_on=False, label="over budget:\ncut to fit"
        )
    ax.set(xlabel="Tokens loaded for a question (mean)", ylabel=_LABELS[score], ylim=(0, 1.03))
    ax.set_xlim(left=0)
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return ax.figure

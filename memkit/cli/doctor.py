"""`memkit doctor`: says what is installed, cached and configured, and how to mend what isn't."""

import os
import platform
import re
import shutil
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing
from importlib import import_module, metadata
from pathlib import Path
from typing import NamedTuple

import click
import psutil

from memkit.course.files import FOLDERS, course_root, find_course, is_packaged, notebooks
from memkit.models.errors import ModelUnavailableError
from memkit.models.files import CHAT_SIZES, MODELS, fetch, is_ready, is_sound, models_folder


class Finding(NamedTuple):
    """One line of the report. A finding with a `fix` is a problem."""

    topic: str
    text: str
    fix: str = ""


@click.command()
@click.option(
    "--fetch", "fetching", is_flag=True, help="Download missing models, and repair damaged ones."
)
def command(fetching: bool) -> None:
    """Check the set-up, and say how to mend it.

    The check uses no network and never shows a key. It exits with 1 if it finds a problem.
    """
    if fetching:
        _fetch()
        return
    findings = [*_python(), *_packages(), *_processor(), *_course(), *_model_files(), *_settings()]
    for topic, text, fix in findings:
        mark = click.style("PROBLEM", fg="red") if fix else click.style("ok     ", fg="green")
        click.echo(f"{mark} {topic:10} {text}")
        if fix:
            click.echo(f"{'':18} {fix}")
    problems = sum(bool(finding.fix) for finding in findings)
    click.echo(f"\n{problems} to mend." if problems else "\nAll is well. To begin, run: memkit lab")
    if problems:
        raise SystemExit(1)


def _needed_models() -> list[str]:
    """The default model is always needed: lessons count tokens with it, whichever one chats."""
    return list(dict.fromkeys(["360m", "minilm", _chosen_size() or "360m"]))


def _chosen_size() -> str | None:
    """The size of the local model that MEMKIT_MODEL names, if it names one."""
    kind, _, size = (part.strip() for part in _chosen_model().lower().partition(":"))
    return (size or "360m") if kind == "local" and size in ("", *CHAT_SIZES) else None


def _chosen_model() -> str:
    return os.environ.get("MEMKIT_MODEL", "").strip()


def _fetch() -> None:
    missing = [name for name in _needed_models() if not is_ready(name)]
    if missing:
        click.echo(f"Models to fetch: {sum(MODELS[name].size_mb for name in missing)} MB in all.")
    try:
        for name in [*filter(is_ready, MODELS), *missing]:
            fetch(name, progress=True, repair=True)
    except ModelUnavailableError as error:
        raise click.ClickException(str(error)) from error
    click.echo(f"The models are ready in {models_folder()}")


def _python() -> Iterator[Finding]:
    system = f"{platform.system()} {platform.machine()}"
    yield Finding("Python", f"{platform.python_version()} on {system}, at {sys.executable}")
    encoding = sys.getfilesystemencoding()
    if encoding != "utf-8" and not f"{sys.prefix}{course_root()}{models_folder()}".isascii():
        fix = "Set LC_ALL=C.UTF-8, delete .venv, and run `python3 start.py` again."
        yield Finding("Locale", f"{encoding} garbles the accents in these folders' names", fix)
    try:
        with closing(sqlite3.connect(":memory:")) as database:
            database.execute("CREATE VIRTUAL TABLE probe USING fts5(text)")
    except sqlite3.OperationalError:
        fix = "Lesson 10 needs it. Use a Python from python.org."
        yield Finding("SQLite", f"{sqlite3.sqlite_version} has no keyword search (FTS5)", fix)


def _packages() -> Iterator[Finding]:
    reinstall = "Delete .venv and run `python3 start.py`, or `pip install -r requirements.txt`."
    try:
        memkit = metadata.distribution("memkit-course")
    except metadata.PackageNotFoundError:
        yield Finding("Packages", "memkit is not installed in this Python", reinstall)
        return
    names = [re.split(r"[^\w-]", line)[0] for line in memkit.requires or [] if ";" not in line]
    found = {name: _version(name) for name in names}
    if missing := [name for name in names if not found[name]]:
        yield Finding("Packages", f"missing: {', '.join(missing)}", reinstall)
        return
    shown = ", ".join(f"{name} {found[name]}" for name in ("jupyterlab", "onnxruntime", "openai"))
    yield Finding("Packages", f"memkit {memkit.version}, {shown} and {len(names) - 3} more")
    try:
        import_module("onnxruntime")
    except ImportError as error:
        runtime = "Install the Microsoft Visual C++ Redistributable (x64), which it needs."
        fix = runtime if sys.platform == "win32" else reinstall
        yield Finding("Packages", f"onnxruntime does not load: {error}", fix)


def _processor() -> Iterator[Finding]:
    if platform.machine().lower() in ("x86_64", "amd64") and not _has_avx2():
        advice = "Set MEMKIT_MODEL=local:135m for shorter waits."
        yield Finding("Processor", f"no AVX2, so local models are many times slower. {advice}")


def _has_avx2() -> bool:
    try:
        return bool(import_module("numpy._core._multiarray_umath").__cpu_features__["AVX2"])
    except (ImportError, AttributeError, KeyError):
        return True  # numpy does not say, so give no false alarm


def _version(package: str) -> str:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return ""


def _course() -> Iterator[Finding]:
    root = find_course(Path.cwd())
    if root is None and is_packaged():
        yield Finding("Course", "not in this folder; `memkit init DIR` writes a copy")
        return
    root = root or course_root()
    counts = ", ".join(f"{len(notebooks(root, folder))} {folder}" for folder in FOLDERS)
    yield Finding("Course", f"{counts} in {root}")


def _model_files() -> Iterator[Finding]:
    folder = models_folder()
    yield Finding("Models", f"{folder}{' (MEMKIT_MODELS)' * bool(os.environ.get('MEMKIT_MODELS'))}")
    megabytes = 0
    for name, model in MODELS.items():
        if is_sound(name):
            yield Finding("", f"{model.title} is ready")
        elif is_ready(name):
            yield Finding("", f"{model.title} is damaged", "Run: memkit doctor --fetch")
        elif name in _needed_models():
            megabytes += model.size_mb + model.folder_mb
            text = f"{model.title} ({model.size_mb} MB) is missing or incomplete. {model.needs}"
            yield Finding("", text, "Run: memkit doctor --fetch")
        else:
            yield Finding("", f"{model.title} ({model.size_mb} MB) is optional, and not fetched")
    if megabytes:
        nearest = next((path for path in (folder, *folder.parents) if path.is_dir()), Path.home())
        free = shutil.disk_usage(nearest).free // 10**6
        if free < megabytes:
            fix = f"Free {megabytes} MB, or set MEMKIT_MODELS and HF_HOME to another disk."
            yield Finding("Disk", f"{free} MB free", fix)


def _settings() -> Iterator[Finding]:
    chosen = _chosen_model()
    if not chosen:
        yield Finding("Chat", "the local model, which is free (MEMKIT_MODEL is not set)")
    elif size := _chosen_size():
        yield Finding("Chat", f"{chosen}, which is free (MEMKIT_MODEL)")
        if (memory := psutil.virtual_memory().total // 10**6) < MODELS[size].memory_mb:
            text = f"{memory} MB, and this model needs about {MODELS[size].memory_mb} MB"
            yield Finding("Memory", text, "Choose a smaller model in MEMKIT_MODEL.")
    elif re.fullmatch(r"openai(\s*:.*)?", chosen, re.IGNORECASE):
        yield _openai(chosen)
    else:  # the value is not shown: it may be a key, pasted into the wrong variable
        fix = "Unset it, or set it to local, local:135m, local:1.7b, openai or openai:NAME."
        yield Finding("Chat", "MEMKIT_MODEL is not a model's name", fix)
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL"):
        yield Finding("", f"{name} is {'set' if os.environ.get(name, '').strip() else 'not set'}")


def _openai(chosen: str) -> Finding:
    try:
        from memkit.models.server import Server

        server = Server(None, None, timeout=1, max_retries=0, more={})  # sends nothing
    except (ImportError, ModelUnavailableError, ValueError) as error:
        return Finding("Chat", f"{chosen} (MEMKIT_MODEL) can't be used", str(error))
    where = "OpenAI, where each call costs money" if server.is_openai else "OPENAI_BASE_URL"
    return Finding("Chat", f"{chosen} (MEMKIT_MODEL), at {where}")

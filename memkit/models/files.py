"""The files of the local models: downloaded once, converted once, then only read."""

import json
import os
import shutil
import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from memkit.models.checksums import differs_from_published, is_damaged, record_checksums
from memkit.models.errors import ModelUnavailableError

__all__ = ["MODELS", "ModelUnavailableError", "fetch", "is_ready", "models_folder"]

HUB_TIMEOUT = 10  # seconds


@dataclass(frozen=True)
class ModelFiles:
    """Where a model comes from, and the megabytes of its download, its folder and its memory."""

    repo: str
    revision: str
    size_mb: int
    weights: str = "model.safetensors"
    folder_mb: int = 0
    memory_mb: int = 0
    format: int = 3  # part of the folder's name, so that a changed graph is converted afresh

    @property
    def title(self) -> str:
        """The model's name without its publisher's."""
        return self.repo.split("/")[1]

    @property
    def needs(self) -> str:
        """What the model asks of a computer, in words."""
        disk, memory = (self.size_mb + self.folder_mb) / 1000, self.memory_mb / 1000
        return f"It needs {disk:.1f} GB of disk, and about {memory:.1f} GB of memory to run."


MODELS = {
    "360m": ModelFiles(
        "HuggingFaceTB/SmolLM2-360M-Instruct",
        "a10cc1512eabd3dde888204e902eca88bddb4951",
        size_mb=726,
        folder_mb=500,
        memory_mb=1000,
    ),
    "135m": ModelFiles(
        "HuggingFaceTB/SmolLM2-135M-Instruct",
        "12fd25f77366fa6b3b4b768ec3050bf629380bac",
        size_mb=271,
        folder_mb=220,
        memory_mb=500,
    ),
    "1.7b": ModelFiles(
        "HuggingFaceTB/SmolLM2-1.7B-Instruct",
        "31b70e2e869a7173562077fd711b654946d38674",
        size_mb=3425,
        folder_mb=2030,
        memory_mb=4000,
    ),
    "minilm": ModelFiles(
        "Xenova/all-MiniLM-L6-v2",
        "751bff37182d3f1213fa05d7196b954e230abad9",
        size_mb=91,
        folder_mb=91,
        memory_mb=200,
        weights="onnx/model.onnx",
        format=1,
    ),
}
CHAT_SIZES = ("360m", "135m", "1.7b")


def models_folder() -> Path:
    """Return where models are kept: `MEMKIT_MODELS`, or else `~/.cache/memkit`."""
    chosen = os.environ.get("MEMKIT_MODELS", "").strip()
    return Path(chosen).expanduser().absolute() if chosen else Path.home() / ".cache" / "memkit"


def is_ready(name: str) -> bool:
    """Say whether every file of a model is in place and whole. Uses no network."""
    return _is_complete(folder_of(name))


def is_sound(name: str) -> bool:
    """Say whether a model is ready and undamaged. This reads all of it, so it takes a moment."""
    return is_ready(name) and not is_damaged(folder_of(name))


def fetch(name: str, progress: bool = False, repair: bool = False) -> Path:
    """Return the folder of a model, first downloading and converting it if need be.

    A model that is ready costs no network request, no write and no output.
    With `repair`, its files are checked, and made again if they are damaged.
    """
    is_usable = is_sound if repair else is_ready
    folder = folder_of(name)
    if is_usable(name):
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder.with_name(folder.name + ".lock"))
        try:
            lock.acquire(timeout=0)
        except Timeout:
            _say(f"Waiting for another program that is fetching {MODELS[name].title}.", progress)
            lock.acquire()
        try:
            if not is_usable(name):
                _install(name, folder, progress)
        finally:
            lock.release()
    except OSError as error:
        raise ModelUnavailableError(
            f"{MODELS[name].title} is missing or incomplete in {folder.parent}, and can't be "
            f"written there ({error.strerror or error}). Set MEMKIT_MODELS to a folder that has "
            f"the models, or to a writable one with {MODELS[name].folder_mb} MB free. To fill a "
            "shared folder, its owner sets MEMKIT_MODELS to it and runs `memkit doctor --fetch`."
        ) from None
    return folder


def download(name: str, filename: str, progress: bool = False) -> Path:
    """Return one file as its publisher made it, from the Hugging Face cache or else the hub."""
    import huggingface_hub as hub
    from tqdm import tqdm

    model = MODELS[name]
    cached = hub.try_to_load_from_cache(model.repo, filename, revision=model.revision)
    if isinstance(cached, str):
        return Path(cached)
    bar: Any = partial(tqdm, disable=not progress)
    try:
        # A download retries for a long time when there is no network. One request fails fast.
        small_file = hub.hf_hub_url(model.repo, "tokenizer.json", revision=model.revision)
        hub.get_hf_file_metadata(small_file, timeout=HUB_TIMEOUT)
        path = hub.hf_hub_download(model.repo, filename, revision=model.revision, tqdm_class=bar)
    except Exception as error:  # the hub, its HTTP library and the disk each have their own kinds
        reason = str(error).strip().partition("\n")[0] or type(error).__name__
        raise ModelUnavailableError(
            f"Could not download {model.title} ({model.size_mb} MB) from Hugging Face: {reason}\n"
            "Check your connection, proxy and free disk space, then try again. "
            "With no network, copy the models folder from a computer that has it, and set "
            "MEMKIT_MODELS to the copy."
        ) from None
    return Path(path)


def folder_of(name: str) -> Path:
    """Return the folder into which a model is fetched."""
    if name not in MODELS:
        raise ValueError(f"There is no local model {name!r}. Choose from {', '.join(MODELS)}.")
    return models_folder() / f"{name}-{MODELS[name].revision[:8]}-v{MODELS[name].format}"


def _is_complete(folder: Path) -> bool:
    try:
        sizes = json.loads((folder / "sizes.json").read_text(encoding="utf-8"))
        return all((folder / file).stat().st_size == size for file, size in sizes.items())
    except (OSError, ValueError):
        return False


def _install(name: str, folder: Path, progress: bool) -> None:
    """Build the folder under another name and then rename it, so nobody sees half a model."""
    model = MODELS[name]
    draft = folder.with_name(folder.name + ".partial")
    shutil.rmtree(draft, ignore_errors=True)  # left by a run that was killed
    draft.mkdir()
    try:
        _say(f"Fetching {model.title} ({model.size_mb} MB), once. {model.needs}", progress)
        shutil.copyfile(download(name, "tokenizer.json", progress), draft / "tokenizer.json")
        weights = download(name, model.weights, progress)
        if differs_from_published(weights):
            raise _discard(weights, "its checksum is wrong")
        if model.weights.endswith(".onnx"):
            shutil.copyfile(weights, draft / "model.onnx")
        else:
            shutil.copyfile(download(name, "config.json", progress), draft / "config.json")
            _say(f"Converting {model.title} to 8 bits.", progress)
            _convert(weights, draft)
        sizes = {file.name: file.stat().st_size for file in draft.iterdir()}
        record_checksums(draft)
        (draft / "sizes.json").write_text(json.dumps(sizes, indent=2), encoding="utf-8")
        if folder.exists():  # so it is damaged
            shutil.rmtree(folder)
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _convert(weights: Path, draft: Path) -> None:
    from safetensors import SafetensorError

    from memkit.models.convert import convert

    try:
        convert(weights, draft)
    except SafetensorError as error:
        raise _discard(weights, str(error)) from None


def _discard(weights: Path, reason: str) -> ModelUnavailableError:
    weights.resolve().unlink()  # or the Hugging Face cache would offer it again
    return ModelUnavailableError(
        f"The download of {weights.name} was damaged ({reason}), and is now deleted. "
        "Try again to fetch it afresh."
    )


def _say(text: str, progress: bool) -> None:
    if progress:
        print(text, file=sys.stderr, flush=True)

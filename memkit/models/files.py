"""The files of the local models: downloaded once, converted once, then only read."""

import hashlib
import json
import os
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from filelock import FileLock

from memkit.models.errors import ModelUnavailableError

HUB_TIMEOUT = 10  # seconds


@dataclass(frozen=True)
class ModelFiles:
    """Where a model comes from, and the megabytes of its download, its folder and its memory."""

    repo: str
    revision: str
    sha256: str  # of the weights
    size_mb: int
    folder_mb: int
    memory_mb: int
    weights: str = "model.safetensors"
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
        sha256="e6bffe7435d7ddc10fd3b9a9efd429dafbacb1cb17015fb5562664e7532bf86e",
        size_mb=726,
        folder_mb=500,
        memory_mb=1000,
    ),
    "135m": ModelFiles(
        "HuggingFaceTB/SmolLM2-135M-Instruct",
        "12fd25f77366fa6b3b4b768ec3050bf629380bac",
        sha256="5af571cbf074e6d21a03528d2330792e532ca608f24ac70a143f6b369968ab8c",
        size_mb=271,
        folder_mb=220,
        memory_mb=500,
    ),
    "1.7b": ModelFiles(
        "HuggingFaceTB/SmolLM2-1.7B-Instruct",
        "31b70e2e869a7173562077fd711b654946d38674",
        sha256="f55217be716b6a997b97b9d8d7eb6fad02e00858f5010ec24f64603c3a98a0e8",
        size_mb=3425,
        folder_mb=2030,
        memory_mb=4000,
    ),
    "minilm": ModelFiles(
        "Xenova/all-MiniLM-L6-v2",
        "751bff37182d3f1213fa05d7196b954e230abad9",
        sha256="759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e",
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


def folder_of(name: str) -> Path:
    """Return the folder into which a model is fetched."""
    return models_folder() / f"{name}-{MODELS[name].revision[:8]}-v{MODELS[name].format}"


def is_ready(name: str) -> bool:
    """Say whether every file of a model is in place, at its full size. Uses no network."""
    return _matches(folder_of(name) / "sizes.json", os.path.getsize)


def is_sound(name: str) -> bool:
    """Say whether a model is ready and matches any checksums it has. This reads all of it."""
    record = folder_of(name) / "sha256.json"
    return is_ready(name) and (not record.exists() or _matches(record, _sha256))


def fetch(name: str, progress: bool = False, repair: bool = False) -> Path:
    """Return the folder of a model, first downloading and converting it if need be.

    A model that is ready costs no network request, no write and no output.
    With `repair`, its files are checked, and made again if they are damaged.
    """
    is_usable = is_sound if repair else is_ready
    model, folder = MODELS[name], folder_of(name)
    if is_usable(name):
        return folder
    _say(f"Fetching {model.title} ({model.size_mb} MB), once. {model.needs}", progress)
    try:
        with FileLock(f"{folder}.lock"):
            if not is_usable(name):  # another program may have fetched it while this one waited
                _install(name, folder, progress)
    except OSError as error:
        raise ModelUnavailableError(
            f"{model.title} is missing or incomplete in {folder.parent}, and can't be "
            f"written there ({error.strerror or error}). Set MEMKIT_MODELS to a folder that has "
            f"the models, or to a writable one with {model.folder_mb} MB free. To fill a "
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


def _install(name: str, folder: Path, progress: bool) -> None:
    """Build the folder under another name and then rename it, so nobody sees half a model."""
    draft = Path(f"{folder}.partial")
    shutil.rmtree(draft, ignore_errors=True)  # left by a run that was killed
    draft.mkdir()
    try:
        _fill(name, draft, progress)
        files = list(draft.iterdir())
        for record, measure in [("sizes.json", os.path.getsize), ("sha256.json", _sha256)]:
            measured = {file.name: measure(file) for file in files}
            (draft / record).write_text(json.dumps(measured, indent=2), encoding="utf-8")
        if folder.exists():  # so it is damaged
            shutil.rmtree(folder)
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _fill(name: str, folder: Path, progress: bool) -> None:
    model = MODELS[name]
    shutil.copyfile(download(name, "tokenizer.json", progress), folder / "tokenizer.json")
    weights = download(name, model.weights, progress)
    if _sha256(weights) != model.sha256:  # one changed byte gives nonsense, and no error
        weights.resolve().unlink()  # or the Hugging Face cache would offer it again
        raise ModelUnavailableError(
            f"The download of {weights.name} was damaged (its checksum is wrong), and is now "
            "deleted. Try again to fetch it afresh."
        )
    if model.weights.endswith(".onnx"):
        shutil.copyfile(weights, folder / "model.onnx")
    else:
        from memkit.models.convert import convert

        shutil.copyfile(download(name, "config.json", progress), folder / "config.json")
        _say(f"Converting {model.title} to 8 bits.", progress)
        convert(weights, folder)


def _matches(record: Path, measure: Callable[[Path], object]) -> bool:
    """Say whether the files beside a record still measure what it says."""
    try:
        recorded = json.loads(record.read_text(encoding="utf-8"))
        return all(measure(record.with_name(file)) == value for file, value in recorded.items())
    except (OSError, ValueError):
        return False


def _sha256(file: Path) -> str:
    with file.open("rb") as data:
        return hashlib.file_digest(data, "sha256").hexdigest()


def _say(text: str, progress: bool) -> None:
    if progress:
        print(text, file=sys.stderr, flush=True)

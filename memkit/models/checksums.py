"""Find damage in a model's files. One changed byte would make it write nonsense, with no error."""

import json
import zlib
from pathlib import Path

# The checksums of the published weights, by file size.
PUBLISHED = {
    723_674_912: 0x245DC791,
    269_060_552: 0x20571FE4,
    3_422_777_952: 0xD73B7C68,
    90_387_606: 0xD89D07A7,
}


def checksum(file: Path) -> int:
    """Return the CRC-32 of a file."""
    total = 0
    with file.open("rb") as data:
        while block := data.read(2**20):
            total = zlib.crc32(block, total)
    return total


def record_checksums(folder: Path) -> None:
    """Write the checksum of each file in a folder to its `checksums.json`."""
    checksums = {file.name: checksum(file) for file in folder.iterdir()}
    (folder / "checksums.json").write_text(json.dumps(checksums, indent=2), encoding="utf-8")


def differs_from_published(file: Path) -> bool:
    """Say whether a file has the size of weights that we know, but not their content."""
    size = file.stat().st_size
    return size in PUBLISHED and checksum(file) != PUBLISHED[size]


def is_damaged(folder: Path) -> bool:
    """Read every file of a model's folder, and say whether any has changed since it was made."""
    record = folder / "checksums.json"
    try:
        if not record.exists():
            return any(map(differs_from_published, folder.iterdir()))
        recorded = json.loads(record.read_text(encoding="utf-8"))
        return any(checksum(folder / name) != value for name, value in recorded.items())
    except (OSError, ValueError):
        return True

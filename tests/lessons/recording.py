"""The real model's replies, kept on file so that the margin tests take seconds and not minutes.

At temperature 0 a prompt has one reply, so a recording shows what a new call would. A prompt that
is not on file goes to the model. With RECORD_REPLIES=1, the file is then brought up to date.
"""

import json
import os
from contextlib import contextmanager
from functools import cache
from hashlib import sha256
from pathlib import Path
from unittest.mock import patch

from memkit import LocalModel

FOLDER = Path(__file__).parent / "replies"


@cache
def digest(adapter):
    """A new adapter gives new replies, so its recordings must be made again."""
    return adapter and sha256(adapter.read_bytes()).hexdigest()


@contextmanager
def recorded_replies(lesson):
    file = FOLDER / f"{lesson}.json"
    known = json.loads(file.read_text(encoding="utf-8")) if file.exists() else {}
    used, real = {}, LocalModel._generate

    def generate(self, prompt, usage, *more):
        settings = self._folder.name, digest(self._adapter), self.max_new_tokens, self.temperature
        key = sha256(f"{settings} {self.render(prompt)}".encode()).hexdigest()[:16]
        if key not in known:
            known[key] = "".join(real(self, prompt, usage, *more))
            save(known)  # an interrupted recording can carry on
        used[key] = known[key]
        yield used[key]

    def save(replies):
        if os.environ.get("RECORD_REPLIES"):
            file.write_text(json.dumps(replies, indent=1) + "\n", encoding="utf-8")

    with patch.object(LocalModel, "_generate", generate):
        yield
    save(used)

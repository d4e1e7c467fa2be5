"""Run the converted graph, without reading the same start of a prompt twice.

For each token it reads, the network works out some keys and values. Turn 10's prompt starts
with turn 9's, so keeping them saves nearly all of the work. This is no memory of the
conversation: it makes a reply come sooner, and adds nothing to what the prompt says.
"""

import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnxruntime import OrtValue  # type: ignore[import-untyped]

from memkit.models.adapter import read_adapter
from memkit.models.runtime import open_graph

Floats = NDArray[np.float32]

CHUNK = 128  # tokens read in one step: an interrupt waits for one step at most
GROWTH = 256  # a cache grows by this many tokens at a time
SPARE_CACHES = 6  # a chat, its summariser and its entity finder each start differently
SPARE_TOKENS = 3072  # the room in all spare caches together; a token takes up to 80 kB


class Cache:
    """Some tokens, and their keys and values in every layer, as worked out with one adapter."""

    def __init__(self, tokens: list[int], arrays: list[Floats], adapter: Path | None) -> None:
        self.tokens = tokens
        self.adapter = adapter
        self.binding: Any = None  # tells the graph where the arrays are
        self.arrays = arrays  # each has the shape (1, heads, capacity, head size)

    @property
    def capacity(self) -> int:
        """How many tokens there is room for."""
        return int(self.arrays[-1].shape[2])

    def shared_with(self, tokens: list[int]) -> int:
        """Count the tokens that this cache and `tokens` both start with."""
        pairs = enumerate(zip(self.tokens, tokens, strict=False))
        return next((at for at, (a, b) in pairs if a != b), min(len(self.tokens), len(tokens)))

    def copy(self, length: int) -> "Cache":
        """Return a cache of the first `length` tokens."""
        arrays = [array[:, :, :length].copy() for array in self.arrays]
        return Cache(self.tokens[:length], arrays, self.adapter)

    def reserve(self, length: int) -> None:
        """Make room for `length` tokens."""
        capacity = length + -length % GROWTH
        for index, array in enumerate(self.arrays):
            if array.shape[2] < length:
                self.binding, extra = None, capacity - array.shape[2]
                self.arrays[index] = np.pad(array, [(0, 0), (0, 0), (0, extra), (0, 0)])


class Network:
    """One set of weights, shared by every chain and thread that uses the model."""

    def __init__(self, folder: Path) -> None:
        self._graph = open_graph(folder)
        scores, *stores = self._graph.get_outputs()
        self._vocabulary = scores.shape[-1]
        self._store_names = [store.name for store in stores]
        _, heads, _, head_size = stores[0].shape
        self._no_tokens = [np.zeros((1, heads, 0, head_size), np.float32) for _ in stores]
        self._no_adapter = {  # matrices of rank 0, which add nothing
            one.name: np.zeros([n if isinstance(n, int) else 0 for n in one.shape], np.float32)
            for one in self._graph.get_inputs()
            if one.name.startswith(("down_", "up_"))
        }
        self._adapters: dict[Path | None, dict[str, Floats]] = {None: self._no_adapter}
        self._spare: deque[Cache] = deque(maxlen=SPARE_CACHES)  # the oldest comes first
        self._choosing = threading.RLock()  # the garbage collector may end an abandoned reply

    @contextmanager
    def cache_for(self, tokens: list[int], adapter: Path | None = None) -> Iterator[Cache]:
        """Lend a cache that holds as much of the start of `tokens` as is already known.

        It belongs to one reply until that ends, so replies never wait for or disturb each other.
        """
        with self._choosing:
            if adapter and adapter not in self._adapters:
                self._adapters[adapter] = self._no_adapter | read_adapter(adapter)
            cache = self._take(tokens[:-1], adapter)
        try:
            yield cache
        finally:
            with self._choosing:
                self._spare.append(cache)

    def read(self, cache: Cache, tokens: list[int], scored: int = 1) -> Floats:
        """Add `tokens` to the cache. For each of the last few, score what could follow it."""
        cache.reserve(len(cache.tokens) + len(tokens) + 1)
        while len(tokens) > CHUNK + scored:
            self._step(cache, tokens[:CHUNK], scored=1)
            tokens = tokens[CHUNK:]
        return self._step(cache, tokens, scored)

    def forget(self) -> None:
        """Drop the spare caches, so that the next prompt is read from its start."""
        with self._choosing:
            self._spare.clear()

    def _take(self, tokens: list[int], adapter: Path | None) -> Cache:
        spare = [self._spare.popleft() for _ in range(len(self._spare))]
        usable = [cache for cache in spare if cache.adapter == adapter]
        best = max(
            [Cache([], self._no_tokens, adapter), *usable],
            key=lambda cache: cache.shared_with(tokens),
        )
        known = best.shared_with(tokens)
        others = [cache for cache in spare if cache is not best]
        room = SPARE_TOKENS - len(tokens)
        if known == 0 or (known < len(best.tokens) and best.capacity <= room):
            best, others = best.copy(known), spare  # another conversation may want the rest of it
        del best.tokens[known:]
        while others and sum(cache.capacity for cache in others) > room:
            others.pop(0)
        self._spare.extend(others)
        return best

    def _step(self, cache: Cache, tokens: list[int], scored: int) -> Floats:
        # Attention takes tokens in blocks, and one that is alone in its block is rounded another
        # way, enough to change a reply. So it is read twice over, and the scores never depend on
        # how text is cut. A block's size varies with the model, and is a multiple of 16.
        sent = tokens + tokens[-1:] if len(tokens) % 16 == 1 else tokens
        length = len(cache.tokens) + len(sent)
        binding = cache.binding = cache.binding or self._bind(cache)
        binding.bind_cpu_input("tokens", np.array([sent], np.int64))
        binding.bind_cpu_input("scored", np.arange(len(tokens), dtype=np.int64)[-scored:])
        binding.bind_cpu_input("last_position", np.array([length - 1], np.int32))
        binding.bind_cpu_input("length", np.array(length, np.int32))
        scores = np.empty((1, scored, self._vocabulary), np.float32)
        binding.bind_ortvalue_output("scores", OrtValue.ortvalue_from_numpy(scores))
        self._graph.run_with_iobinding(binding)
        cache.tokens += tokens  # only now, so an interrupt leaves the cache true
        return scores.reshape(scored, -1)

    def _bind(self, cache: Cache) -> Any:
        binding = self._graph.io_binding()
        for name, matrix in self._adapters[cache.adapter].items():
            binding.bind_cpu_input(name, matrix)
        for name, array in zip(self._store_names, cache.arrays, strict=True):
            store = OrtValue.ortvalue_from_numpy(array)  # both read and written, in place
            binding.bind_ortvalue_input(f"past_{name}", store)
            binding.bind_ortvalue_output(name, store)
        return binding

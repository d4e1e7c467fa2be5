"""The cache must change nothing but the time taken. A tiny made-up model keeps this quick."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors.numpy import save_file

from memkit.models import neural_network as module
from memkit.models.convert import BLOCK, MIXER, convert, quantise
from memkit.models.neural_network import Network
from memkit.models.runtime import shared
from tests.models.tiny import VOCABULARY, adapter_weights, published_files


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny")
    for name, content in published_files().items():
        (folder / name).write_bytes(content)
    convert(folder / "model.safetensors", folder)
    return folder


@pytest.fixture(scope="module")
def adapters(tmp_path_factory):
    """No adapter, and two different ones."""
    files = [tmp_path_factory.mktemp("adapter") / "adapter.safetensors" for _ in range(2)]
    for seed, file in enumerate(files):
        save_file(adapter_weights(seed), file)
    return [None, *files]


def scores(network, tokens, adapter=None):
    with network.cache_for(tokens, adapter) as cache:
        return network.read(cache, tokens[len(cache.tokens) :]).tolist()


def known(network, tokens, adapter=None):
    with network.cache_for(tokens, adapter) as cache:
        return len(cache.tokens)


def text(seed, length):
    return np.random.default_rng(seed).integers(VOCABULARY, size=length).tolist()


@settings(max_examples=25)
@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 600), st.integers(1, 9)), max_size=9))
def test_earlier_prompts_never_change_the_scores(folder, prompts):
    warm, cold = Network(folder), Network(folder)
    for start, length, ending in prompts:
        tokens = text(start, length) + text(ending, ending)
        cold.forget()
        assert scores(warm, tokens) == scores(cold, tokens)


@pytest.mark.parametrize("adapted", [0, 1])
@pytest.mark.parametrize("size", [1, 2, 3, 8, 24, 65, module.CHUNK + 1])
def test_scores_are_identical_however_the_text_is_cut(folder, adapters, adapted, size):
    network, tokens = Network(folder), text(0, 300)

    def in_pieces(size):
        pieces = [tokens[start : start + size] for start in range(0, len(tokens), size)]
        with network.cache_for([], adapters[adapted]) as cache:
            return np.concatenate([network.read(cache, piece, len(piece)) for piece in pieces])

    assert np.array_equal(in_pieces(size), in_pieces(len(tokens)))


def test_a_cache_serves_only_the_adapter_that_made_it(folder, adapters):
    network, tokens = Network(folder), text(0, 40)
    alone = [scores(Network(folder), tokens, adapter) for adapter in adapters]
    assert alone[0] != alone[1] != alone[2]
    for adapter in adapters:
        assert known(network, tokens, adapter) == 0
        scores(network, tokens[:30], adapter)
    assert [scores(network, tokens, adapter) for adapter in adapters] == alone
    assert known(network, tokens, adapters[-1]) == 39


def test_conversations_that_take_turns_each_keep_their_start(folder):
    network = Network(folder)
    chats = [text(0, 20) + text(seed, 100) for seed in (1, 2, 3)]
    for chat in chats:
        scores(network, chat)
    assert [known(network, [*chat, 1, 2]) for chat in chats] == [120, 120, 120]


def test_spare_caches_stay_within_their_room(folder):
    network = Network(folder)
    for seed in range(8):
        scores(network, text(seed, 900))
    assert sum(cache.capacity for cache in network._spare) <= module.SPARE_TOKENS + module.GROWTH


def test_an_interrupt_in_a_long_prompt_keeps_what_was_read(folder, monkeypatch):
    network, tokens = Network(folder), text(0, 3 * module.CHUNK)
    run, steps = network._graph.run_with_iobinding, []

    def interrupted_in_the_second_step(binding):
        steps.append(run(binding))
        if len(steps) == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(network._graph, "run_with_iobinding", interrupted_in_the_second_step)
    with pytest.raises(KeyboardInterrupt):
        scores(network, tokens)
    assert known(network, tokens) == module.CHUNK
    assert scores(network, tokens) == scores(Network(folder), tokens)


def test_quantised_weights_give_nearly_the_same_products():
    matrix, rows = np.random.default_rng(0).normal(size=(2, 50, 2 * BLOCK)).astype(np.float32)
    matrix[0] = 0
    values, scales = quantise(matrix)
    mixed = (rows.reshape(-1, BLOCK) @ MIXER).reshape(rows.shape)
    products, exact = mixed @ values.T * scales, rows @ matrix.T
    assert np.abs(products - exact).max() < 0.02 * np.abs(exact).max()
    assert not products[:, 0].any()


def test_two_neighbouring_products_always_fit_in_16_bits():
    values, _ = quantise(np.random.default_rng(0).normal(size=(500, 2 * BLOCK)))
    assert 255 * np.abs(values.astype(int).reshape(-1, 2).sum(1)).max() < 2**15


def test_the_number_of_threads_changes_no_score(folder, monkeypatch):
    found = []
    for threads in "12":
        monkeypatch.setenv("MEMKIT_THREADS", threads)
        network = Network(folder)
        assert network._graph.get_session_options().intra_op_num_threads == int(threads)
        found.append(scores(network, text(0, 300)))
    assert found[0] == found[1]
    monkeypatch.setenv("MEMKIT_THREADS", "all")
    with pytest.raises(ValueError, match="MEMKIT_THREADS must be a number"):
        shared(Network, folder)

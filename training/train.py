"""Train the adapter, and from it the writer's. After a stop, run it again and it carries on."""

import argparse
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from functools import partial
from itertools import count, islice
from pathlib import Path
from typing import Any

import peft
import torch
from safetensors.torch import save_file
from transformers import AutoModelForCausalLM

from memkit.models.files import MODELS, download
from memkit.models.runtime import Tokenizer
from training.eight_bits import use_eight_bits
from training.packing import ANSWERING, WRITING, Choice, Pack, one_pass

RANK, SCALE, FIRST_LAYER = 8, 2, 8
PROJECTIONS = ["q_proj", "k_proj", "v_proj", "o_proj", "down_proj"]
PACKS_IN_A_STEP, WARM_UP, SAVE_EVERY = 4, 6, 10
STAGES = [("adapter", ANSWERING, 400), ("writer", WRITING, 260)]  # a name, its data and its steps
STEPS, RATE = sum(steps for _, _, steps in STAGES), 7e-4
CHOICE_WEIGHT = 3  # whether to decline counts as much as this many tokens
# In training, the score of CLOSE is raised by this much. The model learns to hold it back by as
# much, and so closes a fact only when it is sure. A stale fact does less harm than a lost one.
CAUTION = 1.5
SMOOTHING = 0.07  # the newest step's share in the running mean of the weights


def load(size: str) -> tuple[Any, Any]:
    """Return the published model with a new adapter, and a copy that stays as it was published."""
    repo, revision = MODELS[size].repo, MODELS[size].revision
    base = AutoModelForCausalLM.from_pretrained(repo, revision=revision, dtype=torch.float32)
    use_eight_bits(base.requires_grad_(False))
    published = deepcopy(base, {id(weight): weight for weight in base.parameters()})
    layers = list(range(FIRST_LAYER, base.config.num_hidden_layers))
    settings = peft.LoraConfig(
        r=RANK, lora_alpha=RANK * SCALE, target_modules=PROJECTIONS, layers_to_transform=layers
    )
    torch.manual_seed(0)
    return peft.inject_adapter_in_model(settings, base), published


def log_odds(model: Any, pack: Pack, places: list[int]) -> torch.Tensor:
    """Score every token that could come next, at some places in a pack."""
    sees = torch.eye(len(pack.tokens), dtype=torch.bool)
    for position, parent in enumerate(pack.parents):
        if parent >= 0:
            sees[position] |= sees[parent]
    hidden = model.model(
        input_ids=torch.tensor([pack.tokens]),
        attention_mask=sees[None, None],
        position_ids=sees.sum(1)[None] - 1,
        use_cache=False,
    ).last_hidden_state
    return torch.log_softmax(model.lm_head(hidden[:, places])[0], -1)


def leads(odds: torch.Tensor, choices: list[Choice]) -> torch.Tensor:
    """By how much the model makes each choice rightly. It is below 0 where it chooses wrongly.

    A model writes the likeliest token. There is one way to decline and there are many to answer,
    so declining can win with a third of the chance. That is why it is set against its best rival.
    """
    tokens = torch.tensor([token for choice in choices for token in choice.tokens])[:, None]
    rivals = odds.scatter(1, tokens, -torch.inf).amax(1)
    declining = (odds.gather(1, tokens)[:, 0] - rivals).view(-1, 2).amin(1)  # both must win
    return declining * torch.tensor([1 if choice.declines else -1 for choice in choices])


def gradients(
    model: Any, published: Any, weights: Any, close: int, pack: Pack
) -> tuple[float, Any]:
    """Return one pack's loss, and how it changes with each of the adapter's weights."""
    places = [at for at, _ in pack.targets]
    choosing = [at for choice in pack.choices for at in choice.places]
    odds, choice_odds = log_odds(model, pack, places + choosing).split([len(places), len(choosing)])
    wanted = torch.tensor([token for _, token in pack.targets])
    raised = odds + CAUTION * (torch.arange(odds.shape[1]) == close)
    losses = torch.nn.functional.cross_entropy(raised, wanted, reduction="none")
    if pack.general:
        with torch.no_grad():
            before = log_odds(published, pack, places)
        losses = 0.4 * losses + (before.exp() * (before - odds)).sum(-1)
    loss = losses @ torch.tensor(list(pack.targets.values()), dtype=torch.float32)
    if pack.choices:
        loss += (
            CHOICE_WEIGHT * torch.nn.functional.softplus(-leads(choice_odds, pack.choices)).sum()
        )
    return loss.item() / 100, torch.autograd.grad(loss / 100, weights)


def plan(tokenizer: Tokenizer, at_once: int) -> Iterator[tuple[str, list[Pack], float]]:
    """Yield each step's stage, packs and learning rate. In a stage that rises, holds and falls."""
    for name, mixture, steps in STAGES:
        packs = (pack for number in count() for pack in one_pass(mixture, tokenizer, number))
        for step in range(1, steps + 1):
            batch = list(islice(packs, at_once))
            batch.sort(key=lambda pack: -len(pack.tokens))  # so that the threads finish together
            yield name, batch, RATE * min(step / WARM_UP, 1, 0.1 + 3.5 * (1 - step / steps))


def save(
    out: Path, stage: str, weights: Any, mean: dict[str, Any], optimiser: Any, done: int
) -> None:
    """Write a checkpoint, and the adapter as memkit reads it: peft's matrices in 16 bits.

    The adapter is the running mean, because one step's weights lean towards that step's examples.
    """
    out.mkdir(parents=True, exist_ok=True)
    state = {"weights": weights, "mean": mean, "optimiser": optimiser.state_dict(), "done": done}
    torch.save(state, out / "checkpoint.partial")
    (out / "checkpoint.partial").replace(out / "checkpoint.pt")
    halves = {name: weight.half() for name, weight in mean.items()}
    save_file(halves, out / f"{stage}-{done}.safetensors")


def train(out: Path, size: str, last: int, packs: int, threads: int) -> None:
    """Take the steps that the checkpoint in `out` has not taken, up to step `last`."""
    torch.set_num_threads(1)  # each thread takes a pack of its own
    tokenizer = Tokenizer(download(size, "tokenizer.json").parent)
    steps, close = plan(tokenizer, packs), tokenizer.encode(" CLOSE")[0]
    model, published = load(size)
    weights = {name: one for name, one in model.named_parameters() if one.requires_grad}
    optimiser = torch.optim.AdamW(weights.values(), betas=(0.9, 0.98), weight_decay=0)
    mean, done = {name: one.detach().clone() for name, one in weights.items()}, 0
    if (out / "checkpoint.pt").exists():
        saved = torch.load(out / "checkpoint.pt")
        model.load_state_dict(saved["weights"], strict=False)
        optimiser.load_state_dict(saved["optimiser"])
        mean, done = saved["mean"], saved["done"]
    work = partial(gradients, model, published, list(weights.values()), close)
    with ThreadPoolExecutor(threads) as pool:
        for step, (stage, batch, rate) in enumerate(islice(steps, done, last), done + 1):
            began = time.monotonic()
            losses, changes = zip(*pool.map(work, batch), strict=True)
            for weight, *parts in zip(weights.values(), *changes, strict=True):
                weight.grad = sum(parts) / len(parts)
            torch.nn.utils.clip_grad_norm_(weights.values(), 1)
            optimiser.param_groups[0]["lr"] = rate
            optimiser.step()
            for name, weight in weights.items():
                mean[name].lerp_(weight.detach(), SMOOTHING)
            speed = sum(len(pack.tokens) for pack in batch) / (time.monotonic() - began)
            print(f"{step}/{STEPS}: loss {sum(losses):.2f}, {speed:.0f} tokens/s", flush=True)
            if step % SAVE_EVERY == 0 or step == last:
                save(out, stage, weights, mean, optimiser, step)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the folder for the checkpoint and the adapters")
    parser.add_argument("--size", default="360m", help="the model to adapt")
    parser.add_argument("--last", type=int, default=STEPS, help="stop after this step")
    parser.add_argument("--packs", type=int, default=PACKS_IN_A_STEP, help="in each step")
    parser.add_argument("--threads", type=int, default=2)
    train(**vars(parser.parse_args()))

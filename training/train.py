"""Train the memory adapter. Run it again after a stop, and it carries on where it was."""

import argparse
import time
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from functools import partial
from pathlib import Path
from typing import Any

import peft
import torch
from safetensors.torch import load_file, save_file
from transformers import AutoModelForCausalLM

from memkit.models.files import MODELS, download
from memkit.models.runtime import Tokenizer
from training.eight_bits import use_eight_bits
from training.packing import Pack, one_pass

RANK, SCALE, FIRST_LAYER = 8, 2, 8
PROJECTIONS = ["q_proj", "k_proj", "v_proj", "o_proj", "down_proj"]
PACKS_IN_A_STEP, WARM_UP, SAVE_EVERY = 4, 6, 10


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


def log_odds(model: Any, pack: Pack) -> torch.Tensor:
    """Score every token that could come next, at each place where the pack has a target."""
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
    return torch.log_softmax(model.lm_head(hidden[:, [at for at, _ in pack.targets]])[0], -1)


def gradients(model: Any, published: Any, weights: Any, pack: Pack) -> tuple[float, Any]:
    """Return one pack's loss, and how it changes with each of the adapter's weights."""
    odds = log_odds(model, pack)
    wanted = torch.tensor([token for _, token in pack.targets])
    losses = torch.nn.functional.nll_loss(odds, wanted, reduction="none")
    if pack.general:
        with torch.no_grad():
            before = log_odds(published, pack)
        losses = 0.4 * losses + (before.exp() * (before - odds)).sum(-1)
    loss = losses @ torch.tensor(list(pack.targets.values()), dtype=torch.float32) / 100
    return loss.item(), torch.autograd.grad(loss, weights)


def export(weights: dict[str, Any], file: Path) -> None:
    """Write the adapter as memkit reads it: peft's matrices in 16 bits."""
    save_file({name: one.detach().half() for name, one in weights.items()}, file)


def train(options: argparse.Namespace) -> None:
    """Make one pass over the data, or the first `steps` steps of it."""
    torch.set_num_threads(1)  # each thread takes a pack of its own
    tokenizer = Tokenizer(download(options.size, "tokenizer.json").parent)
    packs = one_pass(tokenizer, options.round)
    steps = min(options.steps, len(packs) // PACKS_IN_A_STEP)
    model, published = load(options.size)
    weights = {name: one for name, one in model.named_parameters() if one.requires_grad}
    optimiser = torch.optim.AdamW(weights.values(), betas=(0.9, 0.98), weight_decay=0)
    options.out.mkdir(parents=True, exist_ok=True)
    checkpoint, done = options.out / "checkpoint.pt", 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        model.load_state_dict(saved["weights"], strict=False)
        optimiser.load_state_dict(saved["optimiser"])
        done = saved["done"]
    elif options.start:
        model.load_state_dict(load_file(options.start), strict=False)
    work = partial(gradients, model, published, list(weights.values()))
    with ThreadPoolExecutor(options.threads) as threads:
        for step in range(done, steps):
            began, batch = time.monotonic(), packs[step * PACKS_IN_A_STEP :][:PACKS_IN_A_STEP]
            batch.sort(key=lambda pack: -len(pack.tokens))  # so the threads finish together
            losses, changes = zip(*threads.map(work, batch), strict=True)
            for weight, *parts in zip(weights.values(), *changes, strict=True):
                weight.grad = sum(parts) / len(parts)
            torch.nn.utils.clip_grad_norm_(weights.values(), 1)
            pace = min((step + 1) / WARM_UP, 1, 0.05 + 1.6 * (1 - step / steps))
            optimiser.param_groups[0]["lr"] = options.rate * pace
            optimiser.step()
            speed = sum(len(pack.tokens) for pack in batch) / (time.monotonic() - began)
            print(f"{step + 1}/{steps}: loss {sum(losses):.2f}, {speed:.0f} tokens/s", flush=True)
            if (step + 1) % SAVE_EVERY == 0 or step + 1 == steps:
                state = {"weights": weights, "optimiser": optimiser.state_dict(), "done": step + 1}
                torch.save(state, draft := checkpoint.with_suffix(".partial"))
                draft.replace(checkpoint)
                export(weights, options.out / "adapter.safetensors")


def main() -> None:
    """Read the command line, and train."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the folder for the checkpoint and the adapter")
    parser.add_argument("--start", type=Path, help="an adapter to train further")
    parser.add_argument("--round", type=int, default=1, help="seeds how the examples are dealt")
    parser.add_argument("--rate", type=float, default=1e-3, help="the highest learning rate")
    parser.add_argument("--steps", type=int, default=1000, help="the most steps to take")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--size", default="360m")
    train(parser.parse_args())


if __name__ == "__main__":
    main()

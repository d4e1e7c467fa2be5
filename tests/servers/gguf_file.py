"""Convert a local chat model to GGUF, the format that llama-server reads."""

import json

import gguf
import ml_dtypes  # noqa: F401  (importing it teaches numpy the bfloat16 type)
import numpy as np
from filelock import FileLock
from safetensors import safe_open

from memkit.models.files import MODELS, download


def gguf_file(name, folder):
    """Return the model's 8-bit GGUF file in `folder`, making it the first time."""
    path = folder / f"{name}-{MODELS[name].revision[:8]}.gguf"
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            _write(name, path.with_suffix(".partial"))
            path.with_suffix(".partial").replace(path)
    return path


def _write(name, path):
    def settings(file):
        return json.loads(download(name, file).read_text(encoding="utf-8"))

    config = settings("config.json")
    writer = gguf.GGUFWriter(path, "llama")
    _describe_network(writer, config)
    _describe_tokenizer(writer, settings("tokenizer.json"), config)
    writer.add_chat_template(settings("tokenizer_config.json")["chat_template"])
    _add_weights(writer, download(name, "model.safetensors"), config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _describe_network(writer, config):
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def _describe_tokenizer(writer, tokenizer, config):
    numbers = tokenizer["model"]["vocab"]
    control = {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(numbers, key=numbers.get)
    kinds = [gguf.TokenType.CONTROL if t in control else gguf.TokenType.NORMAL for t in tokens]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(kinds)
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def _add_weights(writer, path, config):
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head_size = config["hidden_size"] // config["num_attention_heads"]
    eight_bits = gguf.GGMLQuantizationType.Q8_0
    with safe_open(path, framework="numpy") as file:
        for key in file.offset_keys():
            weight = file.get_tensor(key).astype(np.float32)
            name = names.get_name(key, try_suffixes=(".weight",))
            if "q_proj" in key or "k_proj" in key:  # llama.cpp interleaves a head's two halves
                halves = weight.reshape(-1, 2, head_size // 2, weight.shape[1])
                weight = halves.swapaxes(1, 2).reshape(weight.shape)
            if weight.ndim == 1:
                writer.add_tensor(name, weight)
            else:
                writer.add_tensor(name, gguf.quantize(weight, eight_bits), raw_dtype=eight_bits)

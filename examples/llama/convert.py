"""Fetches a SmolLM2 model from Hugging Face, and writes it as an F16 GGUF file.

llama.cpp has a converter for every model, but that one needs PyTorch.
"""

import argparse
import json
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  It teaches NumPy bfloat16.
import numpy as np
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file


def read_json(repository: str, name: str) -> Any:
    return json.loads(Path(hf_hub_download(repository, name)).read_bytes())


def add_sizes(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])


def add_tokenizer(writer: gguf.GGUFWriter, repository: str) -> None:
    tokenizer = read_json(repository, "tokenizer.json")
    numbers = tokenizer["model"]["vocab"]
    tokens = sorted(numbers, key=numbers.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if it in special else gguf.TokenType.NORMAL for it in tokens]
    )
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(read_json(repository, "tokenizer_config.json")["chat_template"])


def add_weights(writer: gguf.GGUFWriter, repository: str, config: dict[str, Any]) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    width = config["hidden_size"]
    head_size = width // config["num_attention_heads"]
    for name, values in load_file(hf_hub_download(repository, "model.safetensors")).items():
        if "q_proj" in name or "k_proj" in name:
            # The rotary embedding pairs a head's two halves there, and adjacent rows here.
            values = values.reshape(-1, 2, head_size // 2, width).swapaxes(1, 2).reshape(-1, width)
        writer.add_tensor(
            names.get_name(name, try_suffixes=[".weight"]),
            values.astype(np.float16 if values.ndim == 2 else np.float32),
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository")
    parser.add_argument("output")
    arguments = parser.parse_args()

    config = read_json(arguments.repository, "config.json")
    writer = gguf.GGUFWriter(arguments.output, "llama")
    writer.add_name(arguments.repository)
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_F16)
    add_sizes(writer, config)
    add_tokenizer(writer, arguments.repository)
    add_weights(writer, arguments.repository, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    main()

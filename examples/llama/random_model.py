"""Writes a GGUF model with random weights and no tokenizer, for benchmarks and tests."""

import argparse
import functools
import math
from collections.abc import Iterator
from dataclasses import dataclass, fields

import gguf
import numpy as np

Type = gguf.GGMLQuantizationType

# Where a block has its float16 scales. Any bytes are valid in the rest of it.
SCALE_OFFSETS = {Type.Q4_0: [0], Type.Q8_0: [0], Type.Q4_K: [0, 2], Type.Q6_K: [208]}
ARCHITECTURES = ["llama", "qwen3", "gemma3", "qwen3moe"]


@dataclass
class Sizes:
    """The defaults are those of Llama-3-8B."""

    layers: int = 32
    width: int = 4096
    hidden: int = 14336
    heads: int = 32
    kv_heads: int = 8
    vocabulary: int = 128256
    window: int = 512  # For gemma3, which needs at least six layers.
    experts: int = 8  # For qwen3moe.
    experts_used: int = 2


@functools.cache
def pool_of(kind: Type, deviation: float) -> np.ndarray:
    """Rows of one block each. Matrices repeat them, which is quicker than drawing billions."""
    random = np.random.default_rng(0)
    count = 100_003  # A prime, so that no two rows of a matrix are alike.
    if kind not in SCALE_OFFSETS:
        return gguf.quantize(random.normal(0, deviation, (count, 1)).astype(np.float32), kind)
    blocks = random.integers(256, size=(count, gguf.GGML_QUANT_SIZES[kind][1]), dtype=np.uint8)
    signs = random.choice([-1, 1], (count, 1))

    def with_scale(scale: float) -> np.ndarray:
        for offset in SCALE_OFFSETS[kind]:
            blocks[:, offset : offset + 2] = (signs * scale).astype("<f2").view(np.uint8)
        return blocks

    return with_scale(deviation / gguf.dequantize(with_scale(1)[:1000], kind).std())


def shapes_of(architecture: str, sizes: Sizes) -> Iterator[tuple[str, tuple[int, ...]]]:
    width, hidden, head_size = sizes.width, sizes.hidden, sizes.width // sizes.heads
    layer: dict[str, tuple[int, ...]] = {
        "attn_norm": (width,),
        "attn_q": (width, width),
        "attn_k": (sizes.kv_heads * head_size, width),
        "attn_v": (sizes.kv_heads * head_size, width),
        "attn_output": (width, width),
        "ffn_norm": (width,),
    }
    feed_forward = {"gate": (hidden, width), "up": (hidden, width), "down": (width, hidden)}
    if architecture == "qwen3moe":
        layer["ffn_gate_inp"] = (sizes.experts, width)
        layer |= {f"ffn_{name}_exps": (sizes.experts, *it) for name, it in feed_forward.items()}
    else:
        layer |= {f"ffn_{name}": shape for name, shape in feed_forward.items()}
    if architecture != "llama":
        layer |= {"attn_q_norm": (head_size,), "attn_k_norm": (head_size,)}
    if architecture == "gemma3":
        layer |= {"post_attention_norm": (width,), "post_ffw_norm": (width,)}

    yield "token_embd", (sizes.vocabulary, width)
    for index in range(sizes.layers):
        yield from ((f"blk.{index}.{name}", shape) for name, shape in layer.items())
    yield "output_norm", (width,)
    yield "output", (sizes.vocabulary, width)


def type_of(name: str, shape: tuple[int, ...], kind: Type) -> Type:
    """As llama-quantize chooses, but for its finer mixtures."""
    if len(shape) == 1 or name.endswith("gate_inp"):
        return Type.F32
    return Type.Q6_K if name == "output" and kind in (Type.Q4_0, Type.Q4_K) else kind


def write(path: str, architecture: str, kind: Type, sizes: Sizes) -> None:
    writer = gguf.GGUFWriter(path, architecture)
    writer.add_tokenizer_model("none")
    writer.add_vocab_size(sizes.vocabulary)
    writer.add_block_count(sizes.layers)
    writer.add_context_length(16384)
    writer.add_embedding_length(sizes.width)
    writer.add_feed_forward_length(sizes.hidden)
    writer.add_head_count(sizes.heads)
    writer.add_head_count_kv(sizes.kv_heads)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_rope_freq_base(5e5)
    if architecture == "gemma3":
        writer.add_sliding_window(sizes.window)
    if architecture == "qwen3moe":
        writer.add_expert_count(sizes.experts)
        writer.add_expert_used_count(sizes.experts_used)
        writer.add_expert_feed_forward_length(sizes.hidden)

    random = np.random.default_rng(0)
    for name, shape in shapes_of(architecture, sizes):
        own = type_of(name, shape, kind)
        if len(shape) == 1:
            values = random.uniform(0.5, 1.5, shape).astype(np.float32)
        else:
            pool = pool_of(own, shape[-1] ** -0.5)
            count = math.prod(shape) // gguf.GGML_QUANT_SIZES[own][0]
            pool = np.roll(pool, random.integers(len(pool)), axis=0)
            values = np.resize(pool, (count, pool.shape[1])).reshape(*shape[:-1], -1)
        writer.add_tensor(f"{name}.weight", values, raw_dtype=own)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output")
    parser.add_argument("--architecture", choices=ARCHITECTURES, default="llama")
    types = ["F32", "F16", *(kind.name for kind in SCALE_OFFSETS)]
    parser.add_argument("--type", choices=types, default="Q4_0")
    for size in fields(Sizes):
        parser.add_argument("--" + size.name.replace("_", "-"), type=int, default=size.default)
    chosen = vars(parser.parse_args())
    write(
        chosen.pop("output"), chosen.pop("architecture"), Type[chosen.pop("type")], Sizes(**chosen)
    )


if __name__ == "__main__":
    main()

"""GPT-2 with every matrix product in mlgo. NumPy does the norms, the softmax and the GELU."""

import json
import math
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

import mlgo

Floats = NDArray[np.float32]
Tensors = dict[str, Floats]


class Linear:
    def __init__(self, rt: mlgo.Runtime, tensors: Tensors, name: str) -> None:
        self._rt = rt
        self._weight = rt.pack(tensors.pop(f"{name}.weight"))
        self._bias = rt.to_device(tensors[f"{name}.bias"])

    def __call__(self, x: Floats, residual: Floats | None = None) -> Floats:
        beta = 0 if residual is None else 1
        return self._rt.gemm(x, self._weight, c=residual, beta=beta, bias=self._bias)


class LayerNorm:
    def __init__(self, tensors: Tensors, name: str, epsilon: float) -> None:
        self._scale, self._shift = tensors[f"{name}.weight"], tensors[f"{name}.bias"]
        self._epsilon = epsilon

    def __call__(self, x: Floats) -> Floats:
        centred = x - x.mean(-1, keepdims=True)
        deviation = np.sqrt((centred * centred).mean(-1, keepdims=True) + self._epsilon)
        return np.asarray(centred / deviation * self._scale + self._shift)


def gelu(x: Floats) -> Floats:
    """GPT-2 was trained with this approximation, and mlgo's own GELU is the exact one."""
    return np.asarray(0.5 * x * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x * x * x))))


class Block:
    def __init__(self, rt: mlgo.Runtime, tensors: Tensors, name: str, epsilon: float) -> None:
        self._rt = rt
        self._attention_norm = LayerNorm(tensors, f"{name}.ln_1", epsilon)
        self._qkv = Linear(rt, tensors, f"{name}.attn.c_attn")
        self._attention_out = Linear(rt, tensors, f"{name}.attn.c_proj")
        self._mlp_norm = LayerNorm(tensors, f"{name}.ln_2", epsilon)
        self._mlp_in = Linear(rt, tensors, f"{name}.mlp.c_fc")
        self._mlp_out = Linear(rt, tensors, f"{name}.mlp.c_proj")

    def __call__(self, x: Floats, cache: Floats) -> Floats:
        x = self._attention_out(self._attend(self._attention_norm(x), cache), residual=x)
        return self._mlp_out(gelu(self._mlp_in(self._mlp_norm(x))), residual=x)

    def _attend(self, x: Floats, cache: Floats) -> Floats:
        """`cache` is (2, heads, positions, depth), and `x` fills its last positions."""
        rows, (_, heads, positions, depth) = len(x), cache.shape
        qkv = self._qkv(x).reshape(rows, 3, heads, depth).transpose(1, 2, 0, 3)
        cache[:, :, -rows:] = qkv[1:]
        keys, values = cache
        scores = self._rt.gemm(qkv[0], keys.transpose(0, 2, 1), alpha=1 / math.sqrt(depth))
        scores[:, ~np.tri(rows, positions, positions - rows, dtype=bool)] = -np.inf
        weights = np.exp(scores - scores.max(-1, keepdims=True))
        mixed = self._rt.gemm(weights / weights.sum(-1, keepdims=True), values)
        return np.asarray(mixed.transpose(1, 0, 2).reshape(x.shape))


class Gpt2:
    def __init__(self, rt: mlgo.Runtime, folder: Path) -> None:
        config = json.loads((folder / "config.json").read_text())
        tensors = {
            name.removeprefix("transformer."): tensor
            for name, tensor in load_file(folder / "model.safetensors").items()
        }
        epsilon = config["layer_norm_epsilon"]
        self._rt = rt
        self._heads = config["n_head"]
        self._embeddings, self._positions = tensors["wte.weight"], tensors["wpe.weight"]
        self._blocks = [Block(rt, tensors, f"h.{i}", epsilon) for i in range(config["n_layer"])]
        self._norm = LayerNorm(tensors, "ln_f", epsilon)
        self._head = rt.pack(self._embeddings.T)

    def generate(self, prompt: Sequence[int], count: int) -> Iterator[Floats]:
        """The logits of each of `count` tokens, when the likeliest is always taken."""
        total, (most, width) = len(prompt) + count, self._positions.shape
        if not prompt or count < 1 or total > most:
            raise ValueError(
                f"the prompt has {len(prompt)} tokens and {count} more are wanted: "
                f"each must be at least 1, and their sum at most {most}"
            )
        caches = np.empty((len(self._blocks), 2, self._heads, total, width // self._heads), "f4")
        tokens = list(prompt)
        for end in range(len(prompt), total):
            x = self._embeddings[tokens] + self._positions[end - len(tokens) : end]
            for block, cache in zip(self._blocks, caches, strict=True):
                x = block(x, cache[:, :, :end])
            logits = self._rt.gemm(self._norm(x[-1:]), self._head)[0]
            yield logits
            tokens = [int(logits.argmax())]

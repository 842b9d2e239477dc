"""The products of a GGUF model's weights, each in its own type, as llama.cpp gives them to us."""

import logging
import os
import re
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

from mlgo._core import GGUF_FORMATS, LARGEST_SIZE, TYPE_PAIRS
from mlgo._errors import Error
from mlgo._models.dimensions import Dims, combinations
from mlgo._models.rows import Counts, Shape, Traits
from mlgo._optional import needs

with needs("gguf", "reading a GGUF model"):
    import gguf

_log = logging.getLogger("mlgo")

#: What llama-bench runs: a prompt of 512 tokens, and then 128 tokens one at a time.
_USUAL_TOKENS: Dims = {"tokens": [1] * 128 + [512]}

#: Tables whose rows are looked up, and other matrices that meet their input element by element.
_NOT_MULTIPLIED = re.compile(r"embd|token_types|rel_b|norm|conv1d|shortconv\.conv|lerp|_first")
_PART = re.compile(r"(.*)-[0-9]{5}-of-([0-9]{5})\.gguf")


class _Weights(NamedTuple):
    name: str
    element: str
    sizes: tuple[int, ...]  #: k and n, and then a count of matrices.


class _Model(NamedTuple):
    weights: list[_Weights]
    experts_used: int
    generates: bool  #: Whether it ends in a product that scores the vocabulary.


def count_products(path: str | os.PathLike[str], dims: Dims, /) -> Counts:
    model = _load(Path(path))
    multiplied = _multiplied(model, path)
    counts: Counter[tuple[Shape, Traits]] = Counter()
    for sizes, runs in combinations(path, dims or _USUAL_TOKENS, ["tokens"]):
        for weights in multiplied if sizes["tokens"] else ():
            shape, traits = _product(weights, sizes["tokens"], model.experts_used)
            if max(shape) > LARGEST_SIZE:
                raise Error(
                    f"{path}: {weights.name}: {shape} has a size above the limit of {LARGEST_SIZE}"
                )
            counts[shape, traits] += runs
    if not counts:
        raise Error(f"{path}: there is no product of weights in a type that mlgo multiplies")
    return dict(counts)


def _multiplied(model: _Model, path: str | os.PathLike[str]) -> list[_Weights]:
    named = {each.name: each for each in model.weights}
    if model.generates and "output.weight" not in named and "token_embd.weight" in named:
        named["output.weight"] = named["token_embd.weight"]._replace(name="output.weight")

    found = []
    left_out = defaultdict(list)
    for name, weights in named.items():
        is_matrix = len(weights.sizes) > 1 and all(weights.sizes) and name.endswith(".weight")
        if not is_matrix or _NOT_MULTIPLIED.search(name):
            continue
        if len(weights.sizes) > 3:
            left_out["convolutions are not read"].append(name)
        elif ("f32", weights.element) not in TYPE_PAIRS:
            left_out[f"mlgo does not multiply {weights.element.upper()}"].append(name)
        elif "_exps" in name and not model.experts_used:
            left_out["the file does not say how many experts are used"].append(name)
        else:
            found.append(weights)
    for cause, (first, *rest) in left_out.items():
        more = f" and {len(rest)} more" if rest else ""
        _log.warning("%s: left out '%s'%s: %s", path, first, more, cause)
    return found


def _product(weights: _Weights, tokens: int, experts_used: int) -> tuple[Shape, Traits]:
    k, n, matrices = (*weights.sizes, 1)[:3]
    dtype = "f32" if weights.element == "f32" else f"f32_{weights.element}"
    # The back end packs blocks, and reads floats where they lie: a row for each column of B.
    has_blocks = weights.element in GGUF_FORMATS
    traits = Traits(dtype, "constant") if has_blocks else Traits(dtype, "changing", "NT")
    if weights.name == "output.weight":  # Only the last token's scores are wanted.
        return (1, n, k, 1), traits
    if "_exps" not in weights.name:
        return (tokens, n, k, matrices), traits
    m, b = _expert_tiles(tokens * experts_used, matrices)
    return (m, n, k, b), traits._replace(options=f"stack={matrices}")


def _expert_tiles(rows: int, experts: int) -> tuple[int, int]:
    """The rows of a tile and the count of tiles, as in the back end's `encode_grouped_experts`."""
    if rows < 8 * experts:
        return 1, rows
    tile = min(max((1 << (rows // experts - 1).bit_length()) // 2, 8), 64)
    return tile, (rows + experts * (tile - 1)) // tile


def _load(path: Path) -> _Model:
    """A model that is split may be named by any of its parts. The first holds the settings."""
    parts = [path]
    if match := _PART.fullmatch(path.name):
        numbers = range(1, max(int(match[2]), 1) + 1)
        parts = [path.with_name(f"{match[1]}-{i:05}-of-{match[2]}.gguf") for i in numbers]
    first, *rest = map(_read, parts)
    return first._replace(weights=[each for part in (first, *rest) for each in part.weights])


def _read(path: Path) -> _Model:
    try:
        reader = gguf.GGUFReader(path)

        def setting(key: str) -> object:
            field = reader.get_field(key)
            return field.contents() if field else None

        architecture = setting("general.architecture")
        experts_used = setting(f"{architecture}.expert_used_count")
        return _Model(
            [
                _Weights(each.name, each.tensor_type.name.lower(), tuple(each.shape.tolist()))
                for each in reader.tensors
            ],
            experts_used if isinstance(experts_used, int) else 0,
            setting(f"{architecture}.attention.causal") is not False
            and not setting(f"{architecture}.pooling_type"),
        )
    except OSError as error:
        raise Error(f"cannot read '{path}': {error.strerror}") from error
    except (ArithmeticError, LookupError, TypeError, ValueError) as error:
        raise Error(f"{path}: not a GGUF model, or one that is cut short: {error}") from error

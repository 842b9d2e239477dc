"""Generates text with distilgpt2 on mlgo, and prints the tokens a second."""

import argparse
import json
import statistics
import sys
import time
from pathlib import Path

import numpy as np
from huggingface_hub import snapshot_download
from model import Floats, Gpt2
from tokenizers import Tokenizer

import mlgo

REFERENCE = Path(__file__).with_name("reference.json")
# Logits are of the order of 100, where neighbouring floats lie 8e-6 apart.
LOGIT_BOUND = 1e-3


def model_folder(name: str) -> Path:
    files = ["config.json", "model.safetensors", "tokenizer.json"]
    return Path(name if Path(name).is_dir() else snapshot_download(name, allow_patterns=files))


def check(logits: Floats, path: Path) -> None:
    reference = json.loads(path.read_text())
    if logits.argmax(-1).tolist() != reference["tokens"]:
        sys.exit(f"the text differs from that of {reference['made_with']}")
    errors = np.abs(logits[:, :: reference["stride"]] - reference["logits"])
    if not errors.max() <= LOGIT_BOUND:
        sys.exit(f"a logit is off by {errors.max():.1e}, above the bound of {LOGIT_BOUND}")
    print(
        f"The same text as {reference['made_with']}; {errors.size} logits are within "
        f"{errors.max():.1e} of its own (bound {LOGIT_BOUND})"
    )


def main() -> None:
    defaults = json.loads(REFERENCE.read_text())
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prompt", nargs="?", default=defaults["prompt"])
    parser.add_argument("--tokens", type=int, default=len(defaults["tokens"]))
    parser.add_argument(
        "--model", default=defaults["model"], help="a GPT-2 on the hub, or a folder"
    )
    parser.add_argument("--mlgo-file", help="trees to ask before the shipped ones")
    parser.add_argument("--repeats", type=int, default=5, help="timed runs, after one to warm up")
    parser.add_argument(
        "--check",
        nargs="?",
        type=Path,
        const=REFERENCE,
        help="compare the default prompt's logits with those that reference.py wrote",
    )
    options = parser.parse_args()

    rt = mlgo.Runtime(mlgo_file=options.mlgo_file)
    folder = model_folder(options.model)
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
    prompt = tokenizer.encode(options.prompt).ids
    model = Gpt2(rt, folder)

    logits = np.stack(list(model.generate(prompt, options.tokens)))
    print(tokenizer.decode(prompt + logits.argmax(-1).tolist()), end="\n\n")
    if options.check:
        check(logits, options.check)

    rates = []
    for _ in range(options.repeats):
        start = time.perf_counter()
        count = sum(1 for _ in model.generate(prompt, options.tokens))
        rates.append(count / (time.perf_counter() - start))
    if rates:
        print(
            f"{statistics.median(rates):.1f} tokens/s, the median of {len(rates)} runs from "
            f"{min(rates):.1f} to {max(rates):.1f}, on {rt.device.name}"
        )


if __name__ == "__main__":
    try:
        main()
    except (mlgo.Error, ValueError, OSError) as error:
        sys.exit(f"error: {error}")

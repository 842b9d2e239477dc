"""Prints reference.json: the greedy tokens and logits of Hugging Face Transformers, in float64.

It needs torch and transformers, and uses nothing of mlgo's.
"""

import argparse
import json

import torch
import transformers

MODEL = "distilbert/distilgpt2"
PROMPT = "The history of the computer begins in the nineteenth century, when"
TOKENS = 24


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stride", type=int, default=1000, help="keep one logit in this many")
    stride = parser.parse_args().stride

    model = transformers.AutoModelForCausalLM.from_pretrained(MODEL).double().eval()
    tokens = transformers.AutoTokenizer.from_pretrained(MODEL).encode(PROMPT)
    rows = []
    with torch.no_grad():
        for _ in range(TOKENS):
            logits = model(torch.tensor([tokens])).logits[0, -1]
            rows.append([round(logit, 6) for logit in logits[::stride].tolist()])
            tokens.append(int(logits.argmax()))
    reference = {
        "made_with": f"Transformers {transformers.__version__} in float64",
        "model": MODEL,
        "prompt": PROMPT,
        "tokens": tokens[-TOKENS:],
        "stride": stride,
        "logits": rows,
    }
    print(json.dumps(reference).replace("], ", "],\n"))


if __name__ == "__main__":
    main()

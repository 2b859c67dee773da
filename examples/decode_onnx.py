"""Decode greedily with a model folder's graphs, using only onnxruntime, tokenizers and numpy.

Usage: python examples/decode_onnx.py MODEL 'source [SEP] keywords [SEP] syntax'
"""

import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import numpy as np
import onnxruntime
import tokenizers


def run(session: Any, values: dict[str, Any]) -> dict[str, Any]:
    """Run a graph on those of the values that it takes, and return its outputs by name."""
    results = session.run(None, {i.name: values[i.name] for i in session.get_inputs()})
    return {output.name: result for output, result in zip(session.get_outputs(), results, strict=True)}


def greedy(folder: Path, source: list[int]) -> Iterator[tuple[int, Any]]:
    """Yield each token of the output, with the log probabilities that it was chosen from."""
    settings = json.loads((folder / "generation_config.json").read_text(encoding="utf-8"))
    encoder = onnxruntime.InferenceSession(folder / "encoder.onnx")
    decoder = onnxruntime.InferenceSession(folder / "decoder.onnx")
    values = {"input_ids": np.array([source], np.int64), "attention_mask": np.ones((1, len(source)), np.int64)}
    values |= run(encoder, values)
    # The past starts with no steps. It has the heads and width of the memory.
    _, heads, _, width = values[encoder.get_outputs()[0].name].shape
    pasts = [i.name for i in decoder.get_inputs() if i.name.startswith("past.")]
    values |= {name: np.zeros((1, heads, 0, width), np.float32) for name in pasts}

    banned = settings["suppress_tokens"] + [token for (token,) in settings.get("bad_words_ids", [])]
    token = settings["decoder_start_token_id"]
    for position in range(settings["max_new_tokens"]):
        step = {"tokens": token, "parents": 0, "position": position}
        results = run(decoder, values | {name: np.array([value], np.int64) for name, value in step.items()})
        values |= {name: results[name.replace("past.", "present.", 1)] for name in pasts}
        allowed = results["log_probabilities"][0].copy()
        allowed[banned] = -np.inf
        forced = settings.get("forced_bos_token_id") if position == 0 else None
        token = int(allowed.argmax()) if forced is None else forced
        yield token, results["log_probabilities"][0]
        if token == settings["eos_token_id"]:
            return


def main() -> None:
    """Print the output for one input."""
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    folder = Path(sys.argv[1])
    tokenizer = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
    print(tokenizer.decode([token for token, _ in greedy(folder, tokenizer.encode(sys.argv[2]).ids)]).strip())


if __name__ == "__main__":
    main()

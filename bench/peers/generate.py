"""Decodes lists of token ids by beam search, and prints the outputs' ids and the time as JSON.

Both engines get batches of like lengths. The time leaves out loading and a first sentence.
"""

import argparse
import json
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import ctranslate2
import torch
from transformers import AutoModelForSeq2SeqLM

Decode = Callable[[list[list[int]]], list[list[int]]]


def with_transformers(args: argparse.Namespace) -> Decode:
    torch.set_num_threads(args.cores)
    model = AutoModelForSeq2SeqLM.from_pretrained(args.model).eval()

    def decode(sources: list[list[int]]) -> list[list[int]]:
        order = sorted(range(len(sources)), key=lambda i: len(sources[i]))
        outputs: dict[int, list[int]] = {}
        for first in range(0, len(order), args.batch):
            batch = order[first : first + args.batch]
            rows = [torch.tensor(sources[i]) for i in batch]
            with torch.inference_mode():
                found = model.generate(
                    input_ids=torch.nn.utils.rnn.pad_sequence(rows, True, model.config.pad_token_id),
                    attention_mask=torch.nn.utils.rnn.pad_sequence([torch.ones_like(row) for row in rows], True),
                    num_beams=args.beam,
                    length_penalty=args.length_penalty,
                    max_new_tokens=args.max_tokens,
                    early_stopping=False,
                )
            outputs.update(zip(batch, found.tolist(), strict=True))
        return [outputs[i] for i in range(len(sources))]

    return decode


def with_ctranslate2(args: argparse.Namespace) -> Decode:
    with tempfile.TemporaryDirectory() as folder:
        ctranslate2.converters.TransformersConverter(args.model).convert(folder, force=True)
        tokens = json.loads((Path(folder) / "shared_vocabulary.json").read_text())
        # A batch on each core is what its documentation advises for throughput.
        translator = ctranslate2.Translator(
            folder,
            compute_type="int8" if args.engine.endswith("int8") else "float32",
            inter_threads=args.cores,
            intra_threads=1,
        )
    ids = {token: i for i, token in enumerate(tokens)}

    def decode(sources: list[list[int]]) -> list[list[int]]:
        results = translator.translate_batch(
            [[tokens[i] for i in source] for source in sources],
            max_batch_size=args.batch,  # with it, the sources are sorted by length
            beam_size=args.beam,
            length_penalty=args.length_penalty,
            max_decoding_length=args.max_tokens,
        )
        return [[ids[token] for token in result.hypotheses[0]] for result in results]

    return decode


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", type=Path, help="a JSON list of lists of ids")
    parser.add_argument("--model", required=True)
    parser.add_argument("--engine", choices=["transformers", "ctranslate2", "ctranslate2-int8"], required=True)
    parser.add_argument("--beam", type=int, required=True)
    parser.add_argument("--length-penalty", type=float, required=True)
    parser.add_argument("--max-tokens", type=int, required=True)
    parser.add_argument("--cores", type=int, required=True)
    parser.add_argument("--batch", type=int, default=32)
    args = parser.parse_args()
    decode = with_transformers(args) if args.engine == "transformers" else with_ctranslate2(args)
    sources = json.loads(args.sources.read_text())
    decode(sources[:1])
    start = time.perf_counter()
    outputs = decode(sources)
    print(json.dumps({"seconds": time.perf_counter() - start, "outputs": outputs}))


if __name__ == "__main__":
    main()

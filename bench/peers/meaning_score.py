"""Runs the two models of the meaning score in sentence-transformers, and prints the time as JSON.

Each pair gets a cosine, and entailment both ways. All pairs go into one call of each model, in the order of their
lengths, so that batches hold little padding.
"""

import argparse
import json
import time
from pathlib import Path

import torch
from sentence_transformers import CrossEncoder, SentenceTransformer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path, help="a JSON list of lists of two texts")
    parser.add_argument("--embedding-model", required=True)
    parser.add_argument("--entailment-model", required=True)
    parser.add_argument("--threads", type=int, required=True)
    args = parser.parse_args()
    torch.set_num_threads(args.threads)
    embedder = SentenceTransformer(args.embedding_model, device="cpu")
    entailer = CrossEncoder(args.entailment_model, device="cpu")
    pairs = json.loads(args.pairs.read_text())
    both_ways = [(a, b) for a, b in pairs] + [(b, a) for a, b in pairs]
    lengths = [len(entailer.tokenizer.encode(a, b)) for a, b in both_ways]
    order = sorted(range(len(both_ways)), key=lengths.__getitem__)

    start = time.perf_counter()
    vectors = embedder.encode([text for pair in pairs for text in pair], normalize_embeddings=True)
    cosines = (vectors[0::2] * vectors[1::2]).sum(axis=1)
    logits = entailer.predict([both_ways[i] for i in order])
    print(json.dumps({"wall": time.perf_counter() - start, "cosines": len(cosines), "inferences": len(logits)}))


if __name__ == "__main__":
    main()

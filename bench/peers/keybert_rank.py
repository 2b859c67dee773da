"""Ranks each row's candidates with the KeyBERT package, and prints the keywords and the time as JSON.

It uses the package in its fastest way: all rows go into one call, so that targets are batched and each word is embedded
once, and rows without candidates are left out.
"""

import argparse
import json
import time
from pathlib import Path

import torch
from keybert import KeyBERT
from sentence_transformers import SentenceTransformer
from sklearn.feature_extraction.text import CountVectorizer


class Target(str):
    """A text that carries its candidates, since the package takes no list for each text."""

    candidates: list[str]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=Path, help='a JSON list of objects with "target" and "candidates"')
    parser.add_argument("--model", required=True)
    parser.add_argument("--threads", type=int, required=True)
    args = parser.parse_args()
    torch.set_num_threads(args.threads)
    model = KeyBERT(SentenceTransformer(args.model, device="cpu"))
    rows = json.loads(args.rows.read_text())
    targets = []
    for row in rows:
        if row["candidates"]:
            targets.append(Target(row["target"]))
            targets[-1].candidates = row["candidates"]

    wall, cpu = time.perf_counter(), time.process_time()
    ranked = model.extract_keywords(targets, vectorizer=CountVectorizer(analyzer=lambda t: t.candidates), top_n=3)
    times = {"wall": time.perf_counter() - wall, "cpu": time.process_time() - cpu}

    answers = iter([ranked] if len(targets) == 1 else ranked)
    keywords = [[word for word, _ in next(answers)] if row["candidates"] else [] for row in rows]
    print(json.dumps(times | {"keywords": keywords}))


if __name__ == "__main__":
    main()

"""Drops near-duplicate pairs with datasketch's MinHash LSH, and times it.

usage: near.py PAIRS

Each line has a source, a tab and a target, with spaces between the tokens. It prints one JSON object: the seconds of
CPU, and the line numbers, from 0, of the pairs that it kept. Reading the file is not timed.

The peer gets its cheapest form: only sources are hashed, in bulk. Candidates are then compared exactly on both sides,
so it drops no pair wrongly.
"""

import json
import sys
import time
from importlib.metadata import version
from pathlib import Path

from datasketch import MinHash, MinHashLSH

THRESHOLD = 0.8
PERMUTATIONS = 128  # datasketch's default


def word_set(text: str) -> set[bytes]:
    return {word.encode() for word in text.lower().split() if word.isalnum() or any(map(str.isalnum, word))}


def is_near(a: set[bytes], b: set[bytes]) -> bool:
    shared = len(a & b)
    return shared > 0 and shared / (len(a) + len(b) - shared) >= THRESHOLD


def keep(pairs: list[list[str]]) -> list[int]:
    sources = [word_set(source) for source, _ in pairs]
    targets = [word_set(target) for _, target in pairs]
    index = MinHashLSH(threshold=THRESHOLD, num_perm=PERMUTATIONS)
    kept = []
    for i, signature in enumerate(MinHash.generator(sources, num_perm=PERMUTATIONS)):
        candidates = index.query(signature)
        if not any(is_near(targets[i], targets[j]) and is_near(sources[i], sources[j]) for j in candidates):
            index.insert(i, signature, check_duplication=False)
            kept.append(i)
    return kept


def main(path: str) -> None:
    lines = Path(path).read_text(encoding="utf-8").removesuffix("\n").split("\n")
    pairs = [line.split("\t") for line in lines]
    start = time.process_time()
    kept = keep(pairs)
    seconds = time.process_time() - start
    json.dump({"version": version("datasketch"), "seconds": seconds, "kept": kept}, sys.stdout)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])

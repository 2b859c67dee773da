"""Finds the nearest keys to each query with rapidfuzz, and times it.

usage: search.py KEYS QUERIES

Each file has a key on each line. It prints one JSON object: the times of cdist and of Matcher.best on one
core and on two, and for each query the least distance and the line numbers, from 0, of the keys at it.
Reading, encoding and the Matcher's preparation are not timed.
"""

import json
import re
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import rapidfuzz
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import Matcher, cdist

TOKEN = re.compile(r"\([^ ()]*|\)|[^ ()]+")
MATRIX_CELLS = 1 << 26  # 256 MiB of distances at a time
RUNS = 3
ENOUGH_SECONDS = 5


def by_cdist(queries: list[str], keys: list[str], workers: int) -> list[tuple[float, list[int]]]:
    """cdist fills its SIMD lanes with queries of like length, so it gets large blocks of sorted queries."""
    found = []
    rows = max(64, MATRIX_CELLS // len(keys))
    for at in range(0, len(queries), rows):
        block = queries[at : at + rows]
        matrix = cdist(block, keys, scorer=Levenshtein.normalized_distance, dtype=np.float32, workers=workers)
        for distances in matrix:
            least = distances.min()
            found.append((float(least), np.flatnonzero(distances == least).tolist()))
    return found


def timed(run: Callable[[], Any], queries: int) -> tuple[dict[str, float], Any]:
    """The microseconds for each query in the fastest of a few runs, and what a run returned."""
    runs: list[tuple[float, float]] = []
    while len(runs) < RUNS and sum(wall for wall, _ in runs) < ENOUGH_SECONDS:
        wall, cpu = time.perf_counter(), time.process_time()
        result = run()
        runs.append((time.perf_counter() - wall, time.process_time() - cpu))
    wall, cpu = min(runs)
    return {"wall": 1e6 * wall / queries, "cpu": 1e6 * cpu / queries}, result


def main(keys_path: str, queries_path: str) -> None:
    # One character a token puts rapidfuzz on its SIMD paths.
    alphabet: dict[str, str] = defaultdict(lambda: chr(len(alphabet) + 1))

    def read(path: str) -> list[str]:
        lines = Path(path).read_text(encoding="utf-8").split("\n")
        return ["".join(alphabet[token] for token in TOKEN.findall(line)) for line in lines]

    keys, given = read(keys_path), read(queries_path)
    queries = sorted(given, key=len)
    matcher = Matcher(keys, scorer=Levenshtein.normalized_distance)
    report: dict[str, Any] = {"version": rapidfuzz.__version__, "cdist": [], "matcher": []}
    for workers in (1, 2):
        times, found = timed(partial(by_cdist, queries, keys, workers), len(queries))
        report["cdist"].append(times)
        times, best = timed(partial(matcher.best, queries, workers=workers), len(queries))
        report["matcher"].append(times)
    for i, (_, nearest) in enumerate(found):
        if sorted(best.indices[best.indptr[i] : best.indptr[i + 1]].tolist()) != nearest:
            sys.exit("cdist and Matcher.best disagree")
    answers = dict(zip(queries, found, strict=True))
    report["answers"] = [{"distance": answers[query][0], "keys": answers[query][1]} for query in given]
    json.dump(report, sys.stdout)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])

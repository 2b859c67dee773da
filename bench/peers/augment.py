"""Trains intent classifiers on a few examples a label, with the new rows of each augmenter, and prints their accuracy.

usage: augment.py PHRASEMILL INTENTS [OPTION...]

Each augmenter is asked for three new rows for each example. phrasemill reads the slots as they are written, and the
others and the classifiers read their values. With --tuning the test split is left alone, and other rows of the training
split stand in for it.
"""

import argparse
import gzip
import json
import random
import re
import subprocess
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cache
from pathlib import Path
from statistics import mean, stdev
from typing import Any

import numpy as np
from prepare import open_wordnet
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

Rows = list[tuple[str, str]]
N = 3
SEEDS = {"banking77": 2, "snips": 6}
SLOT = re.compile(r"\[([^\[\]]+)\]\([^()]+\)")
MUST_STAY = re.compile(SLOT.pattern + r"|\{+[^{}]*\}+|%s|\d+")
EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"


def read(path: Path) -> Rows:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [(text, label) for text, label in (line.rstrip("\n").split("\t") for line in lines)][1:]


def plain(text: str) -> str:
    return SLOT.sub(r"\1", text)


def sample(rows: Rows, shots: int, seed: int) -> Rows:
    by_label = defaultdict(list)
    for row in rows:
        by_label[row[1]].append(row)
    chance = random.Random(f"{shots} {seed}")
    return [row for some in by_label.values() for row in chance.sample(some, shots)]


def phrasemill(program: str, flags: list[str], rows: Rows) -> Rows:
    """Also checks, by rules of its own, that each new row has the slots, numbers and label of its source."""
    lines = "".join(json.dumps({"text": text, "label": label}) + "\n" for text, label in rows)
    command = [program, "augment", "-", "-o", "-", "-n", str(N), *flags]
    output = subprocess.run(command, input=lines, capture_output=True, text=True, check=True).stdout
    new = [row for row in map(json.loads, output.splitlines()) if row["augmented_from"]]
    for row in new:
        text, label = rows[row["augmented_from"] - 1]
        before, after = (Counter(match[0] for match in MUST_STAY.finditer(t)) for t in (text, row["text"]))
        if before != after or row["label"] != label:
            raise SystemExit(f"{text!r} with the label {label} became {row}")
    return [(row["text"], row["label"]) for row in new]


def repetition(rows: Rows) -> Rows:
    return rows * N


def nlpaug_synonyms(program: str, rows: Rows) -> Rows:
    """nlpaug would download WordNet and a tagger, so it is given the system's WordNet and phrasemill's tags."""
    import nlpaug.augmenter.word
    from nlpaug.model.word_dict import WordNet

    WordNet.read = lambda _: open_wordnet(Path("/usr/share/wordnet"))
    augmenter = nlpaug.augmenter.word.SynonymAug()
    texts = [" ".join(augmenter.tokenizer(plain(text))) for text, _ in rows]
    command = [program, "parse", "--tokenized", "--view", "pos"]
    parsed = subprocess.run(command, input="\n".join(texts), capture_output=True, text=True, check=True).stdout
    tags = dict(zip(texts, parsed.splitlines(), strict=True))
    augmenter.model.pos_tag = lambda words: list(zip(words, tags[" ".join(words)].split(), strict=True))
    return [(augmenter.augment(plain(text))[0], label) for text, label in rows * N]


def nlpaug_context(rows: Rows) -> Rows:
    import nlpaug.augmenter.word
    import torch
    import transformers

    # Products in bfloat16 save most of the benchmark's time, where the processor has them.
    torch.set_float32_matmul_precision("medium")
    # nlpaug calls a private method that transformers 5 no longer has.
    tokenizer = transformers.PreTrainedTokenizerFast
    tokenizer._convert_token_to_id = tokenizer.convert_tokens_to_ids
    augmenter = nlpaug.augmenter.word.ContextualWordEmbsAug("distilbert/distilbert-base-uncased", model_type="bert")
    # Its batches are padded to their longest text.
    ordered = sorted(((plain(text), label) for text, label in rows * N), key=lambda row: len(row[0]))
    batches = (ordered[start : start + 32] for start in range(0, len(ordered), 32))
    texts = [text for batch in batches for text in augmenter.augment([text for text, _ in batch])]
    return list(zip(texts, (label for _, label in ordered), strict=True))


class Embedder:
    """Has the two methods of a vectorizer that the benchmark calls. No text is embedded twice."""

    def __init__(self) -> None:
        import transformers

        self.tokenizer = transformers.AutoTokenizer.from_pretrained(EMBEDDER)
        self.model = transformers.AutoModel.from_pretrained(EMBEDDER).requires_grad_(False)
        self.known: dict[str, Any] = {}

    def transform(self, texts: list[str]) -> Any:
        new = sorted(set(texts) - self.known.keys(), key=len)
        for start in range(0, len(new), 64):
            batch = self.tokenizer(new[start : start + 64], padding=True, return_tensors="pt")
            sums = (self.model(**batch).last_hidden_state * batch["attention_mask"][..., None]).sum(1).numpy()
            self.known.update(zip(new[start : start + 64], sums / np.linalg.norm(sums, axis=1)[:, None], strict=True))
        return np.array([self.known[text] for text in texts])

    fit_transform = transform


VECTORIZERS: dict[str, Callable[[], Any]] = {
    "tf-idf": lambda: TfidfVectorizer(sublinear_tf=True),
    "embeddings": cache(Embedder),
}


def accuracy(classifier: str, train: Rows, test: Rows) -> float:
    vectorizer = VECTORIZERS[classifier]()
    features = vectorizer.fit_transform([plain(text) for text, _ in train])
    model = LogisticRegression(C=100, max_iter=1000).fit(features, [label for _, label in train])
    test_features = vectorizer.transform([plain(text) for text, _ in test])
    return 100 * float(model.score(test_features, [label for _, label in test]))


def compare(args: argparse.Namespace, name: str, methods: dict[str, Callable[[Rows], Rows]]) -> None:
    pool, test = (read(args.intents / f"{name}-{split}.tsv.gz") for split in ("train", "test"))
    if args.tuning:
        pool, test = [row for i, row in enumerate(pool) if i % 4], pool[::4]
    gains = defaultdict(list)
    seeds = args.seeds or SEEDS[name]
    for shots in args.shots:
        for seed in range(seeds):
            rows = sample(pool, shots, seed)
            alone = {classifier: accuracy(classifier, rows, test) for classifier in args.classifiers}
            print(f"{name}, {shots} a label, seed {seed}, with no new rows: {json.dumps(alone)}", flush=True)
            for method in args.methods:
                random.seed(seed)
                new = methods[method](rows)
                gains["% delivered", method].append(100 * len(new) / (N * len(rows)))
                for classifier in args.classifiers:
                    gains[classifier, method].append(accuracy(classifier, rows + new, test) - alone[classifier])
    for (measure, method), values in sorted(gains.items()):
        error = stdev(values) / len(values) ** 0.5 if len(values) > 1 else float("nan")
        by_shots = [round(mean(values[i : i + seeds]), 2) for i in range(0, len(values), seeds)]
        print(f"{name} {measure:12} {method:16} {mean(values):+6.2f} ± {error:.2f}; by shots {by_shots}", flush=True)


def main() -> None:
    methods: dict[str, Callable[[Rows], Rows]] = {
        "phrasemill": lambda rows: phrasemill(args.program, args.flags.split(), rows),
        "repetition": repetition,
        "nlpaug-synonyms": lambda rows: nlpaug_synonyms(args.program, rows),
        "nlpaug-context": nlpaug_context,
    }
    parser = argparse.ArgumentParser()
    parser.add_argument("program")
    parser.add_argument("intents", type=Path)
    parser.add_argument("--sets", nargs="+", choices=SEEDS, default=list(SEEDS))
    parser.add_argument("--shots", nargs="+", type=int, default=[3, 10])
    parser.add_argument("--seeds", type=int, help="default: 2 for banking77, and 6 for the smaller snips")
    parser.add_argument("--methods", nargs="+", choices=methods, default=list(methods))
    parser.add_argument("--classifiers", nargs="+", choices=VECTORIZERS, default=list(VECTORIZERS))
    parser.add_argument("--flags", default="", help="more flags for phrasemill augment, with spaces between")
    parser.add_argument("--tuning", action="store_true")
    args = parser.parse_args()
    for name in args.sets:
        compare(args, name, methods)


if __name__ == "__main__":
    main()

"""Records the byte-level BPE that Hugging Face's tokenizers learns, for the tests of internal/model/subword.

With no arguments it makes the committed file. With --data it learns 8,000 tokens from questions of the Quora corpus.
"""

import argparse
import json
from pathlib import Path
from typing import Any

from case_files import REPOSITORY, lines, own_rows, write
from tokenizers import Tokenizer, models, pre_tokenizers, trainers

# Runs of one letter make pairs that overlap, and other scripts make pairs within a character.
AWKWARD = ["aaaaaaa aaaa aaa abababab ababa", "где вокзал, где?", "车站 车站在哪里", "two  spaces   three", ""]


def learn(texts: list[str], size: int) -> dict[str, Any]:
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=True)
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(vocab_size=size, min_frequency=2, initial_alphabet=alphabet, show_progress=False)
    tokenizer.train_from_iterator(texts, trainer)
    model = json.loads(tokenizer.to_str())["model"]
    pieces = sorted(model["vocab"], key=model["vocab"].get)
    return {"texts": texts, "size": size, "pieces": pieces, "merges": model["merges"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="the folder of the real corpora")
    parser.add_argument("-o", type=Path, default=REPOSITORY / "internal/model/subword/testdata/learnt.json")
    args = parser.parse_args()
    if args.data:
        texts = [field for line in lines(args.data / "quora/train.tsv.gz")[:20000] for field in line.split("\t")[:2]]
        # phrasemill counts a very long word in parts.
        write(args.o, [learn([text for text in texts if all(len(w.encode()) < 32 for w in text.split())], 8000)])
    else:
        write(args.o, [learn([row[0] for row in own_rows()[:30]], 330), learn(AWKWARD, 1000)])


if __name__ == "__main__":
    main()

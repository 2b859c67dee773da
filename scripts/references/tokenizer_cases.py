"""Records the ids that Hugging Face's tokenizers gives, and the text that it makes of ids, for internal/model/subword.

With no arguments it makes the committed file. With --data it takes sentences of the real corpora instead, with every
character of Unicode and random mixtures of awkward ones.
"""

import argparse
import random
import unicodedata
from pathlib import Path

from case_files import REPOSITORY, lines, own_rows, write
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

MODELS = [
    "sentence-transformers/all-MiniLM-L6-v2",
    "google-bert/bert-base-cased",
    "FacebookAI/roberta-base",
    "google-t5/t5-small",
    "google/flan-t5-small",
    "FacebookAI/xlm-roberta-base",
]
AWKWARD = [
    "",
    " ",
    "  two  spaces \t and\r\nends  ",
    "caf\u00e9 cafe\u0301 \u212b \u1e69 s\u0323\u0307",
    "İstanbul ΟΔΟΣ Straße ǅ ẞ",
    "ﬁne ½ x² ＡＢＣ ㌔ ™ …",
    "no\u00a0break\u2009thin\u3000wide\u2028line\u0085next",
    "zero\u200bwidth\u200d \ufeffmark soft\u00adhyphen \u202eturn",
    "nul\x00 bell\x07 unit\x1f del\x7f \ufffd \ue000",
    "👩‍👩‍👧 👍🏽 🇳🇿 ❤️ 🫨",
    "车站在哪里？𠮷野家 ひらがな ｶﾞ 한국어 \u1112\u1161\u11ab",
    "где вокзал أَيْنَ स्टेशन कहाँ สถานี",
    "don't I'LL we've 's ''' it’s",
    "[CLS] a[SEP]b [MASK] <s> a <mask> b</s> <unk><pad> <extra_id_0>x",
    "{braces} \\ ^_^ ~ `tick` ▁mark ##piece Ġ",
    "3.14159 1,000,000 ٣٤ Ⅷ",
    "a" * 100 + " " + "b" * 101,
]


def broad_texts(data: Path, sentences: int) -> list[str]:
    rng, texts = random.Random(1), []
    for name in ["quora/train.tsv.gz", "qqp-pos/train.tsv.gz", "paranmt/train.tsv", "lcqmc/dev.tsv", "tcnp/dev.src"]:
        fields = [field for line in lines(data / name) for field in line.split("\t")[:2]]
        odd = [field for field in fields if not field.isascii()]
        texts += rng.sample(fields, min(sentences, len(fields))) + odd[:sentences]
    known = [chr(code) for code in range(0x110000) if unicodedata.category(chr(code)) not in ("Cs", "Cn", "Co")]
    texts += [" ".join(f"a{c}b" for c in known[i : i + 16]) for i in range(0, len(known), 16)]
    parts = sorted({part for text in AWKWARD[:-1] for part in [*text, *text.split(" ")]}) + [" "] * 30
    return texts + ["".join(rng.choices(parts, k=rng.randint(1, 8))) for _ in range(sentences)]


def drawn_ids(size: int, count: int) -> list[list[int]]:
    """Returns what a poor model might write. The low ids have the special tokens and the parts of characters."""
    rng = random.Random(2)
    return [[rng.randrange(rng.choice([5, 300, size + 9])) for _ in range(rng.randint(1, 8))] for _ in range(count)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="the folder of the real corpora")
    parser.add_argument("--sentences", type=int, default=2000, help="how many to take of each corpus")
    parser.add_argument("-o", type=Path, default=REPOSITORY / "internal/model/subword/testdata/cases.json")
    args = parser.parse_args()
    texts = broad_texts(args.data, args.sentences) if args.data else AWKWARD + [row[2] for row in own_rows()[:10]]
    cases = []
    for model in MODELS:
        tokenizer = Tokenizer.from_file(hf_hub_download(model, "tokenizer.json"))
        tokenizer.no_padding()
        tokenizer.no_truncation()
        ids = [e.ids for e in tokenizer.encode_batch_fast(texts)]
        drawn = drawn_ids(tokenizer.get_vocab_size(), len(texts))
        decoded = tokenizer.decode_batch(ids + drawn, skip_special_tokens=True)
        cases.append({"model": model, "texts": texts, "ids": ids, "drawn": drawn, "decoded": decoded})
    write(args.o, cases)


if __name__ == "__main__":
    main()

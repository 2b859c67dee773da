"""Records the logits that transformers gives pairs of texts, with the tiny RoBERTa and a real model of inference.

It needs torch and transformers, and writes the committed file. model_cases.py makes the tiny model.
"""

from typing import Any

import torch
import transformers
from case_files import REPOSITORY, write

TESTDATA = REPOSITORY / "internal/model/encoder/testdata"
PAIRS = [
    ["The dog chased the cat.", "The cat chased the dog."],
    ["The shop opens at nine.", "The shop closes at nine."],
    ["A man plays the guitar.", "A man plays some music."],
    ["i do n't know köln .", "I have never been to Köln."],
]
# The tiny model has 64 positions, so these are cut: the first side, the second, and both.
LONG = [["owls hunt " * 40, "dogs bark"], ["dogs bark", "owls hunt " * 40], ["dogs bark " * 30, "owls hunt " * 40]]


def case(name: str, pairs: list[list[str]]) -> dict[str, Any]:
    source = name if "/" in name else str(TESTDATA / name)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(source, dtype=torch.float32).eval()
    tokenizer: Any
    if "/" in name:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    else:
        tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_file=f"{source}/tokenizer.json")
    want = []
    for first, second in pairs:
        ids = tokenizer.encode(first, second, truncation=True, max_length=model.config.max_position_embeddings - 2)
        want.append([round(x, 6) for x in model(torch.tensor([ids])).logits[0].tolist()])
    labels = [label.lower() for _, label in sorted(model.config.id2label.items())]
    return {"model": name, "labels": labels, "pairs": pairs, "want": want}


def main() -> None:
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    write(
        TESTDATA / "classifier.json", [case("roberta", PAIRS + LONG), case("cross-encoder/nli-MiniLM2-L6-H768", PAIRS)]
    )


if __name__ == "__main__":
    main()

"""Records the logits that transformers gives some words in each place of a text, with a real masked language model.

It needs torch and transformers, and writes the committed file.
"""

from typing import Any

import torch
import transformers
from case_files import REPOSITORY, write

MODEL = "distilbert/distilbert-base-uncased"
TEXTS = ["She sat on the bank of the river.", "The bank raised its fees in Köln."]
WORDS = ["bank", "shore", "lender", "river"]


def case(model: Any, tokenizer: Any, text: str) -> dict[str, Any]:
    logits = model(torch.tensor([tokenizer.encode(text)])).logits[0, 1:-1]
    first_pieces = [tokenizer.encode(word)[1] for word in WORDS]
    want = [[round(x, 4) for x in place] for place in logits[:, first_pieces].tolist()]
    return {"model": MODEL, "text": text, "words": WORDS, "want": want}


def main() -> None:
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    model = transformers.AutoModelForMaskedLM.from_pretrained(MODEL, dtype=torch.float32).eval()
    tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
    write(REPOSITORY / "internal/model/encoder/testdata/masked.json", [case(model, tokenizer, text) for text in TEXTS])


if __name__ == "__main__":
    main()

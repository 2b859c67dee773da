"""Checks that other programs and phrasemill read one another's models, on tiny random ones with real tokenizers.

Usage: check_model_folders.py PHRASEMILL WORK [FAMILY...], with the folder examples on the module path.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import torch
import transformers
from case_files import REPOSITORY
from decode_onnx import greedy
from huggingface_hub import hf_hub_download
from seq2seq_cases import TINY

BERT_FILES = ["vocab.txt", "tokenizer_config.json"]
# Each family has its conditions, and the files of a real tokenizer in the form that its checkpoints have.
FAMILIES = {
    "t5": ("tfidf,lct", "google-t5/t5-small", {"tokenizer.json": "tokenizer.json"}),
    "flan-t5": ("tfidf,pos", "google/flan-t5-small", {"tokenizer.json": "tokenizer.json"}),
    "bart": ("textrank,template", "FacebookAI/roberta-base", {"vocab.json": "vocab.json", "merges.txt": "merges.txt"}),
    "bart-bert": ("tfidf,exemplar", "google-bert/bert-base-cased", {name: name for name in BERT_FILES}),
    "mt5": ("tfidf,pos", "google-t5/t5-small", {"spiece.model": "spiece.model"}),
    "pegasus": ("tfidf,pos", "google-t5/t5-small", {"spiece.model": "spiece.model"}),
    "prophetnet": ("tfidf,exemplar", "sentence-transformers/all-MiniLM-L6-v2", {"vocab.txt": "prophetnet.tokenizer"}),
}
IDS: dict[str, dict[str, Any]] = {
    "t5": {"vocab_size": 32128},
    "flan-t5": {"vocab_size": 32128},
    "bart": {"vocab_size": 50265},
    "bart-bert": {
        "vocab_size": 28996,
        "tokenizer_class": "BertTokenizer",
        "pad_token_id": 0,
        "eos_token_id": 102,
        "decoder_start_token_id": 102,
    },
    "mt5": {"vocab_size": 32128},
    "pegasus": {"vocab_size": 32103},
    "prophetnet": {"vocab_size": 30522, "eos_token_id": 102, "decoder_start_token_id": 102},
}
STEPS = 6
PROGRAM, WORK = sys.argv[1], Path(sys.argv[2])
BUILD = WORK / "build"


def phrasemill(*args: object) -> str:
    return subprocess.run([PROGRAM, *map(str, args)], check=True, stdout=subprocess.PIPE, text=True).stdout


def export(conditions: str, tokenizer: Path, *args: object) -> list[Any]:
    lines = phrasemill("export", BUILD, "--conditions", conditions, "--tokenizer", tokenizer, *args).splitlines()
    return [json.loads(line) for line in lines]


def load(folder: Path) -> Any:
    model, report = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder, output_loading_info=True)
    # Pegasus's sinusoids are computed when they are missing, as they are from its published checkpoints.
    if model.config.model_type == "pegasus":
        report["missing_keys"] = [key for key in report["missing_keys"] if "embed_positions" not in key]
    assert not any(report.values()), (folder, report)
    return model


def is_tied(model: Any) -> bool:
    return bool(torch.equal(model.get_input_embeddings().weight, model.get_output_embeddings().weight))


def make_base(family: str) -> Path:
    """Saves a checkpoint in shards, and checks that phrasemill reads its tokenizer as the family's own class does."""
    _, source, files = FAMILIES[family]
    folder, config = WORK / f"{family}-base", TINY[family.removesuffix("-bert")]()
    config.update(IDS[family] | {"max_position_embeddings": 256})
    model = transformers.AutoModelForSeq2SeqLM.from_config(config)
    if family == "pegasus":
        torch.nn.init.normal_(model.final_logits_bias)
    if family in ("flan-t5", "mt5"):
        model.lm_head.weight = torch.nn.Parameter(torch.randn_like(model.lm_head.weight))
    model.save_pretrained(folder, max_shard_size="1MB")
    for name, saved in files.items():
        shutil.copyfile(hf_hub_download(source, name), folder / saved)
    check_ids(folder, export("none", folder))
    return folder


def check_ids(folder: Path, rows: list[Any]) -> None:
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    assert rows
    for row in rows:
        assert tokenizer(row["input"]).input_ids == row["input_ids"], (folder, row["input"])
        assert tokenizer(row["output"]).input_ids == row["labels"], (folder, row["output"])


def check_folder(folder: Path, conditions: str, reference: Any) -> None:
    """Compares transformers, a stock runtime and phrasemill on a model folder, and the folder with a reference."""
    rows = export(conditions, folder, "--split", "test")
    check_ids(folder, rows)
    model, tokenizer = load(folder), transformers.AutoTokenizer.from_pretrained(folder)
    assert is_tied(model) == is_tied(reference), folder
    inputs = tokenizer(rows[0]["input"], return_tensors="pt")
    result = model.generate(
        **inputs, num_beams=1, length_penalty=1, max_new_tokens=STEPS, output_logits=True, return_dict_in_generate=True
    )
    tokens = result.sequences[0].tolist()
    steps = greedy(folder, rows[0]["input_ids"])
    for want, logits, (token, scores) in zip(tokens[1:], result.logits, steps, strict=False):
        torch.testing.assert_close(torch.tensor(scores), logits[0].log_softmax(-1), atol=1e-4, rtol=0)
        assert token == want, folder
    ours, theirs = (m(**inputs, decoder_input_ids=result.sequences).logits for m in (model, reference))
    torch.testing.assert_close(ours, theirs, atol=0, rtol=0)

    lines = phrasemill("generate", folder, "--build", BUILD, "--split", "test", "--beam", 1, "--max-tokens", STEPS)
    text = " ".join(tokenizer.decode(tokens, skip_special_tokens=True).split())
    assert text and lines.splitlines()[0] == text, (folder, lines, text)
    print(f"{folder.name}: transformers, onnxruntime and phrasemill agree", flush=True)


def check_trained(base: Path | str, conditions: str) -> None:
    folder = WORK / f"{Path(base).name}-trained"
    phrasemill(
        "train", BUILD, "-o", folder, "--model", base, "--conditions", conditions, "--steps", 1, "--batch-size", 2
    )
    model = load(folder)
    assert isinstance(base, str) or is_tied(model) == is_tied(load(base)), folder
    check_folder(folder, conditions, model)


def check_imported(base: Path, conditions: str) -> None:
    """Takes the route for GPUs, with two processes on the CPU."""
    rows, tokenizer, tuned, folder = (Path(f"{base}-{name}") for name in ("rows.jsonl", "tokenizer", "tuned", "import"))
    exported = export(conditions, base, "--save-tokenizer", tokenizer)
    check_ids(tokenizer, exported)
    rows.write_text("".join(json.dumps(row) + "\n" for row in exported[:16]))
    launch = "--standalone --nproc-per-node 2 --local-addr 127.0.0.1".split()
    script = [REPOSITORY / "examples/finetune.py", rows, "--model", base, "--tokenizer", tokenizer, "-o", tuned]
    settings = "--epochs 3 --batch-size 4 --learning-rate 0.02".split()
    command = [sys.executable, "-m", "torch.distributed.run", *launch, *map(str, script), *settings]
    log = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    losses = [float(line.split()[-1]) for line in log.splitlines() if line.startswith("epoch")]
    assert len(losses) == 3 and losses[-1] < losses[0], log
    print(f"{tuned.name}: the loss fell from {losses[0]} to {losses[-1]}", flush=True)
    phrasemill("import", tuned, "-o", folder, "--conditions", conditions, "--build", BUILD)
    assert is_tied(load(tuned)) == is_tied(load(base)), tuned
    check_folder(folder, conditions, load(tuned))


def main() -> None:
    torch.manual_seed(1)
    torch.set_grad_enabled(False)
    transformers.logging.disable_progress_bar()
    examples = REPOSITORY / "examples"
    phrasemill("prepare", examples / "pairs.tsv", "--test", examples / "test.tsv", "-o", BUILD)
    for family in sys.argv[3:] or [*FAMILIES, "transformer"]:
        if family == "transformer":
            check_trained(family, "tfidf,truncated")
            continue
        base, conditions = make_base(family), FAMILIES[family][0]
        check_trained(base, conditions)
        # These two need more embeddings, and one has an output layer of its own.
        if family in ("flan-t5", "bart"):
            check_imported(base, conditions)


if __name__ == "__main__":
    main()

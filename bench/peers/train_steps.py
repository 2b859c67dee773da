"""Fine-tunes a model with PyTorch on given batches, as 'phrasemill train' does, and prints each step's loss as JSON.

It uses the fused AdamW, which is PyTorch's fastest and smallest on a CPU.
"""

import argparse
import json
from pathlib import Path

import torch
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModelForSeq2SeqLM


def padded(batch: list[dict[str, list[int]]], side: str) -> torch.Tensor:
    return pad_sequence([torch.tensor(pair[side]) for pair in batch], batch_first=True, padding_value=-100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("batches", type=Path, help='a JSON list of lists of objects with "Source" and "Labels"')
    parser.add_argument("--model", required=True)
    parser.add_argument("--dropout", type=float, required=True)
    parser.add_argument("--learning-rate", type=float, required=True)
    parser.add_argument("--threads", type=int, required=True)
    parser.add_argument("--dtype", choices=["float32", "float64"], default="float32")
    args = parser.parse_args()
    torch.set_num_threads(args.threads)
    batches = json.loads(args.batches.read_text())
    model = AutoModelForSeq2SeqLM.from_pretrained(args.model, dropout_rate=args.dropout).train()
    model.to(getattr(torch, args.dtype))
    groups = [
        {"params": [p for p in model.parameters() if p.ndim > 1], "weight_decay": 0.01},
        {"params": [p for p in model.parameters() if p.ndim == 1], "weight_decay": 0.0},
    ]
    optimizer = torch.optim.AdamW(groups, lr=args.learning_rate, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda done: 1 - done / len(batches))
    for step, batch in enumerate(batches, 1):
        sources, labels = padded(batch, "Source"), padded(batch, "Labels")
        targets = model.prepare_decoder_input_ids_from_labels(labels)
        logits = model(
            sources.clamp(min=0), attention_mask=sources >= 0, decoder_input_ids=targets, use_cache=False
        ).logits
        loss = cross_entropy(logits.flatten(0, 1), labels.flatten(), label_smoothing=0.1)
        del logits
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
        print(json.dumps({"step": step, "loss": loss.item()}), flush=True)


if __name__ == "__main__":
    main()

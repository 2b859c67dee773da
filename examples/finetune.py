"""Fine-tune a checkpoint on rows from 'phrasemill export --tokenizer', on all of a machine's GPUs, or on its CPU.

Usage: torchrun --standalone --nproc-per-node gpu examples/finetune.py ROWS.jsonl --model NAME --tokenizer DIR -o DIR
"""

import argparse
import json
import os

import torch
import torch.distributed as dist
import transformers


def arguments() -> argparse.Namespace:
    """Read the command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", help="JSON Lines with input_ids and labels")
    parser.add_argument("--model", required=True, help="the checkpoint whose tokenizer the export started from")
    parser.add_argument("--tokenizer", required=True, help="the folder that export --save-tokenizer wrote")
    parser.add_argument("-o", "--output", required=True, help="the folder to give to phrasemill import")
    parser.add_argument("--epochs", type=int, default=3)
    parser.add_argument("--batch-size", type=int, default=32, help="pairs in a step of each process")
    parser.add_argument("--learning-rate", type=float, default=3e-4, help="suits T5; BART wants a tenth of it")
    return parser.parse_args()


def main() -> None:
    """Train one copy of the model on this process's share of the rows. The first process saves it."""
    args = arguments()
    on_gpu = torch.cuda.is_available()
    device = torch.device(f"cuda:{os.environ['LOCAL_RANK']}" if on_gpu else "cpu")
    if on_gpu:
        torch.cuda.set_device(device)
    dist.init_process_group("nccl" if on_gpu else "gloo")
    transformers.set_seed(1 + dist.get_rank())

    tokenizer = transformers.AutoTokenizer.from_pretrained(args.tokenizer)
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(args.model, dtype=torch.float32)
    if len(tokenizer) > model.config.vocab_size:
        # Resizing ties the output layer if the config says so, which that of flan-t5 wrongly does once loaded.
        tied = model.get_output_embeddings().weight is model.get_input_embeddings().weight
        model.config.tie_word_embeddings = tied
        model.resize_token_embeddings(len(tokenizer))
    # This gives every process the first one's weights, and averages the gradients in each backward pass.
    parallel = torch.nn.parallel.DistributedDataParallel(model.to(device).train())

    with open(args.rows, encoding="utf-8") as lines:
        rows = [{"input_ids": row["input_ids"], "labels": row["labels"]} for row in map(json.loads, lines)]
    sampler = torch.utils.data.DistributedSampler(rows)
    pad = transformers.DataCollatorForSeq2Seq(tokenizer)
    batches = torch.utils.data.DataLoader(rows, args.batch_size, sampler=sampler, collate_fn=pad)
    steps = args.epochs * len(batches)
    optimizer = torch.optim.AdamW(model.parameters(), args.learning_rate)
    schedule = transformers.get_linear_schedule_with_warmup(optimizer, steps // 20, steps)

    for epoch in range(args.epochs):
        sampler.set_epoch(epoch)
        total = torch.zeros((), device=device)
        for batch in batches:
            loss = parallel(**batch.to(device)).loss
            loss.backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
            total += loss.detach()
        dist.all_reduce(total)
        if dist.get_rank() == 0:
            print(f"epoch {epoch + 1}: loss {total.item() / len(batches) / dist.get_world_size():.4f}", flush=True)

    if dist.get_rank() == 0:
        model.save_pretrained(args.output)
        tokenizer.save_pretrained(args.output)
    dist.barrier()
    dist.destroy_process_group()


if __name__ == "__main__":
    main()

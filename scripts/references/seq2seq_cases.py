"""Records what transformers computes with tiny random encoder-decoders, and with real ones.

A tiny model's folder holds config.json and model.safetensors, expected.safetensors with the logits
and every gradient, and cases.json with the batch, the losses and the results of the searches.
A real model has one JSON file, with samples in place of whole tensors.
"""

import argparse
import itertools
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest import mock

import torch
import transformers
from case_files import REPOSITORY, own_rows, write
from safetensors.torch import load_file, save_file
from transformers.models.prophetnet.modeling_prophetnet import ProphetNetNgramSelfAttention

TESTDATA = REPOSITORY / "internal/model/seq2seq/testdata"
REAL = ["google-t5/t5-small", "google/flan-t5-small", "facebook/bart-base", "facebook/bart-large-cnn"]
IGNORED = -100
SMOOTHING = 0.1
TOLERANCE = 1e-4
VOCABULARY = 24

# The sizes differ from one another, so that a mistaken axis cannot pass.
T5 = {
    "vocab_size": VOCABULARY,
    "d_model": 12,
    "d_kv": 5,
    "d_ff": 20,
    "num_heads": 3,
    "num_layers": 2,
    "num_decoder_layers": 2,
    "relative_attention_num_buckets": 8,
    "relative_attention_max_distance": 14,
    "decoder_start_token_id": 0,
}
LAYERS = {"vocab_size": VOCABULARY, "encoder_ffn_dim": 20, "decoder_ffn_dim": 16, "max_position_embeddings": 64}
BART = LAYERS | {
    "d_model": 12,
    "encoder_layers": 1,
    "decoder_layers": 2,
    "encoder_attention_heads": 2,
    "decoder_attention_heads": 3,
    "pad_token_id": 1,
    "eos_token_id": 2,
    "forced_eos_token_id": None,
}
PROPHETNET = LAYERS | {
    "hidden_size": 12,
    "num_encoder_layers": 2,  # transformers sizes the decoder's cache by this
    "num_decoder_layers": 2,
    "num_encoder_attention_heads": 2,
    "num_decoder_attention_heads": 3,
    "ngram": 2,
    "num_buckets": 8,
    "relative_max_distance": 14,
    "decoder_start_token_id": 2,
}
TINY: dict[str, Callable[[], Any]] = {
    "t5": lambda: transformers.T5Config(**T5),
    "flan-t5": lambda: transformers.T5Config(**T5, feed_forward_proj="gated-gelu", tie_word_embeddings=False),
    "mt5": lambda: transformers.MT5Config(**T5),
    "bart": lambda: transformers.BartConfig(**BART, decoder_start_token_id=2),
    "pegasus": lambda: transformers.PegasusConfig(
        **BART | {"pad_token_id": 0, "eos_token_id": 1}, scale_embedding=True, activation_function="relu"
    ),
    "prophetnet": lambda: transformers.ProphetNetConfig(**PROPHETNET),
    "transformer": lambda: transformers.MarianConfig(
        **BART, decoder_start_token_id=0, scale_embedding=True, activation_function="relu"
    ),
}

Rows = list[list[int]]


def padded(rows: Rows, filler: int) -> torch.Tensor:
    longest = max(map(len, rows))
    return torch.tensor([row + [filler] * (longest - len(row)) for row in rows])


def encoder_inputs(model: Any, inputs: Rows) -> dict[str, torch.Tensor]:
    mask = padded([[1] * len(row) for row in inputs], 0)
    return {"input_ids": padded(inputs, model.config.pad_token_id), "attention_mask": mask}


@contextmanager
def prophetnet_in_order() -> Iterator[None]:
    """Mends ProphetNet's pass over a whole target, so that it agrees with its cached steps.

    transformers orders the predicting streams' position terms by token, stream and head, and reads
    them by stream, head and token. With one token, as in generation, the two orders are the same.
    """

    def terms(self: Any, states: torch.Tensor, scores: torch.Tensor, _: Any, buckets: torch.Tensor) -> torch.Tensor:
        by_bucket = self.relative_pos_embeddings(states).unflatten(-1, (self.num_buckets, self.num_attn_heads))
        return torch.gather(by_bucket.permute(0, 2, 4, 1, 3), -1, buckets[:, None, None].long().expand_as(scores))

    with mock.patch.object(ProphetNetNgramSelfAttention, "get_predict_relative_pos_embeddings", terms):
        yield


def differentiate(model: Any, inputs: Rows, labels: Rows, smoothing: float) -> tuple[Any, float, dict[str, Any]]:
    """Returns the logits of the labels' tokens, row after row, the loss, and its gradients."""
    targets = padded(labels, IGNORED)
    # Where this buffer is not zero, phrasemill trains it as it does any other bias.
    biases = {name: b.requires_grad_() for name, b in model.named_buffers() if name == "final_logits_bias" and b.any()}
    with prophetnet_in_order():
        result = model(**encoder_inputs(model, inputs), labels=targets, use_cache=False)
    streams = [result.logits, *(result.logits_ngram.unbind(1) if "logits_ngram" in result else [])]
    losses = [
        torch.nn.functional.cross_entropy(logits.transpose(1, 2), targets, label_smoothing=smoothing)
        for logits in streams
    ]
    loss = torch.stack(losses).mean() if smoothing else result.loss
    weights = {name: weight for name, weight in model.named_parameters() if weight.requires_grad} | biases
    gradients = dict(zip(weights, torch.autograd.grad(loss, list(weights.values())), strict=True))
    return result.logits.detach()[targets != IGNORED], loss.item(), gradients


def stepwise_logits(model: Any, inputs: Rows, labels: Rows) -> torch.Tensor:
    """Returns the logits that generation sees, from transformers as it is, when it is led along the labels."""
    targets = padded(labels, IGNORED)
    result = model.generate(
        **encoder_inputs(model, inputs),
        generation_config=settings(model, max_new_tokens=targets.shape[1], output_logits=True),
        prefix_allowed_tokens_fn=lambda row, so_far: [max(0, int(targets[row, len(so_far) - 1]))],
    )
    return torch.stack(result.logits, 1)[targets != IGNORED]


def settings(model: Any, **options: Any) -> Any:
    """Returns the options alone, with none of the checkpoint's own, such as a least length."""
    ids = {name: getattr(model.config, name) for name in ["decoder_start_token_id", "eos_token_id", "pad_token_id"]}
    model.generation_config = transformers.GenerationConfig(**ids)
    return transformers.GenerationConfig(**ids, **options, return_dict_in_generate=True, output_scores=True)


def search(model: Any, inputs: Rows, beam: int, most: int, stopping: bool | str = False) -> dict[str, Any]:
    """A greedy score is the sum of log probabilities, which a beam's divides by its length to the penalty's power."""
    options = {"length_penalty": 1.2, "early_stopping": stopping} if beam > 1 else {}
    config = settings(model, num_beams=beam, num_return_sequences=beam, max_new_tokens=most, **options)
    result = model.generate(**encoder_inputs(model, inputs), generation_config=config)
    end = model.config.eos_token_id
    rows = [row[: row.index(end) + 1] if end in row else row for row in result.sequences[:, 1:].tolist()]
    if beam > 1:
        scores = result.sequences_scores.tolist()
    else:
        steps = model.compute_transition_scores(result.sequences, result.scores, normalize_logits=True)
        scores = [steps[i, : len(row)].sum().item() for i, row in enumerate(rows)]
    found = [{"tokens": row, "score": round(score, 6)} for row, score in zip(rows, scores, strict=True)]
    return {
        "beam": beam,
        "lengthPenalty": options.get("length_penalty", 0),
        "earlyStopping": str(stopping).lower(),
        "maxTokens": most,
        "want": [found[i : i + beam] for i in range(0, len(found), beam)],
    }


def random_model(name: str, seed: int, folder: Path) -> Any:
    """Saves a model and returns it as it loads. The usual start, with tiny weights, would hide mistakes."""
    torch.manual_seed(seed)
    model = transformers.AutoModelForSeq2SeqLM.from_config(TINY[name]())
    if name == "pegasus":
        torch.nn.init.normal_(model.final_logits_bias, std=0.4)
    if name in ("flan-t5", "mt5"):
        model.lm_head.weight = torch.nn.Parameter(model.lm_head.weight.detach().clone())
    for key, weight in model.named_parameters():
        if weight.requires_grad:
            gain = "norm" in key and key.endswith("weight")
            torch.nn.init.normal_(weight, mean=1.0 if gain else 0.0, std=0.15 if key.endswith("bias") else 0.4)
    model.save_pretrained(folder)
    (folder / "generation_config.json").unlink()
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder).eval()
    if name == "pegasus":
        # Its outputs start from the padding token, to which PyTorch passes no gradient here and phrasemill does.
        model.model.decoder.embed_tokens.padding_idx = None
    return model


def varied(found: dict[str, Any]) -> bool:
    best = [hypotheses[0]["tokens"] for hypotheses in found["want"]]
    return len(set(map(len, best))) >= 3 and len(set(itertools.chain(*best))) >= 5


def record_tiny(name: str, folder: Path) -> None:
    # Most random models never end an output, or end all at once.
    for seed in itertools.count():
        model = random_model(name, seed, folder)
        end = [model.config.eos_token_id]
        inputs = [torch.randint(3, VOCABULARY, [n]).tolist() + end for n in [18, 3, 10, 0, 6, 13]]
        labels = [torch.randint(3, VOCABULARY, [n]).tolist() + end for n in [6, 16, 0, 9, 2, 4]]
        if varied(greedy := search(model, inputs, 1, 18)) and varied(beams := search(model, inputs, 4, 18)):
            break
    logits, loss, gradients = differentiate(model, inputs, labels, 0)
    _, smoothed_loss, smoothed = differentiate(model, inputs, labels, SMOOTHING)
    torch.testing.assert_close(stepwise_logits(model, inputs, labels), logits, atol=TOLERANCE, rtol=0)
    tensors = {"logits": logits}
    for kind, values in [("gradient", gradients), ("smoothed", smoothed)]:
        tensors |= {f"{kind}/{key}": value.contiguous() for key, value in values.items()}
    save_file(tensors, folder / "expected.safetensors")
    searches = [greedy, beams, search(model, inputs, 4, 18, True), search(model, inputs, 4, 18, "never")]
    case = {"inputs": inputs, "labels": labels, "loss": loss, "smoothing": SMOOTHING, "smoothedLoss": smoothed_loss}
    write(folder / "cases.json", [case | {"searches": searches}])


def sample(tensor: torch.Tensor, count: int) -> dict[str, Any]:
    """Returns the norm, and the largest element and some evenly spread ones with their flat indices."""
    flat = tensor.flatten()
    at = [int(flat.abs().argmax()), *(len(flat) * (2 * i + 1) // (2 * count) + i for i in range(count))]
    norm, *values = (float(f"{x:.7g}") for x in [flat.double().norm().item(), *flat[at].tolist()])
    return {"norm": norm, "at": at, "values": values}


def record_real(name: str, path: Path) -> None:
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(name, dtype=torch.float32).eval()
    prompt = "translate English to German: " if "t5" in name else ""
    inputs = [tokenizer.encode(prompt + source) for source, _, _ in own_rows()[:3]]
    labels = [tokenizer.encode(target) for _, target, _ in own_rows()[:3]]
    logits, loss, gradients = differentiate(model, inputs, labels, 0)
    case = {"model": name, "inputs": inputs, "labels": labels, "loss": loss}
    case["logits"] = [sample(row, 6) for row in logits]
    case["gradients"] = {key: sample(value, 2) for key, value in gradients.items()}
    write(path, [case | {"searches": [search(model, inputs, beam, 24) for beam in [1, 4]]}])


def assert_same(got: Any, want: Any, where: str) -> None:
    if isinstance(want, dict):
        assert got.keys() == want.keys(), f"{where}: {got.keys() ^ want.keys()} is on one side only"
        for key in want:
            assert_same(got[key], want[key], f"{where}, {key}")
    elif isinstance(want, list):
        assert len(got) == len(want), f"{where}: {got} is not {want}"
        for i, pair in enumerate(zip(got, want, strict=True)):
            assert_same(*pair, f"{where}, {i}")
    elif isinstance(want, float | torch.Tensor):
        torch.testing.assert_close(got, want, atol=TOLERANCE, rtol=0, msg=lambda text: f"{where}: {text}")
    else:
        assert got == want, f"{where}: {got} is not {want}"


def contents(folder: Path) -> dict[str, Any]:
    return {p.name: json.loads(p.read_text()) if p.suffix == ".json" else load_file(p) for p in folder.iterdir()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=list(TINY), help=f"of {[*TINY, *REAL]}; the tiny ones if none")
    parser.add_argument("--check", type=Path, help="write the tiny models here, and compare them with the committed")
    args = parser.parse_args()
    torch.set_num_threads(1)
    transformers.logging.disable_progress_bar()
    transformers.logging.set_verbosity_error()
    for name in args.models:
        if name not in TINY:
            record_real(name, TESTDATA / f"{Path(name).name}.json")
            continue
        record_tiny(name, (args.check or TESTDATA) / name)
        if args.check:
            assert_same(contents(args.check / name), contents(TESTDATA / name), name)
        print(name, "is reproduced" if args.check else "is recorded", flush=True)


if __name__ == "__main__":
    main()

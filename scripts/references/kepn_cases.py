"""Records what KEPN's equations (Lin et al., 2020) give on tiny random models, computed with PyTorch.

It shares no structure with phrasemill's graphs: the blocks are PyTorch's own, each pair runs alone and unpadded, and
the attention joins its operands as equation 13 writes it. The files have the form of seq2seq_cases.py.
"""

import argparse
import json
from pathlib import Path
from typing import Any

import torch
from case_files import write
from safetensors.torch import save_file
from seq2seq_cases import TESTDATA, assert_same, contents
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy, cross_entropy, one_hot, pad

VOCABULARY, WIDTH, HEADS, INNER, LAYERS, START, END, ALPHA = 24, 12, 3, 20, 2, 0, 2, 0.9
# Each has or lacks synonyms, positions and labelling, and has so many slots for its pointer.
MODELS = {
    "kepn": (True, True, True, 0),
    "kepn-ablated": (True, False, False, 0),
    "kepn-plain": (False, False, False, 0),
    "kepn-copying": (True, True, True, 4),
}


def sinusoid(positions: Tensor) -> Tensor:
    angles = positions[:, None] / 10000 ** (torch.arange(0, WIDTH, 2) / WIDTH)
    return torch.stack([angles.sin(), angles.cos()], -1).flatten(1)


class Additive(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.w, self.v = nn.Linear(2 * WIDTH, WIDTH, bias=False), nn.Linear(WIDTH, 1, bias=False)

    def forward(self, draft: Tensor, items: Tensor) -> Tensor:
        joined = torch.cat(torch.broadcast_tensors(draft[:, None], items[None]), -1)
        return torch.softmax(self.v(torch.tanh(self.w(joined)))[..., 0], -1)


class Pointer(nn.Module):
    """Mixes the output layer's distribution with one over the source's words and their synonyms (See et al., 2017)."""

    def __init__(self, slots: int) -> None:
        super().__init__()
        self.generable = VOCABULARY - slots
        self.query, self.key = nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, WIDTH, bias=False)
        self.synonym_key, self.gate = nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, 2)

    def forward(self, draft: Tensor, logits: Tensor, keys: Tensor, ids: list[int]) -> Tensor:
        generated = pad(logits[:, : self.generable].softmax(-1), (0, VOCABULARY - self.generable))
        weights = torch.softmax(self.query(draft) @ keys.T / WIDTH**0.5, -1)
        copied = weights @ one_hot(torch.tensor(ids), VOCABULARY).float()
        gate = self.gate(draft).softmax(-1)
        return torch.log(gate[:, :1] * generated + gate[:, 1:] * copied + 1e-20)


class KEPN(nn.Module):
    def __init__(self, synonyms: bool, positions: bool, labelling: bool, slots: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(VOCABULARY, WIDTH)
        self.encoder = nn.ModuleList(nn.TransformerEncoderLayer(WIDTH, HEADS, INNER, 0) for _ in range(LAYERS))
        self.decoder = nn.ModuleList(nn.TransformerDecoderLayer(WIDTH, HEADS, INNER, 0) for _ in range(LAYERS))
        self.synonym_attention = Additive() if synonyms else None
        self.position_attention = Additive() if positions else None
        self.lm_head = nn.Linear((1 + synonyms + positions) * WIDTH, VOCABULARY, bias=False)
        self.labeller = nn.Linear(WIDTH, 1) if labelling else None
        self.pointer = Pointer(slots) if slots else None

    def embed(self, ids: list[int]) -> Tensor:
        return torch.add(self.embedding(torch.tensor(ids)), sinusoid(torch.arange(len(ids))))

    def forward(self, source: list[int], labels: list[int], synonyms: list[dict[str, Any]]) -> dict[str, Tensor]:
        z, y = self.embed(source), self.embed([START, *labels[:-1]])
        for block in self.encoder:
            z = block(z)
        for block in self.decoder:
            y = block(y, z, tgt_mask=nn.Transformer.generate_square_subsequent_mask(len(y)))
        parts, results = [y], {}
        if self.synonym_attention:
            phrases = [self.embedding(torch.tensor(s["words"])).sum(0, keepdim=True) for s in synonyms]
            s = torch.cat([torch.zeros(0, WIDTH), *phrases])
            results["attention"] = self.synonym_attention(y, s)
            parts.append(results["attention"] @ s)
        if self.position_attention:
            p = sinusoid(torch.tensor([s["position"] for s in synonyms]))
            parts.append(self.position_attention(y, p) @ p)
        if self.labeller:
            results["replaceable"] = self.labeller(z)
        logits = self.lm_head(torch.cat(parts, -1))
        if self.pointer:
            keys = self.pointer.key(z)
            keys = torch.cat([keys, keys[[item["position"] for item in synonyms]] + self.pointer.synonym_key(s)])
            logits = self.pointer(y, logits, keys, source + [item["words"][0] for item in synonyms])
        return results | {"logits": logits}


def renamed(tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    """Returns weights or gradients under phrasemill's names, with the joined matrices cut apart."""
    found: dict[str, Tensor] = {}
    for name, tensor in tensors.items():
        if name.startswith(("encoder", "decoder")):
            last = "norm2" if name.startswith("encoder") else "norm3"
            name = "model." + name.replace(".", ".layers.", 1).replace(last, "final_layer_norm")
        for old, new in {
            "embedding": "model.shared",
            "norm1": "self_attn_layer_norm",
            "norm2": "encoder_attn_layer_norm",
            "multihead_attn": "encoder_attn",
            "linear": "fc",
            ".v.": ".score.",
        }.items():
            name = name.replace(old, new)
        if "in_proj_" in name:
            found |= {name.replace("in_proj_", f"{r}_proj."): t for r, t in zip("qkv", tensor.chunk(3), strict=True)}
        elif ".w." in name:
            found |= {name.replace(".w.", r): t for r, t in zip([".query.", ".key."], tensor.chunk(2, 1), strict=True)}
        else:
            found[name] = tensor
    return {name: tensor.detach().clone().contiguous() for name, tensor in found.items()}


def words(count: int) -> list[int]:
    return list(torch.randint(3, VOCABULARY, [count]).tolist())


def record(name: str, folder: Path) -> None:
    torch.manual_seed(1)
    model = KEPN(*MODELS[name])
    for key, weight in model.named_parameters():
        nn.init.normal_(weight, mean=1.0 if "norm" in key and key.endswith("weight") else 0.0, std=0.4)
    inputs, labels = [words(n) for n in [18, 3, 10, 1, 6, 13]], [[*words(n), END] for n in [6, 16, 0, 9, 2, 4]]
    # A slot is a label only where the source has it.
    slots = range(VOCABULARY - MODELS[name][3], VOCABULARY)
    labels = [
        [3 if i in slots and i not in source else i for i in row] for source, row in zip(inputs, labels, strict=True)
    ]
    synonyms = [
        [{"words": words(1 + i % 3), "position": (5 * i) % len(source)} for i in range(count)]
        for source, count in zip(inputs, [19, 0, 4, 1, 0, 7], strict=True)
    ]
    replaceable = [(torch.rand(len(source)) < 0.5).tolist() for source in inputs]
    outputs = [model(*pair) for pair in zip(inputs, labels, synonyms, strict=True)]
    expected = {key: torch.cat([output[key].flatten() for output in outputs]) for key in outputs[0]}

    targets = torch.tensor([label for row in labels for label in row])
    losses = {"generation": cross_entropy(expected["logits"].view(-1, VOCABULARY), targets, reduction="sum")}
    if model.labeller:
        marks = torch.tensor([float(mark) for row in replaceable for mark in row])
        losses["labelling"] = binary_cross_entropy(expected["replaceable"].sigmoid(), marks, reduction="sum")
        losses["joint"] = ALPHA * losses["generation"] + (1 - ALPHA) * losses["labelling"]
    weights = dict(model.named_parameters())
    for kind, loss in losses.items():
        expected[kind] = (loss / len(targets))[None]
        gradients = torch.autograd.grad(expected[kind], list(weights.values()), retain_graph=True, allow_unused=True)
        used = {key: gradient for key, gradient in zip(weights, gradients, strict=True) if gradient is not None}
        expected |= {f"{kind}/{key}": gradient for key, gradient in renamed(used).items()}

    config = {"model_type": "kepn", "vocab_size": VOCABULARY, "d_model": WIDTH, "activation_function": "relu"}
    config |= {"decoder_start_token_id": START, "eos_token_id": END, "pad_token_id": 1, "max_position_embeddings": 64}
    config |= dict(zip(["synonyms", "synonym_positions", "labelling"], MODELS[name][:3], strict=True))
    if slots:
        config["copy_slots"] = len(slots)
    for side in ["encoder", "decoder"]:
        config |= {f"{side}_layers": LAYERS, f"{side}_attention_heads": HEADS, f"{side}_ffn_dim": INNER}
    folder.mkdir(exist_ok=True)
    (folder / "config.json").write_text(json.dumps(config, indent=2) + "\n")
    save_file(renamed({key: weight.data for key, weight in weights.items()}), folder / "model.safetensors")
    save_file({key: tensor.detach() for key, tensor in expected.items()}, folder / "expected.safetensors")
    write(
        folder / "cases.json", [{"inputs": inputs, "labels": labels, "synonyms": synonyms, "replaceable": replaceable}]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", type=Path, help="write the models here, and compare them with the committed")
    args = parser.parse_args()
    torch.set_num_threads(1)
    for name in MODELS:
        record(name, (args.check or TESTDATA) / name)
        if args.check:
            assert_same(contents(args.check / name), contents(TESTDATA / name), name)
        print(name, "is reproduced" if args.check else "is recorded", flush=True)


if __name__ == "__main__":
    main()

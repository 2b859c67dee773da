"""The teacher of the embedded parser: a chart parser on RoBERTa.

Every span gets a score for each label, and a tree's chance grows with the sum of its spans' scores.
It is far too slow to ship, and good enough to label the open text that the embedded parser learns from.
"""

from __future__ import annotations

import argparse
import random
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import torch
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer

ENCODER = "FacebookAI/roberta-base"
LAYERS = 8  # The layers above these cost time and hold meaning more than syntax.
FROZEN = 2  # Training leaves the lowest layers alone, which saves a sixth of its time.
VECTORS = "sentence-transformers/all-MiniLM-L12-v2"  # It has more whole words in lower case.
HIDDEN = 256
MAX_WORDS = 80
BATCH_PIECES = 400
PLAIN = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "``": '"', "''": '"', "`": "'"}
ATTACHED = re.compile(r"[,.;:?!%)\]]+|n't|'(s|m|d|re|ve|ll)", re.IGNORECASE)  # written with no space before
STRAIGHT = str.maketrans("‘’“”", "''\"\"")


@dataclass
class Sentence:
    """Words, and for training their tags and the labels of each span, outermost first."""

    words: list[str]
    tags: list[str] = field(default_factory=list)
    spans: dict[tuple[int, int], str] = field(default_factory=dict)


def read_tree(line: str) -> Sentence:
    sentence = Sentence([])
    stack: list[tuple[str, int]] = []
    for tag, word, label in re.findall(r"\(([^ ()]+) ([^ ()]+)\)|\(([^ ()]+)|\)", line):
        if word:
            sentence.words.append(word)
            sentence.tags.append(tag)
        elif label:
            stack.append((label, len(sentence.words)))
        else:
            label, start = stack.pop()
            span = (start, len(sentence.words))
            if stack:
                sentence.spans[span] = f"{label} {sentence.spans.get(span, '')}".strip()
    return sentence


def roughen(sentence: Sentence, rng: random.Random) -> Sentence:
    """Drops case and final punctuation at random, since part of the open text has neither."""
    if rng.random() < 0.15:
        sentence = replace(sentence, words=[w if w in PLAIN else w.lower() for w in sentence.words])
    n = len(sentence.words) - 1
    if n > 0 and sentence.tags[n] == "." and rng.random() < 0.2:
        spans: dict[tuple[int, int], str] = {}
        for (i, j), label in sorted(sentence.spans.items()):
            if i < n:
                chain = f"{label} {spans.get((i, min(j, n)), '')}".split()
                spans[i, min(j, n)] = " ".join(dict.fromkeys(chain))
        sentence = Sentence(sentence.words[:n], sentence.tags[:n], spans)
    return sentence


def as_chart(values: Tensor, n: int) -> Tensor:
    """Turns the values of spans in triu_indices order into a table by start and end."""
    i, j = torch.triu_indices(n + 1, n + 1, 1)
    chart = values.new_zeros(len(values), n + 1, n + 1)
    chart[:, i, j] = values
    return chart


def inside(scores: Tensor) -> Tensor:
    """Returns for each span the log of the summed weights of all trees in which it is one node."""
    n = scores.shape[1] - 1
    node = nn.functional.softplus(scores).clone()  # A word is a node with a phrase around it or without.
    row = node.clone()  # one or more nodes side by side
    for length in range(2, n + 1):
        starts = torch.arange(n + 1 - length)
        middles, ends = starts[:, None] + torch.arange(1, length), starts + length
        children = (node[:, starts[:, None], middles] + row[:, middles, ends[:, None]]).logsumexp(-1)
        phrase = children + scores[:, starts, ends]
        node[:, starts, ends] = phrase
        row[:, starts, ends] = torch.logaddexp(phrase, children)
    return node


class Teacher(nn.Module):
    def __init__(self, tags: list[str], labels: list[str]) -> None:
        super().__init__()
        self.tags, self.labels = tags, labels
        self.tokenizer = AutoTokenizer.from_pretrained(ENCODER)
        self.encoder = AutoModel.from_pretrained(
            ENCODER, hidden_dropout_prob=0.0, attention_probs_dropout_prob=0.0, add_pooling_layer=False
        )
        self.encoder.encoder.layer = self.encoder.encoder.layer[:LAYERS]
        self.encoder.embeddings.requires_grad_(False)
        self.encoder.encoder.layer[:FROZEN].requires_grad_(False)
        width = self.encoder.config.hidden_size
        self.tag = nn.Linear(width, len(tags))
        self.fence = nn.Linear(2 * width, 4 * HIDDEN)
        self.length = nn.Embedding(16, HIDDEN)
        nn.init.zeros_(self.length.weight)
        self.norm = nn.LayerNorm(HIDDEN)
        self.label = nn.Linear(HIDDEN, len(labels))
        nn.init.constant_(self.label.bias, -6.0)  # Most spans are no phrase.
        self.pieces: dict[str, list[int]] = {}

    def split(self, word: str) -> list[int]:
        if word not in self.pieces:
            text = PLAIN.get(word, word).translate(STRAIGHT)
            ids = self.tokenizer.encode(text if ATTACHED.fullmatch(text) else " " + text, add_special_tokens=False)
            self.pieces[word] = ids if len(ids) < 6 else ids[:3] + ids[-2:]
        return self.pieces[word]

    def size(self, sentence: Sentence) -> int:
        """Returns the number of pieces that the encoder reads."""
        return 2 + sum(len(self.split(word)) for word in sentence.words)

    def forward(self, batch: list[Sentence]) -> tuple[Tensor, Tensor]:
        """Returns the scores of each word's tags, and of each span's labels in triu_indices order."""
        n = max(len(s.words) for s in batch)
        ids, lasts = [], []
        for s in batch:
            row, last = [self.tokenizer.cls_token_id], [0]
            for word in s.words:
                row += self.split(word)
                last.append(len(row) - 1)
            ids.append(torch.tensor([*row, self.tokenizer.sep_token_id]))
            lasts.append(last + [len(row)] * (n + 2 - len(last)))
        pad = self.tokenizer.pad_token_id
        padded = nn.utils.rnn.pad_sequence(ids, batch_first=True, padding_value=pad)
        states = self.encoder(input_ids=padded, attention_mask=padded != pad).last_hidden_state
        words = states[torch.arange(len(batch))[:, None], torch.tensor(lasts)]
        left, right = self.fence(torch.cat([words[:, :-1], words[:, 1:]], -1)).chunk(2, -1)
        i, j = torch.triu_indices(n + 1, n + 1, 1)
        (a, b), (c, d) = left.index_select(1, i).chunk(2, -1), right.index_select(1, j).chunk(2, -1)
        spans = self.norm(a + c + b * d + self.length((j - i).clamp(max=15))).relu()
        return self.tag(words[:, 1:-1]), self.label(spans)

    def loss(self, batch: list[Sentence]) -> Tensor:
        tag_scores, label_scores = self(batch)
        n = tag_scores.shape[1]
        tags = torch.full((len(batch), n), -100)
        gold = torch.zeros(len(batch), n + 1, n + 1, len(self.labels), dtype=torch.bool)
        for k, s in enumerate(batch):
            tags[k, : len(s.tags)] = torch.tensor([self.tags.index(t) for t in s.tags])
            for (start, end), label in s.spans.items():
                gold[k, start, end, self.labels.index(label if label in self.labels else label.split()[0])] = True
        i, j = torch.triu_indices(n + 1, n + 1, 1)
        lengths = torch.tensor([len(s.words) for s in batch])
        all_trees = inside(as_chart(label_scores.logsumexp(-1), n))[torch.arange(len(batch)), 0, lengths]
        tag_loss = nn.functional.cross_entropy(tag_scores.flatten(0, 1), tags.flatten(), reduction="sum")
        return (tag_loss + all_trees.sum() - label_scores[gold[:, i, j]].sum()) / lengths.sum()

    def parse(self, batch: list[Sentence]) -> Iterator[str]:
        """Yields a tree for each sentence. All must have the same number of words."""
        tag_scores, label_scores = self(batch)
        n = tag_scores.shape[1]
        gain = as_chart(label_scores.logsumexp(-1), n).clamp(min=0)
        gain[:, 0, n] = 1  # The whole sentence must have a label.
        label = as_chart(label_scores.argmax(-1), n).masked_fill(gain == 0, -1)
        cut = torch.zeros_like(label)
        for length in range(2, n + 1):
            starts = torch.arange(n + 1 - length)[:, None]
            middles = starts + torch.arange(1, length)
            best, at = (gain[:, starts, middles] + gain[:, middles, starts + length]).max(-1)
            gain[:, starts[:, 0], starts[:, 0] + length] += best
            cut[:, starts[:, 0], starts[:, 0] + length] = starts[:, 0] + 1 + at
        for s, tags, labels, cuts in zip(
            batch, tag_scores.argmax(-1).tolist(), label.tolist(), cut.tolist(), strict=True
        ):
            leaves = [f"({self.tags[t]} {w})" for t, w in zip(tags, s.words, strict=True)]
            yield f"(ROOT {self.brackets(leaves, labels, cuts, 0, n)})"

    def brackets(self, leaves: list[str], labels: list[list[int]], cuts: list[list[int]], i: int, j: int) -> str:
        text, k = leaves[i], cuts[i][j]
        if j - i > 1:
            text = f"{self.brackets(leaves, labels, cuts, i, k)} {self.brackets(leaves, labels, cuts, k, j)}"
        if labels[i][j] >= 0:
            for label in reversed(self.labels[labels[i][j]].split()):
                text = f"({label} {text})"
        return text


def batches(sentences: list[Sentence], size: Callable[[Sentence], int], rng: random.Random) -> list[list[Sentence]]:
    """Deals sentences into shuffled batches that need little padding."""
    groups: list[list[Sentence]] = [[]]
    for s in sorted(sentences, key=lambda s: size(s) + 1.5 * rng.random()):
        if len(groups[-1]) * size(s) >= BATCH_PIECES:
            groups.append([])
        groups[-1].append(s)
    rng.shuffle(groups)
    return groups


def read_trees(paths: list[Path]) -> list[Sentence]:
    sentences = (read_tree(line) for path in paths for line in path.read_text().splitlines())
    return [s for s in sentences if len(s.words) <= MAX_WORDS]


def train(args: argparse.Namespace) -> None:
    rng = random.Random(1)
    torch.manual_seed(1)
    trees, early = read_trees(args.trees), read_trees(args.early)
    seen = Counter(label for s in trees + early for label in s.spans.values())
    labels = sorted({label if count >= 3 else label.split()[0] for label, count in seen.items()})
    model = Teacher(sorted({t for s in trees + early for t in s.tags}), labels)
    steps = []
    for epoch in range(args.epochs):
        sentences = trees + early if 2 * epoch < args.epochs else trees
        steps += batches([roughen(s, rng) for s in sentences], model.size, rng)
    head = [p for name, p in model.named_parameters() if not name.startswith("encoder.")]
    body = [p for p in model.encoder.parameters() if p.requires_grad]
    optimizer = torch.optim.AdamW(
        [{"params": body, "lr": 1.2e-4}, {"params": head, "lr": 1e-3}], betas=(0.9, 0.98), fused=True
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda k: min((k + 1) / 100, 1 - k / len(steps)))
    total = 0.0
    for step, batch in enumerate(steps, 1):
        loss = model.loss(batch)
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(head + body, 1.0)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
        total += loss.item()
        if step % 100 == 0 or step == len(steps):
            print(f"step {step} of {len(steps)}: loss {total / (step % 100 or 100):.3f}", file=sys.stderr)
            total = 0.0
            torch.save({"tags": model.tags, "labels": labels, "weights": model.state_dict()}, args.model)


def label_text(args: argparse.Namespace) -> None:
    saved = torch.load(args.model)
    model = Teacher(saved["tags"], saved["labels"]).eval()
    model.load_state_dict(saved["weights"])
    # On 8-bit integers the encoder takes little over half of the time.
    weights = {nn.Linear: torch.ao.quantization.per_channel_dynamic_qconfig}
    torch.ao.quantization.quantize_dynamic(model.encoder, weights, inplace=True)
    lines = [Sentence(line.split()) for line in sys.stdin]
    # Sentences with as many words and pieces as each other need no padding.
    shapes: dict[tuple[int, int], list[int]] = {}
    for k, s in enumerate(lines):
        shapes.setdefault((len(s.words), model.size(s)), []).append(k)
    trees: dict[int, str] = {}
    with torch.inference_mode():
        for (n, _), group in shapes.items():
            size = max(1, 600 // n)
            for start in range(0, len(group), size):
                part = group[start : start + size]
                trees.update(zip(part, model.parse([lines[k] for k in part]), strict=True))
    for k in range(len(lines)):
        print(trees[k])


def print_vectors(args: argparse.Namespace) -> None:
    """Prints the principal components of a model's whole-word embeddings, as GloVe text."""
    table = AutoModel.from_pretrained(VECTORS).embeddings.word_embeddings.weight.detach()
    vocabulary = AutoTokenizer.from_pretrained(VECTORS).get_vocab()
    words = sorted(w for w in vocabulary if re.fullmatch("[a-z]{2,}", w))
    rows = nn.functional.normalize(table[[vocabulary[w] for w in words]])
    rows -= rows.mean(0)
    rows = rows @ torch.linalg.svd(rows, full_matrices=False).Vh[: args.size].T
    for word, row in zip(words, (rows / rows.std()).tolist(), strict=True):
        print(word, *(f"{x:.3f}" for x in row))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    command = commands.add_parser("train", help="train on files of one normalised tree a line")
    command.add_argument("model", type=Path)
    command.add_argument("trees", type=Path, nargs="+")
    command.add_argument("--early", type=Path, nargs="*", default=[], help="noisier trees, for the first half")
    command.add_argument("--epochs", type=int, default=4)
    command.set_defaults(run=train)
    command = commands.add_parser("label", help="print a tree for each tokenised line of standard input")
    command.add_argument("model", type=Path)
    command.set_defaults(run=label_text)
    command = commands.add_parser("vectors", help="print word vectors")
    command.add_argument("--size", type=int, default=96)
    command.set_defaults(run=print_vectors)
    args = parser.parse_args()
    args.run(args)


if __name__ == "__main__":
    main()

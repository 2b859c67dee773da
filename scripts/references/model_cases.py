"""Makes two tiny random encoders, and records what the Python packages give with them and with real models.

It needs torch, transformers, sentence-transformers, keybert and bert-score, and writes the committed files.
"""

import re
from functools import partial
from pathlib import Path
from typing import Any

import bert_score
import torch
import transformers
from case_files import REPOSITORY, own_rows, write
from keybert import KeyBERT
from sentence_transformers import SentenceTransformer
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer
from tokenizers import BertWordPieceTokenizer, ByteLevelBPETokenizer, processors

TINY = REPOSITORY / "internal/model/encoder/testdata"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
SIZES = {"hidden_size": 12, "intermediate_size": 20, "num_attention_heads": 3, "num_hidden_layers": 2}
TEXTS = [text for row in own_rows() for text in row]


def save_tiny(name: str, tokenizer: Any, model: Any) -> None:
    # The usual start has no biases and tiny weights, which would hide most mistakes.
    for key, weight in model.named_parameters():
        torch.nn.init.normal_(weight, mean=1.0 if key.endswith("LayerNorm.weight") else 0.0, std=0.4)
    model.save_pretrained(TINY / name)
    tokenizer.save(str(TINY / name / "tokenizer.json"), pretty=False)


def make_tiny() -> None:
    torch.manual_seed(1)
    pieces = BertWordPieceTokenizer()
    pieces.train_from_iterator(TEXTS, vocab_size=250, show_progress=False)
    pieces.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    config = transformers.BertConfig(vocab_size=pieces.get_vocab_size(), max_position_embeddings=64, **SIZES)
    save_tiny("bert", pieces, transformers.BertModel(config))

    pairs = ByteLevelBPETokenizer()
    special = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    pairs.train_from_iterator(TEXTS, vocab_size=350, special_tokens=special, show_progress=False)
    pairs.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    config = transformers.RobertaConfig(vocab_size=350, max_position_embeddings=66, type_vocab_size=1, **SIZES)
    # This one has a task's head, and so a prefix on its weights' names, and is stored in half precision.
    save_tiny("roberta", pairs, transformers.RobertaForSequenceClassification(config).half())


def source(model: str) -> str:
    return model if "/" in model else str(TINY / model)


def short(numbers: Any) -> list[float]:
    return [round(x, 6) for x in numbers.flatten().tolist()]


def encoder_cases() -> list[Any]:
    cases = []
    texts = ["Owls hunt.", "", "a <pad> in Köln", "Dogs bark."]
    for name in ["bert", "roberta"]:
        tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_file=str(TINY / name / "tokenizer.json"))
        model = transformers.AutoModel.from_pretrained(TINY / name, dtype=torch.float32).eval()
        runs = [model(torch.tensor([tokenizer.encode(text)]), output_hidden_states=True) for text in texts]
        for layers in [1, 2]:
            states = [short(run.hidden_states[layers]) for run in runs]
            cases.append({"model": name, "layers": layers, "texts": texts, "want": states})
    texts = [TEXTS[0], " ".join(TEXTS)]
    vectors = SentenceTransformer(MINILM).encode(texts)
    return [*cases, {"model": MINILM, "sentences": True, "texts": texts, "want": [short(v) for v in vectors]}]


def keybert_cases() -> list[Any]:
    model, cases = KeyBERT(MINILM), []
    for _, target, _ in own_rows():
        words = [w for w in dict.fromkeys(re.findall(r"[a-z]{2,}", target.lower())) if w not in ENGLISH_STOP_WORDS]
        for diversity in [0, 0.7] if len(words) > 1 else []:
            best = model.extract_keywords(target, words, top_n=3, use_mmr=diversity > 0, diversity=diversity)
            want = [{"word": word, "score": score} for word, score in best]
            cases.append({"target": target, "candidates": words, "diversity": diversity, "want": want})
    return cases


def chinese_keybert_cases() -> list[Any]:
    model, cases = KeyBERT("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"), []
    for target, words in [
        ("秋天的树叶为什么会变成红色？", "秋天 树叶 变成 红色"),
        ("怎样用Python批量修改照片的名字", "用 python 批量 修改 照片 名字"),
        ("這家餐廳的牛肉麵味道很好，價格也便宜。", "餐廳 牛肉麵 味道 好 價格 便宜"),
    ]:
        best = model.extract_keywords(target, vectorizer=CountVectorizer(analyzer=partial(split, words)), top_n=3)
        want = [{"word": word, "score": score} for word, score in best]
        cases.append({"target": target, "candidates": words.split(), "diversity": 0, "want": want})
    return cases


def split(words: str, _text: str) -> list[str]:
    return words.split()


def bertscore_cases() -> list[Any]:
    _, references, outputs = map(list, zip(*own_rows()[:12], strict=True))
    cases = []
    for model, layer, space in [("bert", 2, False), *[("FacebookAI/roberta-base", 10, s) for s in [False, True]]]:
        scorer = bert_score.BERTScorer(model_type=source(model), num_layers=layer, nthreads=1)
        # transformers 5 passes over the package's request for a space, which transformers 4 granted.
        extra = {"add_prefix_space": True} if space else {}
        scorer._tokenizer = transformers.AutoTokenizer.from_pretrained(source(model), model_max_length=64, **extra)
        want = short(100 * scorer.score(outputs, references)[2])
        case = {"model": model, "layer": layer, "prefixSpace": space}
        cases.append(case | {"outputs": outputs, "references": references, "want": want})
    return cases


def main() -> None:
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    make_tiny()
    write(TINY / "cases.json", encoder_cases())
    write(Path(REPOSITORY, "keywords/testdata/keybert.json"), keybert_cases())
    write(Path(REPOSITORY, "keywords/testdata/keybert_chinese.json"), chinese_keybert_cases())
    write(Path(REPOSITORY, "internal/metrics/testdata/bertscore.json"), bertscore_cases())


if __name__ == "__main__":
    main()

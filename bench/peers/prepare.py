"""The whole of `phrasemill prepare` with the usual tools, as a peer for the benchmark.

Reads a TSV of pairs, writes DIR/train-00000.arrow with a shard's columns, and prints its counts and
the seconds of each stage as JSON. CoreNLP parses each distinct sentence once, on all cores.

With --trees-from it takes tokens and trees from `phrasemill export` instead. Its syntactic views,
exemplar distances and, but for NLTK's lemmas, keywords must then equal phrasemill's. Among exemplars
at the same distance it may pick another. It does less than phrasemill in three ways: synonyms are
not inflected, no index is stored, and nothing is cached.
"""

import argparse
import gzip
import hashlib
import io
import json
import multiprocessing
import os
import re
import subprocess
import tempfile
import time
import unicodedata
import warnings
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from itertools import chain, islice, pairwise, zip_longest
from pathlib import Path
from typing import Any

import networkx as nx
import nltk
import numpy as np
import pyarrow as pa
from nltk.corpus.reader.wordnet import WordNetCorpusReader
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist
from sklearn.feature_extraction.text import TfidfVectorizer

REPOSITORY = Path(__file__).resolve().parents[2]
MODELS = {
    "pcfg": "edu/stanford/nlp/models/lexparser/englishPCFG.ser.gz",
    "sr": "edu/stanford/nlp/models/srparser/englishSR.ser.gz",
}
STOP_WORDS = {
    word
    for line in (REPOSITORY / "parse/english/stopwords.txt").read_text(encoding="utf-8").splitlines()
    if not line.startswith("#")
    for word in line.split()
}
NO_WORD = re.compile(r"-[lr][rsc]b-|:-?[dp]|[\W_]*")
CUT_IN_TWO = {"gonna", "gotta", "wanna", "gimme", "lemme", "ain't", "can't", "shan't", "won't"}
WORDNET_CLASSES = {"NN": "n", "VB": "v", "JJ": "a", "RB": "r"}
INFLECTED_TAGS = {"NNS", "NNPS", "VBD", "VBG", "VBN", "VBZ", "JJR", "JJS", "RBR", "RBS"}
TEXTS = pa.list_(pa.string())
SCHEMA = pa.schema(
    {
        **dict.fromkeys(["id", "source", "target"], pa.string()),
        **dict.fromkeys(["source_tokens", "target_tokens"], TEXTS),
        **dict.fromkeys(["source_tree", "target_tree", "pos", "lct", "lct_truncated", "template"], pa.string()),
        **dict.fromkeys(["conditions_from", "exemplar"], pa.string()),
        "exemplar_distance": pa.float32(),
        "exemplar_by_pos": pa.string(),
        "exemplar_by_pos_distance": pa.float32(),
        **dict.fromkeys(["keywords_tfidf", "keywords_textrank", "keywords_keybert", "synonyms"], TEXTS),
        "synonym_positions": pa.list_(pa.int32()),
        "synonym_labels": pa.list_(pa.bool_()),
    }
)


@dataclass
class Sentence:
    text: str
    fold: str
    tree: str
    lct: str
    truncated: str
    words: list[str]
    tags: list[str]
    lemmas: list[str]
    lowered: frozenset[str]
    content: list[int]  # the positions of the words that may be keywords


Row = tuple[Sentence, Sentence]


@cache
def fold(text: str) -> str:
    """The form in which two sentences are the same."""
    kept = re.sub(r"(?<!\d)\.|\.(?!\d)|[\s`]", "", text.lower())
    return "".join(c for c in kept if c in "#." or unicodedata.category(c)[0] != "P") or text


def read_pairs(path: Path, counts: Counter[str]) -> list[tuple[str, str]]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig", newline="\n") as file:
        lines = [[" ".join(unicodedata.normalize("NFC", cell).split()) for cell in line.split("\t")] for line in file]
    source, target = 0, 1
    for names in (("source", "target"), ("question1", "question2")):
        if lines and set(names) <= set(lines[0]):
            source, target = map(lines.pop(0).index, names)
    pairs: dict[tuple[str, str], tuple[str, str]] = {}
    for cells in lines:
        if len(cells) <= max(source, target) or not cells[source] or not cells[target]:
            outcome = "rejected"
        elif (key := (fold(cells[source]), fold(cells[target]))) in pairs:
            outcome = "duplicate"
        elif key[0] == key[1]:
            outcome = "identical"
        else:
            outcome, pairs[key] = "kept", (cells[source], cells[target])
        counts.update(["read", outcome])
    return list(pairs.values())


def older_scheme(tree: Any) -> list[Any]:
    if isinstance(tree[0], str):
        tag = "TO" if tree[0].lower() == "to" and tree.label() == "IN" else tree.label().replace("HYPH", ":")
        return [nltk.Tree(tag, [tree[0]])]
    children = [node for child in tree for node in older_scheme(child)]
    return children if tree.label() == "NML" else [nltk.Tree(tree.label().split("-")[0], children)]


def run_corenlp(texts: list[str], model: str, workers: int) -> dict[str, tuple[list[str], str]]:
    environment = {**os.environ, "CORENLP_MODELS": "models models-english"}
    jars = subprocess.check_output([REPOSITORY / "scripts/corenlp.sh", "classpath"], env=environment, text=True)
    with tempfile.TemporaryDirectory() as work:
        (Path(work) / "in").write_text("\n".join(texts), encoding="utf-8")
        properties = {
            "annotators": "tokenize,pos,parse",
            "tokenize.options": "splitHyphenated=false,splitForwardSlash=false,untokenizable=allKeep",
            "ssplit.eolonly": "true",
            "parse.model": model,
            "parse.buildgraphs": "false",  # dependencies are not needed
            "nthreads": str(workers),
            "outputFormat": "json",
            "output.prettyPrint": "false",
            "file": "in",
        }
        java = ["java", "-Xmx3g", "-XX:+UseParallelGC", "-cp", jars.strip()]
        flags = chain.from_iterable((f"-{name}", value) for name, value in properties.items())
        subprocess.run([*java, "edu.stanford.nlp.pipeline.StanfordCoreNLP", *flags], cwd=work, check=True, stdout=2)
        answers = json.loads((Path(work) / "in.json").read_bytes())["sentences"]
    parses = {}
    for text, answer in zip(texts, answers, strict=True):
        tree = older_scheme(nltk.Tree.fromstring(answer["parse"], leaf_pattern=r"[^ \n()]+"))[0]
        parses[text] = [token["word"] for token in answer["tokens"]], " ".join(str(tree).split())
    return parses


def read_export(path: Path) -> dict[str, tuple[list[str], str]]:
    with path.open(encoding="utf-8") as file:
        rows = [json.loads(line) for line in file]
    return {row[side]: (row[f"{side}_tokens"], row[f"{side}_tree"]) for row in rows for side in ("source", "target")}


def content_positions(words: list[str]) -> list[int]:
    plain = [re.sub("[’´‘`]", "'", word.lower()) for word in words]
    pieces = {j for i, pair in enumerate(pairwise(plain)) if "".join(pair) in CUT_IN_TWO for j in (i, i + 1)}
    pieces |= {i for i, word in enumerate(plain) if word.endswith("n") and plain[i + 1 : i + 3] == ["'", "t"]}
    return [
        i
        for i, word in enumerate(plain)
        if not (i in pieces or word in STOP_WORDS or word.strip("'-–—.…*_") in STOP_WORDS or NO_WORD.fullmatch(word))
    ]


@cache
def lemma(word: str, tag: str, wordnet: WordNetCorpusReader) -> str:
    if tag not in INFLECTED_TAGS:
        return word
    # The public morphy stops at the word itself where WordNet lists it, as it does "ways".
    bases: list[str] = [base for base in wordnet._morphy(word, WORDNET_CLASSES[tag[:2]]) if base != word]
    return bases[0] if bases else word


def analyse(text: str, words: list[str], tree: str, wordnet: WordNetCorpusReader) -> Sentence:
    leaf = r" \(([^ ()]+) [^()]+\)"
    lct, truncated, tags = re.sub(leaf, r" (\1)", tree), re.sub(leaf, "", tree), re.findall(leaf, tree)
    lowered = frozenset(word.lower() for word in words)
    lemmas = [lemma(word.lower(), tag, wordnet) for word, tag in zip(words, tags, strict=True)]
    return Sentence(text, fold(text), tree, lct, truncated, words, tags, lemmas, lowered, content_positions(words))


def find_exemplars(rows: list[Row], keys: dict[str, list[str]], overlap: float, workers: int) -> list[Any]:
    """For each row, an eligible sentence under the nearest key and its distance, or None."""
    # One character a token puts cdist on its SIMD path.
    alphabet: dict[str, str] = defaultdict(lambda: chr(len(alphabet) + 1))
    packed = {text: "".join(alphabet[token] for token in key) for text, key in keys.items()}
    dictionary: dict[str, list[Sentence]] = defaultdict(list)
    for sentence in {s.text: s for row in rows for s in row}.values():
        dictionary[packed[sentence.text]].append(sentence)

    def eligible(row: Row, key: str) -> str | None:
        source, target = row
        sentences = dictionary[key]
        start = zlib.crc32(target.text.encode())  # spreads a common key's rows over its sentences
        for i in range(len(sentences)):
            s = sentences[(start + i) % len(sentences)]
            shared = len(s.lowered & target.lowered)
            if shared / (len(s.lowered) + len(target.lowered) - shared) <= overlap:
                if s.fold not in (source.fold, target.fold):
                    return s.text
        return None

    # A row that its own key serves needs no search, and the rest share one search a key.
    found: list[Any] = [None] * len(rows)
    waiting = defaultdict(list)
    for i, row in enumerate(rows):
        if text := eligible(row, packed[row[1].text]):
            found[i] = text, 0.0
        else:
            waiting[packed[row[1].text]].append(i)
    choices, queries = list(dictionary), sorted(waiting, key=len)
    for at in range(0, len(queries), 512):
        block = queries[at : at + 512]
        matrix = cdist(block, choices, scorer=Levenshtein.normalized_distance, dtype=np.float32, workers=workers)
        for query, distances in zip(block, matrix, strict=True):
            for i in waiting[query]:
                for k in nearest_first(distances):
                    if text := eligible(rows[i], choices[k]):
                        found[i] = text, float(distances[k])
                        break
    return found


def nearest_first(distances: Any) -> Iterator[int]:
    """Sorts all of the distances only if the nearest few do not serve."""
    few = np.argpartition(distances, min(16, len(distances) - 1))[:16]
    yield from few[np.argsort(distances[few])]
    yield from np.argsort(distances)


def content(sentence: Sentence) -> list[str]:
    return [sentence.words[i].lower() for i in sentence.content]


def best(row: Row, scores: dict[str, float]) -> list[str]:
    source, target = row
    spellings: dict[str, str] = {}
    known = source.lowered.union(source.lemmas)
    for i in target.content:
        if known.isdisjoint([target.words[i].lower(), target.lemmas[i]]):
            spellings.setdefault(target.words[i].lower(), target.words[i])
    return [spellings[word] for word in sorted(spellings, key=lambda word: -round(scores.get(word, 0), 9))[:3]]


def tfidf_keywords(rows: list[Row]) -> list[list[str]]:
    vectorizer = TfidfVectorizer(analyzer=content, norm=None).fit(chain.from_iterable(rows))
    idf = dict(zip(vectorizer.get_feature_names_out(), vectorizer.idf_.tolist(), strict=True))
    return [best(row, {word: n * idf[word] for word, n in Counter(content(row[1])).items()}) for row in rows]


def textrank_keywords(job: tuple[Row, float]) -> list[str]:
    row, tolerance = job
    if len(unranked := best(row, {})) < 2:
        return unranked
    graph = nx.Graph((a, b) for a, b in pairwise(content(row[1])) if a != b)
    return best(row, nx.pagerank(graph, tol=tolerance, max_iter=1000))


class FolderWordNet(WordNetCorpusReader):
    """Reads Debian's wordnet-base, which lacks two files that synonyms do not need."""

    def open(self, file: str) -> Any:
        return io.StringIO("".join(f"{i} file{i} 0\n" for i in range(45))) if file == "lexnames" else super().open(file)

    def map_wn(self, version: str = "wordnet") -> None:
        return None


def open_wordnet(folder: Path) -> WordNetCorpusReader:
    nltk.data.path.append(str(folder))
    with warnings.catch_warnings(action="ignore"):  # about other languages
        return FolderWordNet(str(folder), None)


def find_synonyms(
    sentences: list[Sentence], wordnet: WordNetCorpusReader
) -> list[tuple[list[str], list[int], list[bool]]]:
    @cache
    def look_up(word: str, tag: str) -> list[str]:
        if tag[:2] not in WORDNET_CLASSES or tag.startswith("NNP"):
            return []
        pos = WORDNET_CLASSES[tag[:2]]
        own = {word.lower(), wordnet.morphy(word.lower(), pos)}
        names = (name for synset in wordnet.synsets(word, pos)[:3] for name in synset.lemma_names())
        found = dict.fromkeys(name.replace("_", " ") for name in names if name.lower() not in own)
        return [name.capitalize() if word[0].isupper() else name for name in found]

    results = []
    for s in sentences:
        lists = {i: look_up(s.words[i], s.tags[i]) for i in s.content}
        rounds = zip_longest(*([(name, i) for name in names] for i, names in lists.items()))
        pairs = list(islice(filter(None, chain.from_iterable(rounds)), 15))
        results.append(
            ([p[0] for p in pairs], [p[1] for p in pairs], [bool(lists.get(i)) for i in range(len(s.words))])
        )
    return results


def row_columns(source: Sentence, target: Sentence) -> dict[str, Any]:
    masked = ("[MASK]" if tag[:2] in WORDNET_CLASSES else w for w, tag in zip(target.words, target.tags, strict=True))
    return {
        "id": hashlib.sha256(f"{source.text}\t{target.text}".encode()).hexdigest()[:16],
        "source": source.text,
        "target": target.text,
        "source_tokens": source.words,
        "target_tokens": target.words,
        "source_tree": source.tree,
        "target_tree": target.tree,
        "pos": " ".join(target.tags),
        "lct": target.lct,
        "lct_truncated": target.truncated,
        "template": " ".join(masked),
        "conditions_from": "target",
    }


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("input", type=Path, help="two columns, or a header with source and target")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="DIR")
    parser.add_argument("--parser", choices=MODELS, default="pcfg", help="CoreNLP's default, or its shift-reduce")
    parser.add_argument("--trees-from", type=Path, metavar="JSONL", help="an export of a build of the same input")
    parser.add_argument("--wordnet", type=Path, default=Path("/usr/share/wordnet"), metavar="DIR")
    parser.add_argument("--max-overlap", type=float, default=0.5)
    parser.add_argument("--workers", type=int, default=os.cpu_count())
    return parser.parse_args()


def main() -> None:
    args = arguments()
    counts = Counter(dict.fromkeys(["read", "rejected", "identical", "duplicate", "kept"], 0))
    seconds: dict[str, float] = {}

    @contextmanager
    def stage(name: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        seconds[name] = round(time.perf_counter() - start, 3)

    with stage("ingest"):
        pairs = read_pairs(args.input, counts)
        texts = list(dict.fromkeys(chain.from_iterable(pairs)))
    with stage("parse"):
        if args.trees_from:
            parses = read_export(args.trees_from)
        else:
            parses = run_corenlp(texts, MODELS[args.parser], args.workers)
        wordnet = open_wordnet(args.wordnet)
        sentences = {text: analyse(text, *parses[text], wordnet) for text in texts}
        rows = [(sentences[source], sentences[target]) for source, target in pairs]
        records = [row_columns(*row) for row in rows]
    with stage("exemplars"):
        by_tree = {text: re.findall(r"\([^ ()]+|\)", s.truncated) for text, s in sentences.items()}
        for name, keys in (("exemplar", by_tree), ("exemplar_by_pos", {t: s.tags for t, s in sentences.items()})):
            for record, found in zip(records, find_exemplars(rows, keys, args.max_overlap, args.workers), strict=True):
                record[name], record[f"{name}_distance"] = found or (None, None)
    with stage("keywords"), multiprocessing.Pool(args.workers) as pool:
        # Comparing ranks needs a finer tolerance than networkx's own, which timed runs keep.
        tolerance = 1e-13 if args.trees_from else 1e-6
        ranked = pool.map_async(textrank_keywords, [(row, tolerance) for row in rows], chunksize=256)
        for record, tfidf, textrank in zip(records, tfidf_keywords(rows), ranked.get(), strict=True):
            record["keywords_tfidf"], record["keywords_textrank"] = tfidf, textrank
    with stage("synonyms"):
        for record, columns in zip(records, find_synonyms([row[0] for row in rows], wordnet), strict=True):
            record["synonyms"], record["synonym_positions"], record["synonym_labels"] = columns
    with stage("write"):
        args.output.mkdir(parents=True, exist_ok=True)
        with pa.ipc.new_stream(str(args.output / "train-00000.arrow"), SCHEMA) as writer:
            writer.write_table(pa.Table.from_pylist(records, SCHEMA))
    print(json.dumps({"counts": counts, "sentences": len(texts), "seconds": seconds}))


if __name__ == "__main__":
    main()

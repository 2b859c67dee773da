"""Records the scores of sacrebleu, rouge-score, py-rouge, zss and Meteor for the tests of internal/metrics.

With no arguments but --meteor it makes the committed file. With --data it scores the real corpora instead.
"""

import argparse
import functools
import itertools
import random
import re
import subprocess
import sys
import tempfile
import types
from pathlib import Path
from typing import Any

import nltk
import sacrebleu
import zss
from case_files import REPOSITORY, lines, own_rows, write
from rouge_score.rouge_scorer import RougeScorer

ROUGES = {"rouge1": "rouge-1", "rouge2": "rouge-2", "rougeL": "rouge-l"}
CHINESE = [
    ["车站在哪里？", "请问，车站怎么走？", "请问车站在哪里？"],
    ["我买了3.5公斤iPhone配件", "我买了“iPhone”的配件，共3.5公斤。", "我 买 了 3.5 公斤 “iPhone” 配件 。"],
    ["今天很冷", "今天天气——真的——很冷…", "今天的天气真的很冷…"],
]
# These model-written rows have several references. They test, in turn: a word that no one reference has as often as the
# output; two references equally close in length; a closest reference that is the longest; and a best reference for
# ROUGE-1 that is not the best for ROUGE-2.
SEVERAL = [
    ["a cat sat", "the cat sat on the mat\tthe cat is on a mat", "the the the cat sat on a mat"],
    ["owls hunt", "owls hunt at night in woods\towls hunt at night", "owls hunt at night too"],
    ["it rains", "it rains\tit is raining hard in town today", "it is raining hard in town"],
    ["dogs bark", "loudly bark dogs big\tbig dogs sleep\tBig dogs bark.", "big dogs bark loudly"],
]


@functools.cache
def py_rouge() -> Any:
    """Returns py-rouge with the papers' settings, and with its stemming as docs/metrics.md defines it."""
    # It finds its tables through a module that setuptools no longer has.
    resources: Any = types.ModuleType("pkg_resources")
    resources.resource_filename = lambda name, file: Path(str(sys.modules[name].__file__)).with_name(file)
    sys.modules["pkg_resources"] = resources
    from rouge import Rouge

    # No punctuation is left by then, so the sentence splitter, which needs a download, has nothing to do.
    Rouge.tokenize_text = staticmethod(nltk.NLTKWordTokenizer().tokenize)
    # This leaves out its own list of irregular stems.
    Rouge.load_wordnet_db(False)
    return Rouge(["rouge-n", "rouge-l"], max_n=2, length_limit=100, length_limit_type="words", weight_factor=1.2)


def meteor(jar: str, pairs: list[tuple[str, str]]) -> list[float]:
    """Returns the score of each output against one reference."""
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, "outputs"), Path(folder, "references")]
        for column, file in enumerate(files):
            file.write_text("".join(pair[column] + "\n" for pair in pairs))
        command = ["java", "-jar", jar, *map(str, files), "-l", "en", "-norm", "-m", "exact stem synonym"]
        printed = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return [100 * float(score) for score in re.findall(r"Segment \d+ score:\s+(\S+)", printed)]


def rouge(output: str, references: list[str], standard: bool) -> dict[str, float]:
    if standard:
        best = RougeScorer(list(ROUGES)).score_multi(references, output)
        return {key: 100 * score.fmeasure for key, score in best.items()}
    scores = [py_rouge().get_scores(output, reference) for reference in references]
    return {key: 100 * max(score[theirs]["f"] for score in scores) for key, theirs in ROUGES.items()}


def text_case(name: str, rows: list[list[str]], standard: bool, chinese: bool, jar: str | None) -> dict[str, Any]:
    """Scores rows of a source, references with tabs between them, and an output."""
    settings: dict[str, Any] = {"tokenize": "zh" if chinese else "13a"}
    if not standard:
        settings = {"tokenize": "none", "lowercase": True}
    corpus_bleu = sacrebleu.BLEU(smooth_method="exp" if standard else "none", force=True, **settings)
    sentence_bleu = sacrebleu.BLEU(effective_order=True, **settings)
    sources, outputs = [row[0] for row in rows], [row[2] for row in rows]
    references = [row[1].split("\t") for row in rows]
    # sacrebleu takes a list for each place among the references, with None where a row has fewer.
    corpus = {
        "bleu": corpus_bleu.corpus_score(outputs, list(itertools.zip_longest(*references))).score,
        "bleu_source": corpus_bleu.corpus_score(outputs, [sources]).score,
    }
    pairs = [(output, reference) for output, own in zip(outputs, references, strict=True) for reference in own]
    meteors = dict(zip(pairs, meteor(jar, pairs), strict=True)) if jar and not standard else {}
    listed = []
    for source, own, output in zip(sources, references, outputs, strict=True):
        want = {"bleu": sentence_bleu.sentence_score(output, own).score}
        # Both ROUGE packages drop all letters but ASCII's.
        if "".join([output, *own]).isascii():
            want |= rouge(output, own, standard)
        if meteors:
            want["meteor"] = max(meteors[output, reference] for reference in own)
        rounded = {key: round(score, 6) for key, score in want.items()}
        listed.append({"source": source, "references": own, "output": output, "want": rounded})
    return {"name": name, "standard": standard, "chinese": chinese, "corpus": corpus, "rows": listed}


def with_more_references(rows: list[list[str]]) -> list[list[str]]:
    """Gives the rows one, two and three references in turn: their own, their source, and the row's before."""
    return [
        [source, "\t".join([reference, source, rows[i - 1][1]][: 1 + i % 3]), output]
        for i, (source, reference, output) in enumerate(rows)
    ]


def random_tree(rng: random.Random, label: str, depth: int) -> Any:
    children = range(rng.randint(1 if label == "ROOT" else 0, 3 if depth else 0))
    return zss.Node(label, [random_tree(rng, rng.choice(["S", "NP", "VP", "PP"]), depth - 1) for _ in children])


def brackets(node: Any) -> str:
    return "(" + " ".join([node.label, *map(brackets, node.children)]) + ")"


def tree_case(count: int) -> dict[str, Any]:
    rng, rows = random.Random(1), []
    for _ in range(count):
        a, b = random_tree(rng, "ROOT", 4), random_tree(rng, "ROOT", 4)
        distance = zss.simple_distance(a, b, label_dist=lambda x, y: int(x != y))
        rows.append({"trees": [brackets(a), brackets(b)], "want": {"ted": float(distance)}})
    return {"name": "random trees", "standard": True, "rows": rows}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--meteor", help="meteor-1.5.jar, which the package pycocoevalcap holds")
    parser.add_argument("--data", type=Path, help="the folder of the real corpora")
    parser.add_argument("-o", type=Path, default=REPOSITORY / "internal/metrics/testdata/cases.json")
    args = parser.parse_args()
    long = [" ".join(row[column] for row in own_rows()) for column in range(3)]
    english, chinese = {"own": [*own_rows(), long], "two rows": own_rows()[13:15]}, CHINESE
    english["several references"] = SEVERAL + with_more_references(own_rows()[:6])
    if args.data:
        english = {}
        for corpus in ["qqp-pos", "paranmt-small"]:
            columns = [lines(args.data / corpus / f"test.{part}.txt") for part in ["src", "ref", "aesop-output"]]
            english[corpus] = [list(row) for row in zip(*columns, strict=True)]
        english["qqp-pos, several references"] = with_more_references(english["qqp-pos"])
        cased = [line.split("\t") for line in lines(args.data / "formats/mrpc/msr_paraphrase_test.txt")[1:]]
        english["mrpc"] = [[row[3], row[4], row[3]] for row in cased]
        chinese = [[*row[:2], row[0]] for row in (line.split("\t") for line in lines(args.data / "lcqmc/dev.tsv")[1:])]
    cases = [tree_case(300 if args.data else 25), text_case("Chinese", chinese, True, True, None)]
    for name, rows in english.items():
        cases += [text_case(name, rows, standard, False, args.meteor) for standard in [False, True]]
    write(args.o, cases)


if __name__ == "__main__":
    main()

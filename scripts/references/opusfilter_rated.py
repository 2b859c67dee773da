"""Prints the share of rated pairs that OpusFilter's usual filters keep, for the comparison in the docs.

It reads the second, fourth and further pairs of the STS and PAWS files: the half that no threshold is chosen on.
Each filter has its default settings, and is told only that both sides are English in Latin letters.
"""

import argparse
from pathlib import Path
from typing import Any

from case_files import lines
from opusfilter import filters, lid

Pair = tuple[str, str]


def usual_filters() -> list[Any]:
    return [
        filters.LengthFilter(),
        filters.LengthRatioFilter(),
        filters.LongWordFilter(),
        filters.HtmlTagFilter(),
        filters.CharacterScoreFilter(scripts=["Latin", "Latin"]),
        lid.LangidFilter(languages=["en", "en"]),
        filters.TerminalPunctuationFilter(),
        filters.NonZeroNumeralsFilter(),
    ]


def odd_rows(path: Path) -> list[tuple[Pair, float]]:
    rows = [line.split("\t") for line in lines(path)[1:]]
    return [((first, second), float(rating)) for first, second, rating in rows[1::2]]


def report(name: str, pairs: list[Pair]) -> None:
    kept = pairs
    drops = []
    for step in usual_filters():
        passed = list(step.filter(kept))
        if len(passed) < len(kept):
            drops.append(f"{type(step).__name__} drops {len(kept) - len(passed)}")
        kept = passed
    print(f"{name}: {len(kept)} of {len(pairs)} kept, {len(kept) / len(pairs):.1%} ({', '.join(drops)})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rated", type=Path, help="the folder of stsb-dev.tsv and paws-dev.tsv.gz")
    folder = parser.parse_args().rated
    sts = odd_rows(folder / "stsb-dev.tsv")
    paws = odd_rows(folder / "paws-dev.tsv.gz")
    report("STS, rated 4 or more", [pair for pair, score in sts if score >= 4])
    report("STS, rated 3 or less", [pair for pair, score in sts if score <= 3])
    report("PAWS, paraphrases", [pair for pair, label in paws if label == 1])
    report("PAWS, others", [pair for pair, label in paws if label == 0])


if __name__ == "__main__":
    main()

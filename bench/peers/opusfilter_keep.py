"""Prints, as a JSON list, whether OpusFilter's usual filters keep each pair.

Each filter has its default settings, and is told only that both sides are English in Latin letters.
"""

import argparse
import json
from pathlib import Path
from typing import Any

from opusfilter import filters, lid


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path, help="a JSON list of lists of two texts")
    pairs = json.loads(parser.parse_args().pairs.read_text())
    verdicts = [step.decisions(pairs) for step in usual_filters()]
    print(json.dumps([all(of_pair) for of_pair in zip(*verdicts, strict=True)]))


if __name__ == "__main__":
    main()

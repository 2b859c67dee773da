"""What the scripts that record reference results share: their text, and how they write."""

import gzip
import json
from pathlib import Path
from typing import Any

REPOSITORY = Path(__file__).resolve().parents[2]


def lines(path: Path) -> list[str]:
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return data.decode().removesuffix("\n").split("\n")


def own_rows() -> list[list[str]]:
    """Returns the source, reference and output of each model-written row of pairs.tsv."""
    return [line.split("\t") for line in lines(Path(__file__).with_name("pairs.tsv"))]


def write(path: Path, cases: list[Any]) -> None:
    """Writes a JSON list with one case a line."""
    body = ",\n".join(json.dumps(case, separators=(",", ":")) for case in cases)
    path.write_text(f"[\n{body}\n]\n")

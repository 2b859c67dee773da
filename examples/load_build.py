"""Load the current build of an output folder with pyarrow and with Hugging Face datasets.

Usage: python examples/load_build.py DIR
"""

import json
import sys
from pathlib import Path

import datasets
import pyarrow as pa


def shards_by_split(out: Path) -> dict[str, list[str]]:
    """Return the paths of the current build's shards, in the order of the input."""
    # Follow the link once: a nightly run may publish a new build meanwhile.
    build = (out / "current").resolve(strict=True)
    manifest = json.loads((build / "manifest.json").read_text(encoding="utf-8"))
    if manifest["format_version"] != 1:
        raise ValueError(f"{build} has format version {manifest['format_version']}, not 1")
    paths: dict[str, list[str]] = {}
    for shard in manifest["shards"]:
        path = build / shard["path"]
        # A stream that was cut between two batches reads without an error.
        if path.stat().st_size != shard["size"]:
            raise ValueError(f"{path} is damaged: see 'phrasemill verify'")
        paths.setdefault(shard["split"], []).append(str(path))
    return paths


def load_table(paths: list[str]) -> pa.Table:
    """Map shards into memory as one Arrow table."""
    return pa.concat_tables(pa.ipc.open_stream(pa.memory_map(path)).read_all() for path in paths)


def load_dataset(paths: list[str]) -> datasets.Dataset:
    """Map shards into memory as one dataset."""
    return datasets.concatenate_datasets([datasets.Dataset.from_file(path) for path in paths])


def main() -> None:
    """Print the size and the first row of each split."""
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    for split, paths in shards_by_split(Path(sys.argv[1])).items():
        print(f"{split}: {load_table(paths).num_rows} rows")
        first = load_dataset(paths)[0]
        for column in ("source", "target", "exemplar", "keywords_tfidf"):
            print(f"  {column}: {first[column]}")


if __name__ == "__main__":
    main()

"""Check a build, its exports and its report with readers that share no code with phrasemill.

Usage: python .ci/check_readers.py PHRASEMILL DIR...
"""

import csv
import hashlib
import io
import json
import math
import subprocess
import sys
import tempfile
from collections import Counter
from fractions import Fraction
from pathlib import Path
from typing import Any

import datasets
import pyarrow as pa
import pyarrow.parquet as pq

Row = dict[str, Any]

TEXT, TEXTS = pa.string(), pa.list_(pa.string())
COLUMNS = {
    **dict.fromkeys(["id", "source", "target", "source_tree", "target_tree", "conditions_from", "corpus"], TEXT),
    **dict.fromkeys(["pos", "lct", "lct_truncated", "template", "exemplar", "exemplar_by_pos"], TEXT),
    **dict.fromkeys(["source_tokens", "target_tokens", "synonyms"], TEXTS),
    **dict.fromkeys(["keywords_tfidf", "keywords_textrank", "keywords_keybert"], TEXTS),
    **dict.fromkeys(["exemplar_distance", "exemplar_by_pos_distance", "meaning"], pa.float32()),
    "synonym_positions": pa.list_(pa.int32()),
    "synonym_labels": pa.list_(pa.bool_()),
}


def expect(what: str, got: Any, want: Any) -> None:
    """Fail with the first difference, if there is one."""
    if got == want:
        return
    if isinstance(got, list) and isinstance(want, list) and len(got) == len(want):
        got, want = next((g, w) for g, w in zip(got, want, strict=True) if g != w)
    raise AssertionError(f"{what}:\ngot  {got!r:.2000}\nwant {want!r:.2000}")


def run(*command: str | Path) -> bytes:
    """Return a command's output, and show its log only if it fails."""
    done = subprocess.run(command, capture_output=True, check=False)
    expect(f"the status of {command}, which said {done.stderr.decode()}", done.returncode, 0)
    return done.stdout


def check_shards(build: Path, shards: list[Row], cache: str) -> pa.Table:
    """Return the rows of a split, once pyarrow and datasets agree on them with the manifest."""
    paths, tables = [str(build / shard["path"]) for shard in shards], []
    for path, shard in zip(paths, shards, strict=True):
        data = Path(path).read_bytes()
        expect(f"the hash of {path}", hashlib.sha256(data).hexdigest(), shard["sha256"])
        table = pa.ipc.open_stream(data).read_all()
        table.validate(full=True)
        expect(f"the rows of {path}", table.num_rows, shard["rows"])
        expect(f"the types of {path}", {name: table.schema.field(name).type for name in COLUMNS}, COLUMNS)
        tables.append(table)
    whole = pa.concat_tables(tables)
    if not pa.types.is_null(whole["metadata"].type):
        # datasets has no maps, so docs/shards.md has it load such a build without that column.
        expect("the type of metadata", whole["metadata"].type, pa.map_(TEXT, TEXT))
        expect("the rows in datasets", len(datasets.Dataset(whole.drop_columns("metadata"))), whole.num_rows)
        return whole
    for path, table in zip(paths, tables, strict=True):
        expect(f"Dataset.from_file of {path}", datasets.Dataset.from_file(path).to_list(), table.to_pylist())
    loaded = datasets.load_dataset("arrow", data_files=paths, split="train", cache_dir=cache)
    expect("load_dataset", loaded.to_list(), whole.to_pylist())
    return whole


def read_cell(cell: str, kind: pa.DataType) -> Any:
    """Read a cell of a TSV export as docs/shards.md says to."""
    if cell.startswith(("=", "+", "-", "@")):
        raise AssertionError(f"a spreadsheet would take {cell!r} for a formula")
    if cell == "":
        return None
    return cell.removeprefix("'") if kind == TEXT else json.loads(cell)


def check_exports(program: str, build: Path, split: str, table: pa.Table) -> None:
    """Read each format back, and compare it with the shards."""
    want = table.to_pylist()
    for row in want:
        parts = [row["source"], " ".join(row["keywords_tfidf"]), row["exemplar"]]
        row |= {"input": " [SEP] ".join(part or "[NONE]" for part in parts), "output": row["target"]}
    # The columns of the first release keep their places.
    at = table.schema.get_field_index("meaning")
    schema = table.schema.insert(at, pa.field("output", TEXT)).insert(at, pa.field("input", TEXT))

    def export(form: str) -> bytes:
        return run(program, "export", build, "--split", split, "--format", form, "--conditions", "tfidf,exemplar")

    parquet = pq.read_table(io.BytesIO(export("parquet")))
    parquet.validate(full=True)
    expect("the types in Parquet", parquet.schema.types, schema.types)
    expect("Parquet", parquet.to_pylist(), want)

    lines = [json.loads(line) for line in export("jsonl").decode().splitlines()]
    records = csv.DictReader(io.StringIO(export("tsv").decode(), newline=""), dialect="excel-tab", strict=True)
    cells = [{name: read_cell(cell, schema.field(name).type) for name, cell in row.items()} for row in records]
    for form, rows in (("JSON Lines", lines), ("TSV", cells)):
        expect(f"the columns of {form}", {tuple(row) for row in rows}, {tuple(schema.names)})
        # The schema rounds distances to float32.
        expect(form, pa.Table.from_pylist(rows, schema).to_pylist(), want)


def check_report(program: str, build: Path, rows: list[Row]) -> None:
    """Count the figures of the training split again."""
    figures = json.loads(run(program, "report", build, "--json"))

    def bins(histogram: Row) -> dict[int, int]:
        return {at: count for at, count in enumerate(histogram["bins"]) if count}

    for side in ("source", "target"):
        expect(f"{side} lengths", bins(figures[f"{side}_length"]), Counter(len(row[f"{side}_tokens"]) for row in rows))
    words = {row[side]: {w.lower() for w in row[f"{side}_tokens"]} for row in rows for side in ("source", "target")}
    for column in ("exemplar", "exemplar_by_pos"):
        found = [row for row in rows if row[column] is not None]
        distances = [Fraction(row[f"{column}_distance"]).limit_denominator(2000) for row in found]
        pairs = [(words[row[column]], words[row["target"]]) for row in found]
        overlaps = [Fraction(len(a & b), len(a | b)) for a, b in pairs]
        for name, values in (("distance", distances), ("overlap", overlaps)):
            expect(f"{column} {name}", bins(figures[column][name]), Counter(math.ceil(20 * v) for v in values))
    templates = sorted(Counter(row["template"] for row in rows).items(), key=lambda item: (-item[1], item[0]))
    expect("templates", [(t["value"], t["count"]) for t in figures["commonest_templates"]], templates[:10])
    for column, part in (("keywords_tfidf", figures["keywords"]["tfidf"]), ("synonyms", figures["synonyms"])):
        expect(f"rows with {column}", part["rows_with_any"], sum(bool(row[column]) for row in rows))


def main() -> None:
    """Check each output folder. Its training rows must bring no exemplars of their own."""
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    datasets.disable_progress_bars()
    for out in sys.argv[2:]:
        build = (Path(out) / "current").resolve(strict=True)
        shards = json.loads((build / "manifest.json").read_bytes())["shards"]
        for split in sorted({"train"} | {shard["split"] for shard in shards}):
            with tempfile.TemporaryDirectory() as cache:
                table = check_shards(build, [shard for shard in shards if shard["split"] == split], cache)
            check_exports(sys.argv[1], build, split, table)
            if split == "train":
                check_report(sys.argv[1], build, table.to_pylist())
            print(f"ok  {out} {split}: {table.num_rows} rows")


if __name__ == "__main__":
    main()

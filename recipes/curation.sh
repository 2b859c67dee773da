#!/usr/bin/env bash
# Fine-tunes T5-small on a noisy mix, with and without the filters, on one budget, and scores both models on the same
# test rows. docs/curation.md has the results. Run it again to go on after a stop.
#
#   recipes/curation.sh DATA WORK
#
# DATA holds the folders quora, paranmt, paranmt-small and groups. phrasemill must be on the PATH.
set -euo pipefail
data=$(realpath "${1:?give the folder of the corpora}") work=${2:?give a folder to work in}
mkdir -p "$work"
cd "$work"

# The mix has about 30,000 pairs. Quora's last 1,000 rows are one test set, and ParaNMT-small's is the other.
gzip -dc "$data/quora/train.tsv.gz" > whole-quora.tsv
head -n 10001 whole-quora.tsv > quora.tsv
{ head -n 1 whole-quora.tsv; tail -n 1000 whole-quora.tsv; } > quora-test.tsv
gzip -dc "$data/groups/tatoeba.tsv.gz" | awk 'NR == 1 || $1 % 14 == 0' > tatoeba.tsv
gzip -dc "$data/groups/coco.tsv.gz" | awk 'NR == 1 || $1 % 12 == 0' > coco.tsv
cp "$data/paranmt/train.tsv" paranmt.tsv
cp "$data/paranmt-small/test.tsv" paranmt-test.tsv
{
  echo 'test = ["quora-test.tsv", "paranmt-test.tsv"]'
  for name in quora paranmt tatoeba coco; do printf '[[input]]\nname = "%s"\npath = "%s.tsv"\n' "$name" "$name"; done
} > mix.toml
phrasemill prepare --config mix.toml -o raw
phrasemill prepare --config mix.toml --filters all -o filtered

# Both models get the test rows and exemplars of the raw build. Neither sees a training pair twice.
run() {
  phrasemill train "$1" -o "$1-model" --model google-t5/t5-small --conditions exemplar \
    --steps 400 --batch-size 32 --learning-rate 1e-3 --dropout 0 --threads 1
  phrasemill generate "$1-model" --build raw --split test --eval-files "$1-test" --workers 1 > "$1-test.txt"
  for part in quora:1,1000p paranmt:1001,1800p; do
    rows() { sed -n "${part#*:}" "$1"; }
    phrasemill eval --json --hyp <(rows "$1-test.txt") --ref <(rows "$1-test/reference.txt") \
      --src <(rows "$1-test/source.txt") --exemplar <(rows "$1-test/exemplar.txt") > "$1-${part%:*}.json"
  done
}

run raw &
first=$!
run filtered &
wait "$!"
wait "$first"

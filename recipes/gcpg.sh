#!/usr/bin/env bash
# Fine-tunes T5-small on QQP-Pos under five sets of conditions with one budget, and scores each model
# on the test split. docs/results.md has the results. Run it again to go on after a stop.
#
#   recipes/gcpg.sh DATA WORK
#
# DATA holds train.tsv.gz, train-leaks.tsv.gz, dev.tsv and test.tsv. phrasemill and jq must be on the PATH.
set -euo pipefail
data=${1:?give the folder of QQP-Pos} work=${2:?give a folder to work in}
mkdir -p "$work/models" "$work/scores"

for rule in guarded paper; do
  phrasemill prepare "$data/train.tsv.gz" "$data/train-leaks.tsv.gz" --dev "$data/dev.tsv" --test "$data/test.tsv" \
    --sse "$rule" -o "$work/$rule"
done

score() {
  phrasemill eval --json --hyp "$2" --ref "$work/test/$1/reference.txt" --src "$work/test/$1/source.txt" \
    --exemplar "$work/test/$1/exemplar.txt" > "$work/scores/$3.json"
}

# 640 steps of 32 are 20,480 pairs, and the seed makes them the same pairs in every run. None is seen
# twice, so there is nothing for dropout to prevent.
run() {
  local name=$1 build=$work/$2 conditions=$3
  phrasemill train "$build" -o "$work/models/$name" --model google-t5/t5-small --conditions "$conditions" \
    --steps 640 --batch-size 32 --learning-rate 1e-3 --dropout 0 --eval-every 320 --dev-rows 500 --bleu-rows 0 --threads 1
  phrasemill generate "$work/models/$name" --build "$build" --split test --eval-files "$work/test/$name" > "$work/$name.txt"
  score "$name" "$work/$name.txt" "$name"
  "$(dirname "$0")/borrowed.sh" "$data/train.tsv.gz" "$work/test/$name" "$work/$name.txt" > "$work/scores/$name.borrowed"
}

# Two runs on a core each get more done than one run on two.
(run masked guarded exemplar-masked; run exemplar guarded exemplar; run none guarded none) &
first=$!
(run paper paper exemplar; run both guarded tfidf,exemplar) &
wait "$!"
wait "$first"
score none "$work/test/none/source.txt" source

# The default model is scored twice more, on the first 1,000 test rows: with exemplars that are chosen by tree, as the test
# split's own are not, and with no exemplar at all.
head -n 1001 "$data/test.tsv" | cut -f 1,3 > "$work/bare.tsv"
phrasemill prepare "$data/train.tsv.gz" --test "$work/bare.tsv" -o "$work/bare"
for side in source reference; do head -n 1000 "$work/test/masked/$side.txt" > "$work/$side-1000.txt"; done
phrasemill export "$work/bare" --split test | jq --compact-output '{source, exemplar}' |
  phrasemill generate "$work/models/masked" --verbatim > "$work/by-tree.txt"
phrasemill generate "$work/models/masked" --verbatim --index "$work/guarded" < "$work/source-1000.txt" > "$work/no-exemplar.txt"
for name in by-tree no-exemplar source-1000; do
  phrasemill eval --json --hyp "$work/$name.txt" --ref "$work/reference-1000.txt" --src "$work/source-1000.txt" \
    > "$work/scores/$name.json"
done

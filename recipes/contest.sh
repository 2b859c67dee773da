#!/usr/bin/env bash
# Fine-tunes a model on QQP-Pos under trees of five levels, with or without the pairs that leak into the test split, and scores
# it under the official exemplars' trees, beside AESOP's outputs. docs/results.md has the table. Run it again to go on after
# a stop.
#
#   recipes/contest.sh DATA WORK drop|keep BASE STEPS...
#
# BASE is the model to start from. Each number of STEPS, of 16 pairs, is a round that goes on from the one before, and gives
# a point of the curve. phrasemill and jq must be on the PATH.
set -euo pipefail
data=${1:?give the folder of QQP-Pos} work=${2:?give a folder to work in} leaks=${3:?give drop or keep}
model=${4:?give the model to start from}
shift 4
mkdir -p "$work"/{models,scores}

phrasemill prepare "$data/train.tsv.gz" "$data/train-leaks.tsv.gz" --dev "$data/dev.tsv" --test "$data/test.tsv" \
  --leaks "$leaks" -o "$work/leaks-$leaks"
paste "$data/test.src.txt" "$data/test.exemplar.templates.txt" |
  jq --raw-input --compact-output 'split("\t") | {source: .[0], exemplar: .[1]}' > "$work/requests-$leaks.jsonl"

score() {
  phrasemill eval --json --hyp "$1" --ref "$data/test.ref.txt" --src "$data/test.src.txt" \
    --metrics bleu,ibleu,rouge1,meteor,ted --workers 1 > "$work/scores/$2.json"
}

score "$data/test.aesop-output.txt" aesop
total=0
for steps in "$@"; do
  total=$((total + steps))
  name=tree-$leaks-$total
  phrasemill train "$work/leaks-$leaks" -o "$work/models/$name" --model "$model" --conditions tree:5 --seed "$total" \
    --steps "$steps" --batch-size 16 --learning-rate 1e-3 --dropout 0 --dev-rows 0 --threads 1
  model=$work/models/$name
  phrasemill generate "$model" --verbatim --workers 1 < "$work/requests-$leaks.jsonl" > "$work/$name.txt"
  score "$work/$name.txt" "$name"
done

#!/usr/bin/env bash
# Fine-tunes T5-small on QQP-Pos under each condition of the GCPG paper, at one small budget, and scores each model on the
# first 1,000 test rows. docs/results.md has the table. Run it again to go on after a stop.
#
#   recipes/conditions.sh DATA WORK [RUN...]
#
# DATA holds train.tsv.gz, dev.tsv and test.tsv. A RUN is a condition, or "predictor", which needs "keybert" before it.
# phrasemill must be on the PATH.
set -euo pipefail
data=$(realpath "${1:?give the folder of QQP-Pos}") work=${2:?give a folder to work in}
shift 2
[[ $# -gt 0 ]] || set -- none tfidf textrank keybert predictor pos lct truncated template exemplar exemplar-pos exemplar-masked
mkdir -p "$work"/{models,scores}
cd "$work"

# KeyBERT is slow, so the rows are a fifth of the corpus. Their exemplars come from all of it.
if [[ ! -e small ]]; then
  gzip -dc "$data/train.tsv.gz" | awk 'NR % 5 == 0' > train.tsv
  head -n 1001 "$data/dev.tsv" > dev.tsv
  head -n 1001 "$data/test.tsv" > test.tsv
  phrasemill prepare "$data/train.tsv.gz" --dev "$data/dev.tsv" --test "$data/test.tsv" -o guarded
  phrasemill prepare train.tsv --dev dev.tsv --test test.tsv --exemplars guarded --keywords tfidf,textrank,keybert -o small
fi

# 192 steps of 16 are 3,072 pairs, and the seed makes them the same pairs in every run.
train() {
  phrasemill train small -o "models/$1" --model google-t5/t5-small "${@:2}" \
    --steps 192 --batch-size 16 --learning-rate 1e-3 --dropout 0 --eval-every 192 --dev-rows 500 --bleu-rows 0 --threads 1
}

# score NAME MODEL [FLAG...]
score() {
  phrasemill generate "models/$2" --build small --split test --eval-files "test/$1" --workers 1 "${@:3}" > "$1.txt"
  phrasemill eval --json --hyp "$1.txt" --ref "test/$1/reference.txt" --src "test/$1/source.txt" \
    --metrics bleu,ibleu,meteor,ted --workers 1 > "scores/$1.json"
}

for run in "$@"; do
  if [[ $run == predictor ]]; then
    train predictor --conditions keybert --predict-keywords
    score predicted keybert --predictor models/predictor
    score best-of-4 keybert --predictor models/predictor --best-of 4
  else
    train "$run" --conditions "$run"
    score "$run" "$run"
  fi
done

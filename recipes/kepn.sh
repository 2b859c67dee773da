#!/usr/bin/env bash
# Trains KEPN, a plain Transformer with the same blocks, words and pointer, and for English the paper's two ablations, and
# scores each on the test split. docs/kepn.md has the table. Run it again to go on after a stop.
#
#   recipes/kepn.sh DATA WORK en|zh
#
# DATA is the folder of QQP-Pos or of LCQMC, with train.tsv.gz, dev.tsv and test.tsv. phrasemill must be on the PATH.
set -euo pipefail
data=${1:?give the folder of the corpus} work=${2:?give a folder to work in} lang=${3:?give en or zh}
mkdir -p "$work/models" "$work/scores"

# All four see as many pairs. KEPN's steps of labelling alone are among these.
steps=${STEPS:-2500}

# METEOR's stems and synonyms are English.
metrics=bleu,ibleu,synonyms,unknown
[[ $lang == zh ]] || metrics+=,meteor

phrasemill prepare "$data/train.tsv.gz" --dev "$data/dev.tsv" --test "$data/test.tsv" --lang "$lang" \
  --synonyms thesaurus,corpus -o "$work/$lang"

run() {
  local name=$lang-$1 scored=(--metrics "$metrics")
  local test=$work/test/$name
  shift
  phrasemill train "$work/$lang" -o "$work/models/$name" --model kepn --words 4000 --steps "$steps" --batch-size 64 \
    --eval-every "$steps" --bleu-rows 0 --threads 1 "$@"
  phrasemill generate "$work/models/$name" --build "$work/$lang" --split test --eval-files "$test" --workers 1 > "$work/$name.txt"
  if [[ -e $test/labels.txt ]]; then
    scored=(--metrics "$metrics,labelling_f1" --hyp-labels "$test/labels.txt" --ref-labels "$test/reference-labels.txt")
  fi
  phrasemill eval --json --hyp "$work/$name.txt" --ref "$test/reference.txt" --src "$test/source.txt" \
    --synonyms "$test/synonyms.txt" "${scored[@]}" > "$work/scores/$name.json"
}

run kepn
run plain --no-synonyms
if [[ $lang == en ]]; then
  run no-labelling --no-labelling
  run no-positions --no-labelling --no-positions
fi

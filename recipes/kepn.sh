#!/usr/bin/env bash
# Trains KEPN, and a plain Transformer with the same blocks and words, on QQP-Pos and on LCQMC, and scores
# each on the test split. Run it again to go on after a stop.
#
#   recipes/kepn.sh DATA WORK
#
# DATA holds the folders qqp-pos and lcqmc, and cilin/cilin_ex.utf8.txt. phrasemill must be on the PATH.
set -euo pipefail
data=${1:?give the folder of the corpora} work=${2:?give a folder to work in}
mkdir -p "$work/models" "$work/scores"

# All four see as many pairs. KEPN's steps of labelling alone are among these.
steps=${STEPS:-4000}

run() {
  local build=$work/$1 name=$1-$2 metrics=$3 labels=()
  local test=$work/test/$name
  shift 3
  phrasemill train "$build" -o "$work/models/$name" --model kepn --steps "$steps" --batch-size 64 \
    --eval-every 1000 --patience 0 --threads 1 "$@"
  phrasemill generate "$work/models/$name" --build "$build" --split test --eval-files "$test" --workers 1 > "$work/$name.txt"
  if [[ -e $test/labels.txt ]]; then
    labels=(--hyp-labels "$test/labels.txt" --ref-labels "$test/reference-labels.txt") metrics+=,labelling_f1
  fi
  phrasemill eval --json --hyp "$work/$name.txt" --ref "$test/reference.txt" --src "$test/source.txt" \
    --synonyms "$test/synonyms.txt" --metrics "$metrics" "${labels[@]}" > "$work/scores/$name.json"
}

phrasemill prepare "$data/qqp-pos/train.tsv.gz" --dev "$data/qqp-pos/dev.tsv" --test "$data/qqp-pos/test.tsv" -o "$work/qqp"
phrasemill prepare "$data/lcqmc/train.tsv.gz" --dev "$data/lcqmc/dev.tsv" --test "$data/lcqmc/test.tsv" \
  --lang zh --thesaurus "$data/cilin/cilin_ex.utf8.txt" -o "$work/lcqmc"

# METEOR's stems and synonyms are English.
english=bleu,ibleu,meteor,synonyms,unknown chinese=bleu,ibleu,synonyms,unknown
(run qqp kepn "$english"; run qqp plain "$english" --no-synonyms) &
first=$!
(run lcqmc kepn "$chinese"; run lcqmc plain "$chinese" --no-synonyms) &
wait "$!"
wait "$first"

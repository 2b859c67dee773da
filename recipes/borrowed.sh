#!/usr/bin/env bash
# Prints the percentage of outputs that have a word of their exemplar which is in neither source nor reference,
# and is not among the 100 commonest. All text must be tokenised.
#
#   recipes/borrowed.sh TRAINING_PAIRS.tsv.gz EVAL_FILES OUTPUTS
#
# EVAL_FILES is the folder that "phrasemill generate --eval-files" wrote.
set -euo pipefail
pairs=${1:?give the training pairs} files=${2:?give the folder of --eval-files} outputs=${3:?give the outputs}

commonest() {
  gzip -dc "$pairs" | tr -s ' \t' '\n' | sort | uniq -c | sort -rn | awk 'NR <= 100 { print $2 }'
}

paste "$outputs" "$files"/{exemplar,source,reference}.txt | awk -F '\t' '
  function has(sentence, word) { return index(" " sentence " ", " " word " ") }
  NR == FNR { common[$1]; next }
  {
    rows++
    for (i = split($1, words, " "); i > 0; i--) {
      word = words[i]
      if (!(word in common) && has($2, word) && !has($3, word) && !has($4, word)) { borrowers++; break }
    }
  }
  END { printf "%.1f\n", 100 * borrowers / rows }
' <(commonest) -

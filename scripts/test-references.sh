#!/usr/bin/env bash
# Compares the tokenizers and the metrics, row by row, with the original packages on the real
# corpora, and BERTScore on roberta-base with the recorded results of bert-score.
#
# $PYTHON makes an environment for those packages in the user's cache folder. The corpora are in
# $PHRASEMILL_DATA, or else in ../shared/data. With Java, and $METEOR_JAR set to meteor-1.5.jar,
# METEOR is compared on them too.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

data=${PHRASEMILL_DATA:-../shared/data}
requirements=scripts/references/requirements.txt
venv=${XDG_CACHE_HOME:-$HOME/.cache}/phrasemill/references-$(cksum <"$requirements" | cut -d ' ' -f 1)
if [[ ! -e $venv/complete ]]; then
  "${PYTHON:-python3}" -m venv --clear "$venv"
  "$venv/bin/python" -m pip install --quiet --no-compile --requirement "$requirements"
  touch "$venv/complete"
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"$venv/bin/python" scripts/references/tokenizer_cases.py --data "$data" -o "$work/tokenizers.json"
"$venv/bin/python" scripts/references/bpe_cases.py --data "$data" -o "$work/learnt.json"
go test ./internal/subword -count=1 -run HuggingFace -cases "$work/tokenizers.json" -learnt "$work/learnt.json"

"$venv/bin/python" scripts/references/metric_cases.py --data "$data" ${METEOR_JAR:+--meteor "$METEOR_JAR"} -o "$work/metrics.json"
go test ./internal/metrics -count=1 -run 'OriginalTools|ThePackage' -cases "$work/metrics.json" -large

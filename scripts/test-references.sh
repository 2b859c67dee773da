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
python=$(bash scripts/venv.sh scripts/references/requirements.txt)

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"$python" scripts/references/tokenizer_cases.py --data "$data" -o "$work/tokenizers.json"
"$python" scripts/references/bpe_cases.py --data "$data" -o "$work/learnt.json"
go test ./internal/model/subword -count=1 -run HuggingFace -cases "$work/tokenizers.json" -learnt "$work/learnt.json"

"$python" scripts/references/metric_cases.py --data "$data" ${METEOR_JAR:+--meteor "$METEOR_JAR"} -o "$work/metrics.json"
go test ./internal/metrics -count=1 -run 'OriginalTools|ThePackage' -cases "$work/metrics.json" -large

#!/usr/bin/env bash
# Runs the checks that are too slow for CI, or those that are named. docs/contributing.md describes them.
#
#   scripts/compare-with-peers.sh [scorers] [readers] [transformers] [corenlp] [release]
#
# Python packages are installed in the user's cache folder. torch takes 6 GB, unless $TORCH_PYTHON has it already.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
data=${PHRASEMILL_DATA:-../shared/data}
work=$(mktemp -d)
server=
trap '[[ -z $server ]] || kill "$server"; rm -rf "$work"' EXIT

# A test that lacks something must fail here, not skip.
export CI=true
# Packages are installed without bytecode. Unless Python may keep what it compiles, each start of torch pays again.
unset PYTHONDONTWRITEBYTECODE

check_scorers() {
  local python
  python=$(bash scripts/venv.sh scripts/references/requirements.txt)
  "$python" scripts/references/tokenizer_cases.py --data "$data" -o "$work/tokenizers.json"
  "$python" scripts/references/bpe_cases.py --data "$data" -o "$work/learnt.json"
  go test ./internal/model/subword -count=1 -run HuggingFace -cases "$work/tokenizers.json" -learnt "$work/learnt.json"
  "$python" scripts/references/metric_cases.py --data "$data" ${METEOR_JAR:+--meteor "$METEOR_JAR"} \
    -o "$work/metrics.json"
  go test ./internal/metrics -count=1 -run 'OriginalTools|ThePackage' -cases "$work/metrics.json" -large
}

check_readers() {
  local python
  python=$(bash scripts/venv.sh .ci/requirements.txt)
  "$work/phrasemill" prepare "$data/paranmt/train.tsv" --dev "$data/paranmt-small/dev.tsv" --shard-rows 4000 \
    -o "$work/paranmt"
  HF_HUB_OFFLINE=1 "$python" .ci/check_readers.py "$work/phrasemill" "$work/paranmt"
}

check_transformers() {
  local python loopback=lo
  python=${TORCH_PYTHON:-$(bash scripts/venv.sh scripts/references/requirements-torch.txt)}
  mkdir "$work"/{seq2seq,kepn,folders}
  "$python" scripts/references/seq2seq_cases.py --check "$work/seq2seq"
  "$python" scripts/references/kepn_cases.py --check "$work/kepn"
  [[ $OSTYPE != darwin* ]] || loopback=lo0
  CUDA_VISIBLE_DEVICES='' GLOO_SOCKET_IFNAME=$loopback OMP_NUM_THREADS=1 PYTHONPATH=examples \
    "$python" scripts/references/check_model_folders.py "$work/phrasemill" "$work/folders"
}

check_corenlp() {
  local url
  # The server takes a free port, and prints its address once it listens.
  exec 3< <(CORENLP_MEMORY=2g exec scripts/corenlp.sh serve 0)
  server=$!
  read -r url <&3
  PHRASEMILL_CORENLP_URL=$url go test -count=1 -tags corenlp -run RealServer -v ./parse/corenlp
}

check_release() {
  bash scripts/test-release.sh
}

(($# > 0)) || set -- scorers readers transformers corenlp release
go build -o "$work" ./cmd/phrasemill
for name; do
  echo "=== $name"
  "check_$name"
done

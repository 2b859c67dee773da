#!/usr/bin/env bash
# Checks that transformers and PyTorch still give the tiny models and results in internal/model/seq2seq/testdata.
#
# It installs torch, which takes gigabytes, unless $TORCH_PYTHON is a Python with the pinned packages.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

python=${TORCH_PYTHON:-$(bash scripts/venv.sh scripts/references/requirements-torch.txt)}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"$python" scripts/references/seq2seq_cases.py --check "$work"
"$python" scripts/references/kepn_cases.py --check "$work"

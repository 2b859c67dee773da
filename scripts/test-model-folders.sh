#!/usr/bin/env bash
# Checks that transformers and a stock ONNX Runtime read phrasemill's model folders, and takes the
# route for GPUs (export, torchrun, import, generate) with two processes on the CPU. Arguments choose
# among t5, flan-t5, bart, prophetnet and transformer.
#
# It installs torch, which takes gigabytes, unless $TORCH_PYTHON is a Python with the pinned packages.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

python=${TORCH_PYTHON:-$(bash scripts/venv.sh scripts/references/requirements-torch.txt)}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

go build -o "$work/phrasemill" ./cmd/phrasemill

[[ $OSTYPE == darwin* ]] && loopback=lo0 || loopback=lo
export CUDA_VISIBLE_DEVICES='' GLOO_SOCKET_IFNAME=$loopback OMP_NUM_THREADS=1 PYTHONPATH=examples${PYTHONPATH:+:$PYTHONPATH}
"$python" scripts/references/check_model_folders.py "$work/phrasemill" "$work" "$@"

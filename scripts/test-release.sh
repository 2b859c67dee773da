#!/usr/bin/env bash
# Installs the last commit in both ways, from the Linux x64 archive and with 'go install' in a fresh
# clone, and runs each in an empty folder as an ordinary user.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

goreleaser=$(bash scripts/conda.sh goreleaser=2.11.2)/goreleaser
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
chmod 755 "$work"
umask 022

git clone --quiet "file://$PWD" "$work/clone"
cd "$work/clone"
commit=$(git rev-parse HEAD)
GOBIN=$work/installed go install ./cmd/phrasemill ./cmd/phrasemill-cluster
ONLY_NATIVE=1 "$goreleaser" release --snapshot --clean
mkdir "$work/archive"
tar -xzf dist/phrasemill_*_linux_amd64.tar.gz -C "$work/archive" --strip-components 1 --no-same-owner
for file in LICENSE completions/phrasemill{,-cluster}.{bash,zsh,fish} licenses/{go,wordnet,chinese-wordnet,onnxruntime,go.temporal.io/sdk}/LICENSE; do
  test -s "$work/archive/$file"
done

# The user has no cache, and no pip or npm to fetch anything with.
user=()
((EUID > 0)) || user=("$(command -v setpriv)" --reuid 65534 --regid 65534 --clear-groups)
run() { "${user[@]}" "$(command -v env)" -i HOME="$PWD" PATH="$programs" "$@"; }

for programs in "$work/installed" "$work/archive"; do
  mkdir -m 777 "$programs-home"
  cd "$programs-home"
  for program in phrasemill phrasemill-cluster; do
    run "$program" --version | grep "commit $commit\$"
  done
  run phrasemill prepare "$work/archive/examples/pairs.tsv" -o out
  run phrasemill query out "How can I learn to cook?" --json | grep '"results":\[{"sentence":'
  test "$(stat -c %u out/builds)" != 0
done
# Only the archive's library can serve this.
run phrasemill train out -o model --model kepn --steps 2
test -s model/model.safetensors

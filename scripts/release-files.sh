#!/usr/bin/env bash
# Makes what the archives hold besides the programs, in .release: completions, licence notices, and
# ONNX Runtime for Linux x64. GoReleaser runs it. It needs pip.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

rm -rf .release
mkdir -p .release/{completions,licenses,onnxruntime/licenses}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

go build -o "$work" ./cmd/phrasemill ./cmd/phrasemill-cluster
for program in phrasemill phrasemill-cluster; do
  for shell in bash zsh fish; do
    "$work/$program" completion "$shell" >".release/completions/$program.$shell"
  done
done

# notices FROM NAME fails if there is none.
notices() {
  local to=.release/licenses/$2
  mkdir -p "$to"
  find "$1" -maxdepth 1 -type f -iregex '.*/\(licen[sc]e\|copying\|notice\|patents\|unlicense\)[^/]*' ! -name '*.go' -exec install -m 644 {} "$to" ';'
  [[ -n $(find "$to" -maxdepth 1 -type f) ]] || { echo "$2 has no licence file" >&2 && return 1; }
}
notices "$(go env GOROOT)" go
notices internal/lang/wordnet wordnet
notices internal/lang/thesaurus chinese-wordnet
notices parse/chinese chinese-dictionary
for target in linux/amd64 linux/arm64 darwin/arm64; do
  CGO_ENABLED=1 GOOS=${target%/*} GOARCH=${target#*/} go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/...
done | sort -u | while read -r module dir; do
  case $module in
  '') ;;
  github.com/nexus-rpc/nexus-proto-annotations)
    echo "$module, which Temporal's API imports, is published without a licence file." >.release/licenses/README
    ;;
  *) notices "$dir" "$module" ;;
  esac
done

# The version and the hash are those that the program itself would fetch.
pins=internal/nn/ortlib/fetch.go
version=$(sed -n 's/^const version = "\(.*\)"/\1/p' "$pins")
read -r platform sum < <(sed -n 's/.*"\(manylinux.*x86_64\)", "\(.*\)",/\1 \2/p' "$pins")
python3 -m pip download --quiet --disable-pip-version-check --no-deps --only-binary=:all: --python-version=3.12 \
  --platform="$platform" --dest="$work" "onnxruntime==$version"
python3 -m zipfile --extract "$work"/*.whl "$work/wheel"
library=$work/wheel/onnxruntime/capi/libonnxruntime.so.$version
sha256sum --check --quiet <<<"$sum  $library"
install -m 755 "$library" .release/onnxruntime/libonnxruntime.so
install -m 644 "$work"/wheel/onnxruntime/{LICENSE,ThirdPartyNotices.txt} .release/onnxruntime/licenses

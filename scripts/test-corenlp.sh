#!/usr/bin/env bash
# Tests the CoreNLP client against a real server, which it starts on a free loopback port and stops.
# The first run downloads about 500 MB: see corenlp.sh.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

scripts/corenlp.sh classpath >/dev/null
work=$(mktemp -d)
CORENLP_MEMORY=${CORENLP_MEMORY:-2g} scripts/corenlp.sh serve 0 >"$work/url" 2>"$work/log" &
server=$!
trap 'kill "$server" 2>/dev/null && wait "$server" || true; rm -r "$work"' EXIT

for _ in $(seq 180); do
  if [[ -s $work/url ]] || ! kill -0 "$server" 2>/dev/null; then break; fi
  sleep 1
done
if [[ ! -s $work/url ]] || ! PHRASEMILL_CORENLP_URL=$(head -n 1 "$work/url") go test -count=1 -tags "corenlp${GO_TAGS:+,$GO_TAGS}" -run RealServer -v ./parse/corenlp; then
  echo "The test failed, or the server did not start. The end of its log:" >&2
  tail -n 30 "$work/log" >&2
  exit 1
fi

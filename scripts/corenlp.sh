#!/usr/bin/env bash
# Fetches Stanford CoreNLP with Maven and runs it on loopback. CoreNLP is under the GPL and is no
# part of phrasemill. Needs a JDK (11 or later) and mvn.
#
#   scripts/corenlp.sh serve [PORT]   prints the server's URL, then serves until it is stopped
#   scripts/corenlp.sh classpath      prints the class path, for other programs
#
# PORT is 9000 unless given; 0 takes any free port. Settings, from the environment:
#   CORENLP_MODELS    "models" (470 MB: the tagger and the PCFG), or "models models-english" for
#                     the shift-reduce and caseless models too (440 MB more)
#   CORENLP_MEMORY    the Java heap, 4g unless given
#   CORENLP_THREADS   requests served at once, one a core unless given
set -euo pipefail

version=4.5.10
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/phrasemill/corenlp-$version

dependency() {
  echo "<dependency><groupId>edu.stanford.nlp</groupId><artifactId>stanford-corenlp</artifactId>"
  echo "<version>$version</version>${1:+<classifier>$1</classifier>}</dependency>"
}

# Maven keeps the jars in its own repository. Only the list of them is kept here.
classpath() {
  local models=${CORENLP_MODELS:-models} list jars work classifier
  list=$cache/${models// /+}.classpath
  if [[ -s $list ]] && IFS=: read -ra jars <<<"$(<"$list")" && ls "${jars[@]}" >/dev/null 2>&1; then
    echo "$(<"$list")"
    return
  fi
  mkdir -p "$cache"
  work=$(mktemp -d "$cache/maven.XXXXXX")
  {
    echo "<project><modelVersion>4.0.0</modelVersion><groupId>local</groupId>"
    echo "<artifactId>corenlp</artifactId><version>1</version><dependencies>"
    for classifier in "" $models; do dependency "$classifier"; done
    echo "</dependencies></project>"
  } >"$work/pom.xml"
  echo "Resolving CoreNLP $version ($models) with Maven" >&2
  if ! mvn --batch-mode --quiet --file "$work/pom.xml" dependency:build-classpath -Dmdep.outputFile="$work/list" >&2; then
    rm -r "$work"
    return 1
  fi
  mv "$work/list" "$list"
  rm -r "$work"
  echo "$(<"$list")"
}

case ${1:-} in
classpath)
  classpath
  ;;
serve)
  path=$(classpath)
  exec java "-Xmx${CORENLP_MEMORY:-4g}" -XX:+UseParallelGC -cp "$path" "$here/LoopbackServer.java" \
    "${2:-9000}" "${CORENLP_THREADS:-$(getconf _NPROCESSORS_ONLN)}"
  ;;
*)
  echo "usage: $0 serve [PORT] | classpath" >&2
  exit 2
  ;;
esac

#!/usr/bin/env bash
# Rebuilds the embedded parser's model: parse/english/recipe/build.sh DATA WORK
#
# DATA holds treebanks/train and open-text. WORK keeps each step's result, so a second run resumes.
# The model is left in WORK/english.parser. It takes about two hours of one core, and needs a JDK,
# Maven, Python 3.11 and GNU coreutils. docs/parser.md explains the steps.
set -euo pipefail

if (($# != 2)); then
  echo "usage: $0 DATA WORK" >&2
  exit 2
fi
recipe=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
data=$(cd "$1" && pwd)
mkdir -p "$2/bin"
cd "$2"
PATH=$PWD/bin:$PATH

# step FILE COMMAND... keeps what the command prints as FILE, unless that exists.
step() {
  [[ -e $1 ]] && return
  echo "making $1" >&2
  "${@:2}" >"$1.part"
  mv "$1.part" "$1"
}

normalized() { cat "$@" | filter normalize; }

teacher() { venv/bin/python "$recipe/teacher.py" "$@"; }

# The gold treebanks hold few questions, so CoreNLP parses some short, cased ones from each source.
questions() {
  local jars file
  jars=$(CORENLP_MODELS="models models-english" "$recipe/../../../scripts/corenlp.sh" classpath)
  for file in "$data"/open-text/*-questions.txt; do
    awk '/^[A-Z].*\?$/ && NF >= 4 && NF <= 15' "$file" | shuf -n 600 --random-source="$file"
  done | java -Xmx6g -XX:+UseParallelGC -cp "$jars" "$recipe/Questions.java" | filter normalize
}

open_text() { cat "$data"/open-text/*.txt | filter tokenize; }

go -C "$recipe" build -o "$PWD/bin" ./filter ../../../cmd/phrasemill
python3 -m venv venv
venv/bin/pip install --quiet --requirement "$recipe/requirements.txt"

step gold.trees normalized "$data"/treebanks/train/{masc,stanford}*.trees
step gum.trees normalized "$data"/treebanks/train/gum*.trees
step questions.trees questions
# Every fifteenth tree is held out, and all settings were chosen on those.
for name in gold questions; do
  step $name.held awk 'NR % 15 == 0' $name.trees
  step $name.fit awk 'NR % 15 != 0' $name.trees
done

step teacher.done teacher train teacher.pt gold.fit questions.fit --early gum.trees --epochs 4
step open.txt open_text
step open.trees teacher label teacher.pt <open.txt
step open.sifted filter sift open.trees gold.fit questions.fit
step questions.sifted filter sift questions.fit gold.fit questions.fit
step vectors.txt teacher vectors

phrasemill parser train gold.fit gold.fit gold.fit gum.trees questions.sifted open.sifted \
  --vectors vectors.txt --dev gold.held --epochs 8 -o english.parser

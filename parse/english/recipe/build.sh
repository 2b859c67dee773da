#!/usr/bin/env bash
# Rebuilds the embedded parser's model: parse/english/recipe/build.sh DATA WORK
#
# DATA holds treebanks/train and open-text. WORK keeps each step's result, so a second run resumes.
# The model is left in WORK/english.parser. It takes about two hours of two cores, and needs a JDK,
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

mended() { cat "$@" | filter mend; }

teacher() { venv/bin/python "$recipe/teacher.py" "$@"; }

# The gold treebanks hold few questions, so CoreNLP parses some short, cased ones from each source.
questions() {
  local jars file
  jars=$(CORENLP_MODELS="models models-english" "$recipe/../../../scripts/corenlp.sh" classpath)
  for file in "$data"/open-text/*-questions.txt; do
    awk '/^[A-Z].*\?$/ && NF >= 4 && NF <= 15' "$file" | shuf -n 600 --random-source="$file"
  done | java -Xmx6g -XX:+UseParallelGC -cp "$jars" "$recipe/Questions.java" | filter normalize
}

# sample COUNT FILE... prints the tokens of at most so many of the files' sentences.
sample() {
  zcat --force "${@:2}" | filter tokenize >pool.txt
  shuf -n "$1" --random-source=pool.txt pool.txt
}

# The teacher's time goes first to long sentences, from which there is the most to learn.
open_text() {
  sample 70000 "$data"/open-text/*-questions.txt
  sample 30000 "$data"/open-text/*-statements.txt
  sample 200000 "$data"/open-text/long-*.txt.gz
}

# label PART... has the teacher parse parts of the open text, on one core.
label() {
  local part
  for part; do
    OMP_NUM_THREADS=1 step "$part.trees" teacher label teacher.pt <"$part"
  done
}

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
split -n r/8 -d open.txt part.
label part.0{0,2,4,6} &
label part.0{1,3,5,7}
wait $!
step automatic.trees mended questions.fit part.0?.trees
step vectors.txt teacher vectors

phrasemill parser train gold.fit gold.fit gold.fit gum.trees automatic.trees \
  --vectors vectors.txt --dev gold.held --epochs 10 -o english.parser

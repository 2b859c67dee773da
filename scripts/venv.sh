#!/usr/bin/env bash
# Prints the Python of an environment with the packages of a requirements file: venv.sh FILE
#
# $PYTHON makes the environment once, in the user's cache folder. It is named after what it holds,
# so that a new pin is never served by an old install.
set -euo pipefail

venv=${XDG_CACHE_HOME:-$HOME/.cache}/phrasemill/references-$(cksum <"$1" | cut -d ' ' -f 1)
if [[ ! -e $venv/complete ]]; then
  "${PYTHON:-python3}" -m venv --clear "$venv"
  "$venv/bin/python" -m pip install --quiet --no-compile --requirement "$1" >&2
  touch "$venv/complete"
fi
echo "$venv/bin/python"

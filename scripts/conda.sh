#!/usr/bin/env bash
# Prints the folder of the programs in some packages of conda-forge: conda.sh NAME=VERSION...
#
# micromamba installs them once, in the user's cache folder. They are Go programs, which need no other package.
set -euo pipefail

prefix=${XDG_CACHE_HOME:-$HOME/.cache}/phrasemill/conda-$(cksum <<<"$*" | cut -d ' ' -f 1)
if [[ ! -e $prefix/complete ]]; then
  command -v micromamba >/dev/null || { echo "installing $* needs micromamba on the PATH" >&2 && exit 1; }
  rm -rf "$prefix"
  micromamba create --yes --quiet --no-deps --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2
  touch "$prefix/complete"
fi
echo "$prefix/bin"

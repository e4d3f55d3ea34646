#!/bin/sh
# bench.sh FOLDER [JOB...]: installs the peers, those for Python into FOLDER, and runs the benchmarks.
# The job `sequences` has a table and peers of its own, and runs only by name.
set -eu
here=$(dirname "$0")
peers=$1
shift

program=bench.py
packages="libfst-tools foma irstlm"
libraries="hmmlearn scipy scikit-learn"
if [ "${1:-}" = sequences ]; then
    shift
    program=sequences.py
    packages="wngerman wspanish pocketsphinx-en-us fortunes liblingua-en-tagger-perl"
    libraries="pytorch-cpu numpy"
    peers=$peers-torch
fi

# shellcheck disable=SC2086 # Each list is split into its names.
"$here/../../.ci/install-packages" python3 time wamerican $packages
if [ -z "${PEER_PYTHON:-}" ] && [ ! -x "$peers/bin/python" ] && command -v micromamba > /dev/null; then
    # shellcheck disable=SC2086
    micromamba create -y -q -p "$peers" -c conda-forge $libraries >&2
fi
PEER_PYTHON=${PEER_PYTHON:-$peers/bin/python} exec python3 -B "$here/$program" "$@"

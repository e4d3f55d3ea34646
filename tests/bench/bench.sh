#!/bin/sh
# bench.sh FOLDER [JOB...]: installs the peers, those for Python into FOLDER, and runs the benchmarks.
set -eu
here=$(dirname "$0")
peers=$1
shift

"$here/../../.ci/install-packages" python3 time libfst-tools foma irstlm wamerican
if [ -z "${PEER_PYTHON:-}" ] && [ ! -x "$peers/bin/python" ] && command -v micromamba > /dev/null; then
    micromamba create -y -q -p "$peers" -c conda-forge hmmlearn scipy scikit-learn >&2
fi
PEER_PYTHON=${PEER_PYTHON:-$peers/bin/python} exec python3 -B "$here/bench.py" "$@"

#!/bin/sh
# Makes build/web/index.html. It needs build/pfa, and installs the rest: Emscripten, Node.js and the libraries' sources.
set -eu

top=$(cd "$(dirname "$0")/../../.." && pwd)
libraries=${XDG_CACHE_HOME:-$HOME/.cache}/pfa/wasm32

command -v npm > /dev/null || "$top/.ci/install-packages" nodejs npm
"$top/.ci/install-packages" emscripten dpkg-dev m4 libmpfr-dev
# Emscripten's own scripts need Debian's modules, where a Node.js from elsewhere would not look.
export NODE_PATH=/usr/share/nodejs
CC=emcc AR=emar RANLIB=emranlib NM=llvm-nm-14 CFLAGS='-O2 -msimd128' \
    "$top/.ci/libraries" "$libraries" none gmp flint gsl utf8proc zlib expat

mkdir -p "$top/build/web" && cd "$top/build/web"
[ -f index.html ] || echo "Building the page, which takes a few minutes the first time" >&2
if ! make -j "$(getconf _NPROCESSORS_ONLN)" -f "$top/lang/front/web/web.mk" top="$top" libraries="$libraries" > build.log 2>&1; then
    tail -n 40 build.log >&2
    echo "The build failed; all that it said is in build/web/build.log" >&2
    exit 1
fi

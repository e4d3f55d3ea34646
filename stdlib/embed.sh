#!/bin/sh
# embed.sh SCRIPT...: prints a C file that holds the scripts, and the names of the functions in each, so that the
# program needs no file at run time and parses only what it uses.
set -eu

echo '#include "lang/eval/library.h"'
echo 'const LibraryFile library_files[] = {'
for script in "$@"; do
    printf '{"%s", ""\n' "$script"
    od -An -v -to1 "$script" | sed 's/ /\\/g; s/.*/"&"/'
    echo ', ""'
    sed -n 's/^fn \([A-Za-z0-9_]*\)(.*/"\1\\0"/p' "$script"
    echo '},'
done
echo '{0}};'

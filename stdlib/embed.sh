#!/bin/sh
# embed.sh SCRIPT...: prints a C file that holds the scripts, so that the program needs no file at run time.
set -eu

echo 'const char *const stdlib_sources[][2] = {'
for script in "$@"; do
    printf '{"%s", ""\n' "$script"
    od -An -v -to1 "$script" | sed 's/ /\\/g; s/.*/"&"/'
    echo '},'
done
echo '{0, 0}};'

#!/bin/bash
# installed.sh BINDIR DATADIR MANDIR: tries an installed pfa from an empty folder. `make installcheck` runs it.
set -u
PATH=$1:$PATH
data=$2
manual=$3/man1/pfa.1
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder" || exit

the_main_job_runs() {
    pfa "$data/doc/pfa/examples/english.pfa" | grep combined
}

an_example_finds_its_data() {
    pfa "$data/doc/pfa/examples/grading/grade.pfa" | grep right.jff
}

the_manual_page_has_every_option() {
    [ -s "$manual" ] && diff <(pfa --help | grep -oE -- '--[a-z-]+' | sort -u) <(tr -d '\134' < "$manual" | grep -oE -- '--[a-z-]+' | sort -u)
}

the_manual_page_leads_to_installed_files() {
    local files
    mapfile -t files < <(sed -n 's|^\.I "\(/.*\)"|\1|p' "$manual")
    [ "${#files[@]}" = 3 ] && ls "${files[@]/#/${DESTDIR:-}}"
}

the_links_of_the_readme_hold() {
    (cd "$data/doc/pfa" && grep -oP '\]\(\K[^)#]+' README.md | xargs ls docs/tutorial.md)
}

python_finds_the_package_and_its_program() {
    local site
    site=$(dirname "$(find "$data/../lib" -name pfa.pth)")
    PATH=${PATH#*:} python3 -B -c "import site; site.addsitedir('$site'); import pfa; assert pfa.len('abc') == 3"
}

bash_completes_options() {
    # shellcheck source=/dev/null
    . "$data/bash-completion/completions/pfa" && _pfa pfa --max pfa && [ "${COMPREPLY[*]}" = "--max-memory --max-states" ]
}

passed=0
failed=0
for check in the_main_job_runs an_example_finds_its_data the_manual_page_has_every_option \
    the_manual_page_leads_to_installed_files the_links_of_the_readme_hold bash_completes_options \
    python_finds_the_package_and_its_program; do
    if output=$(set -o pipefail; "$check" 2>&1); then
        passed=$((passed + 1))
    else
        failed=$((failed + 1))
        printf 'FAIL %s\n%s\n' "$check" "$output"
    fi
done
echo "$passed passed, $failed failed"
[ "$failed" = 0 ]

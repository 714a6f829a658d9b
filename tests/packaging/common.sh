# shellcheck shell=bash
# What the packaging checks share. Each works in the current folder, which must be empty, and ends at its first error.
set -euo pipefail

root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
MAKEFLAGS=-j$(nproc)
export MAKEFLAGS
unset top_srcdir top_builddir LD_LIBRARY_PATH

die() {
    printf '%s\n' "$@" >&2
    exit 1
}

# logged FILE COMMAND...: shows what the command printed only if it fails.
logged() {
    "${@:2}" >"$1" 2>&1 || die "$(grep '^\(FAIL\|ERROR\):' "$1" || tail -n 50 "$1")" "${*:2} failed: see $(realpath "$1")"
}

# Prints the count of a `make check`, and why tests were skipped.
summarize() {
    grep '^# PASS: *[1-9]' "$1" || die 'no test passed'
    skip_reasons "$1" | uniq -c | sed 's/^ *\([0-9]*\) /\1 left out: /'
}

skip_reasons() {
    sed -n 's/^SKIP: .* # SKIP //p' "$1" | sort
}

# each_driver yes|no: prints configure's options.
each_driver() {
    sed -n "s/^LUM_DRIVER(\[\([a-z0-9]*\)\].*/--with-\1=$1/p" "$root/configure.ac"
}

# hide_programs PATTERN: from here on, the PATH has no program whose name matches the extended regular expression.
hide_programs() {
    local folder folders links
    links=$(mktemp -d "$PWD/path.XXX")
    IFS=: read -ra folders <<<"$PATH"
    for folder in "${folders[@]}"; do
        [[ $folder == /* && -d $folder ]] || continue
        find "$folder/" -mindepth 1 -maxdepth 1 -regextype posix-extended ! -regex ".*/($1)" -printf '%f\n' |
            while read -r name; do [[ -L $links/$name ]] || echo "$folder/$name"; done |
            xargs -r -d '\n' ln -s -t "$links"
    done
    PATH=$links
}

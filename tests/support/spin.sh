# Checks Promela models with spin. Source it and call `holds` and `is_caught`; the first to fail ends the script.
# shellcheck shell=bash
set -euo pipefail

models=$(cd "$(dirname "${BASH_SOURCE[0]}")/../models" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
verifier_options=()

# search MODEL -DNAME...: leaves the verifier's report in the file "report".
search() {
    cp "$models/$1" .
    spin "${@:2}" -a "$1"
    "${CC:-cc}" -O"${optimization:-0}" -w -DSAFETY -DNOFAIR -o verifier pan.c
    ./verifier -n -m1000000 "${verifier_options[@]}" >report
}

refuse() {
    cat report
    echo "$1" >&2
    exit 1
}

# holds MODEL -DNAME...: no state is in error, and none was left unvisited.
holds() {
    optimization=1 search "$@"
    if ! grep -q 'errors: 0$' report || grep -qi 'too small\|not completed\|out of memory' report; then
        refuse "$* does not hold"
    fi
    echo "$* holds in $(awk '/states, stored/ { print $1 }' report) states"
}

# is_caught SYMPTOM MODEL -DNAME...: the first error has that symptom.
is_caught() {
    search "${@:2}"
    grep '^pan:1:' report | grep -qF "$1" || refuse "${*:2} is not caught with \"$1\""
    echo "${*:2} is caught"
}

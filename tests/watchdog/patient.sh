# shellcheck shell=bash
# For the scripts that read reports, most of them from tests/patient.
# shellcheck source=tests/support/run.sh
. "$(dirname "${BASH_SOURCE[0]}")/../support/run.sh"

patient=$top_builddir/tests/patient
ulimit -c 0

# died_by SIGNAL: prints the shell's status for that.
died_by() {
    echo $((128 + $(kill -l "$1")))
}

# The report's opening, up to its first empty line, goes to the file `finding`.
keep_finding() {
    sed -n '/^==== .* report: /,/^$/p' stderr >finding
}

# dies SIGNAL AILMENT [WORKERS]
dies() {
    require_status "$(died_by "$1")" "$patient" "${@:2}"
    keep_finding
}

# hangs AILMENT [WORKERS]
hangs() {
    dies ABRT "$@"
    require_contains finding 'hang: no heartbeat for '
}

# line_of COMMENT [FILE...]: prints FILE:LINE, without the folder, of the line that has the comment.
line_of() {
    local files=("${@:2}")
    (($# > 1)) || files=("$top_srcdir"/tests/watchdog/*.c)
    grep -HnF -- "/* $1 */" "${files[@]}" | cut -d : -f 1,2 | sed 's|.*/||'
}

# require_blamed FUNCTION COMMENT [FILE]: the finding points at that line of that function.
require_blamed() {
    require_contains finding "    at $1 ($(line_of "${@:2}"))"
}

# require_match FILE PATTERN
require_match() {
    grep -qE -- "$2" "$1" || fail "line ${BASH_LINENO[0]}: nothing in $1 matches \"$2\":" "$(head -n 50 "$1")"
}

# require_count FILE PATTERN COUNT
require_count() {
    [[ $(grep -cE -- "$2" "$1") == "$3" ]] || fail "line ${BASH_LINENO[0]}: \"$2\" is not $3 times in $1:" "$(head -n 50 "$1")"
}

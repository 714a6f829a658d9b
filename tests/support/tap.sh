# shellcheck shell=bash
# The harness for shell tests. A script sources this file, defines functions named test_*, and ends with run_tests.
#
# Each test runs in a process of its own, in an empty scratch folder, under a deadline. It fails at the first command
# that fails, and only then is its output shown. From the build folder, `bash SCRIPT [NAME...]` runs a script by hand.

top_srcdir=${top_srcdir:-$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)}
top_builddir=${top_builddir:-$PWD}
export top_srcdir top_builddir CC=${CC:-cc} CXX=${CXX:-c++} MAKE=${MAKE:-make} LC_ALL=C

tap_script=$(realpath "$0")
tap_selection=("$@")
tap_deadline_seconds=120
tap_skip_status=77

fail() {
    printf '%s\n' "$@" >&2
    exit 1
}

# skip REASON
skip() {
    echo "$1"
    exit "$tap_skip_status"
}

# needs PROGRAM...: skips the test if one is not installed.
needs() {
    local program
    for program; do
        command -v "$program" >/dev/null || skip "$program is not installed"
    done
}

# has_driver NAME
has_driver() {
    ! grep -q "^#define MISSING_DRIVERS .* $1 " "$top_builddir/config.h"
}

# needs_drivers NAME...: skips the test if one is not built.
needs_drivers() {
    local driver
    for driver; do
        has_driver "$driver" || skip "the $driver driver is not built"
    done
}

# require_equal ACTUAL EXPECTED
require_equal() {
    [[ $1 == "$2" ]] || fail "line ${BASH_LINENO[0]}: got \"$1\", not \"$2\""
}

# require_contains FILE TEXT
require_contains() {
    grep -qF -- "$2" "$1" || fail "line ${BASH_LINENO[0]}: \"$2\" is not in $1:" "$(head -n 50 "$1")"
}

# require_lacks FILE TEXT
require_lacks() {
    [[ $(<"$1") != *"$2"* && -f $1 ]] || fail "line ${BASH_LINENO[0]}: \"$2\" is in $1:" "$(head -n 50 "$1")"
}

# require_status STATUS COMMAND...: runs the command, and leaves what it printed in the files stdout and stderr.
require_status() {
    local status
    set +e
    trap - ERR
    (
        set -e
        "${@:2}"
    ) >stdout 2>stderr
    status=$?
    tap_stop_at_errors
    ((status == $1)) || fail "line ${BASH_LINENO[0]}: ${*:2} exited $status, not $1" "$(tail -n 50 stdout stderr)"
}

# await COMMAND...: polls until the command succeeds. The test's deadline ends a wait in vain.
await() {
    until "$@"; do
        sleep 0.01
    done
}

tap_stop_at_errors() {
    set -eEu -o pipefail
    trap 'echo "${BASH_SOURCE[0]##*/}:$LINENO: exit status $? from $BASH_COMMAND" >&2' ERR
}

# In the order of their definition.
tap_test_names() (
    shopt -s extdebug
    for function in $(compgen -A function test_); do
        declare -F "$function"
    done | sort -k 2n | sed 's/^test_//; s/ .*//'
)

# tap_run NAME FOLDER. timeout leads a process group, so whatever the test leaves running can be ended with it.
tap_run() {
    mkdir "$2"
    (cd "$2" && tap_test=$1 exec timeout -v -k 5 "$tap_deadline_seconds" bash "$tap_script") </dev/null >"$2.log" 2>&1 &
    tap_group=$!
    wait "$tap_group"
    local status=$?
    tap_end_group
    return "$status"
}

tap_end_group() {
    [[ -z ${tap_group-} ]] || kill -KILL -- "-$tap_group" 2>/dev/null
    tap_group=
}

run_tests() {
    if [[ -n ${tap_test-} ]]; then
        export -n tap_test
        tap_stop_at_errors
        "test_$tap_test"
        return
    fi

    local suite name number=0 failures=0 names=("${tap_selection[@]}")
    suite=$(basename "$tap_script" .sh)
    ((${#names[@]})) || mapfile -t names < <(tap_test_names)
    ((${#names[@]})) || fail "$tap_script defines no test"
    tap_scratch=$(mktemp -d) || exit 1
    trap 'tap_end_group; rm -rf "$tap_scratch"' EXIT

    echo "1..${#names[@]}"
    for name in "${names[@]}"; do
        number=$((number + 1))
        tap_run "$name" "$tap_scratch/$number"
        case $? in
        0) echo "ok $number - $suite: $name" ;;
        "$tap_skip_status") echo "ok $number - $suite: $name # SKIP $(tail -n 1 "$tap_scratch/$number.log")" ;;
        *)
            failures=$((failures + 1))
            echo "not ok $number - $suite: $name"
            awk '{ print "# " $0 }' "$tap_scratch/$number.log"
            ;;
        esac
    done
    ((failures == 0))
}

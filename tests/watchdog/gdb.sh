#!/usr/bin/env bash
# The commands of contrib/gdb.
# shellcheck source=tests/watchdog/patient.sh
. "$(dirname "$0")/patient.sh"

# debug ARGUMENT...: leaves gdb's output in the file `session`. The C library's debug files would only slow it down.
debug() {
    needs gdb
    (ulimit -f 1000000 && gdb -q -batch -nx -iex 'set debug-file-directory' -iex 'set debuginfod enabled off' \
        -x "$top_srcdir/contrib/gdb/lumina.py" "$@" >session 2>&1) || true
}

# Prints a script that shows each fiber that is listed.
tour() {
    cat <<'END'
lumina fibers
python
for line in gdb.execute("lumina fibers", to_string=True).splitlines():
    gdb.execute("lumina fiber " + line.split()[1].rstrip(":"))
end
echo afterwards:\n
backtrace
END
}

require_tour() {
    require_match session '^fiber [0-9]+: job "save", waiting for mutex "world", holding mutex "inventory"$'
    require_match session '^fiber [0-9]+: job "\\x1b\[2J", waiting for event "door"$'
    require_match session '^fiber [0-9]+: an unnamed job \(<stop_in_debugger>\), running on thread [0-9]+$'
    require_match session "^#[0-9]+ .* save \(.*$(line_of 'save waits')$"
    require_match session "^#[0-9]+ .* load \(.*$(line_of 'load waits')$"
    # Once for its fiber, and once to show that the thread is left as it was.
    require_count session "^#[0-9]+ .* stop_in_debugger \(.*$(line_of 'stops for gdb')$" 2
    require_lacks session Python
}

test_fibers_are_listed_and_unwound_live_and_in_a_core() {
    tour >tour.gdb
    debug -ex run -ex 'lumina gcore the core' -x tour.gdb --args "$patient" debugged 0
    require_tour
    debug -x tour.gdb "$patient" 'the core'
    require_tour
}

test_wrong_calls_say_what_is_wrong() {
    debug -ex 'lumina fibers' -ex run -ex 'lumina fiber' -ex 'lumina fiber 99999' -ex 'lumina fibers door' \
        --args "$patient" debugged 0
    require_contains session 'liblumina is not loaded'
    require_contains session 'usage: lumina fiber NUMBER'
    require_contains session 'fiber 99999 has no job'
    require_count session '^fiber [0-9]+:' 1
}

run_tests

#!/usr/bin/env bash
# Five million ticks with clients that come and go leave memory and descriptors flat.
# shellcheck source=tests/service/server.sh
. "$(dirname "$0")/../service/server.sh"

tap_deadline_seconds=1500

visit() {
    [[ $(client --tick-rate 1000 --set greetings=20 --set burst=20) == *'20 echoes'* ]]
    visits=$((visits + 1))
}

# visit_until TICK: prints the visits, the resident bytes and the descriptors at that point.
visit_until() {
    local descriptors
    while (($(figure tick) < $1)); do
        visit
    done
    descriptors=("/proc/$server"/fd/*)
    echo "$visits $(figure memory_bytes) ${#descriptors[@]}"
}

test_memory_and_descriptors_stay_flat() {
    serve --fast --state-dir home --autosave 1000 --set quiet=yes --set churn=yes
    ctl spawn Ann 50
    visits=0
    visit_until 1000000 >early
    visit_until 5000000 >late
    stop
    read -r early_visits early_memory early_descriptors <early
    read -r late_visits late_memory late_descriptors <late
    cat early late >"$top_builddir/server-soak.txt"
    ((late_visits > 2 * early_visits && early_visits > 10))
    # The worker's trace ring, which only autosaves write to, gains a quarter of this.
    ((late_memory < early_memory + 1024 * 1024 && late_descriptors <= early_descriptors + 2))
}

run_tests

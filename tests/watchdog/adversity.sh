#!/usr/bin/env bash
# A report ends, and says what it can, whatever is locked, torn, full or closed.
# shellcheck source=tests/watchdog/patient.sh
. "$(dirname "$0")/patient.sh"

test_reports_end_while_threads_load_allocate_and_destroy_schedulers() {
    echo 'int plain;' | $CC -shared -fPIC -x c - -o plain.so
    REPORTS=${REPORTS:-5} require_status 0 "$patient" turmoil
    require_count stderr '^==== end of the report' "${REPORTS:-5}"
    require_match stderr '^      load_for_ever \('
    require_match stderr '^      allocate_for_ever \('
}

test_thread_stuck_in_malloc_is_named() {
    MALLOC_ARENA_MAX=1 hangs stuck_in_malloc
    require_contains finding '    at stick_in_malloc ('
}

test_thread_stuck_with_the_loaders_list_locked_is_named_with_its_line() {
    hangs stuck_in_object_walk
    require_blamed stick_in_loader 'holds the list of objects'
}

test_thread_stuck_in_a_librarys_constructor_is_named_with_its_line() {
    cat >stuck.c <<'END'
#include <fcntl.h>
#include <unistd.h>
__attribute__((constructor)) static void construct(void)
{
    for (creat("constructing", 0600);;) pause(); /* constructor waits */
}
END
    $CC -g -shared -fPIC stuck.c -o stuck.so
    hangs stuck_in_constructor
    require_blamed churn 'main spins'
    require_match stderr "^      construct \(.*$(line_of 'constructor waits' stuck.c)\)"
}

test_stuck_log_sink_does_not_stop_the_report() {
    hangs stuck_in_sink
    require_blamed churn 'main spins'
    require_match stderr '^      stick_in_sink \('
}

test_report_needs_no_free_descriptor() {
    hangs out_of_descriptors
    require_blamed churn 'main spins'
    require_contains reports/*-hang.txt churn
}

test_stuck_and_crashing_reporters_lose_only_their_own_sections() {
    require_status 0 "$patient" bad_reporters
    require_count stderr '^  score 42$' 2
    require_equal "$(grep -A 2 -m 1 -e '-- stuck' stderr | xargs)" '-- stuck -- so far (the reporter did not finish in time)'
    require_equal "$(grep -A 2 -e '-- broken' stderr | xargs)" '-- broken -- before the fault (the reporter crashed)'
    require_count stderr 'still stuck in an earlier report' 1
}

test_smashed_stacks_and_freed_names_do_not_stop_a_crash_report() {
    dies SEGV wreckage 0
    require_blamed scribble 'job faults'
    require_match stderr '^  fiber [0-9]+: job "", waiting .* for event "door"$'
    require_match stderr '^  fiber [0-9]+: job "sound"'
    require_contains stderr '==== end of the report'
}

test_report_is_saved_when_nobody_reads_stderr() {
    local status=0
    "$patient" spin 2> >(exit) || status=$?
    require_equal "$status" "$(died_by ABRT)"
    require_contains reports/*-hang.txt "at churn ($(line_of 'main spins'))"
}

test_report_reaches_stderr_when_its_file_cannot_grow() {
    { "$patient" files_cannot_grow 2>&1 || true; } | cat >stderr
    keep_finding
    require_blamed churn 'main spins'
    require_match stderr '^not saved as .*: File too large$'
}

run_tests

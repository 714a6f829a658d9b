#!/usr/bin/env bash
# Crash reports, and reports that a signal asks for, from a program with no engine.
# shellcheck source=tests/watchdog/patient.sh
. "$(dirname "$0")/patient.sh"

# Starts a healthy patient, which ends when descriptor 3 is closed.
start_healthy() {
    mkfifo input
    "$patient" healthy <input >stdout 2>stderr &
    exec 3>input
    await grep -qs ready stdout
}

test_fault_in_a_job_is_blamed_on_its_line_and_kills_by_the_same_signal() {
    for workers in 0 2; do
        dies SEGV job_faults "$workers"
        require_contains finding 'crash: SIGSEGV (no memory at 0x40) in job "scribe"'
        require_blamed scribble 'job faults'
        require_count stderr '^[^ ].* game: queued line ' 500
        require_contains stderr 'thread "main"'
    done
    require_contains "$(find reports -name '*-crash.txt' | head -n 1)" 'game: queued line 499'
}

test_fault_on_a_foreign_thread_is_not_hidden_by_another_threads_exit() {
    dies SEGV thread_faults
    require_contains finding 'in thread "stranger"'
    require_blamed scribble 'job faults'
}

test_faults_on_several_threads_give_one_report() {
    dies SEGV many_faults 3
    require_count stderr '^==== crash report' 1
    require_blamed scribble 'job faults'
}

test_lines_are_written_after_a_fault_in_a_sink() {
    dies SEGV sink_faults
    require_contains finding 'in thread "lumina-log"'
    require_match stderr '^[^ ].* game: queued line 99$'
}

test_lines_are_written_after_a_fault_in_a_log_call() {
    dies SEGV log_call_faults
    require_blamed log_call_faults 'logs a bad string'
    require_count stderr '^[^ ].* game: queued line ' 100
}

test_overflow_names_the_job_its_stack_size_and_the_recursion() {
    dies SEGV job_overflows
    require_contains finding 'crash: stack overflow in job "explore", whose stack size is 256 KiB'
    require_blamed descend recurses
    require_contains finding ", from explore ($(line_of 'begins the recursion'))"
    (($(wc -l <stderr) < 150))

    dies SEGV large_job_overflows
    require_contains finding 'crash: stack overflow in an unnamed job (explore), whose stack size is 1024 KiB'
}

test_overflow_of_the_main_thread_is_reported() {
    ulimit -s 8192
    dies SEGV main_overflows
    require_contains finding 'crash: stack overflow in thread "main"'
    require_contains finding '    at descend_in_strides ('
}

test_failed_assertion_is_reported_and_aborts() {
    dies ABRT assertion_fails
    require_match finding "^crash: LUM_ASSERT\(health > 0\) failed at .*$(line_of 'assertion fails') in job \"doctor\"$"
    require_blamed check_health 'assertion fails'
    require_count stderr '^crash: ' 1
}

test_failed_assertion_with_no_watchdog_flushes_the_log_and_says_one_line() {
    dies ABRT assertion_fails_alone
    require_contains stderr 'game: the last words'
    require_match stderr "^crash: LUM_ASSERT\(health > 0\) failed at .*$(line_of 'assertion fails')$"
    require_lacks stderr ====
}

test_call_through_null_is_blamed_on_the_caller() {
    dies SEGV null_call
    require_blamed call_nothing 'calls through NULL'
    require_contains stderr '0x0, which is in no loaded object'
}

test_bus_error_and_abort_kill_by_their_own_signals() {
    dies BUS mapped_file_shrinks
    require_blamed mapped_file_shrinks 'reads past the file'
    dies ABRT aborts
    require_contains finding 'crash: SIGABRT (abort) in thread "main"'
    require_blamed aborts 'calls abort'
}

test_crash_in_a_forked_child_does_not_wait_for_the_parents_watchdog() {
    require_status 0 "$patient" child_crashes
    require_contains stderr 'crash: LUM_ASSERT(child != 0) failed'
    require_lacks stderr ====
}

test_fatal_signal_from_outside_names_its_sender_and_still_kills() {
    local status=0
    start_healthy
    kill -FPE $!
    wait $! || status=$?
    require_equal "$status" "$(died_by FPE)"
    require_contains stderr "crash: SIGFPE (sent by process $BASHPID)"
}

test_sigquit_reports_a_healthy_process_whose_system_call_goes_on() {
    start_healthy
    kill -QUIT $!
    await grep -q '^trace in ' stderr
    exec 3>&-
    wait $!
    require_contains stderr 'requested: SIGQUIT'
    require_match stderr '^  thread "lum-worker-0"'
    require_contains reports/*-requested.txt 'healthy ('
}

run_tests

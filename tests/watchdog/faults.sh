#!/usr/bin/env bash
# Reports from lumina-run: the faults example, and modules that stall.
# shellcheck source=tests/watchdog/patient.sh
. "$(dirname "$0")/patient.sh"

source_file=$top_srcdir/contrib/examples/faults/faults.c
at_fault='in tick 30, stage UPDATE, system "misbehave"'

# fault SIGNAL KIND [OPTION...]: runs the example, which is to die by the signal.
fault() {
    require_status "$(died_by "$1")" "$lumina_run" --headless --fast --watchdog 0.5 --on-hang abort "${@:3}" faults "$2"
    keep_finding
    require_contains finding "$at_fault"
    require_match stderr "^  .* faults: here comes the $2\$"
    (($(wc -l <finding) <= 12))
}

test_spin_is_blamed_on_its_line() {
    fault ABRT spin
    require_blamed fault_spin 'the spin' "$source_file"
    require_contains state/lumina/reports/*-hang.txt fault_spin
    require_contains state/lumina/reports/*-hang.trace.json '"misbehave"'
}

test_deadlock_is_told_as_a_cycle() {
    fault ABRT deadlock --workers 2 --report-dir 'my reports'
    require_contains finding \
        'deadlock: job "save" holds mutex "inventory" and waits for mutex "world", held by job "load"'
    require_blamed fault_save 'the deadlock in saving' "$source_file"
    require_blamed fault_load 'the deadlock in loading' "$source_file"
    require_contains 'my reports'/*-hang.txt 'deadlock: job "load"'
}

test_lost_signal_is_blamed_on_its_wait() {
    fault ABRT lost-signal --workers 0
    require_match finding '^job "greet" has waited .* for condition "player arrived"$'
    require_blamed fault_await_player 'the lost signal' "$source_file"
}

test_crash_is_blamed_on_its_line() {
    for workers in 0 2; do
        fault SEGV crash --workers "$workers" --watchdog 0
        require_contains finding 'crash: SIGSEGV (no memory at 0x8) in job "attack"'
        require_blamed fault_attack 'the crash' "$source_file"
    done
}

test_overflow_is_blamed_on_the_recursion() {
    for workers in 0 2; do
        fault SEGV overflow --workers "$workers" --watchdog 0
        require_contains finding 'crash: stack overflow in job "map", whose stack size is 256 KiB'
        require_blamed fault_explore 'the overflow' "$source_file"
    done
}

test_stuck_render_command_is_named() {
    for workers in 0 2; do
        require_status "$(died_by ABRT)" lumina --fast --watchdog 0.5 --on-hang abort --workers "$workers" faults render
        keep_finding
        require_contains finding '"upload terrain"'
        require_blamed fault_await_upload 'the stuck command' "$source_file"
        require_contains stderr 'no frame has been sent to be drawn'
    done
}

test_unknown_fault_is_a_wrong_call() {
    require_status 2 lumina faults bogus
    require_contains stderr 'faults spin|deadlock|lost-signal|crash|overflow'
    require_status 0 lumina --fast --ticks 29 faults crash
}

# The module spins in ticks 2 and 4, each time until the test has seen the report and let it go.
test_module_that_spins_gets_one_report_for_each_stall() {
    build_module stall -g <<'END'
static __attribute__((noinline)) lum_status spin_until_released(lum_batch *batch)
{
    while (batch->tick % 2 == 0 && unlink("release") != 0)
        continue;
    while (batch->tick == 3 && unlink("recovered") != 0)
        lum_watchdog_beat();
    return LUM_OK;
}
static lum_status declare(lum_engine *engine)
{
    return lum_system_add(lum_engine_world(engine), LUM_SYSTEM(.name = "stall", .run = spin_until_released));
}
LUM_MODULE(.name = "stall", .declare = declare);
END
    "$lumina_run" --headless --fast --ticks 4 --watchdog 0.5 stall.so 2>stderr &
    await grep -q '^hang: .* in tick 2,' stderr
    touch release
    await grep -q 'watchdog: recovered' stderr
    touch recovered
    await grep -q '^hang: .* in tick 4,' stderr
    touch release
    wait $!
    require_count stderr '^==== hang report' 2
    # The innermost frame may be the stub through which the module calls unlink.
    require_count stderr '^    at (stall.so\+.*, from )?spin_until_released \(stall.c:3\)' 2
}

# A sanitizer's runtime has such names.
test_function_in_a_reserved_namespace_is_not_blamed() {
    build_module reserved -g <<'END'
void spin(void) __asm__("_ZN9__runtime4spinEv");
static volatile int spinning = 1;
__attribute__((noinline)) void spin(void)
{
    while (spinning)
        continue;
}
static lum_status start(lum_engine *engine)
{
    spin();
    return lum_engine_world(engine) ? LUM_OK : LUM_ERROR_FAILED;
}
LUM_MODULE(.name = "reserved", .start = start);
END
    "$lumina_run" --headless --watchdog 0.2 reserved.so 2>stderr &
    await grep -q '^==== end of' stderr
    kill -KILL $!
    require_count stderr '^    at start \(reserved.c:10\)' 1
}

is_stopped() {
    grep -q '^State:.*stopped' "/proc/$1/status"
}

# The stop comes in mid-tick, and the tick goes on for several of the watchdog's looks afterwards.
test_time_spent_stopped_is_no_hang() {
    build_module stop <<'END'
#include <signal.h>
static lum_status stop_process(lum_batch *batch)
{
    usleep(100000);
    kill(getpid(), SIGSTOP);
    usleep(100000);
    return batch ? LUM_OK : LUM_ERROR_FAILED;
}
static lum_status declare(lum_engine *engine)
{
    return lum_system_add(lum_engine_world(engine), LUM_SYSTEM(.name = "stop", .run = stop_process));
}
LUM_MODULE(.name = "stop", .declare = declare);
END
    "$lumina_run" --headless --fast --ticks 1 --watchdog 1 --on-hang abort stop.so 2>stderr &
    await is_stopped $!
    sleep 1.2
    kill -CONT $!
    wait $!
    require_lacks stderr hang
}

run_tests

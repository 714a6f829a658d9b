#!/usr/bin/env bash
# The harness for shell tests reports what happened.
# shellcheck source=tests/support/tap.sh
. "$(dirname "$0")/../support/tap.sh"

# write_script LINE...
write_script() {
    printf '%s\n' ". '$top_srcdir/tests/support/tap.sh'" "$@" run_tests >sample.sh
}

test_failure_is_reported_with_its_output_and_later_tests_still_run() {
    write_script 'test_one() { echo "ok 9"; false; echo unreached; }' 'test_another() { echo quiet; }'
    require_status 1 bash sample.sh
    require_equal "$(grep -v 'exit status 1 from false' stdout)" '1..2
not ok 1 - sample: one
# ok 9
ok 2 - sample: another'
}

test_each_requirement_can_fail() {
    write_script 'test_a() { require_equal a "*"; }' 'test_b() { echo a >f; require_contains f b; }' \
        'test_c() { echo a >f; require_lacks f a; }' 'test_d() { require_lacks missing a; }' \
        'test_e() { require_status 1 true; }' 'test_f() { require_status 0 true; false; true; }' \
        'halfway() { false; true; }' 'test_g() { require_status 0 halfway; }'
    require_status 1 bash sample.sh
    require_equal "$(grep -c '^not ok' stdout)" 7
}

test_skip_says_why() {
    write_script 'test_one() { needs no-such-program; }'
    require_status 0 bash sample.sh
    require_contains stdout 'ok 1 - sample: one # SKIP no-such-program is not installed'
}

test_only_a_driver_that_is_not_built_skips() {
    echo '#define MISSING_DRIVERS " png vulkan "' >config.h
    write_script 'test_one() { needs_drivers glfw vulkan; false; }' 'test_another() { needs_drivers glfw; false; }'
    top_builddir=$PWD require_status 1 bash sample.sh
    require_contains stdout 'ok 1 - sample: one # SKIP the vulkan driver is not built'
    require_contains stdout 'not ok 2 - sample: another'
}

test_script_without_tests_fails() {
    write_script
    require_status 1 bash sample.sh
}

test_hung_test_fails_at_the_deadline() {
    write_script 'tap_deadline_seconds=0.1' 'test_one() { await false; }'
    require_status 1 bash sample.sh
    require_contains stdout 'not ok 1 - sample: one'
}

run_tests

#!/usr/bin/env bash
# What a user of each release has written and stored still works. Each line of a release's "runs" has the options of a
# run, and after a bar what that printed at the time.
# shellcheck source=tests/support/run.sh
. "$(dirname "$0")/../support/run.sh"

# repeat_runs RELEASE INCLUDE
repeat_runs() {
    local options expected count=0 compiler flags
    read -ra compiler <<<"$CC"
    read -ra flags <<<"${CFLAGS--O2 -g}"
    cp -f "$1"/ants.* .
    "${compiler[@]}" "${flags[@]}" -shared -fPIC -I"$2" "$1/module.c" -o ants.so -L"$top_builddir/lib/.libs" -llumina
    while IFS='|' read -r options expected; do
        # shellcheck disable=SC2086
        require_status 0 lumina $options ants.so
        require_equal "$(paste -sd '|' stdout)" "$expected"
        require_equal "$(sed '/ info /d; /another build/d' stderr)" ''
        count=$((count + 1))
    done <"$1/runs"
    ((count > 0))
}

test_module_built_with_the_released_headers_runs_with_its_configuration_saves_and_replay() {
    for release in "$top_srcdir"/tests/released/*/; do
        repeat_runs "$release" "$release/include"
    done
}

test_released_source_builds_with_the_headers_of_today_and_does_the_same() {
    for release in "$top_srcdir"/tests/released/*/; do
        repeat_runs "$release" "$top_srcdir/lib/include"
    done
}

run_tests

#!/usr/bin/env bash
# What a user of each release has written and stored still works. Each line of a release's "runs" has the options of a
# run, and after a bar what that printed at the time. Two things may differ today: the values of hashes, and the defaults
# that a built-in component gets as it enters the world.
# shellcheck source=tests/support/run.sh
. "$(dirname "$0")/../support/run.sh"

# Numbers the hashes in the order of their first coming, so that equal worlds must still be equal, and no others.
number_hashes() {
    awk 'match($0, /hash [0-9a-f]+$/) {
        hash = substr($0, RSTART)
        $0 = substr($0, 1, RSTART + 4) (hash in seen ? seen[hash] : seen[hash] = ++count)
    } { print }' "$@"
}

# repeat_runs RELEASE INCLUDE
repeat_runs() {
    local options compiler flags
    read -ra compiler <<<"$CC"
    read -ra flags <<<"${CFLAGS--O2 -g}"
    cp -f "$1"/ants.* .
    "${compiler[@]}" "${flags[@]}" -shared -fPIC -I"$2" -include "$top_srcdir/tests/released/defaults.h" "$1/module.c" \
        -o ants.so -L"$top_builddir/lib/.libs" -llumina
    while IFS='|' read -r options _; do
        # shellcheck disable=SC2086
        require_status 0 lumina $options ants.so
        echo "$options|$(paste -sd '|' stdout)"
        require_equal "$(grep -c 'its hashes are not compared' stderr || true)" "$([[ $options == *--replay* ]] && echo 1 || echo 0)"
        require_equal "$(sed '/ info /d; /its hashes are not compared/d' stderr)" ''
    done <"$1/runs" >today
    [[ -s today ]]
    diff <(number_hashes "$1/runs") <(number_hashes today)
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

# The events are those that 1.0 gave.
test_save_of_1_0_keeps_its_sleepers_its_joints_and_what_was_touching() {
    needs_drivers bullet
    build_module crates <"$top_srcdir/tests/released/1.0/crates.c"
    require_status 0 lumina --fast --ticks 35 --load "$top_srcdir/tests/released/1.0/crates.sav" crates.so
    require_equal "$(paste -sd '|' stdout)" 'height 1.5, asleep 1, arm 2.0|231 ended 0 1|231 ended 1 3|231 left 4 3'
    require_equal "$(sed '/ info /d' stderr)" ''
}

run_tests

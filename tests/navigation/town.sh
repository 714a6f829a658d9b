#!/usr/bin/env bash
# A whole game with agents and a mesh that changes: one result however it is run, and its picture.
# shellcheck source=tests/render/display.sh
. "$(dirname "$0")/../render/display.sh"

build_town() {
    needs_drivers bullet recast
    build_module town <"$top_srcdir/tests/navigation/town.c"
}

town() {
    lumina --fast --hash --log-level warning "$@" ./town.so
}

test_hash_is_the_same_with_any_workers_and_after_a_load_in_a_new_process() {
    build_town
    require_status 0 lumina --fast --hash --ticks 400 --workers 0 ./town.so
    require_contains stderr 'a walker has arrived'
    for options in '--workers 8' '--workers 2 --chaos 3' --validate; do
        # shellcheck disable=SC2086
        town $options --ticks 400 | cmp - stdout
    done
    for tick in 40 155 270; do
        town --ticks "$tick" --save "$tick.sav" >/dev/null
        town --load "$tick.sav" --ticks $((400 - tick)) | cmp - stdout
    done
}

test_checks_of_rollback_and_determinism_pass() {
    build_town
    require_status 0 lumina --check-rollback --ticks 280 ./town.so
    require_contains stdout 'rollback is exact: 280 ticks'
    require_status 0 lumina --check-determinism --ticks 200 ./town.so
}

test_no_function_of_the_math_library_is_called() {
    build_town
    $CC -O1 -D_GNU_SOURCE -fno-builtin -shared -fPIC "$top_srcdir/tests/portability/wrong_libm.c" -o wrong.so -ldl -lm
    LD_PRELOAD=$PWD/wrong.so ASAN_OPTIONS=${ASAN_OPTIONS-}:verify_asan_link_order=0 require_status 0 town --ticks 200
    require_equal "$(<stderr)" ''
    town --ticks 200 | cmp - stdout
}

test_mesh_and_paths_are_drawn_and_that_changes_nothing() {
    build_town
    needs_drivers vulkan png pango
    needs convert
    town --ticks 20 --size 320x240 --screenshot shot.png | cmp - <(town --ticks 20)
    for condition in 'r < 0.3 && g > 0.7 && b > 0.7' 'r > 0.8 && g > 0.4 && b < 0.3'; do
        (($(convert shot.png -fx "$condition" -format '%[fx:round(mean * w * h)]' info:) > 100))
    done
}

test_game_with_colliders_and_no_mesh_never_loads_the_driver() {
    needs_drivers bullet
    LD_DEBUG=files require_status 0 lumina --fast --ticks 3 pile 5
    require_lacks stderr Recast
}

run_tests

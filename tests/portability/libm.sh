#!/usr/bin/env bash
# A tick does not depend on the math library: games give the same hashes under one that is wrong in its last bit.
# shellcheck source=tests/portability/games.sh
. "$(dirname "$0")/games.sh"

with_wrong_libm=(env "LD_PRELOAD=$PWD/wrong_libm.so" "ASAN_OPTIONS=${ASAN_OPTIONS-}:verify_asan_link_order=0")

build_wrong_libm() {
    $CC -O1 -D_GNU_SOURCE -fno-builtin -shared -fPIC "$top_srcdir/tests/portability/wrong_libm.c" -o wrong_libm.so -ldl -lm
}

test_games_give_the_same_hashes_under_a_wrong_libm_which_bullet_never_calls() {
    needs_games
    build_wrong_libm
    build_playground "$top_builddir"
    print_hashes "$lumina_run" >right
    require_status 0 print_hashes "${with_wrong_libm[@]}" "$lumina_run"
    diff right stdout
    require_equal "$(sort -u stderr)" ''
}

# build_wave FUNCTION: a module whose state is a result of that function.
build_wave() {
    build_module wave "-DSINE=$1" <<'END'
static lum_status start(lum_engine *engine)
{
    const lum_transform pose = lum_transform_at(lum_vec3_make(SINE(strtof(lum_engine_argument(engine, 0), NULL)), 0, 0));
    return LUM_SPAWN(lum_engine_world(engine), { LUM_TRANSFORM, &pose }).id ? LUM_OK : lum_error_status();
}
LUM_MODULE(.name = "wave", .start = start);
END
}

test_module_that_calls_sinf_changes_under_it_and_one_that_calls_lum_sin_does_not() {
    local run=("$lumina_run" --headless --fast --ticks 1 --hash wave.so 0.7) function
    build_wrong_libm
    for function in sinf lum_sin; do
        build_wave "$function"
        "${run[@]}" >"$function.right"
        "${with_wrong_libm[@]}" "${run[@]}" >"$function.wrong"
    done
    require_status 1 cmp sinf.right sinf.wrong
    cmp lum_sin.right lum_sin.wrong
}

run_tests

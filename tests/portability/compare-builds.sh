#!/usr/bin/env bash
# Another compiler's build gives the same hashes as this one. Run it in a build folder, with OTHER_BUILD naming the
# other. Each runs its own examples, with its own assets; the playground is compiled once, by $CC.
# shellcheck source=tests/portability/games.sh
. "$(dirname "$0")/games.sh"

OTHER_BUILD=$(realpath -e "${OTHER_BUILD:?must name a build folder}") || exit
export OTHER_BUILD

test_games_give_the_same_hashes_in_both_builds() {
    needs_games
    build_playground "$top_builddir"
    print_hashes "$lumina_run" >this
    cp "$OTHER_BUILD"/contrib/examples/.libs/{hero.glb,step.wav} .
    print_hashes env "LD_LIBRARY_PATH=$OTHER_BUILD/lib/.libs" "$OTHER_BUILD/bin/.libs/lumina-run" >other
    diff this other
}

run_tests

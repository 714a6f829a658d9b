#!/usr/bin/env bash
# An installed copy works by itself.
# shellcheck source=tests/support/tap.sh
. "$(dirname "$0")/../support/tap.sh"

# Installs under a staging folder, and points the search paths there.
stage() {
    touch before
    "$MAKE" -s -C "$top_builddir" install DESTDIR="$PWD/root" >install.log
    # Other tests are loading these meanwhile, so libtool may link none of them again.
    require_equal "$(find "$top_builddir"/{bin,lib,contrib/examples} -path '*/.libs/*' -cnewer before)" ''
    PATH=$(dirname "$(find "$PWD/root" -path "*/bin/lumina-run")"):$PATH
    LD_LIBRARY_PATH=$(dirname "$(find "$PWD/root" -name liblumina.so)")
    export LD_LIBRARY_PATH PKG_CONFIG_PATH=$LD_LIBRARY_PATH/pkgconfig PKG_CONFIG_SYSROOT_DIR=$PWD/root
    export XDG_STATE_HOME=$PWD/state XDG_DATA_HOME=$PWD/data
}

check_life() {
    local patterns workers launcher
    patterns=$(dirname "$(find root -name acorn.rle)")
    for launcher in env "$top_builddir/tests/no-io-uring"; do
        for workers in 0 1 8; do
            local run=("$launcher" lumina-run --headless --fast --workers "$workers" --ticks)
            require_equal "$("${run[@]}" 1103 life "$patterns/r-pentomino.rle")" 'generation 1103 population 116'
            require_equal "$("${run[@]}" 5206 life "$patterns/acorn.rle")" 'generation 5206 population 633'
        done
    done
}

check_readme_module() {
    # shellcheck disable=SC2016
    sed -n '/^```c$/,/^```$/{/^```/!p}' "$top_srcdir/README.md" >game.c
    # shellcheck disable=SC2046
    cc -shared -fPIC game.c $(pkg-config --cflags --libs lumina) -o game.so
    lumina-run --headless --fast --ticks 60 --hash --validate game.so | grep -Eqx 'tick 60 hash [0-9a-f]{16}'
}

# Each is built from a copy of its folder alone, by the Makefile that a new user gets.
check_games() {
    local game
    for game in arena islands; do
        lumina-run --new "$game" >/dev/null
        rm "$game/game.c"
        cp "$top_srcdir/contrib/examples/$game"/*.[ch] "$game"
        MAKEFLAGS='' make -s -C "$game" CFLAGS=-O0
    done
    lumina-run --headless --fast --set port=0 --set goal=5 arena/game.so --bot | grep '^won kills 5 '
    has_driver model && has_driver bullet && has_driver png && has_driver sndfile || return 0
    lumina-run --headless --fast --set seconds=1 --assets "$(dirname "$(find root -name hero.glb)")" islands/game.so --bot \
        >result 2>warnings
    require_equal "$(cat result warnings)" 'lost with score 200, coins 2, hearts 3'
    require_equal "$(lumina-run --headless --fast --set seconds=1 islands --bot 2>&1)" "$(<result)"
}

test_installed_copy_runs_life_the_games_and_the_readme_module_and_uninstalls() {
    stage
    LD_DEBUG=files lumina-run --headless --ticks 0 life "$top_srcdir/contrib/examples/life/acorn.rle" 2>loaded
    require_contains loaded "$LD_LIBRARY_PATH/lumina/examples/life.so"
    require_lacks loaded "$top_builddir/lib"
    check_life
    check_readme_module
    check_games
    "$MAKE" -s -C "$top_builddir" uninstall DESTDIR="$PWD/root" >uninstall.log
    require_equal "$(find root ! -type d)" ''
}

run_tests

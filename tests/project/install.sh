#!/usr/bin/env bash
# An installed copy works by itself.
# shellcheck source=tests/support/tap.sh
. "$(dirname "$0")/../support/tap.sh"

# Installs under a staging folder, and points the search paths there.
stage() {
    "$MAKE" -s -C "$top_builddir" install DESTDIR="$PWD/root" >install.log
    PATH=$(dirname "$(find "$PWD/root" -path "*/bin/lumina-run")"):$PATH
    LD_LIBRARY_PATH=$(dirname "$(find "$PWD/root" -name liblumina.so)")
    export LD_LIBRARY_PATH PKG_CONFIG_PATH=$LD_LIBRARY_PATH/pkgconfig PKG_CONFIG_SYSROOT_DIR=$PWD/root
    export XDG_STATE_HOME=$PWD/state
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

# One test, since libtool cannot install from one build folder twice at once.
test_installed_copy_runs_life_and_the_readme_module_and_uninstalls() {
    stage
    LD_DEBUG=files lumina-run --headless --ticks 0 life "$top_srcdir/contrib/examples/life/acorn.rle" 2>loaded
    require_contains loaded "$LD_LIBRARY_PATH/lumina/examples/life.so"
    require_lacks loaded "$top_builddir/lib"
    check_life
    check_readme_module
    "$MAKE" -s -C "$top_builddir" uninstall DESTDIR="$PWD/root" >uninstall.log
    require_equal "$(find root ! -type d)" ''
}

run_tests

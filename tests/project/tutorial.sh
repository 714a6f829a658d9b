#!/usr/bin/env bash
# lumina-run --new, and the game that lumina-tutorial(7) makes of what it writes.
# shellcheck source=tests/service/server.sh
. "$(dirname "$0")/../service/server.sh"

# Lets a Makefile find the build as it would an installed copy.
pretend_installed() {
    sed -e "s|^includedir=.*|includedir=$top_srcdir/lib/include|" -e "s|^libdir=.*|libdir=$top_builddir/lib/.libs|" \
        -e 's/^Cflags:/& -Werror/' "$top_builddir/lib/lumina.pc" >lumina.pc
    export PKG_CONFIG_PATH=$PWD PATH=$top_builddir/bin:$PATH
    unset MAKEFLAGS MAKELEVEL
}

follow_step() {
    awk -v "step=$1" -f "$top_srcdir/tests/project/tutorial.awk" "$top_srcdir/man/lumina-tutorial.7"
}

# rebuild STEP: returns once the running game has taken it up.
rebuild() {
    follow_step "$1"
    make -s
    await has_lines "$1" server.err 'reloaded'
}

score() {
    ctl save >/dev/null
    lumina --ticks 0 --resume ../peek.so
}

test_tutorial_game_is_written_while_it_runs_and_keeps_its_state() {
    pretend_installed
    build_module peek <<'END'
typedef struct score { int caught, goal; } score;
static lum_component SCORE;
static lum_status declare(lum_engine *engine)
{
    SCORE = LUM_SINGLETON(lum_engine_world(engine), score, LUM_FIELD(score, caught), LUM_FIELD(score, goal));
    return LUM_OK;
}
static lum_status stop(lum_engine *engine)
{
    const score *total = lum_singleton_read(lum_engine_world(engine), SCORE);
    printf("%d of %d\n", total->caught, total->goal);
    return LUM_OK;
}
LUM_MODULE(.name = "stars", .declare = declare, .stop = stop);
END
    lumina-run --new stars
    cd stars
    make -s
    launch lumina-run --headless --watch --control control game.so
    ctl pause
    rebuild 1
    rebuild 2
    ctl step 3000
    read -r caught _ < <(score)
    ((caught > 5))
    rebuild 3
    require_equal "$(score)" "$caught of 20"
    stop
    require_equal "$(grep -vc reloaded server.err)" 0

    follow_step 4 >commands
    require_equal "$(wc -l <commands)" 3
    bash -e commands
}

# builds_with C_COMPILER CXX_COMPILER: leaves make's commands in the file `commands`.
builds_with() {
    needs "$@"
    pretend_installed
    lumina-run --new game
    cat >game/rules.cpp <<'END'
#include <lumina.h>
#include <string>
inline std::string &title() { static std::string text = "rules"; return text; }
extern "C" lum_status add_rules(lum_world *world) { return lum_system_add(world, LUM_SYSTEM(.name = title().c_str())); }
END
    make -C game CC="$1" CXX="$2" >commands
    lumina --ticks 1 game/game.so
    require_equal "$(grep -c -- '-ffp-contract=off.* -c ' commands)" 2
    nm -D game/game.so >symbols
    require_lacks symbols ' u '
}

test_starter_builds_c_and_cxx_with_gcc_and_the_flags_that_lumina_depends_on() {
    builds_with gcc g++
    [[ $(uname -m) != x86_64 ]] || require_equal "$(grep -c -- '-fstack-clash-protection.* -c ' commands)" 2
}

test_starter_builds_c_and_cxx_with_clang() {
    builds_with clang clang++
}

test_starter_is_named_after_its_folder() {
    for pair in 'a/b/My Game 2!:my-game-2' '"\*/:game' 'é-x/.:x' "$(printf 'ab %.0s' {1..20}):$(printf 'ab-%.0s' {1..10})a"; do
        require_status 0 "$lumina_run" --new "${pair%:*}"
        require_contains "${pair%:*}/game.c" "LUM_MODULE(.name = \"${pair#*:}\","
    done
    "$lumina_run" --new $'it\'s\e' >stdout
    require_contains stdout "make -C \$'it\\'s\\x1b' run"
}

test_starter_replaces_nothing_and_leaves_nothing_behind() {
    for file in game.c Makefile; do
        mkdir "with-$file"
        echo mine >"with-$file/$file"
        require_status 1 "$lumina_run" --new "with-$file"
        require_contains stderr "cannot create \"with-$file/$file\": File exists"
        require_equal "$(ls "with-$file") $(<"with-$file/$file")" "$file mine"
    done
    require_status 1 "$lumina_run" --new with-game.c/game.c
    require_contains stderr 'Not a directory'
    require_status 2 "$lumina_run" --new my game
    require_contains stderr '"game" is a second'
}

test_makefile_says_what_to_do_when_lumina_is_not_found() {
    "$lumina_run" --new game
    PKG_CONFIG_LIBDIR=$PWD PKG_CONFIG_PATH='' require_status 2 make -C game
    require_contains stderr 'add the folder of lumina.pc to PKG_CONFIG_PATH'
}

run_tests

#!/usr/bin/env bash
# What a tick can run imports only those functions of the math library whose results IEEE 754 fixes. fmin and fmax are
# not among them, since they may give either of 0 and -0.
# shellcheck source=tests/support/tap.sh
. "$(dirname "$0")/../support/tap.sh"

exact='sqrt|fabs|copysign|floor|ceil|trunc|l?l?round|l?l?rint|nearbyint|fmod|remainder|modf|fma|frexp|ldexp|scalbn'
exact+='|ilogb|nextafter|fe[gs]etenv'

# The mixer's samples never reach the state.
exempt='lib/audio/mixer/'

# The layers beneath the renderer, what else a tick calls, the drivers whose results it sees, and the examples.
simulation_sources() {
    local layers
    read -ra layers < <(sed -n 's/^LAYERS = \(.*\) render .*/\1/p' lib/Makefile.inc)
    find "${layers[@]/#/lib/}" lib/{console,module,render/camera_picking.c} \
        lib/drivers/{model,tiled,draco.cpp,meshopt.c,bullet.cpp,recast} \
        contrib/examples -name '*.c' -o -name '*.cpp' | grep -Ev "$exempt"
}

# objects_of SOURCE: starts from the source, since a build folder keeps the objects of files that are gone.
objects_of() {
    local name=${1##*/}
    compgen -G "$top_builddir/${1%/*}/.libs/*la-${name%.*}.o" ||
        compgen -G "$top_builddir/${1%/*}/make_art-${name%.*}.o" || true
}

# check_imports OBJECT...
check_imports() {
    nm -DP --defined-only "$($CC -print-file-name=libm.so.6)" | sed 's/[@ ].*//' | grep -Evx "($exact)[fl]?" >inexact
    nm -APu "$@" | awk 'FILENAME == "inexact" { inexact[$1]; next }
        $2 in inexact { print $1 " imports " $2 "; see lum_sin(3)"; failed = 1 }
        END { exit failed }' inexact -
}

test_simulation_imports_no_inexact_function() {
    local source
    (cd "$top_srcdir" && simulation_sources) >sources
    while read -r source; do objects_of "$source"; done <sources >objects
    require_contains objects physics/.libs/libcore_la-integrate.o
    mapfile -t objects <objects
    check_imports "${objects[@]}"
}

# compile_call FUNCTION: into call.o.
compile_call() {
    echo "void $1(void); void call(void) { $1(); }" | $CC -w -fno-builtin -c -x c - -o call.o
}

test_import_of_an_inexact_function_is_caught() {
    for function in sinf sincosf pow fminf hypotl; do
        compile_call "$function"
        require_status 1 check_imports call.o
        require_contains stdout "call.o: imports $function;"
    done
    for function in sqrtf fmod lum_sin; do
        compile_call "$function"
        check_imports call.o
    done
}

run_tests

#!/usr/bin/env bash
# Checks the structure of lib/. A folder includes and calls only the layers before it, programs include only public
# headers, the world's store is private, and every source begins with a comment.
# shellcheck source=tests/support/tap.sh
. "$(dirname "$0")/../support/tap.sh"

# check_layers TREE
check_layers() (
    cd "$1" || exit
    shopt -s globstar nullglob
    awk -f "$top_srcdir/tests/project/layers.awk" lib/Makefile.inc lib/*/**/Makefile.inc \
        {lib,bin,contrib/examples}/**/*.{c,cpp,h,S}
)

# Folders whose files must not call each other in a cycle. Others may, as in job/, where to wait is to run other jobs.
acyclic='base trace watchdog asset drivers'

# list_symbols BUILD: starts from the sources, since a build folder keeps the objects of files that are gone.
list_symbols() {
    local source name object
    for source in lib/**/*.{c,cpp,S}; do
        name=${source##*/}
        for object in "$1/${source%/*}"/{.libs/,}*la-"${name%.*}".o; do
            nm -gP "$object" | sed "s|^|$source |"
        done
    done
}

# check_calls TREE BUILD
check_calls() (
    build=$(realpath "$2")
    cd "$1" || exit
    shopt -s globstar nullglob
    list_symbols "$build" | awk -v "acyclic=$acyclic" -f "$top_srcdir/tests/project/calls.awk" lib/Makefile.inc -
)

# check_store TREE
check_store() (
    cd "$1" || exit
    shopt -s globstar nullglob
    awk 'FILENAME !~ /^lib\/world\// && /(lum_(store|storage|slots)([^a-z0-9]|$)|->store([^a-z0-9_]|$))/ {
             print FILENAME ":" FNR ": uses the store, which is private to world/"
             failed = 1
         }
         END { exit failed }' lib/**/*.{c,cpp,h}
)

# check_first_comments TREE
check_first_comments() (
    cd "$1" || exit
    shopt -s globstar nullglob
    status=0
    for file in lib/**/*.{c,cpp,h,S,glsl,vert,frag}; do
        read -r line <"$file" || true
        [[ $line == /[*/]\ ?* ]] && continue
        echo "$file:1: does not begin with a comment that says what it does"
        status=1
    done
    exit "$status"
)

# plant FILE LINE: writes a source in the folder "tree".
plant() {
    mkdir -p "$(dirname "tree/$1")"
    echo "$2" >"tree/$1"
}

# plant_function FILE NAME [CALLEE]: plants a function, and compiles it to where libtool would in "build".
plant_function() {
    local folder=build/${1%/*}/.libs
    plant lib/Makefile.inc 'LAYERS = base job watchdog asset engine drivers'
    plant "$1" "void ${3:-outside}(void); void $2(void) { ${3:-outside}(); }"
    mkdir -p "$folder"
    $CC -c "tree/$1" -o "$folder/libcore_la-$(basename "$1" .c).o"
}

# require_refusal FILE LINE MESSAGE: a small sound tree is refused once FILE holds LINE.
require_refusal() {
    mkdir -p tree/lib/{low,high,include/lumina}
    echo 'LAYERS = low high' >tree/lib/Makefile.inc
    for layer in low high; do
        echo "pkginclude_HEADERS += lib/include/lumina/$layer.h" >"tree/lib/$layer/Makefile.inc"
        echo '#include <lumina/low.h>' | tee "tree/lib/include/lumina/$layer.h" >"tree/lib/$layer/inner.h"
    done
    check_layers tree

    plant "$1" "$2"
    require_status 1 check_layers tree
    require_contains stdout "$1:1: $3"
    rm -r tree
}

test_every_include_respects_the_layers() {
    check_layers "$top_srcdir"
}

test_include_of_a_later_layer_is_caught() {
    require_refusal lib/low/a.c '#include "high/inner.h"' 'low includes high/inner.h'
    require_refusal lib/low/a.c '#include <lumina/high.h>' 'low includes lumina/high.h'
    require_refusal lib/low/a.c '#include <lumina.h>' 'low includes lumina.h'
    require_refusal lib/low/a.c '#include "../high/inner.h"' 'includes ../high/inner.h, by a path that climbs'
    require_refusal lib/include/lumina/low.h '#include <lumina/high.h>' 'low includes lumina/high.h'
}

test_private_header_outside_the_library_is_caught() {
    for file in bin/a.c contrib/examples/a/a.c lib/include/lumina/high.h; do
        require_refusal "$file" '#include "low/inner.h"' 'includes low/inner.h, which is not a public header'
        require_refusal "$file" '#include <low/inner.h>' 'includes low/inner.h, which is not a public header'
    done
}

test_file_of_no_layer_is_caught() {
    require_refusal lib/stray/a.c 'int a;' 'stray is not among the LAYERS'
    require_refusal lib/include/lumina/stray.h 'int a;' "no layer's Makefile.inc lists"
}

test_every_call_respects_the_layers_and_makes_no_cycle() {
    check_calls "$top_srcdir" "$top_builddir"
}

test_call_to_a_later_layer_is_caught() {
    plant_function lib/engine/high.c high low
    plant_function lib/job/low.c low
    check_calls tree build

    plant_function lib/base/lowest.c lowest high
    require_status 1 check_calls tree build
    require_equal "$(<stdout)" 'lib/base/lowest.c: uses high, of the later layer engine (lib/engine/high.c)'

    rm tree/lib/base/lowest.c
    check_calls tree build
}

test_cycle_of_calls_is_caught() {
    for folder in lib/watchdog lib/asset lib/drivers/codec; do
        plant_function "$folder/a.c" a b
        plant_function "$folder/b.c" b c
        plant_function "$folder/c.c" c
        check_calls tree build

        plant_function "$folder/c.c" c a
        require_status 1 check_calls tree build
        require_equal "$(<stdout)" "cycle: $folder/a.c (b) -> $folder/b.c (c) -> $folder/c.c (a) -> $folder/a.c"
        rm -r tree build
    done
}

test_drivers_that_share_names_make_no_cycle() {
    plant_function lib/drivers/one/a.c a b
    plant_function lib/drivers/two/b.c b a
    check_calls tree build
}

test_build_without_objects_is_refused() {
    mkdir build
    require_status 1 check_calls "$top_srcdir" build
    require_contains stdout 'there are no objects to check'
}

test_only_the_world_uses_its_store() {
    check_store "$top_srcdir"
}

test_use_of_the_store_outside_the_world_is_caught() {
    for use in 'lum_store *a;' 'lum_store_edit(a);' 'a = world->store;' 'lum_storage a;' 'lum_slots a;'; do
        plant lib/world/a.c "$use"
        plant lib/audio/a.c 'lum_stored a = world->stores;'
        check_store tree

        plant lib/audio/a.c "$use"
        require_status 1 check_store tree
        require_contains stdout 'lib/audio/a.c:1: uses the store'
    done
}

test_every_source_begins_with_a_comment() {
    check_first_comments "$top_srcdir"
}

test_source_without_a_first_comment_is_caught() {
    for file in lib/base/a.{c,h} lib/drivers/a/a.{cpp,frag}; do
        plant "$file" '/* Does a job. */'
        check_first_comments tree

        plant "$file" '#pragma once'
        require_status 1 check_first_comments tree
        require_contains stdout "$file:1: does not begin with a comment"
        rm -r tree
    done
}

run_tests

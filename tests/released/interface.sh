#!/usr/bin/env bash
# The library's functions, structs and constants are still those of every release.
# shellcheck source=tests/support/tap.sh
. "$(dirname "$0")/../support/tap.sh"

here=$top_srcdir/tests/released
library=$top_builddir/lib/.libs/liblumina.so
read -ra cc <<<"$CC"

# layouts_of INCLUDE: with the macros that stand for a constant.
layouts_of() {
    "${cc[@]}" -E -P -I"$1" "$1/lumina.h" | awk -f "$here/layouts.awk" | "${cc[@]}" -x c -I"$1" -o layouts -
    ./layouts
    "${cc[@]}" -E -dM -I"$1" "$1/lumina.h" | grep -E '^#define LUM_[A-Z0-9_]*[A-Z0-9] '
}

# check_layouts INCLUDE
check_layouts() {
    layouts_of "$1" >today
    for release in "$here"/*/; do
        layouts_of "$release/include" >released
        awk -f "$here/compare.awk" released today >&2
    done
}

# check_abi FILE
check_abi() {
    "$here/describe-abi" "$library" >whole.abi
    awk -f "$here/opaque.awk" whole.abi whole.abi >today.abi
    awk -f "$here/opaque.awk" "$1" "$1" >released.abi
    abidiff --no-added-syms --no-default-suppression --suppressions "$here/growth.suppressions" released.abi today.abi >&2
}

# check_prototypes INCLUDE: declares each released function again, after the headers.
check_prototypes() {
    for release in "$here"/*/; do
        "${cc[@]}" -E -P -I"$release/include" "$release/include/lumina.h" |
            awk 'BEGIN { RS = ";" } match($0, /__attribute__\(\(visibility/) { print substr($0, RSTART) ";" }' >again.c
        require_contains again.c 'lum_engine_quit('
        "${cc[@]}" -fsyntax-only -I"$1" -include lumina.h again.c || return
    done
}

needs_comparable_library() {
    needs abidiff abidw
    [[ $("${cc[@]}" -dumpmachine) == x86_64-* ]] || skip 'the ABI is kept for x86-64'
    readelf -S "$library" | grep debug_info >/dev/null || skip 'the library has no debugging information'
}

# edit_headers FILE SED-SCRIPT: in a copy of the headers.
edit_headers() {
    rm -rf include
    cp -R "$top_srcdir/lib/include" .
    chmod -R u+w include
    sed -i "$2" "include/lumina/$1"
    require_status 1 cmp -s {"$top_srcdir/lib/",}"include/lumina/$1"
}

# require_caught FILE SED-SCRIPT MESSAGE
require_caught() {
    edit_headers "$1" "$2"
    require_status 1 check_layouts include
    require_contains stderr "$3"
}

test_structs_and_constants_are_as_released() {
    check_layouts "$top_srcdir/lib/include"
    require_equal "$(grep -c '^struct ' today)" "$(cat "$top_srcdir"/lib/include/lumina/* | grep -c '^typedef struct .*{')"
}

test_abi_is_as_released() {
    needs_comparable_library
    for release in "$here"/*/; do
        check_abi "$release/liblumina.abi"
    done
}

test_prototypes_are_as_released() {
    check_prototypes "$top_srcdir/lib/include"
    edit_headers engine.h 's/lum_engine_quit(lum_engine/lum_engine_quit(lum_world/'
    require_status 1 check_prototypes include
    require_contains stderr lum_engine_quit
}

test_changed_layout_or_constant_is_caught() {
    require_caught math.h 's/float r, g, b, a;/float r, b, g, a;/' 'field lum_color g 4 4'
    require_caught entity.h 's/^} lum_lifetime;/int more;\n&/' 'lum_lifetime has changed its size'
    require_caught net.h 's/^} lum_message_desc;/uint32_t more;\n&/' 'lum_message_desc.more lies where'
    require_caught draw.h 's/LUM_IN_3D = 2/LUM_IN_3D = 3/' 'LUM_IN_3D 2'
    require_caught entity.h 's/(lum_component, 5)/(lum_component, 9)/' 'LUM_LIFETIME'
}

test_descriptor_may_grow_and_reserved_bytes_may_be_used() {
    edit_headers net.h 's/^} lum_listen_desc;/uint64_t more;\n&/; s/uint32_t reserved\[5\];/uint32_t more, reserved[4];/'
    check_layouts include
}

test_lost_or_changed_function_is_caught() {
    needs_comparable_library
    sed 's/lum_clock_now/lum_clock_then/g' "$here/1.0/liblumina.abi" |
        sed "/<function-decl name='lum_engine_quit'/{n;d}" >planted.abi
    require_status 12 check_abi planted.abi
    require_contains stderr lum_clock_then
    require_contains stderr lum_engine_quit
}

run_tests
